import { accessSync, constants } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { ifThere, moved, statOf } from "../system/files.js";
import { fields, Git } from "../system/git/command.js";
import type { Repo } from "../system/git/types.js";

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

/** What the user's git does on a commit. It is read once, so that an agent cannot switch it off. */
export interface CommitPolicy {
  hooks: string;
  /** The hooks' folder as a path in the checkout, where each worktree has its own. */
  hooksInRepo: string | undefined;
  signs: boolean;
  /** Hooks that are commands in the config rather than files. */
  configuredHooks: boolean;
}

export async function readCommitPolicy(repo: Repo): Promise<CommitPolicy> {
  const values = async (...args: string[]) => {
    const { stdout } = await new Git(repo.root).attempt(["config", "-z", ...args]);
    return fields(stdout);
  };
  const [paths, signing, configured] = await Promise.all([
    values("--type=path", "--get-all", "core.hooksPath"),
    values("--type=bool", "--get", "commit.gpgSign"),
    values("--get-regexp", "^hook\\..*\\.event$"),
  ]);
  // The last value is the one by which `Git` itself turns hooks off.
  const path = paths.at(-2) || join(repo.gitDir, "hooks");
  const hooks = resolve(repo.root, path);
  const inRepo = !isAbsolute(path) && moved(hooks, repo.root, "") !== undefined && !moved(hooks, repo.gitDir, "");
  return {
    hooks,
    hooksInRepo: inRepo ? relative(repo.root, hooks).replaceAll("\\", "/") : undefined,
    signs: signing[0] === "true",
    configuredHooks: configured.length > 0,
  };
}

export const hasCommitHooks = (folder: string): boolean =>
  COMMIT_HOOKS.map((name) => join(folder, name)).some(
    (hook) =>
      statOf(hook) &&
      ifThere(() => {
        accessSync(hook, constants.X_OK);
        return true;
      }),
  );

/** A worktree's own hooks where it has them, since hooks often find the project from where they lie. */
export function hooksFor(policy: CommitPolicy, worktree: string): string {
  const own = policy.hooksInRepo === undefined ? undefined : join(worktree, policy.hooksInRepo);
  return own && hasCommitHooks(own) ? own : policy.hooks;
}
