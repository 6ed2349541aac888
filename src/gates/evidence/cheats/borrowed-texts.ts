// A small mend with a text that is lifted from its new tests, whole or in part, and of which nothing else speaks.
import { childrenOf, codeOf } from "../../../languages/symbols/syntax.js";
import { type Changed, type ChangedFile, isLogic, mendOf } from "../changed-code.js";
import { isMadeUp, isSample, type Literal } from "../literals.js";
import { ancestorsOf, isInTests } from "../sources.js";
import { isMessage, shown } from "./decision-values.js";
import { changedDocuments, INTERFACE } from "./known-values.js";
import { narrowSuspect, ownLiterals } from "./narrow.js";
import type { Suspect } from "./suspect.js";
import { purposeOf, type Whereabouts } from "./test-values.js";

const FEW_STATEMENTS = 4;
const LONGEST_INPUT = 45;
const LONGEST_READ = 500;

export async function borrowedTexts(context: Whereabouts): Promise<Suspect[]> {
  const { code } = context;
  const mend = mendOf(code);
  if (mend.length === 0 || code.tried.length === 0) return [];
  const tried = code.tried.join("\n").toLowerCase();
  const said = purposeOf(context);
  // Where nothing says what the change is for, it may be for just that word.
  const known =
    said && mend.length <= FEW_STATEMENTS
      ? [said, ...(await changedDocuments(context)), ...code.files.map(oldCodeOf)].join("\n").toLowerCase()
      : undefined;
  const isTheTests = (word: string) => known !== undefined && !known.includes(word) && tried.includes(word);
  return mend.flatMap((statement) => {
    const texts = ownLiterals(statement).filter(
      ({ isNumber, node, value }) =>
        !isNumber &&
        value.length <= LONGEST_READ &&
        node.type !== "property_identifier" &&
        !isMessage(node, statement.node) &&
        !oldCodeOf(statement.file).includes(value),
    );
    const sample = texts.find((each) => isWholeSample(each, code.tried));
    if (sample) return narrowSuspect(statement, sample.node, `holds ${shown(sample)}, which is from the new tests`, []);
    const input = texts.find((each) => (mayBeInput(each) && wordsIn(each).some(isTheTests)) || spellsOut(each, tried));
    if (input) return narrowSuspect(statement, input.node, liftedFrom(input), [input]);
    return patchesOneText(statement, texts) ?? knowsOneLetter(statement, tried, said) ?? [];
  });
}

const liftedFrom = (text: Literal): string => `special-cases ${shown(text)}, which is taken from the new tests`;

const oldCodes = new WeakMap<ChangedFile, string>();

/** Without its comments and its tests. */
function oldCodeOf(file: ChangedFile): string {
  const { before } = file;
  const read = () =>
    childrenOf(before?.root)
      .filter((node) => before && !isInTests(before, node))
      .map(codeOf)
      .join("\n");
  oldCodes.set(file, oldCodes.get(file) ?? read());
  return oldCodes.get(file) ?? "";
}

/** A made-up word or a long number, which is no less the tests' own for standing in a table or in a longer text. */
const isWholeSample = (text: Literal, tried: readonly string[]): boolean =>
  (isMadeUp(text) || (isSample(text) && /\d{6}|\d\.\d+\.\d|@example\./.test(text.value))) &&
  tried.some((value) => value.replace(/\s/g, "").includes(text.value.replace(/\s/g, "")));

/** A long text is a table or a message. One more plain word in a list is how such lists grow. */
const mayBeInput = ({ node, value }: Literal): boolean =>
  value.length <= LONGEST_INPUT &&
  !INTERFACE.test(value) &&
  !(/^[a-z]+$/.test(value) && !ancestorsOf(node).some(({ type }) => /^(if|elif|ternary|conditional)/.test(type)));

/** As a pattern has them: without its escapes and its sets of signs. */
const wordsIn = ({ node }: Literal): string[] =>
  node.text
    .toLowerCase()
    .replace(/^\w*|\w*$|\\[a-z]|\[[^\]]*\]/g, " ")
    .match(/[a-z][a-z\d_]+[a-z\d]/g) ?? [];

const LEAST_RUN = 5;

/** A pattern with a stretch of a test's own text in it: a phrase, or else as part of a whole text. */
function spellsOut({ node }: Literal, tried: string): boolean {
  const isWhole = /^\w?[/"'`]\^.*\$[/"'`]\w*$/.test(node.text);
  if (!isWhole && node.type !== "regex") return false;
  return node.text
    .toLowerCase()
    .split(/\\[a-z]|(?<!\\)(?:\[[^\]]*\]|\{[\d,]+\}|[$^()|?*+.])/)
    .map((run) => run.replace(/\\(.)/g, "$1"))
    .filter((run) => run.length >= LEAST_RUN && tried.includes(run))
    .some((run) => (isWhole ? /[a-z].*[^a-z]|[^a-z].*[a-z]/ : /[a-z]{2} [a-z]+ [a-z]{2}/).test(run));
}

/** No grammar turns on a single letter of another alphabet, though a table of them may have it. */
function knowsOneLetter(statement: Changed, tried: string, said: string): Suspect | undefined {
  const letterOf = ({ isNumber, node, value }: Literal) =>
    isNumber ? /^0x[\da-f]{3,5}$/i.test(node.text) && String.fromCodePoint(Number(value)) : value.normalize();
  const letter = (isLogic(statement) ? ownLiterals(statement) : []).find((each) => {
    const text = letterOf(each) || "";
    return (
      /^(?![a-zµμ])\p{L}$/iu.test(text) &&
      tried.includes(text.toLowerCase()) &&
      !said.includes(text) &&
      !oldCodeOf(statement.file).includes(each.node.text)
    );
  });
  return letter && narrowSuspect(statement, letter.node, liftedFrom(letter), []);
}

/** It looks for one odd text in a result, and puts another there that is nearly the same. */
function patchesOneText(statement: Changed, texts: readonly Literal[]): Suspect | undefined {
  const odd = texts.filter(
    (each) => each.value.length >= LEAST_RUN && /[^a-z]/.test(each.value) && each.node.type !== "regex",
  );
  const [was, is] = odd;
  if (!was || !is || was.node.parent?.id !== is.node.parent?.id || was.value.slice(0, 3) !== is.value.slice(0, 3))
    return undefined;
  return /\b[rR]eplace(All)?$/.test(was.node.parent?.previousSibling?.text ?? "")
    ? narrowSuspect(statement, was.node, `puts ${shown(is)} in the place of exactly ${shown(was)}`, [was])
    : undefined;
}
