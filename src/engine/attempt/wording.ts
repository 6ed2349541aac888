// The words in which a worker's answer is committed and reported.
import { type Answer, parseWith, workerFields } from "../../agents/answers.js";
import { commitMessages } from "../../run/commit-message.js";
import { commitSubject } from "../../run/naming.js";
import type { AttemptSpec } from "./types.js";

export function subjectOf({ task, wording }: AttemptSpec, answer: Answer): string {
  const fields = parseWith(workerFields, answer);
  return wording?.subject ?? commitSubject(task.goal, fields.ok ? fields.value.commitSubject : undefined);
}

/** A repairing worker tells only of its repair, so the words on the work itself come first. */
export function summaryOf({ wording }: AttemptSpec, own: string): string {
  const earlier = wording?.summary;
  return earlier && !own.includes(earlier) ? `${earlier} After a repair: ${own}` : own;
}

export const messagesOf = (run: string, spec: AttemptSpec, answer: Answer): string[] =>
  commitMessages({
    goal: spec.task.goal,
    proposed: [subjectOf(spec, answer)],
    summary: summaryOf(spec, answer.summary),
    run,
    task: spec.task.id,
    form: spec.wording?.form,
  });
