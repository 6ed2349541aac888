import { CONFLICT, rejectionOf } from "../../engine/attempt/attempt.js";
import { concernsIn, type RejectionReason, reasonFor } from "../../engine/attempt/reason.js";
import { baselineAt } from "../../engine/baseline.js";
import { prepareMove } from "../../engine/branch.js";
import type { Run } from "../../engine/run.js";
import { focusOn } from "../../gates/affected-tests.js";
import { Change } from "../../gates/change.js";
import { checksGate } from "../../gates/checks.js";
import { lostTestsGate } from "../../gates/tamper/gate.js";
import { verify } from "../../gates/verify.js";
import type { Acceptance } from "../../run/records.js";
import { changeableTests, type TaskState } from "../../run/state.js";
import type { Concern } from "../../system/concern.js";
import { oneLine, unique } from "../../system/text.js";
import { reject } from "./carry-out.js";

interface Arrival {
  entry: TaskState;
  acceptance: Acceptance;
}

type Combination = { landed: { task: string; commit: string }[]; concerns: Concern[] } | RejectionReason;

/** Moves the branch, one batch at a time, and only to a tree on which the checks have passed. */
export class Landing {
  private waiting: Arrival[] = [];
  private turn: Promise<void> = Promise.resolve();
  private moving: Promise<void> | undefined;

  constructor(private readonly run: Run) {}

  /** Resolves once the task has landed or has been sent back. Those that arrive meanwhile are checked together. */
  land(entry: TaskState, acceptance: Acceptance): Promise<void> {
    this.waiting.push({ entry, acceptance });
    this.turn = this.turn.then(() => this.landAll(this.waiting.splice(0)));
    return this.turn;
  }

  /** Resolves once the branch has caught up with what has landed. A move that fails stops the run. */
  async settled(): Promise<void> {
    await this.moving;
    this.run.signal.throwIfAborted();
  }

  /** The journal already holds the landing, so the next task need not wait for git. It does wait to hear of a refusal. */
  private async moveBranch(): Promise<void> {
    await this.moving;
    const move = await prepareMove(this.run);
    this.moving = move?.().catch((error) => this.run.abort(error));
  }

  private async landAll(batch: readonly Arrival[]): Promise<void> {
    const { run } = this;
    const [first] = batch;
    if (!first) return;
    // A worker's word for its checks is no baseline here, so its commit is checked even where nothing has landed since.
    const isChecked = (base: string) => base === run.state.tip && !run.remote;
    const ready = batch.find(({ acceptance: { base, commit } }) => isChecked(base) || commit === base);
    if (ready) {
      const { base, commit } = ready.acceptance;
      run.record({ type: "task.landed", task: ready.entry.task.id, commit: commit === base ? run.state.tip : commit });
      await this.moveBranch();
      return this.landAll(batch.filter((arrival) => arrival !== ready));
    }

    const combined = await this.combine(batch);
    if ("landed" in combined) {
      for (const concern of combined.concerns) run.raise(concern);
      run.record(...combined.landed.map((landed) => ({ type: "task.landed" as const, ...landed })));
      await this.moveBranch();
    } else if (batch.length === 1) {
      const { base, commit } = first.acceptance;
      await reject(run, first.entry.task.id, await rejectionOf(run.services, combined, base, commit));
    } else {
      const half = Math.ceil(batch.length / 2);
      await this.landAll(batch.slice(0, half));
      await this.landAll(batch.slice(half));
    }
  }

  /** The tasks that some of these results have not yet met. */
  private landedSince(batch: readonly Arrival[]): TaskState[] {
    const { landed } = this.run.state;
    const lastKnown = batch.map(({ acceptance }) => landed.findLastIndex(({ commit }) => commit === acceptance.base));
    return landed.slice(Math.max(Math.min(...lastKnown) + 1, this.run.state.start.follows?.landed.length ?? 0));
  }

  private async combine(batch: readonly Arrival[]): Promise<Combination> {
    const { run } = this;
    const { services, signal } = run;
    const { tip } = run.state;
    const baseline = await baselineAt(run, tip);
    const worktree = await services.workspace.acquire(tip, "work", signal);
    try {
      const landed: { task: string; commit: string }[] = [];
      for (const { entry, acceptance } of batch) {
        const picked = await worktree.pick(acceptance.commit);
        if (!picked.ok) return CONFLICT;
        landed.push({ task: entry.task.id, commit: picked.commit });
      }
      const commit = landed.at(-1)?.commit ?? tip;
      const tasks = [...this.landedSince(batch), ...batch.map(({ entry }) => entry)];
      const required = unique(tasks.flatMap(({ task }) => task.checks ?? []));
      const onCheck = (command: string) => run.show("landing", `checking together: ${oneLine(command)}`);
      const changesTests = batch.flatMap(({ entry, acceptance }) => changeableTests(entry.task, acceptance.deviations));
      // What an earlier task broke unseen is not for these to answer for.
      const isPartial = batch.some(({ acceptance }) => acceptance.isPartial) || baseline.some(({ unrun }) => unrun);
      const focus = isPartial ? await focusOn(services, { base: tip, candidate: commit }, baseline) : undefined;
      const findings = await verify(
        new Change(services, tip, commit, { worktree, signal, focus, onCheck }),
        { baseline, required, changesTests },
        { gates: [checksGate, lostTestsGate], stopsAtBlock: true },
      );
      const reason = reasonFor(findings);
      if (reason?.gate !== "checks") return reason ?? { landed, concerns: concernsIn(findings) };
      const where = batch.every(({ acceptance }) => acceptance.base === tip)
        ? "on its worker, but fails on the coordinator"
        : "alone, but fails with the tasks that have landed since";
      return { gate: "checks", identity: reason.identity, detail: `It passed ${where}.\n${reason.detail}` };
    } finally {
      await worktree.release();
    }
  }
}
