// Git commands that make a commit as the user would: with their hooks and their signature.

import { liesIn } from "../system/folders.js";
import { Git } from "../system/git/command.js";
import { asMessage, readCommit } from "../system/git/commits.js";
import { traceHooks } from "../system/git/hook-trace.js";
import { listed } from "../system/text.js";
import type { Checkout } from "./checkout.js";
import { CommitFault, missingTool } from "./commit-fault.js";
import { failureOf } from "./setup.js";
import { faultOf, tryHooks } from "./trial-commit.js";
import type { Committed } from "./types.js";
import { COMMIT, runWithHooks, type UsersGit, writeAsUser } from "./users-git.js";

/** A worktree, as far as committing in it goes. */
export interface CommitSite extends UsersGit {
  files: Checkout;
  carried: readonly string[];
}

/**
 * Commits `candidate`'s tree, which is checked out, on `parent`. A failed outcome is the code's fault; for any other
 * refusal it throws a CommitFault.
 */
export async function commitAsUser(
  site: CommitSite,
  candidate: string,
  parent: string,
  message: string,
): Promise<Committed> {
  const { repo, files } = site;
  await files.moveHead(parent);
  let commit: string | undefined;
  try {
    const { result, failedHook } = await traceHooks((env) =>
      runWithHooks(
        { ...site, env: { ...site.env, ...env } },
        ["commit", "--no-gpg-sign", ...COMMIT],
        asMessage(message),
      ),
    );
    if (result.code !== 0) {
      site.signal.throwIfAborted();
      const output = failureOf("`git commit`", result);
      if (!failedHook) throw new CommitFault("git", output);
      if (failedHook !== "pre-commit") throw faultOf(failedHook, output);
      await requireWorkingHook(site, { candidate, parent, message }, output);
      return { ok: false, output };
    }
    const made = await new Git(site.path).text(["rev-parse", "HEAD"]);
    await files.standIn.publish(made, [candidate, parent]);
    const { changes } = await repo.diff(candidate, made);
    const leaked = changes.map(({ path }) => path).filter((path) => liesIn(new Set(site.carried), path));
    if (leaked.length > 0)
      return { ok: false, output: `A commit hook added ${listed(leaked)}, which must stay ignored.` };
    commit = site.policy.signs
      ? await writeAsUser(site, await repo.treeOf(made), await readCommit(files.git, made))
      : made;
    return { ok: true, commit };
  } finally {
    await files.moveHead(commit ?? parent);
    await files.reset(commit ?? candidate);
  }
}

/** Throws unless it is the change that the pre-commit hook objects to. */
async function requireWorkingHook(
  site: CommitSite,
  { candidate, parent, message }: Record<"candidate" | "parent" | "message", string>,
  output: string,
): Promise<void> {
  const { repo, files } = site;
  const tool = missingTool(output)?.replace(/.*\//, "");
  if (tool) {
    // A change that names the program may have removed it, or brought the call to it.
    const changed = (await repo.patch(parent, candidate)).match(/^[+-].*/gm) ?? [];
    if (
      changed.some((line) =>
        line
          .slice(1)
          .split(/[^\w.-]+/)
          .includes(tool),
      )
    )
      return;
    throw new CommitFault("tool", output);
  }
  const checkout = async (commit: string) => {
    await files.moveHead(commit);
    await files.reset(commit);
  };
  const fault = await tryHooks({ ...site, checkout }, parent, message);
  if (fault?.kind === "hook") throw fault;
}
