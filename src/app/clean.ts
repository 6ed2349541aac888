import { existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { refsOf } from "../engine/branch.js";
import { readRun, runFiles, runIds, type StoredRun } from "../run/journal/store.js";
import { hasUnsavedWork } from "../run/state.js";
import { codeOf, UsageError } from "../system/errors.js";
import { namesIn, remove } from "../system/files.js";
import { GitError } from "../system/git/command.js";
import { openRepo } from "../system/git/repo.js";
import type { Repo } from "../system/git/types.js";
import { endLeftovers } from "../system/process/supervisor.js";
import { cleanWorktrees, collectWorktrees } from "../workspace/collect.js";
import { storeOf } from "./check/store.js";
import { isMerged } from "./merged.js";
import { reportOf } from "./select.js";

const RUNS_WITH_LOGS = 20;
const KEPT_FOR_MS = 30 * 24 * 3_600_000;

export interface Cleaned {
  worktrees: number;
  /** The runs whose logs were removed. */
  logs: string[];
  /** The runs that were left alone, since they have not ended. */
  kept: string[];
  /** What became of the results and logs of `gaffer check`, if there were any. */
  checks?: "removed" | "in use";
}

/** Frees ended runs' worktrees and logs, and what checks have kept. Journals, reports, branches and unmerged work all stay. */
export async function clean(cwd: string): Promise<Cleaned> {
  const repo = await openRepo(cwd);
  const ids = runIds(repo.root);
  await endStrays(repo, ids);
  const checks = await clearCheckStore(repo);
  const logs: string[] = [];
  for (const id of ids) if (await removeLogs(repo, id)) logs.push(id);
  const { removed } = await cleanWorktrees(repo, (owner) => isInUse(repo, owner));
  const collected = await collectWorktrees(repo, (owner) => isInUse(repo, owner), KEPT_FOR_MS);

  const kept: string[] = [];
  for (const id of ids) {
    const state = endedRun(repo, id)?.state;
    if (!state) kept.push(id);
    if (state?.stop?.kind === "done" && (await isMerged(repo, state))) await removeRefs(repo, id);
  }
  return { worktrees: removed + collected, logs, kept, checks };
}

/** The folder of process records stays, for a check that starts meanwhile. */
async function clearCheckStore({ root }: Repo): Promise<Cleaned["checks"]> {
  const store = storeOf(root);
  const processes = join(store, "processes");
  await endLeftovers(processes);
  // A check has a record there for as long as it has a worktree, and those of dead ones have just gone.
  if (namesIn(processes).length > 0) return "in use";
  const names = namesIn(store).filter((name) => name !== "processes");
  for (const name of names) await remove(join(store, name));
  return names.length > 0 ? "removed" : undefined;
}

/** The part of `clean` that is done before every run, so that nothing piles up for a user who never calls it. */
export async function keepHouse(repo: Repo): Promise<void> {
  try {
    const ids = runIds(repo.root);
    await endStrays(repo, ids);
    const isOld = (id: string, index: number) =>
      index >= RUNS_WITH_LOGS || Date.now() - statSync(runFiles(repo.root, id).journal).mtimeMs > KEPT_FOR_MS;
    for (const id of ids.filter(isOld)) await removeLogs(repo, id);
    await collectWorktrees(repo, (owner) => isInUse(repo, owner), KEPT_FOR_MS);
  } catch {
    // No reason to refuse a run. `gaffer clean` shows the fault.
  }
}

/** The agents and checks of a killed gaffer go on working, and spending, until something ends them. */
async function endStrays({ root }: Repo, ids: readonly string[]): Promise<void> {
  for (const id of ids) await endLeftovers(runFiles(root, id).processes);
}

/** Null unless it is over and all its work is in git. Asked at the last moment, since a blocked run can be resumed. */
function endedRun({ root }: Repo, id: string): StoredRun | null {
  try {
    const run = readRun(root, id);
    if (!run?.state.stop || run.isLive || reportOf(run).state !== "finished") return null;
    return hasUnsavedWork(run.state) ? null : run;
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

const isInUse = (repo: Repo, owner: string): boolean =>
  existsSync(runFiles(repo.root, owner).journal) && endedRun(repo, owner) === null;

/** It takes no lock, which a full disk would refuse. The rename keeps it from what a resume writes meanwhile. */
async function removeLogs(repo: Repo, id: string): Promise<boolean> {
  const { logs } = runFiles(repo.root, id);
  const doomed = `${logs}.removed`;
  await remove(doomed);
  if (!existsSync(logs) || !endedRun(repo, id)) return false;
  try {
    renameSync(logs, doomed);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return false; // Another clean came first.
    throw error;
  }
  await remove(doomed);
  return true;
}

/** Refs that git finds locked are another clean's to remove, or the next one's. */
async function removeRefs(repo: Repo, id: string): Promise<void> {
  await repo.deleteRefs(refsOf(id)).catch((error: unknown) => {
    if (!(error instanceof GitError && error.stderr.includes(".lock"))) throw error;
  });
}
