// Throughput on 1, 2 and 4 workers, with an agent that mostly waits. Run it with: npm run test:temporal -- bench
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { startServer } from "../test/suites/temporal/support/server.js";

const TASKS = 8;
const WAIT_SECONDS = 10;
const GAFFER = resolve("dist/gaffer.cjs");
const AGENT = `read -r start
task=$(printf %s "$start" | sed -n 's/.*"task":"\\(t[0-9]*\\)".*/\\1/p')
case $start in *'"role":"worker"'*) sleep ${WAIT_SECONDS}; echo done > "$task.txt";; esac
echo '{"type":"result","value":{"status":"DONE","summary":"Done.","findings":[],"unmet":[]}}'`;

const root = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
const [repo, remote, plan] = ["repo", "remote.git", "plan.json"].map((name) => join(root, name));
const children = [];

/** Each process has a home of its own, as on a machine of its own. */
function gaffer(machine, cwd, ...args) {
  const home = join(root, machine);
  mkdirSync(join(home, "gaffer"), { recursive: true });
  const config = { agent: "waits", agents: { waits: { command: ["sh", "-c", AGENT] } }, checks: [] };
  writeFileSync(join(home, "gaffer/config.json"), JSON.stringify(config));
  const { PATH, NODE_PATH } = process.env;
  const env = { PATH, NODE_PATH, HOME: home, XDG_CONFIG_HOME: home, GAFFER_HOME: join(home, "state") };
  const child = spawn(process.execPath, [GAFFER, ...args], { cwd: cwd ?? home, env });
  children.push(child);
  return child;
}

async function startWorker(name, address) {
  const { stderr } = gaffer(name, null, "worker", "--temporal", address, "--remote", remote);
  const [line] = await once(createInterface({ input: stderr }), "line");
  if (!line.includes("is ready")) throw new Error(line);
}

/** From the first attempt's start to the last task's landing, by the run's journal. */
async function seconds(workers, ...flags) {
  const child = gaffer("coordinator", repo, "run", "--json", "--plan", plan, "--workers", String(workers), ...flags);
  const [stdout, stderr] = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
  const report = JSON.parse(stdout.join("") || "{}");
  if (report.tasks?.filter(({ state }) => state === "done").length !== TASKS) throw new Error(stderr.join(""));
  const lines = readFileSync(join(repo, ".gaffer/runs", report.run, "journal.jsonl"), "utf8")
    .trim()
    .split("\n");
  const events = lines.flatMap((line) => JSON.parse(line));
  const first = events.find(({ type }) => type === "attempt.started");
  return (events.findLast(({ type }) => type === "task.landed").at - first.at) / 1000;
}

const server = await startServer(root);
try {
  const git = (...args) => execFileSync("git", args, { cwd: root });
  git("init", "-q", "--bare", remote);
  git("init", "-q", repo);
  git("-C", repo, "config", "user.name", "Bench");
  git("-C", repo, "config", "user.email", "bench@example.com");
  git("-C", repo, "commit", "-q", "--no-gpg-sign", "--allow-empty", "-m", "Start");
  const tasks = Array.from({ length: TASKS }, (_, index) => `t${index}`).map((id) => ({
    id,
    goal: `Write ${id}.txt`,
    files: [`${id}.txt`],
    checks: [`grep -q done ${id}.txt`],
  }));
  writeFileSync(plan, JSON.stringify({ goal: "Write the files", tasks }));

  const times = new Map();
  let started = 0;
  for (const workers of [1, 2, 4]) {
    while (started < workers) await startWorker(`worker-${++started}`, server.address);
    times.set(`${workers} on Temporal`, await seconds(workers, "--temporal", server.address, "--remote", remote));
  }
  times.set("4 in the local pool", await seconds(4));

  const [one] = times.values();
  console.log(`${TASKS} tasks of ${WAIT_SECONDS} s; ${availableParallelism()} cores, load ${loadavg()[1].toFixed(1)}`);
  console.log("| workers | seconds | throughput against 1 worker |\n|---|---|---|");
  for (const [name, time] of times) console.log(`| ${name} | ${time.toFixed(1)} | ${(one / time).toFixed(2)}x |`);
} finally {
  const living = children.filter((child) => child.exitCode === null && child.kill("SIGKILL"));
  await Promise.all(living.map((child) => once(child, "exit")));
  server.stop();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
