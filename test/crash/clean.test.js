import { cpSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { refsOf } from "../../src/engine/branch.js";
import { waits } from "./agent.js";
import { siteFor } from "./fixture.js";
import { task, writes } from "./scenarios.js";
import { namesIn } from "./site.js";

const ONE = { plan: [task("a")], rules: [writes("a", "right")] };

test("clean spares a cancelled run that was resumed, live or killed, and the branch of one that has ended", async () => {
  const site = siteFor({ ...ONE, rules: [writes("a", "right", { sh: waits("worker") })] });
  const first = await site.runTo("worker");
  await site.gaffer("say", "stop");
  const { run } = (await first.done).report;

  const second = await site.runTo("worker", ["resume"]);
  const untouched = { worktrees: 0, logs: [], kept: [run] };
  expect((await site.gaffer("clean")).report).toEqual(untouched);
  expect(site.processes().map(({ command }) => command.trim())).toContain("sleep 900");
  second.child.kill("SIGKILL");
  await second.done;
  expect((await site.gaffer("clean")).report).toEqual(untouched);
  expect(readFileSync(join(site.held().path, "lib/a.txt"), "utf8")).toBe("right\n");

  site.letGo("worker");
  const { branch, commit } = (await site.gaffer("resume")).report;
  expect((await site.gaffer("clean")).report).toEqual({ worktrees: 1, logs: [run], kept: [] });
  expect([site.worktrees(), site.repo.git("rev-parse", branch)]).toEqual([[], commit]);
  expect(existsSync(site.runFile("report.md"))).toBe(true);
});

test("a new run prunes the logs of ended runs that are old or many, and of no other", async () => {
  const site = siteFor(ONE);
  await site.run().done;
  const ended = site.runFile();
  const copy = (id) => {
    const folder = join(dirname(ended), id);
    cpSync(ended, folder, { recursive: true });
    return folder;
  };
  const copies = Array.from({ length: 22 }, (_, index) => copy(`20200101-0000${50 - index}-0000`));
  utimesSync(join(copies[0], "journal.jsonl"), 1, 1);
  const interrupted = join(copies[21], "journal.jsonl");
  writeFileSync(interrupted, readFileSync(interrupted, "utf8").replace(/.*\n$/, ""));

  await site.runUntil("after run.started#1");
  expect(copies.filter((folder) => !existsSync(join(folder, "logs")))).toEqual([copies[0], copies[19], copies[20]]);
  expect(copies.every((folder) => existsSync(join(folder, "report.md")))).toBe(true);
});

test("a new run collects the worktrees of a repo that is gone, and gives unsaved work a month", async () => {
  const [site, finished, killed] = [siteFor(ONE), siteFor(ONE), siteFor(ONE)];
  const env = { GAFFER_HOME: site.path("state") };
  await finished.run(env).done;
  await killed.run({ ...env, GAFFER_KILL_AT: "after call.finished#1" }).done;
  for (const { repo } of [finished, killed]) rmSync(repo.dir, { recursive: true });
  const pools = () => namesIn(site.path("state/worktrees")).filter((name) => !name.startsWith("."));

  await site.runUntil("after run.started#1");
  const slot = dirname(site.held().path);
  expect(pools()).toEqual([basename(dirname(slot))]);

  writeFileSync(`${slot}.json`, JSON.stringify({ ...JSON.parse(readFileSync(`${slot}.json`, "utf8")), usedAt: 1 }));
  await site.runUntil("after run.started#1");
  expect(pools()).toEqual([]);
});

test("cleans that run at once all succeed, and each thing is removed by one of them", async () => {
  const [site, gone] = [siteFor(ONE), siteFor(ONE)];
  const { run } = (await site.run().done).report;
  await site.gaffer("merge");
  await gone.run({ GAFFER_HOME: site.path("state") }).done;
  rmSync(gone.repo.dir, { recursive: true });
  const runs = dirname(site.runFile());
  const copies = Array.from({ length: 12 }, (_, index) => `20200101-0000${50 - index}-0000`);
  for (const id of copies) {
    cpSync(join(runs, run), join(runs, id), { recursive: true });
    for (let file = 0; file < 100; file++) writeFileSync(join(runs, id, "logs", `${file}.log`), "");
    site.repo.git("update-ref", `${refsOf(id)}tip`, "HEAD");
  }
  const pools = site.path("state/worktrees");
  const slots = () => readdirSync(pools, { recursive: true }).filter((path) => /(read|work)-\d+\.json$/.test(path));
  const worktrees = slots().length;

  const results = await Promise.all(Array.from({ length: 6 }, () => site.gaffer("clean")));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(Array(6).fill([0, ""]));
  expect(results.flatMap(({ report }) => report.logs).sort()).toEqual([run, ...copies].sort());
  expect(results.reduce((sum, { report }) => sum + report.worktrees, 0)).toBe(worktrees);
  expect([slots(), site.repo.git("for-each-ref", "refs/gaffer")]).toEqual([[], ""]);
  expect(readdirSync(runs, { recursive: true }).filter((path) => path.includes("logs"))).toEqual([]);
});
