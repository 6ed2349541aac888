// The one place where gaffer writes to the user's checkout. It only ever fast-forwards there: a real merge that fails
// is undone by a hard reset, which takes ignored files and overlooked edits with it.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../errors.js";
import { foldersOf } from "../folders.js";
import { clip, listed, printable, unique } from "../text.js";
import { type Git, NO_BACKGROUND, NO_INHERITED_GIT } from "./command.js";
import type { Repo } from "./types.js";

/** What git keeps in a checkout's own git folder while an operation waits to be finished. */
export const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** Throws unless the checkout can go from the commit `from`, where it must stand, to `to` with nothing lost. */
export async function assertCanAdvance(repo: Repo, git: Git, ownGitDir: string, from: string, to: string) {
  if (UNFINISHED.some((name) => existsSync(join(ownGitDir, name)))) {
    throw new UsageError(
      "A merge, rebase, cherry-pick or revert is unfinished in your checkout.",
      "Finish or abort it (see `git status`), then merge again.",
    );
  }
  if ((await git.attempt(["symbolic-ref", "-q", "HEAD"])).code !== 0)
    throw new UsageError("Your checkout is on no branch.", "Switch to the branch to merge into, then merge again.");
  if ((await repo.head()) !== from)
    throw new UsageError("Your branch moved while the merge was checked. Nothing was changed.", "Merge again.");
  const mine = await inTheWay(repo, git, from, to);
  if (mine.length > 0) {
    throw new UsageError(
      `The merge would overwrite what is only in your checkout: ${listed(mine)}. Nothing was changed.`,
      "Commit or stash your changes there, or move the files away, then merge again.",
    );
  }
}

/** The changed paths at which the checkout holds something of its own: an edit, or an untracked or ignored file. */
async function inTheWay(repo: Repo, git: Git, from: string, to: string): Promise<string[]> {
  const { changes } = await repo.diff(from, to);
  const tracked = new Set(await repo.at(from).files());
  const edited = new Set(await git.list(["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules", from]));
  const kindOf = (path: string) => lstatSync(join(repo.root, path), { throwIfNoEntry: false });
  const mine: string[] = [];
  for (const { path, status } of changes) {
    const file = [...foldersOf(path), path].find((place) => !kindOf(place)?.isDirectory());
    if (edited.has(path)) mine.push(path);
    else if (status !== "added") continue;
    else if (file === undefined) mine.push(...(await git.list(["ls-files", "-z", "-o", "--", `:(literal)${path}`])));
    else if (kindOf(file) && !tracked.has(file) && !isRespelt(file, changes)) mine.push(file);
  }
  return unique(mine);
}

/** Where the file system ignores case, a file that is renamed to other capitals seems to be there already. */
const isRespelt = (file: string, changes: readonly { path: string; status: string }[]) =>
  changes.some(({ path, status }) => status === "deleted" && path.toLowerCase() === file.toLowerCase());

/** Git looks at every file before it writes one, also at those whose edits it was told to overlook. */
export async function fastForward(repo: Repo, commit: string): Promise<void> {
  const flags = ["--ff-only", "--no-squash", "--commit", "--no-autostash", "--no-overwrite-ignore"];
  // Loaded only here: it brings zod, which a command that only opens the repo must not wait for.
  const { runProcess } = await import("../process/supervisor.js");
  const result = await runProcess(["git", ...NO_BACKGROUND, "merge", ...flags, commit], {
    cwd: repo.root,
    env: NO_INHERITED_GIT,
  });
  if (await repo.isAncestor(commit, await repo.head())) return;
  throw new UsageError(
    `Git would not merge, and nothing was changed:\n${clip(printable(result.tail).trim(), 2000)}`,
    "Commit or stash your own changes, or mend what git names, then merge again.",
  );
}
