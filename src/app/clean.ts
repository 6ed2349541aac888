import { existsSync, rmSync } from "node:fs";
import { refsOf } from "../engine/branch.js";
import { openRepo } from "../ports/git/repo.js";
import { runIds } from "../ports/journal/store.js";
import { cleanWorktrees } from "../ports/workspace/workspace.js";
import { allRuns, reportOf } from "./select.js";

export interface Cleaned {
  worktrees: number;
  /** The runs whose logs were removed. */
  logs: string[];
  /** The runs that were left alone, since they have not ended. */
  kept: string[];
}

/** Frees ended runs' worktrees and logs. Journals, reports, branches and unmerged work all stay. */
export async function clean(cwd: string): Promise<Cleaned> {
  const repo = await openRepo(cwd);
  const ended = allRuns(repo.root).runs.filter(
    (run) => !run.isLive && run.state.stop !== null && reportOf(run).state === "finished",
  );
  const endedIds = new Set(ended.map(({ id }) => id));
  const withLogs = ended.filter(({ files }) => existsSync(files.logs));
  for (const { files } of withLogs) rmSync(files.logs, { recursive: true, force: true });

  const head = await repo.head();
  for (const { id, state } of ended) {
    const isMerged = state.stop?.kind === "done" && (await repo.isAncestor(state.tip, head).catch(() => false));
    if (isMerged) await repo.deleteRefs(refsOf(id));
  }
  // Asked anew for each worktree, since a run may have started in the meantime.
  const isInUse = (owner: string) => !endedIds.has(owner) && runIds(repo.root).includes(owner);
  const { removed } = await cleanWorktrees(repo, isInUse);
  return {
    worktrees: removed,
    logs: withLogs.map(({ id }) => id),
    kept: runIds(repo.root).filter((id) => !endedIds.has(id)),
  };
}
