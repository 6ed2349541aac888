import { withoutAccents } from "../system/text.js";
import { AMBIGUOUS, COMPOUNDS, EVERYDAY, GRAMMAR, PLAIN_PROGRAMMING, SYNONYMS, UNSTEMMED } from "./vocabulary.js";

const split = (list: string): string[] => list.trim().split(/\s+/);

const unstemmed = new Set(split(UNSTEMMED));

/** Enough of a stemmer that "caches", "cached" and "caching" meet, as do "rotate" and "rotation". */
function stem(word: string): string {
  if (unstemmed.has(word)) return word;
  const singular = word.replace(/(?<=..)ies$/, "y").replace(/(?<=..[^su])s$/, "");
  const root = singular.replace(/(?<=..[^e])ed$|(?<=[aeiouy].+)ing$/, "");
  return (root === singular ? root : root.replace(/([^lsfz])\1$/, "$1")).replace(/(?<=...)e$|(?<=...at)ion$/, "");
}

const grammar = new Set(split(GRAMMAR));
const everyday = new Set(split(EVERYDAY).map(stem));
const ambiguous = new Set(split(AMBIGUOUS).map(stem));
const plainProgramming = new Set(split(PLAIN_PROGRAMMING).map(stem));
const synonyms = SYNONYMS.split("\n").map((line) => split(line).map(stem));
const subjects = new Map(synonyms.flatMap((stems) => stems.map((root) => [root, stems[0] ?? root] as const)));

export interface Term {
  key: string;
  word: string;
  /** The goal does not have this word, but implies it with these. */
  impliedBy?: string;
}

function wordsOf(text: string): string[] {
  // Unicode's classes take milliseconds to compile, and most goals need none.
  const isAscii = !/[^\s!-~]/.test(text);
  const plain = (isAscii ? text : withoutAccents(text.normalize("NFKC"))).toLowerCase();
  const joined = COMPOUNDS.reduce((rest, [spelling, word]) => rest.replace(spelling, word), plain);
  return joined.match(isAscii ? /[a-z0-9]+/g : /[\p{L}\p{N}]+/gu) ?? [];
}

const MOST_REMEMBERED = 50_000;
const known = new Map<string, string>();

/** Empty for a word that can match nothing. */
function keyOf(word: string): string {
  if (word.length < 2 || word.length > 40) return "";
  let key = known.get(word);
  if (key === undefined) {
    const root = grammar.has(word) || /^\d+$/.test(word) ? "" : stem(word);
    key = subjects.get(root) ?? root;
    if (known.size < MOST_REMEMBERED) known.set(word, key);
  }
  return key;
}

/** The words of a text that can match, in order. */
export const termsOf = (text: string): Term[] =>
  wordsOf(text)
    .map((word) => ({ key: keyOf(word), word }))
    .filter((term) => term.key);

/** The keys of a text's words, each between spaces, so that a word or a phrase is found as a substring. */
export const keysOf = (text: string): string => ` ${wordsOf(text).map(keyOf).filter(Boolean).join(" ")} `;

/** How often a word or a phrase occurs in what `keysOf` gave. */
export function occurrences(keys: string, key: string): number {
  const sought = ` ${key} `;
  let count = 0;
  for (let at = keys.indexOf(sought); at >= 0; at = keys.indexOf(sought, at + 1)) count++;
  return count;
}

/** Every word with this key begins with one of these. */
export const beginningsOf = (key: string): string[] =>
  (synonyms.find(([first]) => first === key) ?? [key]).map((root) => root.replace(/(?<=..)y$/, ""));

export const isEveryday = (key: string): boolean => everyday.has(key);

export const isAmbiguous = ({ word, impliedBy }: Term): boolean => !impliedBy && ambiguous.has(stem(word));

export const isPlainProgramming = (goal: readonly Term[]): boolean => goal.some(({ key }) => plainProgramming.has(key));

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
