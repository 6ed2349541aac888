import { cpSync, existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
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
