// Commits that are tried and never made, to learn what the user's hooks say to code that no agent changed.

import { Git, settings } from "../system/git/command.js";
import { asMessage, snapshotCommit } from "../system/git/commits.js";
import { traceHooks } from "../system/git/hook-trace.js";
import type { Repo } from "../system/git/types.js";
import { CommitFault, missingTool } from "./commit-fault.js";
import { failureOf } from "./setup.js";
import { COMMIT, runWithHooks, type UsersGit } from "./users-git.js";

/** Git signs after the hooks that may refuse. Failing there, it moves no ref and runs no post-commit hook. */
export const FAILING_SIGNER = settings("gpg.format=openpgp", "gpg.program=false", "gpg.openpgp.program=false");
const MOST_FILES_STAGED = 20;

export interface TrialSite extends UsersGit {
  /** Makes HEAD, the index and the files this commit's. */
  checkout(commit: string): Promise<void>;
}

/**
 * Why the hooks refuse `base` itself, or null. Many look only at staged files, so the files of its own change are
 * staged. A complaint about those alone is no fault: a worker who touches them can mend it.
 */
export async function tryHooks(site: TrialSite, base: string, message: string): Promise<CommitFault | null> {
  const fault = await tryCommit(site, base, await withoutItsChange(site.repo, base), message);
  return fault?.kind === "hook" ? tryCommit(site, base, base, message) : fault;
}

/** What it means that this hook refused a commit of code that is not at fault. */
export function faultOf(hook: string, output: string): CommitFault {
  if (hook !== "pre-commit") return new CommitFault("message", output);
  return new CommitFault(missingTool(output) ? "tool" : "hook", output);
}

async function tryCommit(site: TrialSite, base: string, parent: string, message: string) {
  await site.checkout(base);
  try {
    await new Git(site.path).raw(["update-ref", "--no-deref", "HEAD", parent]);
    const { result, failedHook } = await traceHooks((env) =>
      runWithHooks(
        { ...site, env: { ...site.env, ...env } },
        [...FAILING_SIGNER, "commit", "-S", ...COMMIT],
        asMessage(message),
      ),
    );
    site.signal.throwIfAborted();
    return failedHook ? faultOf(failedHook, failureOf(`The ${failedHook} hook`, result)) : null;
  } finally {
    await site.checkout(base);
  }
}

async function withoutItsChange(repo: Repo, commit: string): Promise<string> {
  const parent = await repo.git(["rev-list", "--max-count=1", "--skip=1", "--first-parent", commit]);
  const before = parent || (await repo.git(["mktree"], ""));
  const { changes } = await repo.diff(before, commit);
  // The first commit of a shallow clone names a parent that is not there.
  const like = parent ? commit : await snapshotCommit(new Git(repo.root), await repo.treeOf(commit), []);
  return repo.amend(
    like,
    changes.slice(0, MOST_FILES_STAGED).map(({ path }) => ({ path, from: before })),
  );
}
