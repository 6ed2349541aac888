import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { project } from "../../../support/project.js";
import { until, writeFiles } from "../../../support/repo.js";
import { WORDS } from "../../../support/words.js";
import { startServer } from "./server.js";

/** Starts a server for this file's tests, and returns the function that makes a project with workers on it. */
export function useCluster() {
  const shared = {};
  beforeAll(async () => {
    shared.folder = mkdtempSync(join(tmpdir(), "gaffer-temporal-"));
    shared.server = await startServer(shared.folder);
  });
  afterAll(() => {
    shared.server?.stop();
    rmSync(shared.folder, { recursive: true, force: true });
  });
  return (options) => cluster(shared, options);
}

function cluster({ server, folder }, { files = WORDS, config, roles, env } = {}) {
  const repo = project({
    files,
    config: { checks: [], ...config },
    roles,
    env: { NODE_PATH: process.env.NODE_PATH, ...env },
  });
  const url = join(repo.root, "remote.git");
  execFileSync("git", ["init", "-q", "--bare", url]);
  const onRemote = (...args) => execFileSync("git", args, { cwd: url, encoding: "utf8", maxBuffer: 1e8 }).trim();
  const flags = ["--temporal", server.address, "--remote", url];

  /** A worker with a home, a config and a clone of its own. */
  async function startWorker(name, { args = ["--remote", url], config = { agents: repo.agents }, env, cwd } = {}) {
    const home = join(repo.root, name);
    const state = join(home, "state", "worker");
    writeFiles(home, {
      ".config/gaffer/config.json": JSON.stringify({ agent: Object.keys(config.agents)[0], ...config }),
    });
    // Bundling the workflow takes seconds, so later workers are given the first one's.
    const bundles = join(folder, "bundles");
    if (existsSync(bundles)) cpSync(bundles, state, { recursive: true });
    const worker = repo.start(["worker", "--temporal", server.address, ...args], {
      cwd: cwd ?? home,
      env: { HOME: home, GAFFER_HOME: join(home, "state"), GAFFER_DEBUG: "1", ...env },
    });
    await until(() => worker.printed.stderr.includes("is ready") || worker.child.exitCode !== null, name, 150);
    if (worker.child.exitCode !== null) throw new Error(worker.printed.stderr);
    mkdirSync(bundles, { recursive: true });
    for (const file of readdirSync(state).filter((each) => each.endsWith(".js")))
      cpSync(join(state, file), join(bundles, file));
    return { ...worker, home, made: (call) => call.cwd.startsWith(home) };
  }

  const runFolder = () => join(repo.dir, ".gaffer/runs", readdirSync(join(repo.dir, ".gaffer/runs"))[0]);
  const events = (type) =>
    readFileSync(join(runFolder(), "journal.jsonl"), "utf8")
      .split("\n")
      .slice(0, -1)
      .flatMap((line) => JSON.parse(line))
      .filter((event) => event.type === type);

  return {
    ...repo,
    server,
    url,
    onRemote,
    startWorker,
    runFolder,
    events,
    remoteRefs: () => onRemote("for-each-ref", "--format=%(refname)").split("\n").filter(Boolean),
    startRemote: (plan, ...args) => repo.startPlan(plan, ...flags, ...args),
    runRemote: (plan, ...args) => repo.runPlan(plan, ...flags, ...args),
  };
}

export const spends = (call, costUsd) => call.emit({ type: "usage", inputTokens: 100, outputTokens: 10, costUsd });
