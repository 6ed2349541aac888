import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { until } from "../support/repo.js";
import { waits } from "./agent.js";
import { siteFor } from "./fixture.js";
import { task, writes } from "./scenarios.js";

const BRANCH = "gaffer/feat/add-words";
const ONE = { plan: [task("a")], rules: [writes("a", "right")] };
/** Its worker writes half of the change, and then waits to be let go. */
const HELD = {
  plan: [task("a", { files: ["lib/*.txt"] })],
  rules: [{ role: "worker", sh: ["echo right > lib/a.txt", waits("worker")] }],
};

function expectDone({ repo }, { code, report, stderr }) {
  expect(code, stderr).toBe(0);
  expect(report.rejections).toEqual([]);
  expect(repo.git("rev-parse", report.branch)).toBe(report.commit);
  expect(repo.git("show", `${report.branch}:lib/a.txt`)).toBe("right");
}

describe("the journal", () => {
  test("a torn last line is dropped", async () => {
    const site = siteFor(ONE);
    await site.runUntil("after call.finished#1");
    appendFileSync(site.runFile("journal.jsonl"), '{"seq":99,"at":1,"type":"work.sa');
    expectDone(site, await site.gaffer("resume"));
    expect(site.calls).toBe(1);
    expect(site.events().map(({ seq }) => seq)).toEqual(site.events().map((_, index) => index + 1));
  });

  test("damage in the middle, or a newer format, is reported and nothing is touched", async () => {
    const site = siteFor(ONE);
    await site.runUntil("after call.finished#1");
    const path = site.runFile("journal.jsonl");
    const sound = readFileSync(path, "utf8");
    const lines = sound.split("\n");
    for (const [text, message] of [
      [lines.with(2, "\0\0\0").join("\n"), /damaged at line 3: it is not JSON/],
      [lines.toSpliced(3, 1).join("\n"), /damaged at line 4: .*missing or doubled/],
      [sound.replace('"version":1', '"version":2'), /format version 2.*\nUpgrade gaffer/],
    ]) {
      writeFileSync(path, text);
      expect(await site.gaffer("resume")).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
      expect(readFileSync(path, "utf8")).toBe(text);
    }
    expect((await site.gaffer("clean")).report).toMatchObject({ worktrees: 0, logs: [] });
    writeFileSync(path, sound);
    expectDone(site, await site.gaffer("resume"));
    expect(site.calls).toBe(1);
  });

  test("a process whose journal another has written to adds nothing to it", async () => {
    const site = siteFor(HELD);
    const { done } = await site.runTo("worker");
    await until(() => site.events("call.metered").length > 0, "the call's cost");
    const last = site.events().at(-1);
    appendFileSync(site.runFile("journal.jsonl"), `${JSON.stringify({ ...last, seq: last.seq + 1 })}\n`);
    const written = site.events();
    site.letGo("worker");
    expect((await done).stderr).toMatch(/Something else has written to the journal/);
    expect(site.events()).toEqual(written);
  });
});

test("locks that a killed git left on the branch and in the worktree do not stop a resume, and the user's stay", async () => {
  const site = siteFor(ONE);
  await site.runUntil("after call.finished#1");
  const registered = site.path("repo/.git/worktrees");
  const gitDirs = [`${site.held().path}/.git`, ...readdirSync(registered).map((name) => `${registered}/${name}`)];
  const users = site.path("repo/.git/index.lock");
  const ours = ["index.lock", "gaffer-index.lock", "HEAD.lock"].flatMap((name) =>
    gitDirs.map((folder) => `${folder}/${name}`),
  );
  for (const lock of [users, site.path(`repo/.git/refs/heads/${BRANCH}.lock`), ...ours]) {
    mkdirSync(dirname(lock), { recursive: true });
    writeFileSync(lock, "");
    utimesSync(lock, 1, 1);
  }
  expectDone(site, await site.gaffer("resume"));
  expect([site.calls, existsSync(users)]).toEqual([1, true]);
});

test("a file too large to diff is dropped from the work, and the repair goes on from the rest", async () => {
  const huge = "dd if=/dev/zero of=lib/dump.txt bs=1048576 count=0 seek=101";
  const site = siteFor({ ...HELD, rules: [{ role: "worker", purpose: "fix" }, writes("a", "right", { sh: huge })] });
  const { code, report } = await site.run().done;
  expect([code, report.rejections]).toMatchObject([
    0,
    [{ gate: "scope", detail: expect.stringContaining("lib/dump.txt") }],
  ]);
  expect(site.repo.git("diff", "--name-only", "main", BRANCH)).toBe("lib/a.txt");
});

describe("a worktree that someone deletes", () => {
  test("while the run is stopped: the call whose work went with it is made again, at no attempt's cost", async () => {
    const site = siteFor(ONE);
    await site.runUntil("after call.finished#1");
    rmSync(site.path("state"), { recursive: true });
    site.repo.git("worktree", "prune");
    const resumed = await site.gaffer("resume");
    expectDone(site, resumed);
    expect([site.calls, resumed.report.tasks[0].attempts]).toEqual([2, 1]);
  });

  test("under a worker: no deletion is committed, and a repair does the work again", async () => {
    const site = siteFor(HELD);
    const { done } = await site.runTo("worker");
    rmSync(site.held().path, { recursive: true });
    site.letGo("worker");
    const { code, report } = await done;
    expect([code, report.rejections.map(({ gate }) => gate)]).toEqual([0, ["empty"]]);
    expect(site.repo.git("diff", "--name-status", "main", BRANCH)).toBe("A\tlib/a.txt");
  });

  test("under a check: the check runs again", async () => {
    const site = siteFor({
      ...ONE,
      plan: [task("a", { checks: [`sh -c '${waits("check")}; grep right lib/a.txt'`] })],
    });
    const { done } = await site.runTo("check");
    rmSync(site.held().path, { recursive: true });
    site.letGo("check");
    expectDone(site, await done);
    expect(site.calls).toBe(1);
  });
});

describe("the run's branch", () => {
  test("comes back if it is deleted, even after the last commit", async () => {
    const site = siteFor({ ...ONE, flags: ["--check", `sh -c '${waits("verify")}'`] });
    const { done } = await site.runTo("verify");
    site.repo.git("branch", "-D", BRANCH);
    site.letGo("verify");
    expectDone(site, await done);
  });

  test("is not moved while it is checked out, or holds the user's commits", async () => {
    const site = siteFor(HELD);
    const { git, commit, base } = site.repo;
    const { child, done } = await site.runTo("worker");
    git("switch", "-q", BRANCH);
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 4, report: { commit: base } });

    site.letGo("worker");
    expect((await site.gaffer("resume")).report.blocker.detail).toMatch(/is checked out in/);
    expect([git("rev-parse", "HEAD"), git("status", "--porcelain")]).toEqual([base, ""]);

    const mine = commit({ "mine.txt": "mine\n" });
    git("switch", "-q", "main");
    expect((await site.gaffer("resume")).report.blocker.detail).toMatch(/commits that gaffer did not make/);
    git("branch", "-m", BRANCH, "my-work");
    expectDone(site, await site.gaffer("resume"));
    expect([git("rev-parse", "my-work"), site.calls]).toEqual([mine, 2]);
  });
});

describe("signals", () => {
  test("a stopped gaffer keeps its lock, and holds the time that it slept against no agent or check", async () => {
    const SECONDS = 6;
    // Each sleeps with gaffer, and needs a moment after waking.
    const slow = (name) => `${waits(name)}; sleep 1`;
    const site = siteFor({
      plan: [task("a"), task("b", { checks: [`sh -c '[ -e "$SITE/check.go" ] || { ${slow("check")}; }'`] })],
      rules: [writes("a", "right", { sh: slow("worker") }), writes("b", "right")],
      config: { limits: { idleSeconds: SECONDS, checkSeconds: SECONDS } },
    });
    const { child, done } = site.run();
    await until(() => site.hasReached("worker") && site.hasReached("check"), "the worker and the check");
    child.kill("SIGSTOP");
    const [second] = await Promise.all([site.gaffer("resume"), sleep(SECONDS * 1000 + 500)]);
    expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining(`is live in process ${child.pid}`) });
    for (const name of ["worker", "check"]) site.letGo(name);
    child.kill("SIGCONT");
    expectDone(site, await done);
  });

  test("SIGINT, SIGTERM and SIGHUP pause, with the work kept and no process left", async () => {
    const site = siteFor(HELD);
    for (const [index, signal] of ["SIGINT", "SIGTERM", "SIGHUP"].entries()) {
      const { child, done } = await site.runTo("worker", index > 0 ? ["resume"] : undefined);
      child.kill(signal);
      expect(await done).toMatchObject({ code: 4, report: { state: "paused" } });
      expect(site.repo.git("show", `${BRANCH}:lib/a.txt`)).toBe("right");
      expect(site.processes()).toEqual([]);
    }
  });

  test("a detached run outlives the command that started it", async () => {
    const site = siteFor({ ...HELD, flags: ["--detach"] });
    const { done } = await site.runTo("worker");
    expect(await done).toMatchObject({ code: 0, report: { state: "running" } });
    site.letGo("worker");
    await until(() => site.events("run.stopped").length > 0 && site.processes().length === 0, "the run's end", 150);
    expectDone(site, await site.gaffer("status"));
  });
});
