import { type CombineOptions, combine } from "../engine/combine.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import { reportOf, selectRun } from "./select.js";
import { refuseInsideRun } from "./start.js";

export interface Merged {
  run: string;
  branch: string;
  commit: string;
  /** False where the current branch had moved on, so that the two had to be checked together. */
  fastForward: boolean;
  /** The commands that were run on that combination. */
  checks: string[];
  /** What fails in that combination. Unless this is null, nothing was merged. */
  failure: string | null;
  /** The current branch had it already, so nothing was done. */
  already: boolean;
}

/** Merges a run's branch into the current one, if it is exactly what gaffer verified and the result is green. */
export async function mergeRun(cwd: string, named: string | undefined, options: CombineOptions): Promise<Merged> {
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
  const unmoved = { run, branch, commit: head, fastForward: true, already: false, checks: [], failure: null };
  if (await repo.isAncestor(actual.commit, head)) return { ...unmoved, already: true };
  if (await repo.isAncestor(head, actual.commit)) {
    await repo.advance(head, actual.commit);
    return { ...unmoved, commit: actual.commit };
  }
  await repo.assertCanAdvance(head, head);
  const combined = await combine(repo, { ...stored, branch }, head, options);
  if (combined.failure !== null) return { ...unmoved, ...combined, commit: head, fastForward: false };
  await repo.advance(head, combined.commit);
  return { ...unmoved, ...combined, fastForward: false };
}
