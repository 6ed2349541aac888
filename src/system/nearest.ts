import distance from "damerau-levenshtein";
import { withoutAccents } from "./text.js";

/** A word without its case, accents and separators, so that `cost_usd` is `costUsd`. */
export const folded = (word: string): string =>
  withoutAccents(word.slice(0, 100))
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** The known word of which this is a misspelling, if any. */
export function misspelt(word: string, known: readonly string[]): string | undefined {
  const typed = folded(word);
  let best: string | undefined;
  let fewest = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const edits = distance(typed, folded(candidate)).steps;
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** The known word that was most likely meant: a misspelling, else a longer or shorter form. Undefined if none is close. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = folded(word);
  const holds = (whole: string, part: string) => part.length >= 3 && whole.includes(part);
  return misspelt(word, known) ?? known.find((name) => holds(folded(name), typed) || holds(typed, folded(name)));
}

/** The cure for an unknown word: the nearest known one, or else all of them. */
export function suggestion(word: string, known: readonly string[]): string {
  const meant = nearest(word, known);
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${known.join(", ")}.`;
}
