import { type Excerpt, excerptsOf } from "../../languages/symbols/excerpts.js";
import { lastOf } from "../../languages/symbols/outline.js";
import type { Signature } from "../../languages/symbols/types.js";
import { fenced } from "../../system/template.js";
import { clip } from "../../system/text.js";

const LARGE = 500;
const SPLIT_ABOVE = 2000;
const FEW_SIGNATURES = 40;
const MOST_PATTERNS = 3;
const LONGEST_NAMED = 120;
const LONGEST_GUESSED = 10;

export const lineCount = (text: string): number => (text === "" ? 0 : text.replace(/\n$/, "").split("\n").length);

const wordsOf = (text: string): string[] =>
  text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z]{3,}/g) ?? [];

const NAMED = 2;

/** How much a goal is about a name: `NAMED` or more where it writes the name as code, up to 1 for words in common. */
function bearingOf(goal: string): (name: string) => number {
  const text = goal.slice(0, 4000).replace(/::|#|\.prototype\./g, ".");
  const code = [...text.matchAll(/`([\w$.]+)|([\w$]+(?:\.[\w$]+)+|[\w$]+(?=\()|\b\w*(?:[a-z][A-Z]|_)\w*)/g)];
  const mentions = new Set(code.map(([, quoted, bare]) => quoted ?? bare ?? ""));
  const lastParts = new Set([...mentions].map(lastOf));
  const words = new Set(wordsOf(text));
  return (name) => {
    if (mentions.has(name.replace(".prototype.", "."))) return NAMED + 1;
    if (lastParts.has(lastOf(name))) return NAMED;
    const own = wordsOf(lastOf(name));
    return own.filter((word) => words.has(word)).length / Math.max(1, own.length);
  };
}

/** Of too many signatures to list, those that bear on the goal, the closest first. */
export function signaturesFor(goal: string, signatures: readonly Signature[]): readonly Signature[] {
  if (signatures.length <= FEW_SIGNATURES) return signatures;
  const bearing = bearingOf(goal);
  const related = signatures.filter(({ name }) => bearing(name) > 0);
  return related.length > 0 ? related.toSorted((a, b) => bearing(b.name) - bearing(a.name)) : signatures;
}

/** The declarations that the goal names. Failing those, the one most like it, or else a short public one. */
function patternsFor(lines: readonly string[], goal: string): Excerpt[] {
  const bearing = bearingOf(goal);
  const all = excerptsOf(lines).map((excerpt) => ({ ...excerpt, score: bearing(excerpt.name) }));
  const [best] = all.toSorted((a, b) => b.score - a.score);
  if (best && best.score >= NAMED) return all.filter(({ score }) => score === best.score).slice(0, MOST_PATTERNS);
  return all
    .filter(({ start, end, score, isPublic }) =>
      score === 1 ? end - start <= LONGEST_NAMED : isPublic && end - start <= LONGEST_GUESSED,
    )
    .toSorted((a, b) => a.score - b.score)
    .slice(-1);
}

/** A target file as a task names it. A large one comes with its size and the code to follow, which is never cut off. */
export function targetText(path: string, text: string | null, goal: string): string {
  const count = lineCount(text ?? "");
  if (text === null || count <= LARGE) return path;
  const lines = text.split(/\r?\n/);
  const patterns = patternsFor(lines, goal).map(({ name, start, end }) => {
    if (end - start > LONGEST_NAMED) return `The pattern to follow is ${name}, in lines ${start + 1} to ${end}.`;
    const code = lines.slice(start, end).map((line) => clip(line, 300));
    return `The pattern to follow, from line ${start + 1}:\n${fenced(code.join("\n"))}`;
  });
  return `${path} has ${count} lines: read only the parts you need. ${patterns.join("\n")}`.trimEnd();
}

export function splitProposal(path: string, text: string | null): string | null {
  const count = lineCount(text ?? "");
  if (count <= SPLIT_ABOVE) return null;
  return `${path} has ${count} lines, and would be easier to change if it were split. That happens only if you ask for it.`;
}
