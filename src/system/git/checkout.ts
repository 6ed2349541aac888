// What can be told about a checkout without starting git.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** The top of the checkout that holds this folder. */
export function checkoutRoot(folder: string): string | null {
  for (let at = resolve(folder); ; at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
    if (dirname(at) === at) return null;
  }
}

/** Whether this folder is in a worktree that gaffer made for its agents, by the name that it is registered under. */
export function isInGafferWorktree(folder: string): boolean {
  const root = checkoutRoot(folder);
  try {
    return root !== null && /\/worktrees\/gaffer-[0-9a-f]{16}\s*$/.test(readFileSync(join(root, ".git"), "utf8"));
  } catch {
    return false; // In a main checkout, `.git` is a folder.
  }
}
