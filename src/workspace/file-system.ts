import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { settings } from "../system/git/command.js";

const known = new Map<string, string[]>();

/**
 * Git's settings for the file system of this folder, found as `git init` finds them. The repo's own describe the
 * checkout's disk, and would hide an executable bit, a link or a change of case that a worktree's disk does hold.
 */
export function fileSystemSettings(folder: string): string[] {
  const found = known.get(folder) ?? probe(folder);
  known.set(folder, found);
  return found;
}

function probe(parent: string): string[] {
  if (process.platform === "win32") return [];
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, ".probe-"));
  const file = join(folder, "file");
  const keepsMode = (mode: number) => {
    chmodSync(file, mode);
    return (statSync(file).mode & 0o100) === (mode & 0o100);
  };
  const links = () => {
    symlinkSync("file", join(folder, "link"));
    return true;
  };
  try {
    writeFileSync(file, "");
    return settings(
      `core.fileMode=${works(() => keepsMode(0o755) && keepsMode(0o644))}`,
      `core.symlinks=${works(links)}`,
      `core.ignoreCase=${existsSync(join(folder, "FILE"))}`,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function works(test: () => boolean): boolean {
  try {
    return test();
  } catch {
    return false;
  }
}
