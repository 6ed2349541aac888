import type { Blocker } from "../records.js";
import type { Outage, RunState } from "../state.js";
import type { AgentChoice } from "./agent-choice.js";

/** A limit lifts by itself, so it is waited out more often than an error is retried. */
const WAITS_PER_RETRY = 4;

export const backOffMs = (fault: Outage["fault"], failures: number): number =>
  Math.min(300_000, (fault === "rate_limit" ? 5000 : 1000) * 2 ** Math.max(0, failures - 1));

export type Admission =
  | { kind: "go"; choice: AgentChoice }
  | { kind: "wait"; until: number; why: string }
  | { kind: "block"; blocker: Blocker };

/** Whether a call may go to the agent that is wanted, must go to the fallback, must wait, or cannot be made. */
export function admission(state: RunState, wanted: AgentChoice, now: number): Admission {
  const first = admissionTo(state, wanted, now);
  const { fallback } = state.start.config;
  const fault = state.outages.get(wanted.agent)?.fault;
  const needsRelief =
    first.kind !== "go" && (fault === "rate_limit" || (fault === "transient" && first.kind === "block"));
  if (!needsRelief || fallback === undefined || fallback === wanted.agent) return first;

  const second = admissionTo(state, { agent: fallback }, now);
  if (second.kind === "go" || first.kind === "block") return second;
  return second.kind === "wait" && second.until < first.until ? second : first;
}

function admissionTo(state: RunState, choice: AgentChoice, now: number): Admission {
  const outage = state.outages.get(choice.agent);
  if (!outage) return { kind: "go", choice };
  const { fault, detail, failures, retryAt } = outage;
  const block = (reason: Blocker["reason"], what: string, advice: string): Admission => ({
    kind: "block",
    blocker: { reason, detail: `${choice.agent} ${what}: ${detail}`, cure: { advice } },
  });
  if (fault === "auth") return block("auth", "was refused for its credentials", "When that is done");
  if (fault === "setup") return block("environment", "cannot run", "When that is mended");
  if (failures > state.limits.serviceRetries * (fault === "rate_limit" ? WAITS_PER_RETRY : 1)) {
    return block("service", `failed ${failures} times in a row`, "When its service is back");
  }
  if (now >= retryAt) return { kind: "go", choice };
  return {
    kind: "wait",
    until: retryAt,
    why: `${choice.agent} ${fault === "rate_limit" ? "is rate-limited" : "had a service error"}`,
  };
}
