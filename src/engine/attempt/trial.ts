import type { Answer } from "../../core/answers.js";
import type { Gate } from "../../core/gates/refusal.js";
import { oneLine } from "../../core/text.js";
import type { Worktree } from "../../ports/workspace/types.js";
import type { Bench } from "../bench.js";
import type { Link } from "../calls/types.js";
import { type Checked, type CheckOrder, checkCommit } from "../checking.js";
import type { AttemptSpec } from "./types.js";

/** What every gate works with while a candidate is judged. */
export interface Trial {
  bench: Bench;
  spec: AttemptSpec;
  worktree: Worktree;
  link: Link;
  answer: Answer;
  /** The gates that the candidate has passed so far. */
  passed: Set<Gate>;
}

export function checkIn(
  { bench, worktree, link }: Trial,
  commit: string,
  commands: Pick<CheckOrder, "isAsCaptured" | "baseline" | "since" | "required" | "observed">,
): Promise<Checked> {
  const onCheck = (command: string) => link.report({ type: "activity", text: `checking: ${oneLine(command)}` });
  return checkCommit(bench, { ...commands, worktree, commit, signal: link.signal, onCheck });
}

/** A repairing worker tells only of its repair, so the words on the work itself come first. */
export function summaryOf({ spec }: Trial, own: string): string {
  const earlier = spec.wording?.summary;
  return earlier && !own.includes(earlier) ? `${earlier} After a repair: ${own}` : own;
}
