import { join } from "node:path";
import { branchTip } from "../run/follows.js";
import { branchName } from "../run/naming.js";
import { isSettled } from "../run/state.js";
import { RecoverableError, type UsageError } from "../system/errors.js";
import { failpoint } from "../system/failpoints.js";
import type { Repo } from "../system/git/types.js";
import { withLock } from "../system/process/lock.js";
import type { Run } from "./run.js";

type Branch = Awaited<ReturnType<Repo["branch"]>>;

/** Where a run keeps work that is not on its branch. */
export const refsOf = (run: string, kind: "" | "rejected" | "wip" = ""): string => `refs/gaffer/${run}/${kind}`;

export async function createBranch(run: Run): Promise<void> {
  if (run.state.branch !== null) return;
  const { repo } = run.services;
  // Two runs with one goal must not pick the same free name. Linked worktrees share their branches, and so this lock.
  await withLock(join(repo.gitDir, "gaffer-branch.lock"), async () => {
    run.record({ type: "branch.created", branch: await repo.freeBranchName(branchName(run.state.start.goal)) });
    await syncBranch(run);
  });
}

/** Moves the branch to where the journal says that it is, unless the user has made it their own. */
export async function syncBranch(run: Run): Promise<void> {
  await (await prepareMove(run))?.();
}

/** Throws where the branch may not move. Gives the move, or null where none is due. */
export async function prepareMove({ id, state, services: { repo } }: Run): Promise<(() => Promise<void>) | null> {
  const { branch: name } = state;
  if (name === null) return null;
  const target = branchTip(state);
  // A sync holds its commits back from the branch, so git could collect them.
  if (target !== state.tip && !state.wip) await repo.setRef(`${refsOf(id)}tip`, state.tip);
  const branch = await repo.branch(name);
  if (branch?.commit === target) return null;
  const fault = whyImmovable(name, branch, state.published);
  if (fault) throw fault;
  return async () => {
    await repo.setRef(`refs/heads/${name}`, target, branch?.commit ?? null);
    failpoint("branch moved");
  };
}

function whyImmovable(name: string, branch: Branch, published: ReadonlySet<string>): UsageError | null {
  if (branch?.checkedOutAt) {
    return new RecoverableError(
      `The run's branch ${name} is checked out in ${branch.checkedOutAt}, so gaffer cannot move it.`,
      "Switch to another branch there, then",
    );
  }
  if (branch && !published.has(branch.commit)) {
    return new RecoverableError(
      `The run's branch ${name} has commits that gaffer did not make.`,
      `Keep them under another name (git branch -m ${name} my-work), then`,
    );
  }
  return null;
}

/** Puts unfinished work under refs, where git's garbage collection cannot take it. Returns its commits. */
export async function keepUnfinishedWork({ id, state, services: { repo } }: Run): Promise<string[]> {
  const unfinished = [...state.tasks.values()].filter((entry) => !isSettled(entry) && entry.attempts > 0);
  await repo.deleteRefs(refsOf(id, "wip"));
  const commits: string[] = [];
  for (const { number, work, frozen, acceptance } of unfinished) {
    const commit = acceptance?.commit ?? work;
    if (frozen) await repo.setRef(`${refsOf(id, "wip")}/${number}-tests`, frozen.commit);
    if (commit === null || state.published.has(commit)) continue;
    await repo.setRef(`${refsOf(id, "wip")}/${number}`, commit);
    commits.push(commit);
  }
  // They are rivals, so none is the work in progress that a pause shows.
  for (const { work, acceptance } of state.contenders.values()) {
    const commit = acceptance?.commit ?? work;
    if (commit) await repo.setRef(`${refsOf(id, "wip")}/${commit.slice(0, 12)}`, commit);
  }
  return commits;
}

/** Shows a paused run's work in progress as one `wip:` commit on its branch. Returns the files in it. */
export async function publishWip(run: Run, commits: readonly string[]): Promise<string[]> {
  const { repo, workspace } = run.services;
  const { tip, branch, published } = run.state;
  const isHeld = run.state.start.follows?.purpose === "sync";
  if (commits.length === 0 || isHeld || branch === null || whyImmovable(branch, await repo.branch(branch), published))
    return [];
  const worktree = await workspace.acquire(tip, "read", new AbortController().signal);
  try {
    for (const commit of commits) await worktree.apply(commit);
    const commit = await worktree.capture(tip, "wip: unverified work of a paused run");
    if (commit === tip) return [];
    run.record({ type: "wip.published", commit });
    await syncBranch(run);
    return (await repo.diff(tip, commit)).changes.map(({ path }) => path);
  } finally {
    await worktree.release();
  }
}
