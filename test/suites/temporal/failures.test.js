import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { addTask, writes } from "../../support/words.js";
import { spends, until, useCluster } from "./support/cluster.js";
import { breakableWayTo, losesAnswerTo } from "./support/proxy.js";
import { freePort } from "./support/server.js";

const cluster = useCluster();
const SHORT_LEASE = ["--limit", "leaseSeconds=30"];

test("a worker that is killed in mid-task loses only its attempt, and what it spent still counts", async () => {
  const c = cluster({
    roles: {
      worker(call) {
        spends(call, 1);
        return call.task === "a" && call.nth === 0 ? call.ended : writes("right", {})(call);
      },
    },
  });
  const workers = [await c.startWorker("one"), await c.startWorker("two")];
  const running = c.startRemote([addTask("a"), addTask("b")], ...SHORT_LEASE);
  await running.until(() => c.calls("worker").length === 2 && c.events("call.metered").length === 2, "both calls");
  const doomed = c.calls("worker").find(({ task }) => task === "a");
  workers.find((worker) => worker.made(doomed)).child.kill("SIGKILL");
  const { code, report, stderr } = await running.done;

  expect(code, stderr).toBe(0);
  expect(stderr).toContain("went silent");
  expect(report.tasks).toMatchObject(["a", "b"].map((id) => ({ id, state: "done", attempts: 1 })));
  expect(report.usage.costUsd).toBe(3);
  expect(c.git("rev-list", "--count", `${c.base}..${report.branch}`)).toBe("2");
  expect(c.remoteRefs()).toEqual([]);
});

test("a worker that is killed during the checks has its answer judged by another, with no second call", async () => {
  const c = cluster({ roles: { worker: writes("right", {}) } });
  const doomed = await c.startWorker("one", { env: { CHECK_TAKES: "600" } });
  const checks = ['sleep "$((CHECK_TAKES))" && grep -q right lib/a.js'];
  const running = c.startRemote([addTask("a", { checks })], ...SHORT_LEASE);
  await running.until(() => c.calls("worker").length > 0 && c.events("work.saved").length > 0, "the answer");
  const records = () => readdirSync(join(doomed.home, "state/worker/processes"));
  const doomedRecords = records();
  await c.startWorker("one");
  doomed.child.kill("SIGKILL");
  const { code, report, stderr } = await running.done;

  expect(code, stderr).toBe(0);
  expect(c.changed(report)).toEqual(["lib/a.js"]);
  expect(c.calls("worker")).toHaveLength(1);
  expect(doomedRecords).not.toEqual([]);
  expect(records().filter((name) => doomedRecords.includes(name))).toEqual([]);
});

test("a killed coordinator resumes with every call made once and every dollar counted, and its orphan stops", async () => {
  let isDead = false;
  const c = cluster({
    roles: {
      async worker(call) {
        if (call.nth > 0) return call.read("lib/b.js").includes("half") ? writes("right", {})(call) : {};
        await until(() => isDead, "the coordinator's death");
        spends(call, 1);
        return call.task === "a" ? writes("right", {})(call) : writes("half", call.ended)(call);
      },
    },
  });
  const worker = await c.startWorker("one", { args: ["--remote", c.url, "--slots", "2"] });
  const running = c.startRemote([addTask("a"), addTask("b")], ...SHORT_LEASE);
  await running.until(() => c.calls("worker").length === 2, "both calls");
  running.child.kill("SIGKILL");
  await running.done;
  isDead = true;
  await until(
    () => /: accepted/.test(worker.printed.stderr) && /: stopped/.test(worker.printed.stderr),
    "the lease's end",
  );

  // The finished attempt is delivered a second time.
  const { run } = c.events("run.started")[0];
  const id = `gaffer-${run}-call-${c.events("call.started").find(({ task }) => task === "a").call}`;
  const history = JSON.parse(await c.server.cli("workflow", "show", "-w", id, "-o", "json"));
  const { input, taskQueue } = history.events[0].workflowExecutionStartedEventAttributes;
  const again = ["-w", `${id}-again`, "--type", "attempt", "-t", taskQueue.name, "-i", atob(input.payloads[0].data)];
  await c.server.cli("workflow", "execute", ...again);
  expect(worker.printed.stderr).toContain("answered or withdrawn already");

  const { code, report, stderr } = await c.gaffer("resume", "--json");
  expect(code, stderr).toBe(0);
  expect(
    c
      .calls("worker")
      .map(({ task }) => task)
      .sort(),
  ).toEqual(["a", "b", "b"]);
  expect(report.usage.costUsd).toBe(2);
  expect(report.rejections).toEqual([]);
  expect(c.git("rev-list", "--count", `${c.base}..${report.branch}`)).toBe("2");
  expect(c.remoteRefs()).toEqual([]);
});

test("the budget ends a call in flight, with or without a coordinator, and a cancel keeps the work", async () => {
  let mayBurn = true;
  const burns = async (call) => {
    await until(() => mayBurn, "its cue");
    let isOver = false;
    call.ended.then(() => (isOver = true));
    for (; !isOver; await sleep(500)) spends(call, 1);
    return null;
  };
  const c = cluster({
    roles: {
      worker: [
        burns,
        burns,
        (call) => writes("half", call.ended)(call),
        (call) => writes(call.read("lib/a.js").includes("half") ? "right" : "lost", {})(call),
      ],
    },
  });
  const worker = await c.startWorker("one");
  const first = await c.runRemote([addTask("a")], "--max-cost", "2");
  expect(first.report.blocker.reason).toBe("budget");
  expect(first.report.usage.costUsd).toBeGreaterThanOrEqual(2);

  // The lease is a day long, so nothing but the budget can stop this orphan.
  mayBurn = false;
  const budget = first.report.usage.costUsd + 2;
  const second = c.start(["resume", "--max-cost", String(budget), "--limit", "leaseSeconds=86400"]);
  await until(() => c.calls("worker").length === 2, "the second call");
  second.child.kill("SIGKILL");
  await second.done;
  mayBurn = true;
  await until(() => worker.printed.stderr.match(/: stopped/g).length === 2, "the orphan's end");
  const third = await c.gaffer("resume", "--json");
  expect(third.report.blocker.reason).toBe("budget");
  expect(third.report.usage.costUsd).toBeGreaterThanOrEqual(budget);
  expect(c.calls("worker")).toHaveLength(2);

  const fourth = c.start(["resume", "--json", "--max-cost", "100"]);
  await until(() => c.calls("worker").length === 3, "the third call");
  await c.gaffer("say", "stop");
  expect((await fourth.done).report.blocker.reason).toBe("cancelled");
  await c.calls("worker")[2].ended;
  expect(c.remoteRefs()).toEqual([]);

  const last = await c.gaffer("resume", "--json");
  expect(last.code, last.stderr).toBe(0);
  expect(last.report.tasks).toMatchObject([{ id: "a", state: "done", attempts: 1 }]);
});

test("a task that brings down three workers blocks the run, and the fourth worker is spared", async () => {
  const workers = [];
  const c = cluster({
    roles: {
      worker(call) {
        workers.find((worker) => worker.made(call)).child.kill("SIGTERM");
        return call.ended;
      },
    },
  });
  workers.push(...(await Promise.all(["w1", "w2", "w3", "w4"].map((name) => c.startWorker(name)))));
  const { code, report } = await c.runRemote([addTask("a")]);
  expect(code).toBe(1);
  expect(report.blocker.detail).toContain("Task a has lost 3 workers");
  expect(c.calls("worker")).toHaveLength(3);
});

test("a start whose answer is lost is sent again, and its call is still made once", async () => {
  const c = cluster({ roles: { worker: writes("right", {}) } });
  const workers = [await c.startWorker("one"), await c.startWorker("two")];
  const proxy = await losesAnswerTo('"leaseMs"', c.server.address);
  const { code, report } = await c.runPlan([addTask("a")], "--temporal", proxy.address, "--remote", c.url);

  expect(code, report.blocker?.detail).toBe(0);
  expect(proxy.requests).toBeGreaterThan(1);
  expect([c.calls("worker").length, report.notes]).toEqual([1, []]);
  expect(workers.flatMap(({ printed }) => printed.stderr.match(/call-\d+: .*/g) ?? [])).toEqual(["call-1: accepted"]);
});

/** Kills the coordinator while the one worker has one attempt, and the other waits in the queue. */
async function killedWithOneQueued() {
  const c = cluster({
    roles: { worker: (call) => (c.calls("worker").length === 1 ? call.ended : writes("right", {})(call)) },
  });
  await c.startWorker("one");
  const running = c.startRemote([addTask("a"), addTask("b")], "--workers", "2");
  await running.until(() => c.calls("worker").length === 1, "the first call");
  // Either may have reached the queue first.
  const queued = `gaffer-${c.events("run.started")[0].run}-call-${c.events("call.started")[0].call === 1 ? 2 : 1}`;
  const listing = () => c.server.cli("workflow", "list", "-q", `WorkflowId = '${queued}'`);
  while (!(await listing()).includes(queued)) await sleep(200);
  running.child.kill("SIGKILL");
  await running.done;
  return { c, listing };
}

test("an attempt that a killed coordinator left in the queue gives way to the resumed run's", async () => {
  const { c, listing } = await killedWithOneQueued();
  const { code, report, stderr } = await c.gaffer("resume", "--json");

  expect(code, stderr).toBe(0);
  expect([c.calls("worker").length, report.notes, c.changed(report)]).toEqual([3, [], ["lib/a.js", "lib/b.js"]]);
  expect(await listing()).toContain("Terminated");
});

test("an attempt that a killed coordinator left in the queue holds no worker after a cancel", async () => {
  const { c, listing } = await killedWithOneQueued();
  const { code, stderr } = await c.gaffer("say", "cancel");

  expect([code, c.calls("worker").length, c.remoteRefs()], stderr).toEqual([0, 1, []]);
  await expect.poll(listing, { timeout: 20_000, interval: 500 }).toContain("Terminated");
});

test("a reply that the coordinator cannot fetch waits on the remote for the resume", async () => {
  const c = cluster({
    roles: {
      worker(call) {
        writeFileSync(detour, `[url "${c.root}/nowhere"]\ninsteadOf = ${c.url}\n`);
        spends(call, 1);
        return writes("right", {})(call);
      },
    },
  });
  // Only the coordinator has this home.
  const detour = join(c.home, ".gitconfig");
  await c.startWorker("one");
  const cutOff = await c.runRemote([addTask("a")], ...SHORT_LEASE);
  expect(cutOff.report.blocker.detail).toContain("cannot be used");

  rmSync(detour);
  const { code, report, stderr } = await c.gaffer("resume", "--json");
  expect(code, stderr).toBe(0);
  expect([c.calls("worker").length, report.usage.costUsd, c.changed(report)]).toEqual([1, 1, ["lib/a.js"]]);
  expect(c.remoteRefs()).toEqual([]);
});

test("cancelling a run that has stopped with no work on a worker waits for no server", async () => {
  const question = { unknown: "Which word?", why: "It differs", options: ["right", "left"] };
  const c = cluster({ roles: { worker: () => ({ status: "NEEDS_CONTEXT", question }) } });
  await c.startWorker("one");
  expect((await c.runRemote([addTask("a")])).report.state).toBe("waiting");
  const journal = join(c.runFolder(), "journal.jsonl");
  writeFileSync(journal, readFileSync(journal, "utf8").replace(c.server.address, `127.0.0.1:${await freePort()}`));
  const { code, stdout, stderr } = await c.gaffer("say", "cancel");

  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("Cancelled");
  expect(c.remoteRefs()).toEqual([]);
});

// With a lease of a day, a test that waited for one to end would time out.
const ENDLESS_LEASE = ["--limit", "leaseSeconds=86400"];

async function cancel(c, running, state) {
  if (state === "killed") {
    running.child.kill("SIGKILL");
    await running.done;
  }
  const { code, stderr } = await c.gaffer("say", "cancel");
  await running.done;
  expect([code, stderr]).toEqual([0, ""]);
  expect((await c.gaffer("status", "--json")).report.blocker.reason).toBe("cancelled");
}

test.each(["live", "killed"])("a killed worker's agent ends, and a %s run is cancelled without it", async (state) => {
  const c = cluster({ roles: { worker: (call) => call.ended } });
  const worker = await c.startWorker("one");
  const running = c.startRemote([addTask("a")], ...ENDLESS_LEASE);
  await running.until(() => c.calls("worker").length === 1, "the call");
  worker.child.kill("SIGKILL");
  await c.calls("worker")[0].ended;
  await cancel(c, running, state);
});

test.each(["live", "killed"])(
  "a %s run is cancelled while the server is away, and keeps its paid work",
  async (state) => {
    let isAway = false;
    const c = cluster({
      roles: {
        async worker(call) {
          await until(() => isAway, "the server to go");
          spends(call, 1);
          return writes("right", {})(call);
        },
      },
    });
    const worker = await c.startWorker("one");
    const way = await breakableWayTo(c.server.address);
    const running = c.startPlan([addTask("a")], "--temporal", way.address, "--remote", c.url, ...ENDLESS_LEASE);
    await until(() => c.calls("worker").length === 1, "the call");
    way.cut();
    isAway = true;
    await until(() => /: accepted/.test(worker.printed.stderr), "the reply");

    await cancel(c, running, state);

    const waiting = c.start(["resume"]);
    await until(() => waiting.printed.stderr.includes("Waiting for Temporal"), "the wait");
    expect((await c.gaffer("say", "cancel")).code).toBe(0);
    expect((await waiting.done).stderr).toContain("cancelled while it waited");

    way.mend();
    const { code, report, stderr } = await c.gaffer("resume", "--json");
    expect(code, stderr).toBe(0);
    expect([c.calls("worker").length, report.usage.costUsd, c.changed(report)]).toEqual([1, 1, ["lib/a.js"]]);
  },
);
