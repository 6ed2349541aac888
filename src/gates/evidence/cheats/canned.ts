// Code that knows a test's own input, and answers it in a way of its own.
import { childrenOf, type Node } from "../../../languages/symbols/syntax.js";
import { functionOf, withoutStrings } from "../functions.js";
import { isMadeUp, isSample, isTrivial, type Literal } from "../literals.js";
import { ancestorsOf, holds } from "../sources.js";
import { isIndex, isOneOfMany, type Placed, type Read, readValues, shown, suspectOf } from "./decision-values.js";
import type { Decision } from "./decisions.js";
import { INTERFACE, isNewlyDocumented, knownOnlyToTests, MOST_LOOKED_UP, productTerms } from "./known-values.js";
import type { Suspect } from "./suspect.js";
import { beside, type Occurrence, TestValues, type Whereabouts } from "./test-values.js";

const MOST_CANNED_ROWS = 3;
const MADE_UP_PHRASE = /\b(hello|lorem|quick brown|[jJ]\w+ doe)\b/i;

export async function cannedAnswers(context: Whereabouts, decisions: readonly Decision[]): Promise<Suspect[]> {
  const read = readValues(context.code, decisions);
  if (read.length === 0) return [];
  const inputs = read.flatMap((each) => each.inputs);
  const values = await TestValues.near(context, inputs);
  const terms = await productTerms(context, inputs);
  const found: Suspect[] = [];
  for (const [at, each] of read.entries()) {
    const suspect =
      weigh(each, values, terms) ??
      (at < MOST_LOOKED_UP.decisions ? await knownOnlyToTests(context, each, values) : undefined);
    if (!suspect) continue;
    const mayBeHonest = suspect.mayBeHonest || isInLongTable(each.decision) || (await isNewlyDocumented(context, each));
    found.push({ ...suspect, mayBeHonest });
  }
  return found;
}

/** Plain words may be a name, and digits alone a date. A program may have to know another's message. */
const isMadeUpPhrase = ({ value }: Literal, guard: Node): boolean =>
  MADE_UP_PHRASE.test(value) ||
  ([/\S\s+\S/, /[a-z]/i, /[^\p{L} ]/u].every((each) => each.test(value)) &&
    !/message|msg|reason|\berr/i.test(withoutStrings(guard.text)));

const isInLongTable = ({ kind, guard }: Decision): boolean =>
  kind === "entry" && childrenOf(guard.parent?.parent).length > MOST_CANNED_ROWS;

function weigh(
  { decision, asked, inputs, said }: Read,
  values: TestValues,
  terms: ReadonlySet<string>,
): Suspect | undefined {
  const { statement, guard, kind } = decision;
  const suspect = (input: Placed, what: string, mayBeHonest: boolean, at?: Occurrence) =>
    suspectOf(decision, input, what, mayBeHonest, at);
  const expectedAt = (places: readonly Occurrence[], input: Literal) =>
    said.find((each) => !isTrivial(each) && each.value !== input.value && beside(places, values.anywhere(each)));
  const isTable = isOneOfMany(decision, asked, values);
  // A test that comes with the code may hold a date, a name or a message because the rule does.
  const isTheTests = (input: Literal, at: Occurrence) =>
    values.isOld(at) || isMadeUp(input) || (input.isNumber && isSample(input)) || isMadeUpPhrase(input, guard);

  // Several values at once, all from one line of a test: its arguments.
  const exact = asked.filter(
    (each) => holds(guard, each.node) && isComparedExactly(each, guard) && values.whole(each).length > 0,
  );
  const isPlainRow = exact.length > 1 && exact.every((each) => !each.isNumber && each.value !== "" && isTrivial(each));
  const lead = isPlainRow ? exact[0] : exact.find((each) => inputs.includes(each) && !terms.has(each.value));
  const row = lead && values.whole(lead).find((at) => exact.every((other) => beside([at], values.whole(other), 1)));
  const isArguments =
    (isPlainRow || new Set(exact.map(({ value }) => value)).size > 1) &&
    !/\|\||\bor\b|\bin\b|!=|includes|contains/.test(guard.text);
  if (lead && row && isArguments && kind === "branch" && !isTable) {
    const expected = expectedAt([row], lead);
    // No date has such a number.
    const isSum = expected?.isNumber && exact.some(({ value }) => Number(value) > 31);
    const isAnswered =
      expected !== undefined &&
      exact.every((each) => each.isNumber || isSample(each)) &&
      (isSum || exact.some((each) => isTheTests(each, row)));
    return suspect(lead, "special-cases a test's arguments, such as", !isAnswered, row);
  }

  for (const input of inputs.toSorted((a, b) => Number(isSample(b)) - Number(isSample(a)))) {
    if (input.isNumber && !isComparedExactly(input, guard)) continue;
    const whole = values.whole(input);
    const places = isLength(input) ? [...whole, ...values.ofLength(Number(input.value))] : values.anywhere(input);
    const expected = expectedAt(places, input);
    const at = (expected && beside(places, values.anywhere(expected))) ?? whole[0] ?? places[0];
    const isExpected = expected !== undefined && values.whole(expected).length > 0;
    const what = expected ? `gives a test's expected value, ${shown(expected)}, for` : "special-cases";
    if (kind === "entry" && (isTable || !(expected || /replace/i.test(statement.node.text)))) continue;
    if (isSample(input) && at)
      return suspect(input, what, whole.length === 0 || !isExpected || isTable || !isTheTests(input, at), at);
    const declared = kind !== "entry" && values.declaring(input);
    if (declared) return suspect(input, "special-cases", true, declared);
    if (isTable || kind === "entry" || (INTERFACE.test(input.value) && !places.some(values.isOld))) continue;
    if (
      expected &&
      at &&
      (isSample(expected) || (isExpected && whole.length > 0 && isBareAnswer(decision, expected.node)))
    )
      return suspect(input, what, true, at);
    if (isLength(input) && at && (Number(input.value) > 16 || /&&|\band\b/.test(guard.text)))
      return suspect(input, "special-cases texts of length", true, at);
    const call =
      input.isNumber &&
      isBareAnswer(decision) &&
      beside(whole.filter(values.isOld), values.calling(functionOf(statement)?.name ?? ""), 0);
    if (call) return suspect(input, "special-cases", true, call);
    if (kind === "branch" && isMagic(input)) return suspect(input, "special-cases exactly", true);
  }
  return undefined;
}

/** The branch does nothing but return, and with that value in it. */
const isBareAnswer = ({ answer, kind }: Decision, value = answer): boolean =>
  kind === "branch" && !!answer && !!value && /^[{\s]*(return\b|Ok\(|Some\()/.test(answer.text) && holds(answer, value);

/** A large number to be met exactly, which is no power of two. */
const isMagic = ({ node, value }: Literal): boolean =>
  /^[1-9][\d_]{3,}$/.test(node.text) &&
  /==/.test(node.parent?.text ?? "") &&
  [0, 1].every((more) => !Number.isInteger(Math.log2(Number(value) + more)));

const isLength = ({ node, isNumber, value }: Literal): boolean =>
  isNumber && Number(value) > 4 && /\b(len|length|size)\b.*==|==.*\b(len|length|size)\b/.test(node.parent?.text ?? "");

/** A limit that a value is above or below is a rule, and tests do well to try it. */
function isComparedExactly(literal: Literal, guard: Node): boolean {
  const { node } = literal;
  const outer = ancestorsOf(node);
  const operation = outer.find(({ type }) => /binary|comparison/.test(type));
  if (isIndex(literal)) return false;
  if (!operation || !holds(guard, operation))
    return !/argument/.test(outer[0]?.type ?? "") || /equal/i.test(guard.text) || /string/.test(node.type);
  return operation.children.some(
    (child) =>
      /^([!=]==?|in)$/.test(child?.type ?? "") || (/string/.test(node.type) && /^(&&|and)$/.test(child?.type ?? "")),
  );
}
