import type { Config, Limits } from "../config/schema.js";
import type { Repo } from "../system/git/types.js";
import { createSecrets, type Secrets } from "../system/secrets/index.js";
import { openSandbox, type Sandbox } from "../workspace/sandbox.js";
import type { Workspace } from "../workspace/types.js";
import { openWorkspace } from "../workspace/workspace.js";
import { ResultCache } from "./result-cache.js";
import { Turns } from "./turns.js";

/** What checks need from the machine that they run on. */
export interface CheckServices {
  repo: Repo;
  config: Config;
  limits: Limits;
  /** Where logs and results are kept, and where the processes that are started are written down. */
  files: { logs: string; processes: string };
  workspace: Workspace;
  secrets: Secrets;
  sandbox: Sandbox;
  results: ResultCache;
  /** The commit that the work started from. */
  base: string;
  /** The checks that build what other checks import, and so run before any of them. */
  builds: readonly string[];
  turns: Turns;
  /** The tests that have been seen to fail by chance without the change. */
  flaky: Set<string>;
  /** By command, the entries of the home folder that it writes to, and so gets a stand-in home without. */
  inHome: Map<string, ReadonlySet<string>>;
}

export async function openServices<Parts extends Pick<CheckServices, "repo" | "config" | "limits" | "files">>(
  parts: Parts,
  /** Who holds the worktrees. */
  owner: string,
  /** The commit that this checkout's ignored dependencies were installed for. */
  base: string,
  /** From a caller who had git look for them while it was busy itself. */
  found?: Secrets,
): Promise<Parts & CheckServices> {
  const { repo, config, limits, files } = parts;
  // One after the other: a third git at once would need a third shell, which costs more than the wait.
  const sandbox = await openSandbox(repo, config.sandbox);
  const secrets = found ?? (await createSecrets(repo.root));
  const workspace = openWorkspace(repo, {
    owner,
    carry: config.carry,
    setup: config.setup,
    base,
    timeoutMs: limits.checkSeconds * 1000,
    registry: files.processes,
    logDir: files.logs,
    secrets,
    sandbox,
  });
  const results = new ResultCache(files.logs);
  return {
    ...parts,
    workspace,
    secrets,
    sandbox,
    results,
    base,
    builds: [],
    turns: new Turns(),
    flaky: new Set(),
    inHome: new Map(),
  };
}
