import { oneLine, slug } from "../text.js";

const TYPES: readonly (readonly [string, RegExp])[] = [
  ["fix", /^(fix|repair|correct|resolve|mend|handle|prevent|stop)\b/i],
  ["refactor", /^(refactor|rework|rename|extract|simplify|move|split|clean)\b/i],
  ["docs", /^(document|docs?|describe)\b|^\w+ (the )?(readme|docs|documentation|changelog)\b/i],
  ["test", /^(test|cover)\b|^(add|write) (unit |more |a )?tests?\b/i],
  ["perf", /^(speed|optimi[sz]e)\b/i],
  ["chore", /^(bump|upgrade|remove|delete|drop)\b/i],
];

const typeOf = (goal: string): string => TYPES.find(([, pattern]) => pattern.test(oneLine(goal)))?.[0] ?? "feat";

export const branchName = (goal: string): string => `gaffer/${typeOf(goal)}/${slug(goal)}`;

export function commitSubject(goal: string, proposed?: string): string {
  if (proposed?.trim() && !/^\W*(wip|fixup|squash)\b/i.test(proposed)) return oneLine(proposed, 100);
  const [firstLine = ""] = goal.trimStart().split("\n", 1);
  const what = oneLine(firstLine)
    .replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())
    .replace(/^fix\s+|\.$/g, "");
  return oneLine(`${typeOf(goal)}: ${what}`, 72);
}

/** An agent's summary goes on one line, between subject and trailers, so that it can pose as neither. */
export function commitMessage(subject: string, summary: string, run: string, task: string): string {
  return `${[subject, oneLine(summary, 600), `Gaffer-Run: ${run}\nGaffer-Task: ${task}`].filter(Boolean).join("\n\n")}\n`;
}

export const twoSentences = (text: string): string =>
  oneLine(text, 400)
    .split(/(?<=[.!?])\s+(?=\P{Ll})/u)
    .slice(0, 2)
    .join(" ");
