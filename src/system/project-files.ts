import { mkdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { failpoint } from "./failpoints.js";

// It ignores itself too, so that gaffer never shows up in the user's `git status`.
const IGNORE = "*\n!config.json\n!packs/\n!packs/**\n";

/** A path under the repo's `.gaffer/`. */
export const gafferPath = (root: string, ...parts: string[]): string => join(root, ".gaffer", ...parts);

/** Creates `.gaffer/`, or a folder in it, hidden from git. */
export function ensureGafferDir(root: string, ...parts: string[]): string {
  const folder = gafferPath(root, ...parts);
  mkdirSync(folder, { recursive: true });
  const ignoreFile = gafferPath(root, ".gitignore");
  if (!statSync(ignoreFile, { throwIfNoEntry: false })?.size) writeWhole(ignoreFile, IGNORE, { durable: false });
  return folder;
}

/** Replaces a file in one step. `durable: false` skips the flush, for views that the journal can rebuild. */
export function writeWhole(path: string, text: string, { durable = true } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text, { fsync: durable });
  // Named by its kind: task3.md is task.md.
  failpoint(`wrote ${basename(path).replace(/[-\d].*(?=\.\w+$)/, "")}`);
}
