import type { JournalEvent } from "../../run/events.js";
import { callCost } from "../../run/policy/budget.js";
import type { Stop } from "../../run/records.js";
import { noSpend, type RunState } from "../../run/state.js";
import type { PipelineEventBody, PipelineResult } from "./types.js";

const STATUSES = { done: "completed", blocked: "failed", waiting: "waiting", paused: "waiting" } as const;

export const statusOf = (stop: Stop | null): PipelineResult["status"] => STATUSES[stop?.kind ?? "paused"];

/** A journal's event in the library's stable shape, or null where it is the engine's own affair. */
export function publishedEvent(event: JournalEvent, state: RunState): PipelineEventBody | null {
  switch (event.type) {
    case "stage.started":
      return { type: event.type, stage: event.stage };
    case "stage.finished":
      return { type: event.type, stage: event.stage, status: event.status, durationMs: event.durationMs };
    case "phase.entered":
      return { type: event.type, phase: event.phase };
    case "call.started":
      return { type: event.type, call: event.call, role: event.role, task: event.task ?? null, agent: event.agent };
    case "call.finished": {
      const call = state.calls.get(event.call);
      const { inputTokens, outputTokens, estimatedUsd } = call ?? noSpend();
      const costUsd = call ? callCost(call) : null;
      return { type: event.type, call: event.call, inputTokens, outputTokens, costUsd, estimatedUsd };
    }
    case "attempt.rejected":
      return { type: "task.rejected", task: event.task, gate: event.rejection.gate, detail: event.rejection.detail };
    case "task.landed":
      return { type: event.type, task: event.task, commit: event.commit };
    case "run.stopped":
      return { type: event.type, status: statusOf(event.stop) };
    default:
      return null;
  }
}
