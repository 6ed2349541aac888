import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import writeFileAtomic from "write-file-atomic";
import { project } from "../../../support/project.js";
import { until as within, writeFiles } from "../../../support/repo.js";
import { WORDS } from "../../../support/words.js";
import { startServer } from "./server.js";

/** Each test starts many processes, which takes minutes on a busy machine. */
export const until = (condition, what) => within(condition, what, 300);

const scriptsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".js"));

/** Starts a server for this file's tests, and returns the function that makes a project with workers on it. */
export function useCluster() {
  vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });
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

function cluster({ server }, { files = WORDS, config, roles, env } = {}) {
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
  async function startWorker(
    name,
    { args = ["--remote", url], config = { agents: repo.agents }, env, cwd, program } = {},
  ) {
    const home = join(repo.root, name);
    const state = join(home, "state", "worker");
    writeFiles(home, {
      ".config/gaffer/config.json": JSON.stringify({ agent: Object.keys(config.agents)[0], ...config }),
    });
    // Bundling the workflow takes seconds, so later workers are given the first one's.
    const bundles = resolve(".cache/temporal/bundles");
    mkdirSync(bundles, { recursive: true });
    for (const file of scriptsIn(bundles)) cpSync(join(bundles, file), join(state, file));
    const worker = repo.start(["worker", "--temporal", server.address, ...args], {
      cwd: cwd ?? home,
      program,
      env: { HOME: home, GAFFER_HOME: join(home, "state"), GAFFER_DEBUG: "1", ...env },
    });
    await until(() => worker.printed.stderr.includes("is ready") || worker.child.exitCode !== null, name);
    if (worker.child.exitCode !== null) throw new Error(worker.printed.stderr);
    for (const file of scriptsIn(state)) writeFileAtomic.sync(join(bundles, file), readFileSync(join(state, file)));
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
    /** Its `until` gives up at once, with the reason, if the run ends first. */
    startRemote(plan, ...args) {
      const running = repo.startPlan(plan, ...flags, ...args);
      const isOver = () => running.child.exitCode !== null;
      const watch = async (condition, what) => {
        await until(() => isOver() || condition(), what);
        if (isOver()) throw new Error(`the run ended before ${what}:\n${(await running.done).stderr}`);
      };
      return { ...running, until: watch };
    },
    runRemote: (plan, ...args) => repo.runPlan(plan, ...flags, ...args),
  };
}

export const spends = (call, costUsd) => call.emit({ type: "usage", inputTokens: 100, outputTokens: 10, costUsd });
