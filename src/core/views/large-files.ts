import { fenced } from "../template.js";
import { clip } from "../text.js";

const LARGE = 500;
const SPLIT_ABOVE = 2000;
const PATTERN_LINES = 8;

const DECLARATION =
  /^\s{0,4}(export|pub|public|def|async|func|fn|function|class|impl|interface|const \w+ = (async )?\()/;

export const lineCount = (text: string): number => (text === "" ? 0 : text.replace(/\n$/, "").split("\n").length);

/** A target file as a task names it. A large one comes with its size and the declaration most like the goal. */
export function targetText(path: string, text: string | null, goal: string): string {
  const count = lineCount(text ?? "");
  if (text === null || count <= LARGE) return path;
  const lines = text.split(/\r?\n/);
  const words = [
    ...new Set(
      goal
        .slice(0, 2000)
        .toLowerCase()
        .match(/[a-z]{3,}/g),
    ),
  ];
  let best = { index: 0, score: -1 };
  for (const [index, line] of lines.entries()) {
    if (!DECLARATION.test(line)) continue;
    const score = words.filter((word) => line.toLowerCase().includes(word)).length;
    if (score >= best.score) best = { index, score };
  }
  const start = Math.min(best.index, count - PATTERN_LINES);
  const pattern = lines.slice(start, start + PATTERN_LINES).map((line) => clip(line, 160));
  return `${path} has ${count} lines: read only the parts you need. The pattern to follow, from line ${start + 1}:\n${fenced(pattern.join("\n"))}`;
}

export function splitProposal(path: string, text: string | null): string | null {
  const count = lineCount(text ?? "");
  if (count <= SPLIT_ABOVE) return null;
  return `${path} has ${count} lines, and would be easier to change if it were split. That happens only if you ask for it.`;
}
