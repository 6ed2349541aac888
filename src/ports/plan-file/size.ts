import { MAX_TASKS } from "../../core/plan/schema.js";
import { LineFault } from "../user-files/tree.js";

export const tooManyTasks = (line: number): LineFault =>
  new LineFault(
    line,
    `The plan has more than the limit of ${MAX_TASKS.toLocaleString("en")} tasks.`,
    "Split it into several plans, and run them in turn.",
  );

/** Refuses JSON or YAML with too many tasks before it is parsed. The plan and each task have one goal. */
export function countGoals(text: string): void {
  let goals = 0;
  for (const { index } of text.matchAll(/(?:^|[{,-])[ \t]*"?goal"?:/gm)) {
    if (++goals > MAX_TASKS + 1) throw tooManyTasks(text.slice(0, index).split("\n").length);
  }
}
