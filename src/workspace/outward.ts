// Links and paths in an agent's work that hold only on this machine.
import { existsSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { moved, statOf } from "../system/files.js";
import { foldersOf } from "../system/folders.js";
import type { Diff } from "../system/git/snapshot.js";
import { gafferHome } from "../system/locations.js";
import { leavesRepo } from "../system/paths.js";

/** The changed links that are absolute or climb out of the repo, with where they lead. */
function outwardLinks(worktree: string, { changes }: Diff): { path: string; target: string }[] {
  return changes.flatMap(({ path, status }) => {
    const file = join(worktree, path);
    if (status === "deleted" || !statOf(file)?.isSymbolicLink()) return [];
    const text = readlinkSync(file);
    const leaves = isAbsolute(text) || leavesRepo(join(foldersOf(path).at(-1) ?? ".", text));
    return leaves ? { path, target: resolve(dirname(file), text) } : [];
  });
}

/** Makes relative the links that lead back into the worktree, or to its like in the checkout. Says whether there were any. */
export function relateLinks(worktree: string, checkout: string, diff: Diff): boolean {
  const inward = outwardLinks(worktree, diff).flatMap(({ path, target }) => {
    const own = moved(target, worktree, worktree) ?? moved(target, checkout, worktree);
    return own ? { file: join(worktree, path), own } : [];
  });
  for (const { file, own } of inward) {
    unlinkSync(file);
    symlinkSync(relative(dirname(file), own) || ".", file);
  }
  return inward.length > 0;
}

/** The changed files that name a worktree of gaffer's, or link to something in a home or temporary folder. */
export async function boundToMachine(worktree: string, diff: Diff): Promise<string[]> {
  const pool = dirname(dirname(worktree));
  const isLocal = (target: string) => [pool, gafferHome(), homedir(), tmpdir()].some((to) => moved(target, to, "."));
  const bound = outwardLinks(worktree, diff)
    .filter(({ target }) => existsSync(target) && isLocal(target))
    .map(({ path }) => path);
  for (const { path } of diff.changes) if ((await diff.after.read(path))?.includes(pool)) bound.push(path);
  return bound;
}
