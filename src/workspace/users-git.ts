// Git in a worktree, with the user's hooks switched on.
import { type Env, NO_BACKGROUND, settings } from "../system/git/command.js";
import { runProcess } from "../system/process/supervisor.js";
import type { RunResult } from "../system/process/types.js";
import { WHOLE_TREE } from "./checkout.js";
import { type CommitPolicy, hooksFor } from "./commit-policy.js";
import type { WorkspaceOptions } from "./types.js";

export interface UsersGit {
  /** The worktree. */
  path: string;
  env: Env;
  policy: CommitPolicy;
  options: Pick<WorkspaceOptions, "timeoutMs" | "registry">;
  signal: AbortSignal;
}

/** The flags of `git commit` for a message that comes on standard input and is kept as it is. */
export const COMMIT = ["-q", "--allow-empty", "--cleanup=verbatim", "-F", "-"];

export function runUsersGit(site: UsersGit, args: readonly string[], input?: string): Promise<RunResult> {
  const { path: cwd, env, policy, signal } = site;
  const { timeoutMs, registry } = site.options;
  const config = settings(`core.hooksPath=${hooksFor(policy, cwd)}`, "i18n.commitEncoding=UTF-8");
  const command = ["git", ...NO_BACKGROUND, ...WHOLE_TREE, ...config, ...args];
  return runProcess(command, { cwd, env, input, signal, timeoutMs, registry });
}
