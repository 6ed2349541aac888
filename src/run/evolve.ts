import type { EventOf, JournalEvent } from "./events.js";
import { evolveCalls } from "./evolve-calls.js";
import { adoptPlan, evolveTasks, renew } from "./evolve-tasks.js";
import { mergeSubject } from "./follows.js";
import { directionFrom, type RunState } from "./state.js";

/**
 * One step of the fold from events to state. It updates the state in place, so that a step costs the same
 * however long the plan is; nothing else may write to a RunState.
 */
export function evolve(state: RunState, event: JournalEvent): void {
  state.seq = event.seq;
  state.lastAt = event.at;
  state.workedMs = event.workedMs;
  switch (event.type) {
    // First, since cases are tried in turn and these are most of a long journal.
    case "call.metered":
    case "call.started":
    case "call.steered":
    case "call.finished":
      evolveCalls(state, event);
      break;
    case "run.started":
      throw new Error("a run starts only once");
    case "time.passed":
      break;
    case "run.resumed":
      resume(state);
      state.limits = event.limits;
      break;
    case "run.guided":
      guide(state, event.text);
      break;
    case "run.stopped":
      state.stop = event.stop;
      state.stopRequested = null;
      break;
    case "stop.requested":
      state.stopRequested = event.stop;
      break;
    case "stage.started":
      state.stage = event.stage;
      break;
    case "stage.finished": {
      const failures = (state.stages.get(event.stage)?.failures ?? 0) + (event.status === "failed" ? 1 : 0);
      state.stages.set(event.stage, { ...event, failures });
      break;
    }
    case "phase.entered":
      state.phase = event.phase;
      state.phases.add(event.phase);
      break;
    case "step.recorded":
      state.steps.set(event.key, event.value);
      break;
    case "question.answered":
      state.replies.set(event.key, event.text);
      if (state.stop?.kind === "waiting" && state.stop.question.kind === "context") {
        state.directions.push(`Asked "${state.stop.question.text.split("\n")[0]}", the user said: ${event.text}`);
      }
      state.stop = null;
      break;
    case "message.received":
      state.unclassified.set(event.seq, event.text);
      break;
    case "message.held":
      if (event.received) state.unclassified.delete(event.received);
      state.held = { key: event.key, text: event.text };
      break;
    case "message.taken":
      takeMessage(state, event);
      break;
    case "concern.raised":
      state.concerns.set(event.concern.concern, event.concern);
      break;
    case "decision.made":
      state.decisions.set(event.decision, event.reason);
      break;
    case "note.made":
      state.notes.add(event.text);
      break;
    case "brief.built":
      state.brief = event.brief;
      break;
    case "guidance.loaded":
      state.packs = { text: event.text, loaded: event.loaded };
      break;
    case "plan.adopted":
      adoptPlan(state, event);
      break;
    case "approval.given":
      for (const key of event.keys) state.approvals.add(key);
      break;
    case "branch.created":
      state.branch = event.branch;
      break;
    case "base.merged":
      mergeBase(state, event.commit);
      break;
    case "wip.published":
      state.wip = event.commit;
      state.published.add(event.commit);
      break;
    case "evidence.measured":
      state.proof = event.proof;
      break;
    case "review.finished":
      state.review = event.review;
      break;
    case "verification.finished":
      state.verification = event.verification;
      break;
    default:
      evolveTasks(state, event);
  }
}

/** Renews no counter, except the outages for which the run had already stopped and told the user. */
function resume(state: RunState): void {
  const reason = state.stop?.kind === "blocked" ? state.stop.blocker.reason : null;
  if (reason === "auth" || reason === "service" || reason === "environment") state.outages.clear();
  for (const entry of state.tasks.values()) if (entry.state === "failed") entry.state = "running";
  state.stop = null;
  state.stopRequested = null;
  state.wip = null;
}

function takeMessage(state: RunState, { intent, text, held, received }: EventOf<"message.taken">): void {
  if (received) state.unclassified.delete(received);
  if (held) state.held = null;
  if (intent !== "other") state.directions.push(directionFrom(text));
  if (intent !== "steer") return;
  state.decisions.set(`Deviation: ${text}`, "The user steered the run.");
  // A journal that records no arrivals has no `call.steered` either, so there a live worker counts as having heard.
  if (received || ![...state.liveCalls].some(({ start }) => start.role === "worker")) state.unheard.push(text);
}

function guide(state: RunState, text: string): void {
  state.guidance.push(text);
  state.guidanceAtTip++;
  state.directions.push(directionFrom(text));
  const failed = [...state.tasks.values()].filter((entry) => entry.state === "failed");
  for (const entry of failed) renew(state, entry);
  const reason = state.stop?.kind === "blocked" ? state.stop.blocker.reason : null;
  if (failed.length === 0 && (reason === "review" || reason === "attempts")) {
    for (const round of state.rounds.values()) round.granted++;
  }
}

function mergeBase(state: RunState, commit: string): void {
  // A worker's resolution becomes the merge itself.
  const resolved = state.landed.find((entry) => entry.conflict && entry.commit === state.tip);
  if (resolved) resolved.commit = commit;
  if (resolved?.acceptance) resolved.acceptance = { ...resolved.acceptance, subject: mergeSubject(state) };
  if (state.review?.commit === state.tip && state.tasks.size === 0) state.review = { ...state.review, commit };
  state.tip = commit;
  state.published.add(commit);
}
