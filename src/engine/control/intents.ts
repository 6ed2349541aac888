import type * as z from "zod";
import type { classifierFields } from "../../agents/answers.js";
import type { EventOf } from "../../run/events.js";
import { withDependents } from "../../run/policy/schedule.js";
import type { Question, Stop } from "../../run/records.js";
import { progressLine } from "../../run/views/progress.js";
import { listed, oneLine, unique } from "../../system/text.js";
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

/** What a message settles: the line that recorded its arrival, or the key of the question that held it. */
type Origin = Pick<EventOf<"message.taken">, "received" | "held">;

/** Does what the user meant, and returns gaffer's reply. A keyword has no origin, and needs no record of its own. */
export function actOn(run: Run, intent: Intent, text: string, origin?: Origin): string {
  // Before the message is settled, since the backlog takes a line only once and a crash could come between.
  if (intent === "new_task") appendToLog(run, "backlog.md", [text]);
  const noted = intent === "steer" || intent === "clarification" ? intent : "other";
  if (origin && intent !== "ambiguous") run.record({ type: "message.taken", intent: noted, text, ...origin });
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
      return "That is another job, so it went to .gaffer/backlog.md. The run goes on.";
    case "steer":
    case "clarification":
      for (const steer of run.steerable) steer(`The user says: ${text}`);
      return howItIsApplied(run, intent === "steer" ? "Steering the work with that" : "Added to the brief");
    case "ambiguous": {
      // Two such messages at once become one question.
      const { key = `intent:${run.state.seq}`, text: earlier } = run.state.held ?? {};
      const both = earlier === undefined ? text : `${earlier}\n${text}`;
      const question = heldQuestion(both);
      run.record({ type: "message.held", key, text: both, received: origin?.received });
      run.abort(new Halt({ kind: "waiting", key, question }));
      return `${question.text}\nAnswer with: gaffer answer ${question.options.join("|")}`;
    }
  }
}

function howItIsApplied({ state }: Run, done: string): string {
  const missed = [...state.liveCalls]
    .filter(({ start, directions }) => start.role !== "classifier" && directions < state.directions.length)
    .map(({ start }) => start);
  if (missed.length === 0) return `${done}. Every later call gets it too.`;
  if (missed.some(({ workplace }) => workplace?.worktree === null))
    return "Sent to the workers. Where an agent cannot take it in mid-call, it is applied from the next call on.";
  const agents = listed(unique(missed.map(({ agent }) => agent)));
  return `The agent ${agents} cannot take that in mid-call, so it is applied from the next call on.`;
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
