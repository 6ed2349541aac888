import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

// It ignores itself too, so that gaffer never shows up in the user's `git status`.
const IGNORE = "*\n!config.json\n!packs/\n!packs/**\n";

/** A path under the repo's `.gaffer/`. */
export const gafferPath = (root: string, ...parts: string[]): string => join(root, ".gaffer", ...parts);

/** Creates `.gaffer/`, or a folder in it, hidden from git. */
export function ensureGafferDir(root: string, ...parts: string[]): string {
  const folder = gafferPath(root, ...parts);
  mkdirSync(folder, { recursive: true });
  const ignoreFile = gafferPath(root, ".gitignore");
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, IGNORE);
  return folder;
}

/** Replaces a file in one step. `durable: false` skips the flush, for views that the journal can rebuild. */
export function writeWhole(path: string, text: string, { durable = true } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text, { fsync: durable });
}
