import { withoutAccents } from "../text.js";
import { COMPOUNDS, EVERYDAY, GRAMMAR, SYNONYMS } from "./vocabulary.js";

const split = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Enough of a stemmer that "caches", "cached" and "caching" meet. */
function stem(word: string): string {
  const singular = word.replace(/(?<=..)ies$/, "y").replace(/(?<=..[^su])s$/, "");
  const root = singular.replace(/(?<=..[^e])ed$|(?<=[aeiouy].+)ing$/, "");
  return (root === singular ? root : root.replace(/([^lsfz])\1$/, "$1")).replace(/(?<=...)e$/, "");
}

const grammar = new Set(split(GRAMMAR));
const everyday = new Set(split(EVERYDAY).map(stem));
const subjects = new Map(
  SYNONYMS.split("\n").flatMap((line) => {
    const stems = split(line).map(stem);
    return stems.map((word) => [word, stems[0] ?? word] as const);
  }),
);

export interface Term {
  key: string;
  word: string;
}

/** The words of a text that can match, in order. */
export function termsOf(text: string): Term[] {
  const plain = withoutAccents(text.normalize("NFKC")).toLowerCase();
  return split(COMPOUNDS.reduce((rest, [spelling, word]) => rest.replace(spelling, word), plain))
    .filter((word) => word.length > 1 && word.length <= 40 && !grammar.has(word) && !/^\d+$/.test(word))
    .map((word) => ({ key: subjects.get(stem(word)) ?? stem(word), word }));
}

export const isEveryday = (key: string): boolean => everyday.has(key);

/** Each two neighbours as one term: "rate" and "limit" say little, "rate limit" a lot. */
export const pairsOf = (terms: readonly Term[]): Term[] =>
  terms.flatMap((term, index) => {
    const next = terms[index + 1];
    return next ? [{ key: `${term.key} ${next.key}`, word: `${term.word} ${next.word}` }] : [];
  });

const GOAL_END = 2000;

/** The terms of a goal. A request stands at one end of a long text; the middle is what was pasted. */
export const goalTerms = (goal: string): Term[] =>
  termsOf(goal.length > 2 * GOAL_END ? `${goal.slice(0, GOAL_END)}\n${goal.slice(-GOAL_END)}` : goal);
