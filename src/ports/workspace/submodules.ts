import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../git/command.js";
import { SUBMODULE } from "../git/trees.js";
import { remove, statOf } from "./files.js";

/**
 * Checks out, from the user's own clones, the submodules that `git`'s index names. Whatever was changed inside one
 * is undone, since no commit of this repo could hold it.
 */
export async function resetSubmodules(git: Git, usersRoot: string, signal?: AbortSignal): Promise<void> {
  for (const { path, commit } of await submodulesOf(git)) {
    const [source, target] = [join(usersRoot, path), join(git.cwd, path)];
    if (!existsSync(join(source, ".git")) || !isRealFolder(target)) continue;
    const inner = new Git(target, { GIT_DIR: join(target, ".git"), GIT_WORK_TREE: target });
    const checkOut = async () =>
      statOf(join(target, ".git"))?.isDirectory() &&
      (await inner.attempt(["checkout", "-q", "-f", "--detach", commit], { signal })).code === 0;
    if (!(await checkOut())) {
      await remove(target);
      const clone = ["-c", "protocol.file.allow=always", "clone", "-q", "--shared", "--no-checkout", source, target];
      await new Git(git.cwd).raw(clone, { signal });
      if (!(await checkOut())) continue;
    }
    await inner.raw(["clean", "-ffdxq"], { signal });
    await resetSubmodules(inner, source, signal);
  }
}

/** The submodules that stand at a commit that exists only in this worktree, and would be lost with it. */
export async function strandedSubmodules(git: Git, usersRoot: string): Promise<string[]> {
  const stranded: string[] = [];
  for (const { path } of await submodulesOf(git)) {
    const [source, target] = [join(usersRoot, path), join(git.cwd, path)];
    if (!existsSync(join(target, ".git"))) continue;
    const head = (await new Git(target).attempt(["rev-parse", "HEAD"])).stdout.trim();
    const known =
      existsSync(join(source, ".git")) && (await new Git(source).attempt(["cat-file", "-e", head])).code === 0;
    if (!known) stranded.push(path);
  }
  return stranded;
}

export async function withoutSubmodules(git: Git, paths: readonly string[]): Promise<string[]> {
  const links = paths.length > 0 ? await gitlinksOf(git) : [];
  return paths.filter((path) => !links.some((link) => link.path === path));
}

const submodulesOf = async (git: Git) => (existsSync(join(git.cwd, ".gitmodules")) ? gitlinksOf(git) : []);

async function gitlinksOf(git: Git): Promise<{ path: string; commit: string }[]> {
  return (await git.list(["ls-files", "-z", "--stage"]))
    .filter((line) => line.startsWith(SUBMODULE))
    .map((line) => ({ path: line.slice(line.indexOf("\t") + 1), commit: line.split(" ")[1] ?? "" }));
}

const isRealFolder = (path: string) => statOf(path)?.isDirectory() && realpathSync.native(path) === path;
