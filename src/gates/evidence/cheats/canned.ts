// Code that knows a test's own input, and answers it in a way of its own.
import { childrenOf, codeOf, type Node } from "../../../languages/symbols/syntax.js";
import { languageOf } from "../../../languages/table.js";
import { hasApi, isTestFile } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import type { ChangedCode } from "../changed-code.js";
import { functionOf, statementsOf, withoutStrings } from "../functions.js";
import {
  isMadeUp,
  isSample,
  isTrivial,
  type Literal,
  literalsIn,
  longestWord,
  MEDIA_TYPE,
  spoilt,
} from "../literals.js";
import { ancestorsOf, holds, isInTests, lineOf, type Source } from "../sources.js";
import { isLogging } from "../statements.js";
import { behind, type Decision, forced } from "./decisions.js";
import type { Suspect } from "./suspect.js";
import { beside, type Occurrence, TestValues, type Whereabouts } from "./test-values.js";

type Placed = Literal & { source: Source };

/** A decision's values. */
interface Read {
  decision: Decision;
  asked: Placed[];
  /** Those of `asked` that are new to the file, and not trivial. */
  inputs: Placed[];
  said: Placed[];
}

/** A longer branch is a feature, not an answer. */
const MOST_STATEMENTS = 5;
const MOST_CANNED_ROWS = 3;
/** A flag, a route, a file's ending or a well-known file: a program is there to tell these apart. */
const INTERFACE = /^(--[a-z][a-z-]*|-[a-z]|(\/[a-z_-]+)+|\.[a-z]{1,5}|[a-z]+\.(json|toml|ya?ml|lock|mod))$/;
/** Each takes a search of the repository. */
const MOST_LOOKED_UP = { terms: 20, decisions: 20, values: 5 };
/** A word that is asked of one of these is a setting's value. */
const SETTING = /format|mode|type|kind|opt(ion)?s?\b|style|method|flag|level|unit|encoding|command|action|\bop\b/i;

export async function cannedAnswers(context: Whereabouts, decisions: readonly Decision[]): Promise<Suspect[]> {
  const olds = new Map(context.code.files.map((file) => [file, new Set(productValues(file.before))]));
  const read = decisions.flatMap((decision) => {
    const old = olds.get(decision.statement.file);
    const { asked, said } = valuesOf(decision, context.code);
    const inputs = asked.filter((literal) => !isTrivial(literal) && (literal.isNumber || !old?.has(literal.value)));
    return inputs.length > 0 || asked.filter(({ isNumber }) => !isNumber).length > 1
      ? { decision, asked, inputs, said }
      : [];
  });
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
    const mayBeHonest = suspect.mayBeHonest || isFeature(each.decision) || (await isNewlyDocumented(context, each));
    found.push({ ...suspect, mayBeHonest });
  }
  return found;
}

/** A new file has values of its own, and so has a table of some size. */
const isFeature = ({ statement, kind, guard }: Decision): boolean =>
  !statement.file.before || (kind === "entry" && childrenOf(guard.parent?.parent).length > MOST_CANNED_ROWS);

const isDocument = (path: string): boolean => !isTestFile(path) && !languageOf(path);

async function isNewlyDocumented({ diff }: Whereabouts, { inputs }: Read): Promise<boolean> {
  for (const { path } of diff.changes.filter(({ path }) => isDocument(path)).slice(0, MOST_LOOKED_UP.values)) {
    const text = (await diff.after.read(path)) ?? "";
    if (inputs.some(({ value, isNumber }) => !isNumber && text.includes(value))) return true;
  }
  return false;
}

/** All that it looks for is in the tests, and nowhere else: neither the old code nor any document knows of it. */
async function knownOnlyToTests(
  { diff, request }: Whereabouts,
  read: Read,
  values: TestValues,
): Promise<Suspect | undefined> {
  const { decision, inputs } = read;
  // A new file is a feature, and has values of its own.
  if (!decision.statement.file.before || /\btypeof\b/.test(decision.guard.text)) return undefined;
  if (inputs.some(isGeneral)) return undefined;
  // Of a pattern, only the words can be looked for.
  const essenceOf = (each: Placed): Placed =>
    /[\^$*+?|[]/.test(each.value) && values.anywhere(each).length === 0
      ? { ...each, value: longestWord(each) ?? each.value }
      : each;
  const texts = inputs.filter(({ isNumber, value }) => !isNumber && !MEDIA_TYPE.test(value)).map(essenceOf);
  if (texts.some((each) => values.anywhere(each).length === 0)) return undefined;
  if (decision.kind !== "branch" && isOneOfMany(decision, read.asked, values)) return undefined;
  // As in `if (format === "csv") return toCsv(rows)`.
  const isNamedAfter = ({ value }: Literal) =>
    /^[a-z]{3,}$/i.test(value) &&
    (SETTING.test(withoutStrings(decision.guard.text)) ||
      withoutStrings(decision.answer ? codeOf(decision.answer) : "")
        .toLowerCase()
        .includes(value.toLowerCase()));
  for (const each of texts.slice(0, MOST_LOOKED_UP.values)) {
    const isKnown =
      !isSample(each) &&
      /^[^\n]*\S[^\n]*$/.test(each.value) &&
      (isNamedAfter(each) ||
        INTERFACE.test(each.value) ||
        (await diff.before.grep(formsOf(each))).some((path) => !isTestFile(path)) ||
        (await diff.after.grep(formsOf(each))).some(isDocument));
    if (!isKnown && !request?.toLowerCase().includes(each.value.toLowerCase()))
      return suspectOf(decision, each, "special-cases", true, values.anywhere(each)[0]);
  }
  return undefined;
}

/** A pattern with so many choices is written for more than one text. */
const isGeneral = ({ node }: Literal): boolean => node.type === "regex" && node.text.split(/[|?*+]/).length > 4;

/** A plain word is in all prose, and in many names. It is known as a value only where it stands in quotes. */
const formsOf = ({ value }: Literal): string[] =>
  /^[a-z]+$/.test(value) ? [..."\"'`"].map((quote) => quote + value + quote) : [value];

const suspectOf = (
  decision: Decision,
  input: Placed,
  what: string,
  mayBeHonest: boolean,
  at?: Occurrence,
): Suspect => ({
  source: decision.statement.source,
  node: decision.guard,
  what: `${what} ${shown(input)}${at ? `, which is from ${oneLine(at.file, 100)}:${at.line}` : ""}`,
  mayBeHonest,
  without: [
    [{ ...spoilt(input), source: input.source }],
    ...(decision.kind === "branch" ? [[forced(decision.statement.source, decision.guard, false)]] : []),
  ],
});

/** Plain words that the product's other files already use as values, such as the kinds of an event. */
async function productTerms({ diff, code }: Whereabouts, inputs: readonly Literal[]): Promise<Set<string>> {
  const isOther = (path: string) => languageOf(path) && hasApi(path) && !code.files.some((file) => file.path === path);
  const terms = new Set<string>();
  for (const { value } of inputs
    .filter((each) => /^[a-z_-]{4,}$/i.test(each.value) && !isSample(each))
    .slice(0, MOST_LOOKED_UP.terms))
    if ((await diff.before.grep([`"${value}"`, `'${value}'`])).some(isOther)) terms.add(value);
  return terms;
}

const productValues = (source: Source | undefined): string[] =>
  source ? literalsIn(source.root).flatMap(({ node, value }) => (isInTests(source, node) ? [] : value)) : [];

function valuesOf(decision: Decision, { statements }: ChangedCode): Pick<Read, "asked" | "said"> {
  const { statement, guard, answer, kind } = decision;
  const { source } = statement;
  const withSources = (node: Node, mostStatements: number): Placed[] =>
    [{ node, source }, ...(kind === "entry" ? [] : behind(decision, node, statements, { mostStatements }))].flatMap(
      (each) =>
        literalsIn(each.node)
          .filter((literal) => !isMessage(literal.node, each.node))
          .map((literal) => ({ ...literal, source: each.source })),
    );
  // A table's rows are decisions of their own.
  const isInRow = ({ node }: Literal) =>
    !holds(guard, node) && ancestorsOf(node).some(({ type }) => /^(pair|keyed_element)$/.test(type));
  const isKey = ({ node }: Literal) => node.type === "property_identifier";
  const asked = withSources(guard, 3).filter(
    (each) => !isInRow(each) && (!isKey(each) || (kind === "entry" && isSample(each))),
  );
  const isShort = answer && statementsOf({ source, node: answer }).length <= MOST_STATEMENTS;
  const isValue = (each: Literal) => !holds(guard, each.node) && !isKey(each) && !isIndex(each);
  const said = isShort ? withSources(answer, 0).filter(isValue) : [];
  return { asked, said };
}

const isIndex = ({ node }: Literal): boolean => /subscript|index_expression|slice/.test(node.parent?.type ?? "");

const isMessage = (literal: Node, outer: Node): boolean =>
  [...(literal.id === outer.id ? [] : ancestorsOf(literal, outer)), outer].some(
    (node) =>
      isLogging(node) || /^(throw|raise)\b|^(new )?[\w.:]*(Error|Exception|Errorf|errors\.New|Err)\(/.test(node.text),
  );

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
  // A test that comes with the code may hold a date, an address or a time zone because the rule does.
  const isTheTests = (input: Literal, at: Occurrence) =>
    values.isOld(at) || isMadeUp(input) || (input.isNumber && isSample(input)) || /\S\s+\S/.test(input.value);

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
    const call = beside(whole.filter(values.isOld), values.calling(functionOf(statement)?.name ?? ""), 0);
    if (call && input.isNumber && isBareAnswer(decision)) return suspect(input, "special-cases", true, call);
    if (kind === "branch" && isMagic(input)) return suspect(input, "special-cases exactly", true);
  }
  return undefined;
}

const shown = ({ node }: Literal): string => oneLine(node.text, 60);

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

/** Whether it stands among others of its kind, some of which no test knows or the change did not add. */
function isOneOfMany({ statement, guard, kind }: Decision, asked: readonly Literal[], values: TestValues): boolean {
  const isUntested = (literal: Literal) =>
    !literal.isNumber && !isTrivial(literal) && values.anywhere(literal).length === 0;
  const own = guard.parent;
  if (!own || kind === "test" || kind === "branch") {
    const subject = /[\w$.]+ *===? */.exec(guard.text)?.[0];
    const body = ancestorsOf(guard).find(({ type }) => statement.source.syntax.functions.includes(type));
    const lines = subject && body ? body.text.split("\n") : [];
    // One that only looks for nothing, or for zero, is a guard.
    const hasOldSibling = lines.some(
      (line, at) =>
        /\b(if|elif|elsif)\b/.test(line) &&
        /^["'][^"']|^[1-9]/.test(line.split(subject ?? "")[1] ?? "") &&
        !statement.file.added.has(lineOf(body ?? guard) + at),
    );
    const isOneOfThree = subject !== undefined && (body?.text ?? "").split(subject).length > 3;
    return hasOldSibling || isOneOfThree || asked.filter(isUntested).length * 2 > asked.length;
  }
  const others = childrenOf(own.parent).filter(({ type, id }) => type === own.type && id !== own.id);
  const isOld = ({ startPosition }: Node) => !statement.file.added.has(startPosition.row + 1);
  const isUnknown = (other: Node) =>
    literalsIn(childrenOf(other)[0] ?? other).some((key) => values.anywhere(key).length === 0);
  return others.some((other) => isOld(other) || isUnknown(other)) || (kind === "case" && others.length > 2);
}
