import { oneLine } from "../../system/text.js";
import type { JournalEvent } from "../events.js";
import type { Stop } from "../records.js";
import { isSettled, plannedTasks, type RunState } from "../state.js";
import type { Counter, HudSnapshot } from "./snapshot.js";

/** Counts along with a run's events, so that a snapshot never has to walk the plan or the calls. */
export class HudTally {
  private planned = 0;
  private readonly unsettled = new Set<string>();
  private readonly begun = new Set<string>();
  private hasUnknownCost: boolean;

  constructor(private readonly state: RunState) {
    this.countPlan();
    for (const [id, entry] of state.tasks) if (entry.state === "running") this.begun.add(id);
    this.hasUnknownCost = [...state.calls.values()].some(({ end, turns, costUsd }) => end && turns && costUsd === null);
  }

  /** Takes an event that the state has already taken. */
  take(event: JournalEvent): void {
    if (event.type === "plan.adopted" || event.type === "tasks.replaced") this.countPlan();
    else if (event.type === "attempt.started") this.begun.add(event.task);
    else if (event.type === "task.landed") this.unsettled.delete(event.task);
    else if (event.type === "tasks.skipped") for (const id of event.tasks) this.unsettled.delete(id);
    else if (event.type === "call.finished") {
      const call = this.state.calls.get(event.call);
      if (call && call.turns > 0 && call.costUsd === null) this.hasUnknownCost = true;
    }
  }

  /** Null for a run that needs no more attention: it is done, or the user has cancelled it. */
  snapshot(lastAt = this.state.lastAt): HudSnapshot | null {
    const { start, stop, spend, limits, tasks, liveCalls, stage, phase } = this.state;
    if (stop?.kind === "done" || (stop?.kind === "blocked" && stop.blocker.reason === "cancelled")) return null;
    for (const id of this.begun) if (tasks.get(id)?.state !== "running") this.begun.delete(id);
    const { planned } = this;
    return {
      run: start.run,
      kind: start.kind,
      state: stop?.kind ?? "running",
      detail: detailOf(stop),
      preset: start.config.hud.preset,
      stage: stage && oneLine(stage),
      phase: phase && oneLine(phase),
      ralph: verifyRound(this.state),
      task: planned > 0 ? { at: Math.min(planned, planned - this.unsettled.size + 1), of: planned } : null,
      workers: this.begun.size,
      turns: [...liveCalls].reduce((sum, { turns }) => sum + turns, 0),
      totalTurns: spend.turns,
      costUsd: this.hasUnknownCost ? null : spend.costUsd,
      estimatedUsd: spend.estimatedUsd,
      maxCostUsd: limits.costUsd,
      eco: start.options.eco,
      lastAt,
    };
  }

  private countPlan(): void {
    const tasks = plannedTasks(this.state);
    this.planned = tasks.length;
    this.unsettled.clear();
    for (const entry of tasks) if (!isSettled(entry)) this.unsettled.add(entry.task.id);
  }
}

function detailOf(stop: Stop | null): string | null {
  if (stop?.kind === "blocked") return stop.blocker.reason;
  if (stop?.kind !== "waiting") return null;
  const { kind, text } = stop.question;
  const opening = oneLine(text.trim().split("\n", 1)[0] ?? "");
  return kind === "plan" ? `approve the plan? ${opening}` : opening;
}

function verifyRound({ rounds, limits, stage, phase }: RunState): Counter | null {
  const round = rounds.get("verify");
  if (!round && stage !== "ralph-verify" && phase !== "verify") return null;
  const at = Math.max(1, round?.begun ?? 0);
  return { at, of: Math.max(at, limits.iterations + (round?.granted ?? 0)) };
}
