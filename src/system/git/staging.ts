import { copyFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { liesIn } from "../folders.js";
import { unique } from "../text.js";
import { type Git, GitError, type GitOptions, nulTerminated } from "./command.js";

export interface Differences {
  /** Tracked paths that were changed or removed. */
  changed: string[];
  /** A nested repo, and with `--directory` any folder, ends in a slash. */
  untracked: string[];
}

/** An ignore pattern for just this path. */
export const exactPattern = (path: string): string => `/${path.replace(/[\\*?[\] ]/g, "\\$&")}`;

/** How the files differ from the index. */
export async function differences(git: Git, flags: readonly string[], options?: GitOptions): Promise<Differences> {
  const lines = await git.list(["ls-files", "-z", "-t", "-m", "-o", "--exclude-standard", ...flags], options);
  const paths = (wanted: boolean) =>
    lines.filter((line) => line.startsWith("?") === wanted).map((line) => line.slice(2));
  return { changed: unique(paths(false)), untracked: paths(true) };
}

/** Says whether git took every path. It passes over a name that some file system would read as `.git`, and only warns. */
export async function addToIndex(git: Git, { changed, untracked }: Differences): Promise<boolean> {
  // Git refuses a path under a folder that has become a link; adding the link removes it anyway.
  const added = new Set(untracked);
  const paths = [...changed.filter((path) => !liesIn(added, path)), ...untracked];
  const args = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
  const { code, stderr } = await git.attempt(args, { input: nulTerminated(paths) });
  if (code !== 0) throw new GitError(args, stderr);
  const tookAll = !stderr.includes("Ignoring path");
  // A name that is not UTF-8 cannot be spelt here, but a pattern finds it.
  const garbled = paths.filter((path) => path.includes("\ufffd"));
  if (garbled.length === 0) return tookAll;
  const patterns = garbled.map(
    (path) =>
      `:(glob)${exactPattern(path)
        .slice(1)
        .replace(/\ufffd+/g, "?*")}`,
  );
  await git.raw(["add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul"], { input: nulTerminated(patterns) });
  return tookAll;
}

/** The copy keeps the time, by which git knows which files may have changed in the instant of writing. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  // On ext4, writing over a file waits for the disk, and writing a new one does not.
  rmSync(to, { force: true });
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

export const isFixture = (path: string): boolean => /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data)\//i.test(path);

/** Leaves out of a checkout's untracked files those that are no part of a change. */
export type Sift = (
  root: string,
  untracked: readonly string[],
  tracked: () => Promise<readonly string[]>,
) => Promise<string[]>;
