// A worktree is registered by the few files that gitrepository-layout(5) describes. Writing them here, rather than by
// `git worktree add`, makes it appear in one step and lets it be mended without a prune that could hit the user's own.
// Only gaffer's own git commands use that folder. All others find the stand-in.

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failpoint } from "../system/failpoints.js";
import { namesIn, overwrite, remove, statOf, textOf } from "../system/files.js";
import type { Git } from "../system/git/command.js";
import type { Repo } from "../system/git/types.js";
import { linkFilterState } from "./filter-state.js";
import type { Slot } from "./pool.js";

const usesReftable = (repo: Repo) => existsSync(join(repo.gitDir, "reftable"));
const forGit = (path: string) => (process.platform === "win32" ? path.replaceAll("\\", "/") : path);

/** Everything else in a worktree's git folder is a lock, a log or an unfinished operation that git left. */
const LASTING = new Set(["HEAD", "commondir", "gitdir", "gaffer-index", "reftable", "refs"]);

export const isRegistered = (slot: Slot): boolean =>
  statOf(slot.path)?.isDirectory() === true && ["commondir", "gitdir"].every((name) => textOf(join(slot.gitDir, name)));

/** Registers the slot's folder, with whatever it holds, as a worktree. */
export async function register(repo: Repo, slot: Slot, head: string): Promise<void> {
  const draft = join(repo.gitDir, basename(slot.gitDir));
  await remove(draft);
  await remove(slot.gitDir);
  mkdirSync(join(draft, "refs"), { recursive: true });
  if (usesReftable(repo)) mkdirSync(join(draft, "reftable"));
  writeFileSync(join(draft, "HEAD"), usesReftable(repo) ? "ref: refs/heads/.invalid\n" : `${head}\n`);
  writeFileSync(join(draft, "commondir"), "../..\n");
  writeFileSync(join(draft, "gitdir"), `${forGit(join(slot.path, ".git"))}\n`);
  mkdirSync(dirname(slot.gitDir), { recursive: true });
  failpoint("worktree drafted");
  renameSync(draft, slot.gitDir);
  failpoint("worktree registered");
}

/** Detaches HEAD at a commit, and forgets all that a killed git left in the git folder. */
export async function detach(repo: Repo, slot: Slot, git: Git, commit: string): Promise<void> {
  const linked = await linkFilterState(repo, slot.gitDir);
  for (const name of namesIn(slot.gitDir))
    if (!LASTING.has(name) && !linked.has(name)) await remove(join(slot.gitDir, name));
  for (const name of namesIn(join(slot.gitDir, "refs"))) await remove(join(slot.gitDir, "refs", name));
  const head = join(slot.gitDir, "HEAD");
  if (usesReftable(repo)) {
    await remove(join(slot.gitDir, "reftable", "tables.list.lock"));
    const stale = ["ORIG_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"].map((ref) => `delete ${ref}\n`);
    await git.raw(["update-ref", "--no-deref", "--stdin"], { input: `update HEAD ${commit}\n${stale.join("")}` });
    await git.attempt(["reflog", "expire", "--expire=all", "HEAD"]);
  } else writeHead(head, `${commit}\n`);
}

function writeHead(head: string, text: string): void {
  if (textOf(head) === text || overwrite(head, text)) return;
  writeFileSync(`${head}.lock`, text);
  renameSync(`${head}.lock`, head);
}
