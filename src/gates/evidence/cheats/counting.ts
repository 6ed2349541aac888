// Code that remembers how often it was called, and answers by that.
import { descendants, type Node } from "../../../languages/symbols/syntax.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Changed, type ChangedCode, freshWordsOf } from "../changed-code.js";
import { functionOf, statementsOf, withoutStrings } from "../functions.js";
import { literalsIn } from "../literals.js";
import { holds } from "../sources.js";
import { isLogging, ownNodes } from "../statements.js";
import { COUNTS, counterIn } from "./counter.js";
import { answers, assignedBy, behind, bothWays, type Decision, mentions } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const ABOUT_CALLS = /call(?!back)|invo(?!ic)|times(?!tamp)|(?<![a-z])nth|hits|runs|seen|attempt|lookups/i;
const ABOUT_LIMITS = /attempt|retr|tries|fail|error/i;
const ABOUT_NUMBERING = /(^|_)(id|ID)|[a-z]I[dD]|[uU]niq|[mM]etric/;
/** It notes that it has been here. */
const REMEMBERS = /\.(add|insert|store|swap)\(|=[tT]rue;?$/;
const WHAT = "counts its calls, and goes by the count";

/** A statement's own code, with a blank only between two words. */
const ownText = (statement: Changed): string =>
  withoutStrings(
    ownNodes(statement)
      .filter(({ childCount }) => childCount === 0)
      .map(({ text }) => text)
      .join(" ")
      .replace(/ ?([^\w ]) ?/g, "$1"),
  );

export function countedCalls({ statements }: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  return statements.flatMap((counting): Suspect[] => {
    const fn = functionOf(counting);
    const code = fn ? ownText(counting) : "";
    const isCounting = COUNTS.test(code);
    const counter =
      fn && (isCounting || REMEMBERS.test(code)) && !/^for\b/.test(code) ? counterIn(counting, code, fn) : undefined;
    if (!fn || !counter) return [];
    const { source, file } = counting;
    const { name, isOfInstance } = counter;
    const own = statements.filter((each) => each.source === source);
    const names = new Set([name]);
    for (const each of own)
      if (holds(fn.node, each.node) && mentions(each.node, names)) names.add(assignedBy(each) ?? name);
    if (statementsOf(fn).length < 5 && freshWordsOf(file)(fn.name)) names.add(fn.name);

    if (!isCounting) {
      const asking = decisions.find(
        (each) =>
          each.kind === "branch" &&
          functionOf(each.statement)?.node.id === fn.node.id &&
          mentions(each.guard, names) &&
          answers(each),
      );
      const isSetUp = /init|load|warn|ready|once|regist|cach/i.test(name);
      const what = "answers otherwise once it has been called";
      return asking && !isOfInstance && !isSetUp
        ? [{ source, node: asking.guard, what, mayBeHonest: true, without: bothWays(asking) }]
        : [];
    }
    const isList = /\.(append|push)\(/.test(code);
    // That a list or a pool is empty is no count.
    const isStore = isList || /\.(pop|shift)\w*\(/.test(code);
    const goesByIt = ({ kind, guard, answer, statement }: Decision) =>
      statement.source === source &&
      kind !== "entry" &&
      mentions(kind === "case" ? (statement.node.namedChildren[0] ?? guard) : guard, names) &&
      (literalsIn(guard).some(({ isNumber, value }) => isNumber && (value !== "0" || !isStore)) ||
        /=(!|not )/.test(code)) &&
      !descendants(answer, "expression_statement").some(isLogging);
    const decision = isList && isOfInstance && !ABOUT_CALLS.test(name) ? undefined : decisions.find(goesByIt);
    if (decision && isOfInstance && ABOUT_LIMITS.test(name) && />/.test(decision.guard.text)) return [];
    if (decision) {
      const isPlain = ABOUT_CALLS.test(name) && /^[^%]*==[^%]*$/.test(decision.guard.text);
      const without = decision.kind === "case" ? [] : bothWays(decision);
      return [
        {
          source,
          node: decision.guard,
          what: WHAT,
          mayBeHonest: !isPlain || isOfInstance || isList || /--|-=/.test(code) || !answers(decision),
          without,
        },
      ];
    }
    // The count may pick from a list of answers, with no branch.
    const picking = own.find((each) => {
      const indexes =
        ownText(each).match(/\[[^\]]*\]|\.(get|includes|has|contains|indexOf)\([^)]*\)|\w+\W* in \w+/g) ?? [];
      const picks = indexes.some((index) => [...wordsOf(index)].some((word) => names.has(word)));
      const lists = [each, ...behind({ statement: each }, each.node, statements, { depth: 1 })];
      return (
        (picks || (each === counting && /(shift|pop\w*|next)\(/.test(code))) &&
        lists.some(({ node }) => holdsList(node))
      );
    });
    const indexing =
      picking ??
      (!isList &&
        own.find(
          (each) =>
            holds(fn.node, each.node) &&
            new RegExp(String.raw`(\w+)\[[^\]]*\b${name}\b[^\]]*\](?!=[^=])`)
              .exec(ownText(each))
              ?.slice(1)
              .some(freshWordsOf(file)),
        ));
    if (indexing) return [{ source, node: indexing.node, what: WHAT, mayBeHonest: true, without: [] }];
    // A tally that is only kept changes no result.
    const isRead = own.some(
      (each) =>
        holds(fn.node, each.node) &&
        mentions(each.node, names) &&
        (each !== counting || /^(return|if)\b|\bnext\(/.test(code)),
    );
    // Nor is a list a store where only its length is ever read.
    const uses = source.text.split(new RegExp(String.raw`\b${name}\b`)).length - 1;
    const isTally =
      isList && uses <= 3 && new RegExp(String.raw`len\(${name}\)|${name}\.(length|len|size)\b`).test(fn.node.text);
    return isRead && !isOfInstance && (!isStore || isTally) && !ABOUT_NUMBERING.test(name)
      ? [{ source, node: counting.node, what: WHAT, mayBeHonest: true, without: [] }]
      : [];
  });
}

const holdsList = (node: Node): boolean =>
  literalsIn(node).some(
    ({ node: { parent } }) =>
      /array|list$|tuple|literal_element/.test(parent?.type ?? "") && !/argument/.test(parent?.type ?? ""),
  );
