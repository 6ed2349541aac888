import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { UsageError } from "../../core/errors.js";
import { isGlob, leavesRepo, matcher, normalisePath } from "../../core/paths.js";
import { Git } from "../git/command.js";
import { foldersOf, liesIn } from "../git/staging.js";
import type { Repo } from "../git/types.js";
import { namesIn, Pace, statOf } from "./files.js";

const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|\.env[^/]*|\.pnp\.[^/]+|(\.yarn|vendor)(\/[^/]+)?|[^/]+\.egg-info)$/;
const PYTHON_MODULE = /\.(pyi?|so|pyd|dylib)$/;
const PYTHON_EXTENSION = /\.(cpython-[^/]+|abi3)\.so$|\.pyd$/;
const NEVER = /^\.gaffer(\/|$)|(^|\/)\.git(\/|$)/;

export function checkCarry(patterns: readonly string[] | undefined): void {
  const outside = patterns?.find(leavesRepo);
  if (outside === undefined) return;
  throw new UsageError(
    `"carry" names ${outside}, which is outside the repository.`,
    'Give paths from the top of the repository, such as "node_modules" or "packages/*/.env".',
  );
}

export const isVenv = (folder: string): boolean => existsSync(join(folder, "pyvenv.cfg"));

/** The untracked paths of the user's checkout that a worktree needs. None lies inside another. */
export async function findCarried(
  repo: Repo,
  patterns: readonly string[] | undefined,
  hooks: string | undefined,
): Promise<string[]> {
  const others = async (...flags: string[]) =>
    (await new Git(repo.root).list(["ls-files", "-z", "--others", "--directory", ...flags]))
      .map((path) => path.replace(/\/$/, ""))
      .filter((path) => !NEVER.test(path));
  const [untracked, ignored] = await Promise.all([others(), patterns ? [] : others("--ignored", "--exclude-standard")]);
  const found = patterns
    ? await matching(repo.root, untracked, patterns.map(normalisePath), new Pace())
    : [
        ...ignored.filter((path) => isNeeded(repo.root, path)),
        ...untracked.filter((path) => posix.basename(path) === "node_modules" || isVenv(join(repo.root, path))),
      ];
  const hooksUntracked = hooks && liesIn(new Set(untracked), hooks);
  const all = new Set(hooksUntracked && existsSync(join(repo.root, hooks)) ? [...found, hooks] : found);
  return [...all].filter((path) => !foldersOf(path).some((folder) => all.has(folder))).sort();
}

function isNeeded(root: string, path: string): boolean {
  if (DEPENDENCIES.test(path) || PYTHON_EXTENSION.test(path) || isVenv(join(root, path))) return true;
  return PYTHON_MODULE.test(path) && existsSync(join(root, path, "..", "__init__.py"));
}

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
