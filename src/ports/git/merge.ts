import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import { clip, listed, printable } from "../../core/text.js";
import { runProcess } from "../process/supervisor.js";
import { type Git, NO_BACKGROUND, NO_INHERITED_GIT } from "./command.js";
import type { Repo } from "./types.js";

/** What git keeps in a checkout's own git folder while an operation waits to be finished. */
export const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

export async function merge(repo: Repo, git: Git, ownGitDir: string, branch: string): ReturnType<Repo["merge"]> {
  const tip = (await repo.branch(branch))?.commit;
  if (!tip) throw new UsageError(`There is no branch ${branch}.`, "See `gaffer runs` for the runs and their branches.");
  if (UNFINISHED.some((name) => existsSync(join(ownGitDir, name)))) {
    throw new UsageError(
      "A merge, rebase, cherry-pick or revert is unfinished in your checkout.",
      "Finish or abort it (see `git status`), then merge again.",
    );
  }
  if ((await git.attempt(["symbolic-ref", "-q", "HEAD"])).code !== 0) {
    throw new UsageError("Your checkout is on no branch.", "Switch to the branch to merge into, then merge again.");
  }
  const before = await repo.head();
  if (await repo.isAncestor(tip, before)) return { commit: before, fastForward: tip === before };

  const flags = ["--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];
  const result = await runProcess(
    ["git", ...NO_BACKGROUND, "-c", "rerere.enabled=false", "merge", ...flags, "-m", `Merge branch '${branch}'`, tip],
    { cwd: repo.root, env: NO_INHERITED_GIT },
  );
  const commit = await repo.head();
  if (commit !== before) return { commit, fastForward: commit === tip };

  let conflicts: string[] = [];
  if (existsSync(join(ownGitDir, "MERGE_HEAD"))) {
    conflicts = await git.list(["diff-files", "-z", "--name-only", "--diff-filter=U"]);
    await git.raw(["merge", "--abort"]);
  }
  if (conflicts.length > 0) {
    throw new UsageError(
      `${branch} conflicts with your branch in ${listed(conflicts)}. Nothing was changed.`,
      `Run \`git merge ${branch}\` and resolve the conflicts.`,
    );
  }
  throw new UsageError(
    `Git would not merge ${branch}, and nothing was changed:\n${clip(printable(result.tail).trim(), 2000)}`,
    "Commit or stash your own changes, or mend what git names, then merge again.",
  );
}
