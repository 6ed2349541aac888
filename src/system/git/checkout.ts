// What can be told about a checkout without starting git.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** The top of the checkout that holds this folder. */
export function checkoutRoot(folder: string): string | null {
  for (let at = resolve(folder); ; at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
    if (dirname(at) === at) return null;
  }
}

/** A file in the `.git` of each worktree that gaffer makes for its agents. */
export const WORKTREE_MARK = "gaffer-worktree";

export function isInGafferWorktree(folder: string): boolean {
  const root = checkoutRoot(folder);
  return root !== null && existsSync(join(root, ".git", WORKTREE_MARK));
}
