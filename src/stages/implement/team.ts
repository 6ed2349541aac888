import { createBranch } from "../../engine/branch.js";
import { CommitHalt, requireCommittable } from "../../engine/committing.js";
import { Halt } from "../../engine/halt.js";
import type { Run } from "../../engine/run.js";
import { type Move, nextMove } from "../../run/policy/ladder.js";
import { readyTasks } from "../../run/policy/schedule.js";
import type { Blocker } from "../../run/records.js";
import { isSettled, type TaskState } from "../../run/state.js";
import { Landing } from "./landing.js";
import { replaceTasks } from "./replace.js";
import { type Team, workOn } from "./task.js";
import type { WorkerOptions } from "./worker-options.js";

/** Works through every unfinished task. Returns null when all are through, or the blocker of one that cannot be. */
export async function runTasks(run: Run, workerOptions: WorkerOptions): Promise<Blocker | null> {
  await requireCommittable(run);
  await createBranch(run);
  const landing = new Landing(run);
  for (;;) {
    const allStuck = findStuck(run);
    const [stuck] = allStuck;
    const underWay = [...run.state.tasks.values()].filter(
      (entry) => !isSettled(entry) && (entry.open || entry.acceptance),
    );
    // What a question or a restart cut off is paid for, and a block or a new plan would leave it behind.
    if (stuck && underWay.length > 0)
      await workTogether(run, { ...workerOptions, landing, isHolding: true }, underWay.slice(0, workerOptions.workers));
    else if (stuck?.move.kind === "block") {
      const failed = allStuck.filter(({ move }) => move.kind === "block");
      run.record(...failed.map(({ entry }) => ({ type: "task.failed" as const, task: entry.task.id })));
      return stuck.move.blocker;
    } else if (stuck?.move.kind === "replace") await replaceTasks(run, stuck.entry, stuck.move.how);
    else if (readyTasks(run.state, new Set(), 1).length > 0)
      await workTogether(run, { ...workerOptions, landing, isHolding: false });
    else return unreachableTask(run);
  }
}

function findStuck({ state }: Run): { entry: TaskState; move: Move }[] {
  return [...state.tasks.values()]
    .map((entry) => ({ entry, move: nextMove(state, entry) }))
    .filter(({ move }) => move.kind === "block" || move.kind === "replace");
}

function unreachableTask({ state }: Run): Blocker | null {
  const left = [...state.tasks.values()].find((entry) => !isSettled(entry));
  return left
    ? { reason: "plan", detail: `Task ${left.task.id} needs a task that will never be done. Start a new run.` }
    : null;
}

/**
 * Keeps the workers busy until nothing is ready, or one task needs the user or the planner. The others then
 * finish the attempt that they are on, so that what has been paid for lands.
 */
async function workTogether(run: Run, team: Team, first: readonly TaskState[] = []): Promise<void> {
  const active = new Map<string, Promise<void>>();
  const errors: unknown[] = [];
  const begin = async (entry: TaskState) => {
    await workOn(run, team, entry).catch((error) => {
      errors.push(error);
      if (error instanceof Halt && error.stop.kind === "waiting" && active.size > 1) {
        run.show(
          "team",
          `${entry.task.id} has a question for you, once the other workers have finished their attempts`,
          true,
        );
      }
      if (!canWait(error)) run.abort(error);
    });
    if (!isSettled(entry)) team.isHolding = true;
    active.delete(entry.task.id);
  };
  for (const entry of first) active.set(entry.task.id, begin(entry));
  for (;;) {
    const ready =
      team.isHolding || errors.length > 0 ? [] : readyTasks(run.state, new Set(active.keys()), team.workers);
    for (const entry of ready) active.set(entry.task.id, begin(entry));
    if (active.size === 0) break;
    await Promise.race(active.values());
  }
  await team.landing.settled().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

/** Bad credentials, a service that is down or a full disk stop everyone now. A question or a refused commit can wait. */
const canWait = (error: unknown): boolean =>
  error instanceof CommitHalt ||
  (error instanceof Halt && (error.stop.kind !== "blocked" || error.stop.blocker.reason === "attempts"));
