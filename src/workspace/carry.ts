import { existsSync, statSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { Project } from "../languages/projects/types.js";
import { gathered } from "../languages/table.js";
import { isTestFile } from "../languages/test-files.js";
import { UsageError } from "../system/errors.js";
import { ifThere, namesIn, Pace, statOf } from "../system/files.js";
import { foldersOf, liesIn } from "../system/folders.js";
import { Git } from "../system/git/command.js";
import type { Repo } from "../system/git/types.js";
import { isGlob, leavesRepo, matcher, normalisePath } from "../system/paths.js";
import { isCacheOrBuild } from "./droppings.js";
import { ignoredIn, LITTER, MOST_FILES, NEVER, walk } from "./ignored-files.js";

const DEPENDENCIES = /(^|\/)(\.env[^/]*|vendor(\/[^/]+)?)$/;
const INSTALLS = gathered(({ installs }) => installs);
const MOST_BYTES = 200 * 1024 * 1024;
const BYTES_IN_ALL = 1024 * 1024 * 1024;

export function checkCarry(patterns: readonly string[] | undefined): void {
  const outside = patterns?.find(leavesRepo);
  if (outside === undefined) return;
  throw new UsageError(
    `"carry" names ${outside}, which is outside the repository.`,
    'Give paths from the top of the repository, such as "node_modules" or "packages/*/.env".',
  );
}

export interface CarryRules {
  /** The user's own list, in place of the default. */
  patterns: readonly string[] | undefined;
  /** The folder of git's hooks, if it is in the checkout. */
  hooks: string | undefined;
  projects: readonly Project[];
  /** Only dependencies: other ignored files may hold what is being withheld. */
  isSparing: boolean;
}

export function outermost(paths: Iterable<string>): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !foldersOf(path).some((folder) => all.has(folder))).sort();
}

/** What git does not track in the user's checkout. What it ignores matters only where the user has no list. */
export async function listUntracked(repo: Repo, patterns: CarryRules["patterns"]): Promise<[string[], string[]]> {
  const git = new Git(repo.root);
  const others = await git.list(["ls-files", "-z", "--others", "--directory"]);
  return [others, patterns ? [] : await ignoredIn(git, others)];
}

/** Those of the paths that `listUntracked` gave which a worktree gets. None lies inside another. */
export async function findCarried(
  root: string,
  [others, allIgnored]: [string[], string[]],
  { patterns, hooks, projects, isSparing }: CarryRules,
): Promise<string[]> {
  const untracked = others.map((path) => path.replace(/\/$/, "")).filter((path) => !NEVER.test(path));
  const ignored = allIgnored.filter((path) => !NEVER.test(path));
  const needed = patterns
    ? await matching(root, untracked, patterns.map(normalisePath), new Pace())
    : [
        ...ignored.filter((path) => isNeeded(root, path)),
        ...untracked.filter((path) => INSTALLS.some(({ isInstall }) => isInstall?.(join(root, path)))),
      ];
  if (hooks && liesIn(new Set(untracked), hooks) && existsSync(join(root, hooks))) needed.push(hooks);
  const known = new Set(needed);
  const rest = isSparing ? [] : ignored.filter((path) => !liesIn(known, path) && isWorthCopying(root, path, projects));
  return outermost([...needed, ...withinBudget(root, rest)]);
}

/** Tests may need any ignored file but a cache, a log, a tool's own state, or the build of some other tree. */
export function isWorthCopying(root: string, path: string, projects: readonly Project[]): boolean {
  const isLitter = LITTER.test(path) && !(path.endsWith(".log") && isTestFile(path));
  return !isLitter && !isBuildOutput(root, path, projects) && !isCacheOrBuild(root, path);
}

/** It is where a project's build writes, or it is named like such a place and holds files named like the sources. */
export function isBuildOutput(root: string, path: string, projects: readonly Project[]): boolean {
  if (projects.some(({ outputs = [] }) => liesIn(new Set(outputs), path))) return true;
  if (!/(^|\/)(dist|build|out)$/.test(path)) return false;
  const stems = new Set(projects.flatMap(({ sources }) => sources.map((source) => posix.parse(source).name)));
  return namesIn(join(root, path)).some((name) => /\.[cm]?js$/.test(name) && stems.has(posix.parse(name).name));
}

/** Leaves out data sets and the like, which would take long to copy into every worktree. */
function withinBudget(root: string, paths: readonly string[]): string[] {
  let room = BYTES_IN_ALL;
  return paths.filter((path) => {
    const entries = [...walk(join(root, path), MOST_FILES + 1)];
    const bytes = entries.reduce((sum, { stats }) => sum + stats.size, 0);
    const isCheckout = entries.some((entry) => basename(entry.path) === ".git" && entry.stats.isFile());
    const isLinkOut = entries[0]?.stats.isSymbolicLink() && ifThere(() => statSync(join(root, path)).isDirectory());
    if (entries.length > MOST_FILES || bytes > Math.min(MOST_BYTES, room) || isCheckout || isLinkOut) return false;
    room -= bytes;
    return true;
  });
}

const isNeeded = (root: string, path: string): boolean =>
  DEPENDENCIES.test(path) || INSTALLS.some((each) => each.isInstall?.(join(root, path)) || each.isNeeded?.(root, path));

/** Looks inside an untracked folder only where a pattern could reach into it. */
async function matching(root: string, paths: readonly string[], patterns: string[], pace: Pace): Promise<string[]> {
  const wanted = matcher(patterns);
  const folders = patterns.flatMap(foldersOf);
  const leadsToOne = matcher(folders.filter(isGlob));
  const exactFolders = new Set(folders);
  const found: string[] = [];
  const queue = [...paths];
  for (const path of queue) {
    if (pace.due) await pace.rest();
    if (wanted(path)) found.push(path);
    else if (exactFolders.has(path.normalize("NFC")) || (leadsToOne(path) && posix.basename(path) !== "node_modules")) {
      if (!statOf(join(root, path))?.isDirectory()) continue;
      for (const name of namesIn(join(root, path))) if (name !== ".git") queue.push(`${path}/${name}`);
    }
  }
  return found;
}
