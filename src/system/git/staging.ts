import { copyFileSync, existsSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { foldersOf, liesIn } from "../folders.js";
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
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

export const isFixture = (path: string): boolean => /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data)\//i.test(path);

const RUN_FILE = /^\.gaffer\/(?!config\.json$|packs\/)/;
const CACHE_FILE = /\.py[co]$|\.tsbuildinfo$|(^|\/)(\.DS_Store|\.eslintcache|\.coverage(\.[^/]+\.\d+\.\w+)?)$/;
const CACHE_FOLDER =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.(hypothesis|tox|nox|nyc_output|gradle|turbo|parcel-cache))$/;
const INSTALL_FOLDER = /(^|\/)(node_modules|[^/]+\.egg-info)$/;
/** Folders with names that source code may have too, and the files of which one shows that a tool made them. */
const TELLTALES: Record<string, readonly string[]> = {
  target: ["../Cargo.toml", "../pom.xml", "../build.sbt", "CACHEDIR.TAG"],
  build: ["../build.gradle", "../build.gradle.kts", "CMakeCache.txt"],
  coverage: ["lcov.info", "coverage-final.json", "clover.xml"],
  venv: ["pyvenv.cfg"],
  ".venv": ["pyvenv.cfg"],
};

/** Leaves out gaffer's run files, and what tools drop into a repo that forgot to ignore it. */
export async function withoutDroppings(
  root: string,
  untracked: readonly string[],
  tracked: () => Promise<readonly string[]>,
): Promise<string[]> {
  const dropped = new Set<string>();
  for (const folder of unique(untracked.flatMap((path) => [...foldersOf(path), path]))) {
    const name = folder.slice(folder.lastIndexOf("/") + 1);
    const telltales = Object.hasOwn(TELLTALES, name) ? TELLTALES[name] : undefined;
    if (CACHE_FOLDER.test(folder)) dropped.add(folder);
    else if (INSTALL_FOLDER.test(folder) || telltales?.some((file) => existsSync(join(root, folder, file)))) {
      if (isFixture(folder) || liesIn(dropped, folder)) continue;
      if (!(await tracked()).some((path) => path.startsWith(`${folder}/`))) dropped.add(folder);
    }
  }
  return untracked.filter(
    (path) => !RUN_FILE.test(path) && (!CACHE_FILE.test(path) || isFixture(path)) && !liesIn(dropped, path),
  );
}
