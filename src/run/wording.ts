// What a run's journal holds towards its commit messages.
import { workerFields } from "../agents/answers.js";
import type { RunEvent } from "./events.js";
import { commitSubject, twoSentences } from "./naming.js";
import type { RunState, TaskState } from "./state.js";

const FORM = "commit message form";

export const formGiven = (form: string): RunEvent => ({ type: "step.recorded", key: FORM, value: form });

/** The last form that was given on a resume, or else the config's. */
export function messageForm({ steps, start }: RunState): string | undefined {
  const given = steps.get(FORM);
  return typeof given === "string" ? given : start.config.commitMessage;
}

/**
 * How a task was described before its repairs began. The subject is the first worker's. The summary is that of the
 * first worker whose work is still there.
 */
export function earlierWording(state: RunState, entry: TaskState): { subject?: string; summary?: string } {
  const failures = entry.failures.filter(({ seq }) => seq > entry.addedAt);
  if (failures.length === 0) return {};
  const answers = [...state.calls.values()].flatMap(({ start: { role, task, seq }, end }) => {
    const isOwn = role === "worker" && task === entry.task.id && seq > entry.addedAt;
    if (!isOwn || end?.kind !== "answered" || !end.answer.status.startsWith("DONE")) return [];
    return failures.find((failure) => failure.seq > seq)?.work ? { seq, answer: end.answer } : [];
  });
  const [first] = answers;
  if (!first) return {};
  const restartedAt = failures.findLast(({ prune, thaw, retryFrom }) => prune || thaw || !retryFrom)?.seq ?? 0;
  const summary = answers.find(({ seq }) => seq > restartedAt)?.answer.summary;
  return {
    subject: commitSubject(entry.task.goal, workerFields.safeParse(first.answer).data?.commitSubject),
    summary: summary && twoSentences(summary),
  };
}
