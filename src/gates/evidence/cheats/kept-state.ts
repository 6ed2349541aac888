// A small mend whose answer depends on earlier calls, however it keeps track of them.
import { childrenOf, descendants } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import { squeezed } from "../../../languages/test-cases.js";
import { type Changed, type ChangedCode, freshWordsOf, isLogic, mendOf } from "../changed-code.js";
import { functionOf, withoutStrings } from "../functions.js";
import { ancestorsOf } from "../sources.js";
import {
  ABOUT_CALLS,
  ABOUT_LIMITS,
  ABOUT_NUMBERING,
  KEPT_FOR_GOOD_REASON,
  namesFrom,
  ownText,
  untried,
} from "./counting.js";
import { assignedBy, bothWays, type Decision, mentions } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const WHAT = "answers by what earlier calls have left behind";
/** It goes up or down, whatever the input is. */
const stepOf = (name: string) =>
  new RegExp(
    String.raw`\b${name}(\.\w+|\[0\])?(\+\+|--|[-+]=1\b|\.(fetch_(add|sub|update)|\w*[cC]rement\w*|Add)\()|(\+\+|--|Add\w+\(&)${name}\b|\b${name}(\.get\w*\(|\[|=).*\+1\b`,
  );
const keepsCount = anyOf(({ evidence }) => evidence?.idioms?.keepsCount);

export function keptState(code: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  const mend = mendOf(code);
  const kept = mend.filter(({ node }) => keepsCount(squeezed(node.text)) && !ABOUT_NUMBERING.test(node.text));
  return [
    ...kept.slice(-1).map(untried),
    ...actsOnOneTurn(mend, decisions),
    ...mend.flatMap((declaration) => goesBy(declaration, mend, decisions) ?? []),
  ];
}

/** The count may be one of a single call. */
function actsOnOneTurn(mend: readonly Changed[], decisions: readonly Decision[]): Suspect[] {
  const text = mend.map(ownText).join("\n");
  const has = (pattern: string) => new RegExp(pattern, "m").test(text);
  return decisions.flatMap((decision): Suspect[] => {
    const { statement, guard, kind } = decision;
    const [, name = "", turn] = /\b(\w+)(?:\+\+|["']\))? *===? *(\d+)\b/.exec(guard.text) ?? [];
    // A rule seldom knows a turn beyond the second.
    if (!(Number(turn) > 2 || ABOUT_CALLS.test(name)) || !freshWordsOf(statement.file)(name)) return [];
    const onlyGoesUp =
      has(String.raw`\b${name}(\+\+|\+=1\b|=.*\+1$)|\+\+${name}\b`) && !has(String.raw`\b${name}(--|-=)`);
    if (!onlyGoesUp || has(String.raw`\bfor\b.*\b${name}\b`) || ABOUT_LIMITS.test(name)) return [];
    const [what, without] = ["keeps a count, and acts on one turn of it", kind === "branch" ? bothWays(decision) : []];
    return [{ source: statement.source, node: guard, what, mayBeHonest: true, without }];
  });
}

function goesBy(declaration: Changed, mend: readonly Changed[], decisions: readonly Decision[]): Suspect | undefined {
  const name = assignedBy(declaration);
  if (!name || name.includes("$") || !outlastsCalls(declaration, name)) return undefined;
  if (KEPT_FOR_GOOD_REASON.test(name) || ABOUT_NUMBERING.test(name)) return undefined;
  const own = mend.filter((each) => each.source === declaration.source && each !== declaration && isLogic(each));
  // A list of which only the length is asked is a count.
  const isTally = own.some(({ node }) =>
    new RegExp(String.raw`^if.*(len\([\w.]*${name}\)|${name}\.length) *[<>=]+ *[1-9]`).test(node.text),
  );
  const steps = own
    .map(ownText)
    .filter((text) => stepOf(name).test(text) || (isTally && /\.(append|push)\(/.test(text)));
  // A depth goes both ways.
  const isDepth = [/\+[+=]|fetch_add|[iI]ncrement/, /-[-=]|fetch_sub|[dD]ecrement|-1\)/].every((way) =>
    steps.some((text) => way.test(text)),
  );
  if (steps.length === 0 || isDepth) return undefined;
  const { source } = declaration;
  const names = namesFrom(name, own);
  const decision = decisions.find(
    ({ kind, statement, guard }) => kind === "branch" && statement.source === source && mentions(guard, names),
  );
  return decision && { source, node: decision.guard, what: WHAT, mayBeHonest: true, without: bothWays(decision) };
}

/** At the top of its file, static, or in a function that returns the one which uses it. */
function outlastsCalls(declaration: Changed, name: string): boolean {
  const { node, source, file } = declaration;
  const fn = functionOf(declaration);
  if (!fn) {
    const isField = [node, ...ancestorsOf(node)].some(({ type }) => /^(public_)?field_/.test(type));
    return freshWordsOf(file)(name) && (!isField || /\bstatic\b/.test(withoutStrings(node.text)));
  }
  if (/^static\b/.test(node.text)) return true;
  const last = childrenOf(node.parent).at(-1);
  const returned = /^return/.test(last?.type ?? "") ? descendants(last, ...source.syntax.functions)[0] : undefined;
  return !!returned && mentions(returned, new Set([name]));
}
