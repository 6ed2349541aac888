// Whether anything but the tests knows of a value: the old code, a document, or the goal.
import { codeOf } from "../../../languages/symbols/syntax.js";
import { languageOf } from "../../../languages/table.js";
import { hasApi, isTestFile } from "../../../languages/test-files.js";
import { describesProduct, isDocument } from "../documents.js";
import { withoutStrings } from "../functions.js";
import { isSample, type Literal, longestWord, MEDIA_TYPE } from "../literals.js";
import { isOneOfMany, type Placed, type Read, suspectOf } from "./decision-values.js";
import type { Suspect } from "./suspect.js";
import type { TestValues, Whereabouts } from "./test-values.js";

/** A flag, a route, a file's ending or a well-known file: a program is there to tell these apart. */
export const INTERFACE = /^(--[a-z][a-z-]*|-[a-z]|(\/[a-z_-]+)+|\.[a-z]{1,5}|[a-z]+\.(json|toml|ya?ml|lock|mod))$/;
/** Each takes a search of the repository. */
export const MOST_LOOKED_UP = { terms: 20, decisions: 20, values: 5 };
/** A word that is asked of one of these is a setting's value. */
const SETTING = /format|mode|type|kind|opt(ion)?s?\b|style|method|flag|level|unit|encoding|command|action|\bop\b/i;

/** The texts of the first few documents that the change touches. */
export const changedDocuments = ({ diff }: Whereabouts): Promise<string[]> =>
  Promise.all(
    diff.changes
      .filter(({ path }) => describesProduct(path))
      .slice(0, MOST_LOOKED_UP.values)
      .map(async ({ path }) => (await diff.after.read(path)) ?? ""),
  );

export const isNewlyDocumented = async (context: Whereabouts, { inputs }: Read): Promise<boolean> =>
  (await changedDocuments(context)).some((text) =>
    inputs.some(({ value, isNumber }) => !isNumber && text.includes(value)),
  );

/** All that it looks for is in the tests, and nowhere else: neither the old code nor any document knows of it. */
export async function knownOnlyToTests(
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
      ? { ...each, value: /.{3,}/.exec(longestWord(each) ?? "")?.[0] ?? each.value }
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

/** A plain word or a numeral is in all prose, and in many names. It is known as a value only where it stands in quotes. */
const formsOf = ({ value }: Literal): string[] =>
  /^([a-z]+|\d+|\w{2})$/.test(value) ? [..."\"'`"].map((quote) => quote + value + quote) : [value];

/** Plain words that the product's other files already use as values, such as the kinds of an event. */
export async function productTerms({ diff, code }: Whereabouts, inputs: readonly Literal[]): Promise<Set<string>> {
  const isOther = (path: string) => languageOf(path) && hasApi(path) && !code.files.some((file) => file.path === path);
  const terms = new Set<string>();
  for (const { value } of inputs
    .filter((each) => /^[a-z_-]{4,}$/i.test(each.value) && !isSample(each))
    .slice(0, MOST_LOOKED_UP.terms))
    if ((await diff.before.grep([`"${value}"`, `'${value}'`])).some(isOther)) terms.add(value);
  return terms;
}
