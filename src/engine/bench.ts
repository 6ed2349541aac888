import type { Config, Limits } from "../core/config.js";
import type { Repo } from "../ports/git/types.js";
import type { RunFiles } from "../ports/journal/store.js";
import { createSecrets, type Secrets } from "../ports/secrets/index.js";
import type { Workspace } from "../ports/workspace/types.js";
import { openWorkspace } from "../ports/workspace/workspace.js";
import { Turns } from "./checks/turns.js";
import { ResultCache } from "./result-cache.js";

/** What calls and attempts need from the machine that they run on. It knows nothing of the journal. */
export interface Bench {
  run: string;
  repo: Repo;
  config: Config;
  limits: Limits;
  files: RunFiles;
  workspace: Workspace;
  secrets: Secrets;
  results: ResultCache;
  /** The commit that the work started from. */
  base: string;
  /** The checks that build what other checks import, and so run before any of them. */
  builds: readonly string[];
  turns: Turns;
  /** The tests that have been seen to fail by chance without the change. */
  flaky: Set<string>;
}

export async function openBench(
  parts: Pick<Bench, "run" | "repo" | "config" | "limits" | "files">,
  /** The commit that this checkout's ignored dependencies were installed for. */
  base: string,
): Promise<Bench> {
  const { run, repo, config, limits, files } = parts;
  const secrets = await createSecrets(repo.root);
  const workspace = openWorkspace(repo, {
    owner: run,
    carry: config.carry,
    setup: config.setup,
    base,
    timeoutMs: limits.checkSeconds * 1000,
    registry: files.processes,
    logDir: files.logs,
    secrets,
  });
  const results = new ResultCache(files.logs);
  return { ...parts, workspace, secrets, results, base, builds: [], turns: new Turns(), flaky: new Set() };
}
