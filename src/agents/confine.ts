import { lstatSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";

/** Whether a write to this path, which need not exist, lands among the worktree's own files and not git's. */
export function isProjectFile(worktree: string, path: string): boolean {
  const whole = resolve(worktree, path);
  try {
    let existing = whole;
    while (!lstatSync(existing, { throwIfNoEntry: false }) && dirname(existing) !== existing)
      existing = dirname(existing);
    const way = relative(realpathSync(worktree), resolve(realpathSync(existing), relative(existing, whole)));
    return !isAbsolute(way) && way.split(sep).every((part) => part !== ".." && part.toLowerCase() !== ".git");
  } catch {
    // A link to nowhere, or a path through a file.
    return false;
  }
}
