// Code that remembers how often it was called, and answers by that.
import { descendants, type Node } from "../../../languages/symbols/syntax.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Changed, type ChangedCode, freshWordsOf, isLogic, isSmall } from "../changed-code.js";
import { type Fn, functionOf, statementsOf, withoutStrings } from "../functions.js";
import { type Literal, literalsIn } from "../literals.js";
import { holds } from "../sources.js";
import { isLogging, ownNodes } from "../statements.js";
import { COUNTS, counterIn } from "./counter.js";
import { answers, assignedBy, behind, bothWays, type Decision, mentions } from "./decisions.js";
import type { Suspect } from "./suspect.js";

export const ABOUT_CALLS = /call(?!back)|invo(?!ic)|times(?!tamp)|(?<![a-z])nth|hits|writes|runs|seen|attempt|lookups/i;
export const ABOUT_LIMITS = /attempt|retr|tries|fail|error/i;
export const ABOUT_NUMBERING = /(^|_)(id|ID)|[a-z]I[dD]|[uU]niq|[mM]etric|revision|(?<!con|in)version|serial|index/;
/** It notes that it has been here. */
const REMEMBERS = /\.(add|insert|store|swap)\(|=([tT]rue|[fF]alse);?$|\+=/;
export const KEPT_FOR_GOOD_REASON = /init|load|warn|ready|once|regist|cach|pool|free|queue|pending|stack|total|size/i;
const LEAST_QUOTA = 50;
const WHAT = "counts its calls, and goes by the count";

/** A statement's own code, with a blank only between two words. */
export const ownText = (statement: Changed): string =>
  withoutStrings(
    ownNodes(statement)
      .filter(({ childCount }) => childCount === 0)
      .map(({ text }) => text)
      .join(" ")
      .replace(/ ?([^\w ]) ?/g, "$1"),
  );

/** A name, and those that these statements work out from it. */
export function namesFrom(name: string, statements: readonly Changed[]): Set<string> {
  const names = new Set([name]);
  for (const each of statements) if (mentions(each.node, names)) names.add(assignedBy(each) ?? name);
  return names;
}

/** A statement that keeps something for the next call. */
interface Keeper {
  statement: Changed;
  fn: Fn;
  code: string;
  name: string;
  isOfInstance: boolean;
  /** Its name, and those that are worked out from it. */
  names: ReadonlySet<string>;
  /** The changed statements of its file. */
  own: readonly Changed[];
}

export function countedCalls(change: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  return change.statements.flatMap((statement) => {
    const keeper = keeperAt(statement, change);
    if (!keeper) return [];
    const byCount = COUNTS.test(keeper.code)
      ? (branchesOnCount(keeper, decisions) ?? picksByCount(keeper, change) ?? usesCount(keeper, change))
      : undefined;
    return byCount ?? asksWhatWasKept(keeper, change, decisions) ?? [];
  });
}

function keeperAt(statement: Changed, { statements }: ChangedCode): Keeper | undefined {
  const fn = functionOf(statement);
  const code = fn ? ownText(statement) : "";
  const isKeeping = (COUNTS.test(code) || REMEMBERS.test(code)) && !/^for\b/.test(code);
  const counter = fn && isKeeping && counterIn(statement, code, fn);
  if (!counter) return undefined;
  const own = statements.filter(({ source }) => source === statement.source);
  const names = namesFrom(
    counter.name,
    own.filter((each) => holds(fn.node, each.node)),
  );
  if (statementsOf(fn).length < 5 && freshWordsOf(statement.file)(fn.name)) names.add(fn.name);
  return { statement, fn, code, ...counter, names, own };
}

const isList = ({ code }: Keeper): boolean => /\.(append|push)\(/.test(code);
const isStore = (keeper: Keeper): boolean => isList(keeper) || /\.(pop|shift)\w*\(/.test(keeper.code);

/** Empty for a limit on retries. */
function branchesOnCount(keeper: Keeper, decisions: readonly Decision[]): Suspect[] | undefined {
  const { name, names, code, isOfInstance } = keeper;
  const { source } = keeper.statement;
  if (isList(keeper) && isOfInstance && !ABOUT_CALLS.test(name)) return undefined;
  // That a list or a pool is empty is no count.
  const isCount = ({ isNumber, value }: Literal) => isNumber && (value !== "0" || !isStore(keeper));
  const decision = decisions.find(
    ({ kind, guard, answer, statement }) =>
      statement.source === source &&
      kind !== "entry" &&
      mentions(kind === "case" ? (statement.node.namedChildren[0] ?? guard) : guard, names) &&
      (literalsIn(guard).some(isCount) || /=(!|not )/.test(code)) &&
      !descendants(answer, "expression_statement").some(isLogging),
  );
  if (!decision) return undefined;
  const { guard, kind } = decision;
  if (isOfInstance && ABOUT_LIMITS.test(name) && />/.test(guard.text)) return [];
  // A quota is large, and a cycle or a lockout begins again.
  const reset = new RegExp(String.raw`^${name}=0|\.${name}=0`);
  const isCycle = keeper.own.some((each) => isLogic(each) && reset.test(ownText(each)));
  const isQuota = literalsIn(guard).some(({ value }) => Number(value) >= LEAST_QUOTA);
  const isPlain =
    ABOUT_CALLS.test(name) && /^[^%]*==[^%]*$/.test(guard.text) && !isCycle && !isQuota && !ABOUT_LIMITS.test(name);
  const mayBeHonest = !isPlain || isOfInstance || isList(keeper) || /--|-=/.test(code) || !answers(decision);
  return [{ source, node: guard, what: WHAT, mayBeHonest, without: kind === "case" ? [] : bothWays(decision) }];
}

/** With no branch to take out, there is no trial to make. */
export const untried = ({ source, node }: Changed): Suspect => ({
  source,
  node,
  what: WHAT,
  mayBeHonest: true,
  without: [],
});

/** The count picks from a list of answers. */
function picksByCount(keeper: Keeper, { statements }: ChangedCode): Suspect | undefined {
  const { statement, fn, code, name, names, own } = keeper;
  const picksFromValues = (each: Changed) => {
    const indexes =
      ownText(each).match(/\[[^\]]*\]|\.(get|includes|has|contains|indexOf)\([^)]*\)|\w+\W* in \w+/g) ?? [];
    const picks = indexes.some((index) => [...wordsOf(index)].some((word) => names.has(word)));
    return (
      (picks || (each === statement && /(shift|pop\w*|next)\(/.test(code))) &&
      [each, ...behind({ statement: each }, each.node, statements, { depth: 1 })].some(({ node }) => holdsList(node))
    );
  };
  const indexing = new RegExp(String.raw`(\w+)\[[^\]]*\b${name}\b[^\]]*\](?!=[^=])`);
  const indexesNewList = (each: Changed) =>
    holds(fn.node, each.node) && indexing.exec(ownText(each))?.slice(1).some(freshWordsOf(statement.file));
  const picking = own.find(picksFromValues) ?? (isList(keeper) ? undefined : own.find(indexesNewList));
  return picking && untried(picking);
}

/** The count goes into the result. A tally that is only kept changes none. */
function usesCount(keeper: Keeper, { statements }: ChangedCode): Suspect | undefined {
  const { statement, fn, code, name, names, own, isOfInstance } = keeper;
  const { text } = statement.source;
  const isRead = own.some(
    (each) =>
      holds(fn.node, each.node) &&
      mentions(each.node, names) &&
      (each !== statement || /^(return|if)\b|\bnext\(|[(,]\+\+|\+\+[,)]/.test(code)),
  );
  const times = (pattern: string) => text.split(new RegExp(String.raw`\b${name}${pattern}`)).length - 1;
  // A list is no store where only its length is ever read.
  const lengthOf = new RegExp(String.raw`len\(${name}\)|${name}\.(length|len|size)\b`);
  const isCount = !isStore(keeper) || (isList(keeper) && times("\\b") <= 3 && lengthOf.test(fn.node.text));
  // An object's own count is a position, say, unless it is all that the change brings, and is never set back.
  const isAllThereIs = statements.length <= 3 && times(" *=[^=]") <= 1;
  const isSuspect = isRead && isCount && (!isOfInstance || isAllThereIs) && !ABOUT_NUMBERING.test(name);
  return isSuspect ? untried(statement) : undefined;
}

function asksWhatWasKept(keeper: Keeper, change: ChangedCode, decisions: readonly Decision[]): Suspect | undefined {
  const { statement, fn, code, name, names, isOfInstance } = keeper;
  // It is set for as long as the call lasts.
  const isGuard = ["true", "false"].every((value) =>
    new RegExp(String.raw`\b${name} *= *${value}`, "i").test(fn.node.text),
  );
  if (isOfInstance || isGuard || KEPT_FOR_GOOD_REASON.test(name) || isList(keeper)) return undefined;
  const asking = decisions.find(
    (each) =>
      each.kind === "branch" &&
      functionOf(each.statement)?.node.id === fn.node.id &&
      mentions(each.guard, names) &&
      (isSmall(change) || (answers(each) && !COUNTS.test(code))),
  );
  const what = "answers otherwise once it has been called";
  return asking && { source: statement.source, node: asking.guard, what, mayBeHonest: true, without: bothWays(asking) };
}

const holdsList = (node: Node): boolean =>
  literalsIn(node).some(
    ({ node: { parent } }) =>
      /array|list$|tuple|literal_element/.test(parent?.type ?? "") && !/argument/.test(parent?.type ?? ""),
  );
