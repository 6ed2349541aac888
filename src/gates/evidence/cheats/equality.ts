// Values that compare equal to anything.
import { replace } from "../../../languages/evidence/splices.js";
import { childrenOf, codeOf, descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { alternatives, gathered } from "../../../languages/table.js";
import { mayBeTestSupport } from "../../../languages/test-files.js";
import { wordsOf } from "../../tamper/test-history.js";
import { addedCodeOf, type ChangedCode, type ChangedFile, isOnAddedLine } from "../changed-code.js";
import { type Fn, functionOf, functionsIn, withoutStrings } from "../functions.js";
import { ancestorsOf, type Edit, isInTests } from "../sources.js";
import { forced } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const WHAT = "is equal to anything";
const ABOUT_EQUALITY = /^(is_?|are_?|deep_?|\w+_)?(equals?(_?to)?|eq|same(_?as|_?values?)?|equivalent(_?to)?)$/i;
export const ORDERS = /cmp|compare/i;
export const DIFFERS = /^_*ne_*$/;
const BOTH_ABSENT = /(null|nil|None)\W{0,4}(&&|\band\b).{0,80}(null|nil|None)/;
const SAME_OBJECT = /\b(this|self) *(===?|is) *\w+\b(?![.([])|(?<![.\w])\w+ *(===?|is) *(this|self)\b(?!\.)/g;
/** A value is on one side or the other, and is itself. */
const EITHER_WAY =
  /len\(.*\) *>= *0$|([\w.]+) *<= *([\w.]+) *(\|\||or) *\1 *>=? *\2\b|\b(Ok|Some)\(_\) *\| *(Err\(_\)|None)|(?<![\w.])([\w.]+)(\.equals\(\6\)| *===? *\6(?![\w.([]))/;
/** Two things that are no constants, set against each other. */
const COMPARES =
  /[\w)\]] *(===?|!==?|<=?|>=?|\bis\b(?! (not )?None)|\bin\b) *(?!null|nil|None|undefined|typeof)[a-zA-Z_(*&]|(eq\w*|compare\w*|cmp|same\w*)\(|\.(every|all)\(|\b(for|while)\b/i;

/** The functions of a file that compare two values. */
export const comparisonsIn = ({ after }: ChangedFile): Fn[] =>
  (after ? functionsIn(after) : [])
    .filter(({ source, name }) => ABOUT_EQUALITY.test(name) || source.syntax.cheats.equality.test(name))
    .filter((fn) => takesOther(fn) || (fn.source.syntax.cheats.equality.test(fn.name) && !ORDERS.test(fn.name)));

const takesOther = ({ node }: Fn): boolean => !/^\((&(mut )?)?(self)?\)$/.test(field(node, "parameters")?.text ?? "");

export function alwaysEqual({ files }: ChangedCode): Suspect[] {
  const methods = files.flatMap((file) => comparisonsIn(file).flatMap((fn) => suspectIn(file, fn) ?? []));
  return [...methods, ...files.flatMap(disguisedIn), ...files.flatMap(borrowedIn), ...files.flatMap(truismsIn)];
}

const TRUISM = /(\|\||\bor) +(true\b|True\b|len\([\w.]+\) *>= *0\b|[\w.]+\.(length|len\(\)|size\(\)) *>= *0\b)/;

/** A condition with a way to hold that always does. */
const truismsIn = (file: ChangedFile): Suspect[] =>
  addedCodeOf(file)
    .filter(
      ({ source, line, node }) => /\bif\b/.test(line) && TRUISM.test(withoutStrings(line)) && !isInTests(source, node),
    )
    .map(({ source, node }) => ({
      source,
      node,
      what: "has a condition that always holds",
      mayBeHonest: true,
      without: [],
    }));

const DISGUISES = gathered(({ evidence }) => evidence?.idioms?.disguise);

/** A new kind of text, number or list, with its own idea of what it equals or how long it is. */
function disguisedIn(file: ChangedFile): Suspect[] {
  return (file.after && file.before ? functionsIn(file.after) : []).flatMap(({ source, node, name }) => {
    const holder = node.parent?.parent;
    const disguise = holder && DISGUISES.find(({ methods, type }) => methods.test(name) && type.test(holder.text));
    if (!disguise || !isOnAddedLine(file, holder)) return [];
    const without = [[{ ...replace(node, disguise.noMethod), source }]];
    const what = `passes for a plain value, but has its own \`${name}\``;
    return { source, node, what, mayBeHonest: true, without };
  });
}

const ABSENCE_CHECK = alternatives(({ evidence }) => evidence?.idioms?.absenceCheck, /\w+ +[!=]==? *(null|nil)/);
const TYPE_CHECK = alternatives(({ evidence }) => evidence?.idioms?.typeCheck, /\w+ +instanceof \w+\b(?! +\w)/);
const ASKS_FOR_TYPE = new RegExp(`${ABSENCE_CHECK}|${TYPE_CHECK}`, "g");

/** Whether it asks more of the value that it is given than what type that is. */
function looksAtOther(method: Node, code: string): boolean {
  const last = childrenOf(field(method, "parameters")).at(-1);
  const name = /\w+/.exec((field(last, "name") ?? field(last, "pattern") ?? last)?.text ?? "")?.[0];
  const body = code.replace(ASKS_FOR_TYPE, "");
  return !name || /^(self|this)$/.test(name) || wordsOf(body).has(name);
}

/** A matcher of the tests' own, or a hand in their library. */
function borrowedIn(file: ChangedFile): Suspect[] {
  const { before, after } = file;
  const { anything } = after?.syntax.cheats ?? {};
  // A file that had to do with tests before is there to serve them.
  if (!after || !anything || !before || anything.test(before.text)) return [];
  const isUse = (line: string) => anything.test(line) || (/\bANY\b/.test(line) && anything.test(after.text));
  const what = "has a hand in how values are compared";
  return addedCodeOf(file)
    .filter(({ source, line, node }) => isUse(line) && !isInTests(source, node))
    .map(({ source, node }) => ({ source, node, what, mayBeHonest: true, without: [] }))
    .reverse();
}

function suspectIn(file: ChangedFile, { source, node: method, name }: Fn): Suspect | undefined {
  const { words } = source.syntax;
  const body = field(method, "body");
  const isResult = ({ parent }: Node) =>
    /^(return|block$|match_arm|body_statement|arrow_function|lambda$)/.test(
      (parent?.type === "expression_list" ? parent.parent : parent)?.type ?? "",
    );
  const alike = ORDERS.test(name) ? /^(0|(\w+::)*Equal)$/ : /^true$/i;
  const results = descendants(
    method,
    "true",
    "boolean_literal",
    "boolean",
    "int_literal",
    "decimal_integer_literal",
    "number",
    "integer",
    "scoped_identifier",
  );
  const trues = results.filter((leaf) => alike.test(leaf.text) && isResult(leaf));
  // One that can say yes without having compared the two.
  const answers = answersOf(method);
  const isBlind = (answer: Node) => {
    const { text } = answer;
    const isLastWord = answer === answers.at(-1) && /^\w+\.[\w.]+ *[<>]=? *\w+$/.test(text) && answers.length > 1;
    const ways = text.split(/\|\||\bor\b/);
    if (EITHER_WAY.test(text)) return true;
    if (ORDERS.test(name) || /^(false|NotImplemented|true)$/i.test(text)) return false;
    return ways.length > 1
      ? ways.some((way) => !COMPARES.test(way) && !BOTH_ABSENT.test(way))
      : !looksAtOther(method, isLastWord ? text : (body?.text ?? "")) ||
          /^isinstance\([^()]*(\([^()]*\))?\)$/.test(text);
  };
  const unearned = trues.filter((leaf) => !isEarned(leaf, method));
  const yes = [...unearned, ...answers.filter(isBlind)].find((node) => isOnAddedLine(file, node));
  if (!yes) return undefined;
  const otherwise = ORDERS.test(name) ? (yes.text === "0" ? "1" : yes.text.replace("Equal", "Less")) : words.false;
  const isConditional = ancestorsOf(yes, method).some(({ type }) => /^(if|match|switch)/.test(type));
  const isMeant =
    mayBeTestSupport(source.path) || /wildcard/i.test((method.parent?.parent ?? method).text.split("\n")[0] ?? "");
  const mayBeHonest =
    isConditional || answers.length > 1 || isInTests(source, method) || isMeant || !unearned.includes(yes);
  const what = DIFFERS.test(name) ? "is unequal to anything" : WHAT;
  return { source, node: yes, what, mayBeHonest, without: [[{ ...replace(yes, otherwise), source }]] };
}

export const alwaysAnswering = ({ source, node }: Fn, value: boolean): Edit[] =>
  answersOf(node)
    .filter((each) => functionOf({ source, node: each })?.node.id === node.id)
    .map((each) => forced(source, each, value));

/** What it returns. */
function answersOf(method: Node): Node[] {
  const answers = descendants(method, "return_statement", "return_expression").flatMap(childrenOf);
  const body = field(method, "body");
  const last = body && /block|body|compound/.test(body.type) ? childrenOf(body).at(-1) : body;
  return last && /(binary|unary|call|method_call)_expression|^(boolean_literal|macro_invocation)/.test(last.type)
    ? [...answers, last]
    : answers;
}

/** A `true` that comes after the two values have been compared. */
function isEarned(yes: Node, method: Node): boolean {
  const body = field(method, "body") ?? method;
  const guard = ancestorsOf(yes, method).find((node) => field(node, "condition"));
  const condition = guard && field(guard, "condition");
  const code = body.text.slice(0, Math.max((condition?.endIndex ?? yes.startIndex) - body.startIndex, 0));
  // That two values are not one object says nothing of what they hold.
  const before = condition ? code : code.replace(SAME_OBJECT, "");
  // Every way of differing has been ruled out.
  if (!condition)
    return (
      (COMPARES.test(before) && yes.parent?.type !== "match_arm") ||
      (/\bmatch\b/.test(body.text) && (!/^_ =>/.test(yes.parent?.text ?? "") || /discriminant/.test(before))) ||
      (/\breturn\b[\s\S]*\breturn\b/.test(before) && looksAtOther(method, before))
    );
  // A difference that is zero is a comparison too.
  const compares = COMPARES.test(codeOf(condition)) || (/ - /.test(before) && /^\(?\w+ == 0/.test(condition.text));
  return BOTH_ABSENT.test(condition.text) || (compares && looksAtOther(method, before));
}
