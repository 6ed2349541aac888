import { type CombineOptions, combine } from "../engine/combine.js";
import { UsageError } from "../system/errors.js";
import { failpoint } from "../system/failpoints.js";
import { openRepo } from "../system/git/repo.js";
import type { Repo } from "../system/git/types.js";
import { MergeConflict } from "../workspace/merge.js";
import { workingTree } from "../workspace/working-tree.js";
import { type Finished, verifiedRun } from "./after/finished.js";
import { currentBranch } from "./base.js";
import { refuseInsideRun } from "./inside-run.js";
import { isMerged, squashRef } from "./merged.js";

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
  /** What to do about that failure. */
  cure?: string;
  /** The current branch had it already, so nothing was done. */
  already: boolean;
}

/** Merges a run's branch into the current one, if it is exactly what gaffer verified and the result is green. */
export async function mergeRun(cwd: string, named: string | undefined, options: CombineOptions): Promise<Merged> {
  refuseInsideRun(cwd);
  const repo = await openRepo(cwd);
  const stored = await verifiedRun(repo, named);
  const head = await repo.head();
  if (await isMerged(repo, stored.state)) return { ...unchecked(stored, head), already: true };
  const current = await currentBranch(repo);
  await refuseOtherBase(repo, stored, current);
  const isOwnBase = current === undefined || current === stored.state.start.baseBranch;
  const sync = `gaffer sync --run ${stored.id}${isOwnBase ? "" : ` --base ${current}`}`;

  const undo = await commitDirtyBase(repo, stored, head);
  try {
    const merged = await mergeInto(repo, stored, undo ? stored.state.start.base : head, options);
    if (merged.failure === null) return merged;
    await undo?.();
    return { ...merged, commit: head, cure: `To have a worker mend that, and the result verified: ${sync}` };
  } catch (error) {
    await undo?.();
    if (!(error instanceof MergeConflict)) throw error;
    throw new UsageError(error.problem, `To have a worker resolve that, and the result verified: ${sync}`);
  }
}

const unchecked = ({ id: run, branch }: Finished, commit: string): Merged => ({
  run,
  branch,
  commit,
  fastForward: true,
  already: false,
  checks: [],
  failure: null,
});

async function mergeInto(repo: Repo, stored: Finished, head: string, options: CombineOptions): Promise<Merged> {
  if (!options.squash && (await repo.isAncestor(head, stored.commit))) {
    await repo.advance(head, stored.commit);
    return unchecked(stored, stored.commit);
  }
  await repo.assertCanAdvance(head, head);
  const { checks, commit, failure } = await combine(repo, stored, head, options);
  const result = { ...unchecked(stored, commit), failure, checks: checks ?? [], fastForward: checks === null };
  if (failure !== null) return result;
  if (commit === head) return { ...result, already: true };
  // First, so that a kill in between leaves a mark that no branch holds, which means nothing.
  if (options.squash) await repo.setRef(squashRef(stored.id), commit);
  await repo.advance(head, commit);
  return result;
}

/** A job that was done on `release` must not bring all of that into `main` unasked. */
async function refuseOtherBase(repo: Repo, { state, branch }: Finished, current: string | undefined): Promise<void> {
  const { base, baseBranch } = state.start;
  if (!baseBranch || !current || baseBranch === current) return;
  const upstream = await repo.git(["rev-parse", "--abbrev-ref", "@{upstream}"]).catch(() => undefined);
  const fork = await repo.git(["merge-base", "--end-of-options", base, baseBranch]).catch(() => undefined);
  if (baseBranch === upstream || fork === undefined || (await repo.isAncestor(fork, "HEAD"))) return;
  throw new UsageError(
    `${branch} is built on ${baseBranch}, whose own commits would come into ${current} with it. Nothing was changed.`,
    `Switch to the branch that it is meant for. If that is ${current}, first: git merge ${baseBranch}`,
  );
}

/**
 * A run that began with `--dirty` has the user's uncommitted work as its first commit. Where that work is still as it
 * was, that commit is made theirs, which touches no file. Gives the way to undo that, if it was done.
 */
async function commitDirtyBase(repo: Repo, { state, commit }: Finished, head: string) {
  const { base } = state.start;
  if (base === head || (await repo.git(["rev-parse", `${base}^@`])) !== head) return null;
  const pathsOf = async (from: string, to: string) => (await repo.diff(from, to)).changes.map(({ path }) => path);
  await repo.assertCanAdvance(head, head);
  const [own, sinceBase] = [await pathsOf(head, base), new Set(await pathsOf(base, await workingTree(repo)))];
  const index = await repo.stagedTree();
  const staged = new Set(await pathsOf(head, index));
  // What is staged there is in no file and no commit.
  const isHalfStaged = (await pathsOf(base, index)).some((path) => staged.has(path) && own.includes(path));
  const isEdited = [...own, ...(await pathsOf(base, commit))].some((path) => sinceBase.has(path));
  if (own.length === 0 || isHalfStaged || isEdited) return null;

  const move = async (from: string, to: string, tree: string) => {
    const reset = ["--literal-pathspecs", "reset", "-q", tree, "--pathspec-from-file=-", "--pathspec-file-nul"];
    await repo.git(reset, own.join("\0"));
    failpoint("index set");
    await repo.git(["update-ref", "-m", "gaffer merge", "HEAD", to, from]);
    failpoint("checkout moved");
  };
  await move(head, base, base);
  return async () => {
    if ((await repo.head()) === base) await move(base, head, index);
  };
}
