import { oneLine, slug } from "../system/text.js";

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

const CONVENTIONAL = /^((?:build|chore|ci|docs|feat|fix|perf|refactor|style|test)(?:\([^)]{1,20}\))?!?): /;

/** The proposed subject, or else a Conventional Commits one that is made from the goal. */
export function commitSubject(goal: string, proposed?: string): string {
  if (proposed?.trim() && !/^\W*(wip|fixup|squash)\b/i.test(proposed)) return oneLine(proposed, 100);
  const [firstLine = ""] = goal.trimStart().split("\n", 1);
  const line = oneLine(firstLine);
  const what = line
    .replace(CONVENTIONAL, "")
    // Parsers take the last of these for the end of the scope.
    .replaceAll("): ", ") ")
    .replace(/^fix\s+|[.\s]+$/gi, "")
    // No capital may begin it. A name such as API keeps its case in backticks.
    .replace(/^\p{Lu}[^\s`]*/u, (word) => (/^.\P{Lu}*$/u.test(word) ? word.toLowerCase() : `\`${word}\``));
  return oneLine(`${CONVENTIONAL.exec(line)?.[1] ?? typeOf(goal)}: ${what || "change"}`, 72);
}

export const twoSentences = (text: string): string =>
  oneLine(text, 400)
    .split(/(?<=[.!?])\s+(?=\P{Ll})/u)
    .slice(0, 2)
    .join(" ");
