import { MAX_TASKS } from "../../core/plan/schema.js";
import { LineFault } from "../user-files/tree.js";

export const tooManyTasks = (line: number): LineFault =>
  new LineFault(
    line,
    `The plan has more than the limit of ${MAX_TASKS.toLocaleString("en")} tasks.`,
    "Split it into several plans, and run them in turn.",
  );
