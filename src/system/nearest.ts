import { withoutAccents } from "./text.js";

/** A word without its case, accents and separators, so that `cost_usd` is `costUsd`. */
export const folded = (word: string): string =>
  withoutAccents(word.slice(0, 100))
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Edits between two words, where swapping neighbours is one edit. */
function distance(a: string, b: string): number {
  let before: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  const at = (row: number[], column: number) => row[column] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(before, j - 2) + 1 : Number.POSITIVE_INFINITY;
      row.push(Math.min(at(above, j) + 1, at(row, j - 1) + 1, at(above, j - 1) + Number(a[i - 1] !== b[j - 1]), swap));
    }
    [before, above] = [above, row];
  }
  return at(above, b.length);
}

/** The known word of which this is a misspelling, if any. */
export function misspelt(word: string, known: readonly string[]): string | undefined {
  const typed = folded(word);
  let best: string | undefined;
  let fewest = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const edits = distance(typed, folded(candidate));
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
