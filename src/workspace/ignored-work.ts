// Work that an ignore rule would keep out of its commit, while the checks see it.
import { join, posix } from "node:path";
import { isTestFile } from "../languages/test-files.js";
import { statOf, textOf } from "../system/files.js";
import { liesIn } from "../system/folders.js";
import { Git, nulTerminated } from "../system/git/command.js";
import type { Diff } from "../system/git/snapshot.js";
import { isFixture } from "../system/git/staging.js";
import type { Repo } from "../system/git/types.js";
import { isGlob } from "../system/paths.js";
import { unique } from "../system/text.js";
import { WHOLE_TREE } from "./checkout.js";
import { isNamedIn, isOutput, isPlanned, isSource, saysGenerated, stemOf } from "./ignored-rules.js";

const IGNORED = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
/** Ignored on purpose, even before it exists. */
const LOCAL_FILE = /(^|\/)(\.env(\.(?!example$|sample$|template$)[^/]+)?|[^/]+[.-]lock(b|\.json|\.yaml)?)$/;

export interface IgnoredWork {
  /** Now in the worktree's index, as after an agent's `git add -f`: the next capture takes them. */
  added: string[];
  /** In a folder that was copied from the user's checkout, of which nothing is ever committed. */
  misplaced: string[];
}

/** Finds the new ignored files of a captured worktree that the scope names or its change imports. */
export async function addIgnoredWork(
  repo: Repo,
  worktree: string,
  scope: readonly string[],
  diff: Promise<Diff>,
): Promise<IgnoredWork> {
  const git = new Git(worktree, {}, WHOLE_TREE);
  const isUsers = (path: string) => statOf(join(repo.root, path)) !== undefined;
  const entries = (await git.list([...IGNORED, "--directory"])).filter((entry) =>
    entry.endsWith("/") ? !isOutput(entry) || scope.some((path) => path.startsWith(entry)) : !isUsers(entry),
  );
  const work: IgnoredWork = { added: [], misplaced: [] };
  if (entries.length === 0) return work;

  const imports = await importsOf(await diff);
  for (const entry of entries) {
    if (isUsers(entry) && !imports.mayReach(entry)) continue;
    const all = entry.endsWith("/") ? await git.list([...IGNORED, "--", entry]) : [entry];
    const files = all.filter((path) => !LOCAL_FILE.test(path) && !path.endsWith("/") && !isUsers(path));
    const written = files.filter((path) => isWritten(worktree, path));
    const imported = written.filter((path) => imports.has(entry, path));
    if (isUsers(entry)) work.misplaced.push(...imported);
    // The files of one folder import each other.
    else work.added.push(...files.filter((path) => isPlanned(scope, entry, path)), ...(imported.length ? written : []));
  }
  const input = nulTerminated(unique(work.added));
  if (input) await git.raw(["update-index", "--add", "-z", "--stdin"], { input });
  return work;
}

/** The ignored source files of the user's checkout that a change imports. A clone of it would lack them. */
export async function importedButIgnored({ root }: Repo, carried: readonly string[], diff: Diff): Promise<string[]> {
  if (carried.length === 0) return [];
  const imports = await importsOf(diff);
  const entries = carried.map((path) => (statOf(join(root, path))?.isDirectory() ? `${path}/` : path));
  const found: string[] = [];
  for (const entry of entries.filter(imports.mayReach)) {
    const files = await new Git(root).list([...IGNORED, "--", entry]);
    found.push(...files.filter((file) => isWritten(root, file) && imports.has(entry, file)));
  }
  return found.filter((file) => !imports.sources.includes(file));
}

const MOST_SOUGHT = 100;
/** A test that makes the file, or clears it away, does not need the user's. */
const MAKES_FILE = /write|save|dump|create|out(put)?\b|unlink|remove|delete|\brm|te?mp|["'][wa]b?\+?["']/i;

/** Ignored data that tests read: a file among them that a new line names, or one that the change stops tracking. */
export async function readButIgnored({ root }: Repo, carried: readonly string[], diff: Diff): Promise<string[]> {
  const deleted = diff.changes.flatMap(({ path, status }) => (status === "deleted" ? path : []));
  const inWorktree = new Set(carried);
  const files = unique([...carried.filter(isTestFile), ...deleted.filter((path) => liesIn(inWorktree, path))]).filter(
    (path) => !LOCAL_FILE.test(path) && statOf(join(root, path))?.isFile(),
  );
  if (files.length === 0) return [];
  const added = await addedLines(diff);
  const found: string[] = [];
  for (const path of files.slice(0, MOST_SOUGHT)) {
    const name = posix.basename(path);
    const tests = deleted.includes(path) ? (await diff.after.grep([name])).filter(isTestFile) : [];
    const texts = await Promise.all(tests.slice(0, MOST_SOUGHT).map((test) => diff.after.read(test)));
    const naming = [...added, ...texts.flatMap((text) => text?.split("\n") ?? [])].filter((line) =>
      line.includes(name),
    );
    if (naming.length > 0 && !naming.some((line) => MAKES_FILE.test(line))) found.push(path);
  }
  return found;
}

/** What a change's new lines import from an `entry`, which is an ignored file or folder. */
async function importsOf(diff: Diff) {
  const lines = await addedLines(diff);
  const sources = (await diff.after.files()).filter(isSource);
  return {
    sources,
    /** The user's folders may be large, and one that no new line names holds nothing that is imported. */
    mayReach: (entry: string) => !isOutput(entry) && isNamedIn(lines, entry, entry),
    has: (entry: string, path: string) => isNamedIn(lines, entry, path) && !isBuiltFrom(sources, entry, path),
  };
}

/** Those of a plan's files that git ignores, and that are the user's own or are kept out of commits on purpose. */
export async function localFiles(repo: Repo, commit: string, paths: readonly string[]): Promise<string[]> {
  const tracked = new Set(await repo.at(commit).files());
  const files = paths.filter(
    (path) => !isGlob(path) && !tracked.has(path) && !statOf(join(repo.root, path))?.isDirectory(),
  );
  if (files.length === 0) return [];
  const git = new Git(repo.root);
  const input = nulTerminated(files.map((path) => `./${path}`));
  const { stdout } = await git.attempt(["check-ignore", "-z", "--stdin"], { input });
  const ignored = stdout.split("\0").flatMap((path) => path.slice(2) || []);
  if (ignored.length === 0) return [];
  const present = new Set((await git.list([...IGNORED, "--directory"])).map((path) => path.replace(/\/$/, "")));
  return ignored.filter((path) => LOCAL_FILE.test(path) || liesIn(present, path));
}

const isWritten = (worktree: string, path: string): boolean =>
  (isSource(path) || isFixture(path)) && !isOutput(path) && !saysGenerated(textOf(join(worktree, path)) ?? "");

/** `a.js` beside `a.ts`, or `lib/x/a.js` for `src/x/a.js`. */
function isBuiltFrom(sources: readonly string[], entry: string, path: string): boolean {
  const bare = (file: string) => file.slice(0, file.lastIndexOf("/") + 1) + stemOf(file);
  const ending = entry.endsWith("/") ? `/${bare(path.slice(entry.length))}` : null;
  const beside = entry.replace(/[^/]+\/$/, "");
  return sources.some((source) => (ending ? bare(source) === `${beside}src${ending}` : bare(source) === bare(path)));
}

async function addedLines({ before, after, changes }: Diff): Promise<string[]> {
  const lines: string[][] = [];
  for (const { path } of changes.filter(({ path }) => isSource(path))) {
    const old = new Set((await before.read(path))?.split("\n"));
    lines.push(((await after.read(path)) ?? "").split("\n").filter((line) => !old.has(line)));
  }
  return lines.flat();
}
