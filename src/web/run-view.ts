import { withCure } from "../run/cure.js";
import type { StoredRun } from "../run/journal/store.js";
import { totalCost } from "../run/policy/budget.js";
import { concernsOf, percentDone, stopOf } from "../run/views/report.js";
import { clip, oneLine } from "../system/text.js";
import type { RunSummary, RunView, Standing } from "./api.js";
import { rfcOf } from "./documents.js";
import type { History } from "./history.js";
import { wayOn } from "./way-on.js";

function standingOf({ state, isLive }: StoredRun): Standing {
  const stop = stopOf(state, isLive);
  if (!stop) return isLive ? "running" : "interrupted";
  if (stop.kind === "done") return concernsOf(state).length > 0 ? "concerns" : "done";
  return stop.kind === "blocked" && stop.blocker.reason === "cancelled" ? "cancelled" : stop.kind;
}

export const summaryOf = (run: StoredRun): RunSummary => ({
  id: run.id,
  kind: run.state.start.kind,
  goal: oneLine(run.state.start.goal),
  standing: standingOf(run),
  startedAt: run.state.start.at,
  percent: percentDone(run.state),
  costUsd: totalCost(run.state),
  estimatedUsd: run.state.spend.estimatedUsd,
});

export function runView(root: string, run: StoredRun, history: History): RunView {
  const { state } = run;
  const stop = stopOf(state, run.isLive);
  const { costUsd, tokens, minutes, fixes, qualityLoops, iterations } = state.limits;
  return {
    ...summaryOf(run),
    goal: clip(state.start.goal, 2000),
    seq: state.seq,
    branch: state.branch,
    phase: state.phase,
    phases: [...state.phases],
    isStopping: state.stopRequested !== null,
    workedMs: state.workedMs,
    lastAt: state.lastAt,
    spend: state.spend,
    limits: { costUsd, tokens, minutes, fixes, qualityLoops, iterations },
    question:
      stop?.kind === "waiting"
        ? { ...stop.question, key: stop.key, rfc: rfcOf(root, state, stop.key)?.text ?? null }
        : null,
    blocker: stop?.kind === "blocked" ? withCure(stop.blocker, state.start) : null,
    wayOn: wayOn(state),
    blockedAgainAt: history.blockedAgainAt,
    tasks: [...state.tasks.values()].map(({ task, state }) => ({
      id: task.id,
      goal: oneLine(task.goal, 400),
      state,
      needs: task.needs ?? [],
    })),
    attempts: [...history.attempts.values()].map(({ span }) => span),
    calls: [...history.calls.values()],
    usage: history.usage.points,
    feed: history.feed,
  };
}
