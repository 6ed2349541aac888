import { UsageError } from "../core/errors.js";
import { openRepo } from "../ports/git/repo.js";
import { reportOf, selectRun } from "./select.js";
import { refuseInsideRun } from "./start.js";

export interface Merged {
  run: string;
  branch: string;
  commit: string;
  /** False where the current branch had moved on, so that the merged tree is one that gaffer has not checked. */
  fastForward: boolean;
  /** The current branch had it already, so nothing was done. */
  already: boolean;
}

/** Merges a run's branch into the current one, if it is exactly what gaffer verified. */
export async function mergeRun(cwd: string, named: string | undefined): Promise<Merged> {
  refuseInsideRun(cwd);
  const repo = await openRepo(cwd);
  const stored = selectRun(repo.root, named, "merge");
  const { run, state, status, branch, commit, base } = reportOf(stored);
  if (stored.state.wip)
    throw new UsageError(
      `The branch ${branch} ends in unverified work in progress.`,
      "Let the run finish first: gaffer resume",
    );
  if (status !== "DONE" && status !== "DONE_WITH_CONCERNS") {
    const byHand =
      commit && commit !== base ? ` To take its accepted commits without final verification: git merge ${branch}` : "";
    throw new UsageError(
      `Run ${run} is ${status === "BLOCKED" ? "blocked" : state}, so its branch is not verified.`,
      `See \`gaffer status\` for how to finish it.${byHand}`,
    );
  }
  if (branch === null || commit === base)
    throw new UsageError(`Run ${run} changed nothing.`, "There is nothing to merge.");

  const actual = await repo.branch(branch);
  if (!actual)
    throw new UsageError(`The branch ${branch} is gone.`, `Bring it back with: git branch ${branch} ${commit}`);
  if (actual.commit !== commit) {
    throw new UsageError(
      `The branch ${branch} has changed since gaffer verified it at ${commit}.`,
      `If those changes are yours, merge it yourself: git merge ${branch}`,
    );
  }
  const head = await repo.head();
  if (await repo.isAncestor(actual.commit, head))
    return { run, branch, commit: head, fastForward: true, already: true };
  return { run, branch, ...(await repo.merge(branch)), already: false };
}
