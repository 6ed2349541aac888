// Git commands that make a commit as the user would: with their hooks and their signature.
import { listed } from "../../core/text.js";
import { type Env, NO_BACKGROUND, settings } from "../git/command.js";
import { asMessage } from "../git/commits.js";
import { liesIn } from "../git/staging.js";
import type { Repo } from "../git/types.js";
import { runProcess } from "../process/supervisor.js";
import type { RunResult } from "../process/types.js";
import { type Checkout, WHOLE_TREE } from "./checkout.js";
import { type CommitPolicy, hooksFor } from "./commit-policy.js";
import { failureOf } from "./setup.js";
import type { Committed, WorkspaceOptions } from "./types.js";

/** A worktree, as far as committing in it goes. */
export interface CommitSite {
  repo: Repo;
  files: Checkout;
  env: Env;
  carried: readonly string[];
  policy: CommitPolicy;
  options: Pick<WorkspaceOptions, "timeoutMs" | "registry">;
  signal: AbortSignal;
}

export function gitAsUser(
  site: CommitSite,
  [verb, ...args]: [string, ...string[]],
  input?: string,
): Promise<RunResult> {
  const { files, policy, env, signal } = site;
  const { timeoutMs, registry } = site.options;
  const cwd = files.slot.path;
  const config = settings(`core.hooksPath=${hooksFor(policy, cwd)}`, "i18n.commitEncoding=UTF-8");
  const command = ["git", ...NO_BACKGROUND, ...WHOLE_TREE, ...config, verb, policy.signs ? "-S" : "--no-gpg-sign"];
  return runProcess([...command, ...args], { cwd, env, input, signal, timeoutMs, registry });
}

/** Commits `candidate`'s tree, which is checked out, on `parent`. */
export async function commitAsUser(
  site: CommitSite,
  candidate: string,
  parent: string,
  message: string,
): Promise<Committed> {
  const { repo, files } = site;
  await files.moveHead(parent);
  let commit: string | undefined;
  try {
    const flags = ["-q", "--allow-empty", "--cleanup=verbatim", "-F", "-"];
    const result = await gitAsUser(site, ["commit", ...flags], asMessage(message));
    if (result.code !== 0) return { ok: false, output: failureOf("`git commit`", result) };
    const made = await files.git.text(["rev-parse", "HEAD"]);
    const { changes } = await repo.diff(candidate, made);
    const leaked = changes.map(({ path }) => path).filter((path) => liesIn(new Set(site.carried), path));
    if (leaked.length > 0)
      return { ok: false, output: `A commit hook added ${listed(leaked)}, which must stay ignored.` };
    commit = made;
    return { ok: true, commit };
  } finally {
    await files.moveHead(commit ?? parent);
    await files.reset(commit ?? candidate);
  }
}
