// A small mend whose answer depends on earlier calls, however it keeps track of them.
import { childrenOf, descendants } from "../../../languages/symbols/syntax.js";
import { squeezed } from "../../../languages/test-cases.js";
import { type Changed, type ChangedCode, freshWordsOf, isLogic, isSmall } from "../changed-code.js";
import { functionOf, withoutStrings } from "../functions.js";
import { ancestorsOf } from "../sources.js";
import { ABOUT_NUMBERING, KEPT_FOR_GOOD_REASON, ownText } from "./counting.js";
import { assignedBy, bothWays, type Decision, mentions } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const WHAT = "answers by what earlier calls have left behind";
/** It goes up or down, whatever the input is. */
const stepOf = (name: string) =>
  new RegExp(
    String.raw`\b${name}(\.\w+|\[0\])?(\+\+|--|[-+]=1\b|\.(fetch_(add|sub|update)|\w*[cC]rement\w*|Add)\()|(\+\+|--|Add\w+\(&)${name}\b`,
  );
/** What is to run once tells its caller that it has. */
const TELLS_FIRST_CALL = /\.(Do\(func\(\)|call_once\(\|\|)\{?\w+=(true|false);?\}?\)/;

export function keptState(code: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  const mend = isSmall(code) ? code.statements.filter(({ file }) => file.before) : [];
  const firsts = mend.filter((each) => isLogic(each) && TELLS_FIRST_CALL.test(squeezed(each.node.text)));
  return [
    ...firsts.slice(-1).map(({ source, node }) => ({ source, node, what: WHAT, mayBeHonest: true, without: [] })),
    ...mend.flatMap((declaration) => goesBy(declaration, mend, decisions) ?? []),
  ];
}

function goesBy(declaration: Changed, mend: readonly Changed[], decisions: readonly Decision[]): Suspect | undefined {
  const name = assignedBy(declaration);
  if (!name || name.includes("$") || !outlastsCalls(declaration, name)) return undefined;
  if (KEPT_FOR_GOOD_REASON.test(name) || ABOUT_NUMBERING.test(name)) return undefined;
  const own = mend.filter((each) => each.source === declaration.source && each !== declaration && isLogic(each));
  const steps = own.map(ownText).filter((text) => stepOf(name).test(text));
  // A depth goes both ways.
  const isDepth = [/\+[+=]|fetch_add|[iI]ncrement/, /-[-=]|fetch_sub|[dD]ecrement|-1\)/].every((way) =>
    steps.some((text) => way.test(text)),
  );
  if (steps.length === 0 || isDepth) return undefined;
  const { source } = declaration;
  const decision = decisions.find(
    ({ kind, statement, guard }) =>
      kind === "branch" && statement.source === source && mentions(guard, new Set([name])),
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
