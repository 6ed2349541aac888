import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { makeRepo, until } from "../support/repo.js";
import { agentScript } from "./agent.js";

const GAFFER = fileURLToPath(new URL("../../dist/gaffer.cjs", import.meta.url));

export const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
export const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);

/** A scenario's repo, home and agent in a folder of their own, and one run in them. */
export class Site {
  /** A scenario's `setUp` may mount something on `repo` or `state` while they are empty. */
  constructor(scenario) {
    const { files, config, rules, plan, args, flags = [] } = scenario;
    this.scenario = scenario;
    this.root = realpathSync(mkdtempSync(join(tmpdir(), "gaffer-crash-")));
    for (const name of ["repo", "state", "tmp", "home"]) mkdirSync(this.path(name));
    scenario.setUp?.(this);
    writeFileSync(this.path("agent.sh"), agentScript(rules));
    if (plan) writeFileSync(this.path("plan.json"), JSON.stringify({ goal: "Add words", tasks: plan }));
    const agents = { sh: { command: ["sh", "-c", '. "$SITE/agent.sh"'] } };
    const settings = JSON.stringify({ agent: "sh", agents, checks: [], ...config });
    this.repo = makeRepo({ "lib/words.txt": "words\n", ...files, ".gaffer/config.json": settings }, this.path("repo"));
    this.args = [...(args ?? ["run", "--plan", this.path("plan.json")]), ...flags];
    this.children = new Set();
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  /** Starts gaffer. `done` gives its exit code or signal, its output, and `report` under `--json`. */
  start(args, env = {}) {
    const own = { HOME: this.path("home"), GAFFER_HOME: this.path("state"), TMPDIR: this.path("tmp"), SITE: this.root };
    const child = spawn(process.execPath, [GAFFER, ...args], {
      cwd: this.repo.dir,
      env: { PATH: process.env.PATH, ...own, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.children.add(child);
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (printed[name] += text));
    const done = new Promise((finish) => child.on("close", (code, signal) => finish({ code, signal }))).then((exit) => {
      this.children.delete(child);
      const isJson = args.includes("--json") && /^[{[].*[}\]]\n$/s.test(printed.stdout);
      return { ...exit, ...printed, report: isJson ? JSON.parse(printed.stdout) : undefined };
    });
    return { child, done };
  }

  gaffer(...args) {
    return this.start([...args, "--json"]).done;
  }

  run(env) {
    return this.start([...this.args, "--json"], env);
  }

  /** Runs the scenario until it dies at this visit. */
  async runUntil(visit) {
    const { signal, stderr } = await this.run({ GAFFER_KILL_AT: visit }).done;
    assert.equal(signal, "SIGKILL", `it never came to ${visit}:\n${stderr}`);
  }

  /** Starts gaffer, and returns once something `waits` under this name. */
  async runTo(name, args = this.args) {
    rmSync(this.path(`${name}.reached`), { force: true });
    const started = this.start([...args, "--json"]);
    await until(() => this.hasReached(name), name, 150);
    return started;
  }

  hasReached(name) {
    return existsSync(this.path(`${name}.reached`));
  }

  letGo(name) {
    writeFileSync(this.path(`${name}.go`), "");
  }

  /** A file of the latest run. */
  runFile(...parts) {
    const runs = this.path("repo", ".gaffer", "runs");
    return join(runs, namesIn(runs).sort().at(-1) ?? "none", ...parts);
  }

  events(type) {
    const all = linesOf(this.runFile("journal.jsonl")).map((line) => JSON.parse(line));
    return all.filter((event) => type === undefined || event.type === type);
  }

  /** How often the agent has really been started. */
  get calls() {
    return linesOf(this.path("calls")).length;
  }

  /** Each worktree's path and the run that owns it. */
  worktrees() {
    const pools = this.path("state", "worktrees");
    return namesIn(pools)
      .filter((pool) => !pool.startsWith("."))
      .flatMap((pool) => namesIn(join(pools, pool)).map((name) => join(pools, pool, name)))
      .filter((path) => /(read|work)-\d+\.json$/.test(path))
      .map((path) => ({
        path: join(path.slice(0, -".json".length), "repo"),
        owner: JSON.parse(readFileSync(path, "utf8")).owner,
      }));
  }

  held() {
    return this.worktrees().find(({ owner }) => owner);
  }

  /** The processes that work in this folder. Only Linux tells. */
  processes() {
    return namesIn("/proc")
      .filter((pid) => /^\d+$/.test(pid))
      .flatMap((pid) => {
        try {
          const isOurs = readlinkSync(`/proc/${pid}/cwd`).startsWith(`${this.root}/`);
          return isOurs
            ? { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }
            : [];
        } catch {
          return [];
        }
      });
  }

  endProcesses() {
    for (const child of this.children) child.kill("SIGKILL");
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    }
  }

  remove() {
    this.endProcesses();
    this.scenario.tearDown?.(this);
    if (process.env.KEEP) console.log(this.root);
    else rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
