import type * as z from "zod";
import type { classifierFields } from "../../core/answers.js";
import { withDependents } from "../../core/policy/schedule.js";
import type { Question, Stop } from "../../core/run/records.js";
import { listed, oneLine } from "../../core/text.js";
import { progressLine } from "../../core/views/progress.js";
import { appendToLog } from "../files.js";
import { Halt } from "../halt.js";
import type { Run } from "../run.js";

export type Intent = z.infer<typeof classifierFields>["intent"];

export const CANCELLED: Stop = {
  kind: "blocked",
  blocker: {
    reason: "cancelled",
    detail: "You cancelled the run. Its progress is saved.",
    cure: { advice: "To go on after all" },
  },
};

export const HELD_OPTIONS = { steer: "steer", cancel: "cancel", pause: "pause", backlog: "new_task" } as const;

export const heldQuestion = (text: string): Question => ({
  kind: "intent",
  text: `What did you mean by "${oneLine(text)}"? The run holds until you say: steer the work with it, cancel, pause, or put it in the backlog.`,
  options: Object.keys(HELD_OPTIONS),
});

/** Does what the user meant, and returns gaffer's reply. `held` is the key of the question that this settles. */
export function actOn(run: Run, intent: Intent, text: string, held?: string): string {
  const noted = intent === "steer" || intent === "clarification" ? intent : "other";
  if (noted !== "other" || held) run.record({ type: "message.taken", intent: noted, text, held });
  switch (intent) {
    case "cancel":
      run.requestStop(CANCELLED);
      return "Cancelling. Progress is saved, and `gaffer resume` would go on from it.";
    case "pause":
      run.requestStop({ kind: "paused" });
      return "Pausing. Go on with `gaffer resume`.";
    case "status":
      return progressLine(run.state);
    case "skip":
      return skipCurrentTask(run);
    case "new_task":
      appendToLog(run, "backlog.md", [text]);
      return "That is another job, so it went to .gaffer/backlog.md. The run goes on.";
    case "steer":
    case "clarification":
      for (const steer of run.steerable) steer(`The user says: ${text}`);
      return `${intent === "steer" ? "Steering the work with that" : "Added to the brief"}. Every later call gets it too.`;
    case "ambiguous": {
      // Two such messages at once become one question.
      const { key = `intent:${run.state.seq}`, text: earlier } = run.state.held ?? {};
      const both = earlier === undefined ? text : `${earlier}\n${text}`;
      const question = heldQuestion(both);
      run.record({ type: "message.held", key, text: both });
      run.abort(new Halt({ kind: "waiting", key, question }));
      return `${question.text}\nAnswer with: gaffer answer ${question.options.join("|")}`;
    }
  }
}

function skipCurrentTask(run: Run): string {
  const current = [...run.state.tasks.values()].find(
    ({ state, acceptance }) => (state === "running" || state === "failed") && !acceptance,
  );
  if (!current) return "No task is being worked on, so nothing was skipped.";
  return `Skipped ${listed(skipTask(run, current.task.id))}.`;
}

/** Skips a task and what depends on it. Returns their ids. */
export function skipTask(run: Run, id: string): string[] {
  const tasks = withDependents(run.state, id);
  run.record({ type: "tasks.skipped", tasks });
  run.taskAborts.get(id)?.abort();
  return tasks;
}
