// Lists and stamps a checkout's ignored files. The stop hook runs this, so it must not import the table of languages.

import type { Stats } from "node:fs";
import { join } from "node:path";
import { namesIn, stampOf, statOf } from "../system/files.js";
import { Git } from "../system/git/command.js";
import { isReportFile } from "../system/report-files.js";
import { fingerprint } from "../system/text.js";

export const NEVER = /^\.gaffer(\/|$)|(^|\/)\.git(\/|$)/;
export const LITTER =
  /(^|\/)(\.(idea|vscode|vs|claude|codex|cursor|pi|opencode|history|direnv|DS_Store|cache|gradle|tox|nox|turbo|nx|parcel-cache|nyc_output|hypothesis|tap|eslintcache|terraform|(pytest|mypy|ruff)_cache|coverage(\.[^/]*)?)|__pycache__|coverage|htmlcov|test-results|playwright-report)(\/|$)|\.(py[co]|log|swp|pid|tsbuildinfo)$/;
export const MOST_FILES = 10_000;
const GLANCE = 200;
/** Git compares each tracked path with each of these, so more would cost more than they save. */
const MOST_PLACES = 50;

/**
 * The paths that an ignore rule names, and no folder that merely holds nothing else. A caller who knows all that is
 * `untracked` spares git its look at every tracked file.
 */
export async function ignoredIn(git: Git, untracked: readonly string[] = []): Promise<string[]> {
  const flags = ["--ignored=matching", "--untracked-files=normal", "--no-renames", "--ignore-submodules"];
  const places = untracked.length > MOST_PLACES ? [] : untracked;
  const lines = await git.list(["--literal-pathspecs", "status", "--porcelain", "-z", ...flags, "--", ...places]);
  return lines
    .flatMap((line) => (line.startsWith("!! ") ? line.slice(3).replace(/\/$/, "") : []))
    .filter((path) => !isReportFile(join(git.cwd, path)));
}

/** Changes when the checkout's ignored files do, as far as a glance at the top of each shows. */
export async function stampOfIgnored(root: string): Promise<string> {
  const paths = (await ignoredIn(new Git(root))).filter((path) => !NEVER.test(path) && !LITTER.test(path));
  return `${paths.join()} ${stampOfCarried(root, paths, GLANCE)}`;
}

/** Each file and folder under a path, nearest first, up to a number of them. */
export function* walk(top: string, most: number): Generator<{ path: string; stats: Stats }> {
  const queue = [top];
  for (const [index, path] of queue.entries()) {
    const stats = statOf(path);
    if (index >= most) return;
    if (stats) yield { path, stats };
    if (stats?.isDirectory() && queue.length <= most) for (const name of namesIn(path)) queue.push(join(path, name));
  }
}

/** Changes when one of these files does. Of a large folder, only the part nearest to its top is looked at. */
export const stampOfCarried = (root: string, paths: readonly string[], most = MOST_FILES): string =>
  fingerprint(
    paths.map((path) => [...walk(join(root, path), most)].map(({ stats }) => stampOf(stats)).join()).join("\n"),
  );
