import { withoutAccents } from "../text.js";
import { AMBIGUOUS, COMPOUNDS, EVERYDAY, GRAMMAR, SYNONYMS, UNSTEMMED } from "./vocabulary.js";

const split = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

const unstemmed = new Set(split(UNSTEMMED));

/** Enough of a stemmer that "caches", "cached" and "caching" meet. */
function stem(word: string): string {
  if (unstemmed.has(word)) return word;
  const singular = word.replace(/(?<=..)ies$/, "y").replace(/(?<=..[^su])s$/, "");
  const root = singular.replace(/(?<=..[^e])ed$|(?<=[aeiouy].+)ing$/, "");
  return (root === singular ? root : root.replace(/([^lsfz])\1$/, "$1")).replace(/(?<=...)e$/, "");
}

const grammar = new Set(split(GRAMMAR));
const everyday = new Set(split(EVERYDAY).map(stem));
const ambiguous = new Set(split(AMBIGUOUS));
const subjects = new Map(
  SYNONYMS.split("\n").flatMap((line) => {
    const stems = split(line).map(stem);
    return stems.map((word) => [word, stems[0] ?? word] as const);
  }),
);

export interface Term {
  key: string;
  word: string;
  /** The goal does not have this word, but implies it with these. */
  impliedBy?: string;
}

function wordsOf(text: string): string[] {
  const plain = withoutAccents(text.normalize("NFKC")).toLowerCase();
  return split(COMPOUNDS.reduce((rest, [spelling, word]) => rest.replace(spelling, word), plain));
}

/** Empty for a word that can match nothing. */
function keyOf(word: string): string {
  if (word.length < 2 || word.length > 40 || grammar.has(word) || /^\d+$/.test(word)) return "";
  return subjects.get(stem(word)) ?? stem(word);
}

/** The words of a text that can match, in order. */
export const termsOf = (text: string): Term[] =>
  wordsOf(text)
    .map((word) => ({ key: keyOf(word), word }))
    .filter((term) => term.key);

/** Counts how often these words and pairs occur in a text. */
export function occurrences(wanted: ReadonlySet<string>): (text: string) => Map<string, number> {
  const keys = new Map<string, string>();
  return (text) => {
    const counts = new Map<string, number>();
    let previous = "";
    for (const word of wordsOf(text)) {
      const key = keys.get(word) ?? keyOf(word);
      keys.set(word, key);
      if (!key) continue;
      for (const found of wanted.has(key) ? [key, `${previous} ${key}`] : []) {
        if (wanted.has(found)) counts.set(found, (counts.get(found) ?? 0) + 1);
      }
      previous = key;
    }
    return counts;
  };
}

export const isEveryday = (key: string): boolean => everyday.has(key);

export const isAmbiguous = ({ word, impliedBy }: Term): boolean => !impliedBy && ambiguous.has(word);

/** Each two neighbours as one term: "rate" and "limit" say little, "rate limit" a lot. */
export const pairsOf = (terms: readonly Term[]): Term[] =>
  terms.flatMap((term, index) => {
    const next = terms[index + 1];
    if (!next || next.impliedBy !== term.impliedBy) return [];
    return [{ ...term, key: `${term.key} ${next.key}`, word: `${term.word} ${next.word}` }];
  });

const GOAL_END = 2000;

/** The terms of a goal. A request stands at one end of a long text; the middle is what was pasted. */
export const goalTerms = (goal: string): Term[] =>
  termsOf(goal.length > 2 * GOAL_END ? `${goal.slice(0, GOAL_END)}\n${goal.slice(-GOAL_END)}` : goal);
