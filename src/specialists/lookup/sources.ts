// The guardrail: no source, no answer.
import * as z from "zod";
import { lineOfQuote, repoPath } from "../../stages/citations.js";
import { listed, oneLine, unique } from "../../system/text.js";
import type { Judged } from "../rounds.js";
import { COPIES } from "./copies.js";

const SHORTEST_QUOTE = 8;
const LANGUAGE_WORDS = new Set(
  `export declare default function const let var class interface type new async await promise string number boolean object void any
  unknown undefined null never array record readonly extends def self none str int float bool list dict func error fn pub mut impl
  public static final throws true false`.split(/\s+/),
);

const answerShape = {
  answer: z.string().describe("In a few sentences"),
  signature: z.string().optional().describe("Copied from its declaration"),
  example: z.string().optional().describe("The least code that uses it"),
  notes: z.array(z.string()).optional().describe("Deprecations, and differences between versions"),
};
const fileSource = z.object({ file: z.string(), line: z.number(), quote: z.string().describe("Copied exactly") });
const webSource = z.object({ url: z.string(), version: z.string().describe("The version that the page describes") });

export const localFields = z
  .object({ ...answerShape, sources: z.array(fileSource), missing: z.string().describe("What these files do not say") })
  .partial();
export const webFields = z.object({ ...answerShape, sources: z.array(webSource) });
export const answerSchema = z.object({ ...answerShape, sources: z.array(z.union([fileSource, webSource])) });
export type Answer = z.infer<typeof answerSchema>;

const wordsIn = (text: string): string[] => text.match(/[A-Za-z_$][\w$]*/g) ?? [];

/** Every quote must stand in the installed files, and the signature may use no name that the cited files lack. */
export function judgeLocal(
  { answer = "", sources = [], ...rest }: z.infer<typeof localFields>,
  copies: ReadonlyMap<string, string>,
  library: string,
): Judged<Answer> {
  if (answer.trim() === "" || sources.length === 0)
    return { faults: [`It needs an \`answer\` and at least one of \`sources\` in ${COPIES}/, or else \`missing\`.`] };
  const paths = new Set(copies.keys());
  const faults: string[] = [];
  const verified = sources.flatMap(({ file: cited, line: claimed, quote }) => {
    const file = repoPath(`/${cited}`, paths);
    const text = copies.get(file);
    const line = text === undefined ? null : lineOfQuote(text, quote, claimed);
    if (text === undefined) faults.push(`${oneLine(cited)} is no file of ${library}.`);
    else if (quote.trim().length < SHORTEST_QUOTE) faults.push(`The quote from ${file} is too short to show anything.`);
    else if (line === null) faults.push(`${file} of ${library} does not say \`${oneLine(quote)}\`.`);
    return line === null ? [] : { file, line, quote };
  });
  if (faults.length > 0) return { faults };

  const known = new Set([library, ...verified.flatMap(({ file }) => [file, copies.get(file) ?? ""])].flatMap(wordsIn));
  const invented = unique(wordsIn(rest.signature ?? "")).filter(
    (word) => !known.has(word) && !LANGUAGE_WORDS.has(word.toLowerCase()),
  );
  if (invented.length > 0)
    return { faults: [`The signature has ${listed(invented)}, which the cited files of ${library} do not.`] };
  return { value: answerSchema.parse({ ...rest, answer, sources: verified }) };
}

const numbersIn = (version: string) => /\d+(\.\d+)*/.exec(version)?.[0].split(".") ?? [];

/** A page must be about the installed major version, or below 1.0 its minor. gaffer itself fetches nothing. */
export function judgeWeb(answer: z.infer<typeof webFields>, installed: string | null): Judged<Answer> {
  if (answer.answer.trim() === "" || answer.sources.length === 0)
    return { faults: ["It needs an `answer` and at least one of `sources`."] };
  const have = numbersIn(installed ?? "");
  const series = have.slice(0, have[0] === "0" ? 2 : 1);
  const faults = answer.sources.flatMap(({ url, version }) => {
    if (!/^https?:\/\/\S+$/.test(url) || !URL.canParse(url)) return `${oneLine(url)} is no web address.`;
    const fits = series.every((number, index) => numbersIn(version)[index] === number);
    return fits ? [] : `${oneLine(url)} describes version ${oneLine(version)}, but ${installed} is installed.`;
  });
  return faults.length > 0 ? { faults } : { value: answerSchema.parse(answer) };
}
