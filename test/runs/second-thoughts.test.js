// What the user says in the middle of a run, and what judges say in other words than they were asked to.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

const quick = (roles, config) => project({ files: WORDS, config: { checks: [], ...config }, roles });
const called = (repo, role, count = 1) => until(() => repo.calls(role).length >= count, `the ${role}`);
const two = [addTask("one"), addTask("two")];
const hole = { severity: "critical", message: "It leaks the key", file: "lib/one.js", line: 1 };
const concernsOf = (report) => report.concerns.map(({ concern }) => concern).join("\n");

describe("judges", () => {
  test("a reviewer that calls itself blocked by its findings is heard", async () => {
    const blocks = { status: "BLOCKED", blocker: "Unsafe", findings: [{ ...hole, severity: "Critical" }] };
    const repo = quick({ worker: writes("right"), reviewer: () => blocks }, { limits: { qualityLoops: 0 } });
    const { report } = await repo.runPlan(two);
    expect(report.blocker).toEqual({ reason: "review", detail: expect.stringContaining("It leaks the key") });
  });

  test("so is an architect", async () => {
    const repo = quick({ worker: writes("right"), architect: () => ({ status: "BLOCKED", unmet: ["It is kind"] }) });
    const { report } = await repo.runPlan({ goal: "Be kind", tasks: [two[0]], criteria: [{ text: "It is kind" }] });
    expect([report.status, report.tasks[0].state]).toEqual(["BLOCKED", "done"]);
  });

  test("one whose answer cannot be used is told why and asked once more, and a resume pays for neither again", async () => {
    const repo = quick({
      worker: writes("right"),
      reviewer: ({ purpose, prompt }) => (purpose === "review" && !prompt.includes("no glasses") ? stuck : {}),
      architect: [() => stuck, (call) => call.ended, () => ({})],
    });
    const stuck = { status: "BLOCKED", blocker: "I have no glasses" };
    const running = repo.startPlan({ goal: "Be kind", tasks: two, criteria: [{ text: "It is kind" }] });
    await called(repo, "architect", 2);
    running.child.kill("SIGKILL");
    await running.done;
    const { report } = await repo.gaffer("resume", "--json");
    expect([report.status, repo.calls("reviewer").length]).toEqual(["DONE", 4]);
    expect(repo.calls("architect").map(({ prompt }) => prompt.includes("no glasses"))).toEqual([false, true, true]);
    // Stored journals have their second answers under these keys.
    const journal = readFileSync(join(repo.dir, ".gaffer/runs", report.run, "journal.jsonl"), "utf8");
    expect(journal).toMatch(/"key":"review:\w+:review:again".*"key":"criteria:\w+:again"/s);
  });

  test("a verify round that changes nothing is not tried again", async () => {
    const repo = quick({ worker: [(call) => (call.task === "one" ? writes("right")(call) : {})] });
    const { report } = await repo.runPlan([two[0]], "--check", "grep -q other lib/one.js");
    expect([report.status, repo.calls("worker").length]).toEqual(["BLOCKED", 2]);
  });

  test("a finding that the user disputes is reviewed again, with their words", async () => {
    const repo = quick(
      {
        worker: (call) => (call.purpose === "fix" ? {} : writes("right")(call)),
        reviewer: ({ prompt }) => ({ findings: prompt.includes("is a dummy") ? [] : [hole] }),
      },
      { limits: NO_LADDER },
    );
    const { report } = await repo.runPlan(two);
    expect((await repo.gaffer("resume", "--json")).report.usage.calls).toBe(report.usage.calls);
    const after = (await repo.gaffer("resume", "That key is a dummy", "--json")).report;
    expect([after.status, concernsOf(after)]).toEqual([
      "DONE_WITH_CONCERNS",
      expect.stringMatching(/second look.*leaks/),
    ]);
  });
});

describe("skipping", () => {
  test("criteria that a skipped task leaves unmet are concerns, and nobody is sent to meet them", async () => {
    const repo = quick(
      {
        worker: (call) => writes(call.task === "one" ? "wrong" : "right")(call),
        architect: () => ({ unmet: ["One is kind"] }),
      },
      { onFailure: "ask" },
    );
    const criteria = [{ text: "One is right", check: "grep -q right lib/one.js" }, { text: "One is kind" }];
    await repo.runPlan({ goal: "Add both", tasks: two, criteria });
    const { report } = await repo.gaffer("answer", "skip", "--json");
    expect([report.status, repo.calls("worker").length]).toEqual(["DONE_WITH_CONCERNS", 2]);
    expect(report.deliverables.map(({ delivered }) => delivered)).toEqual([false, false]);
    expect(concernsOf(report)).toMatch(/One is right[\s\S]*One is kind/);
    expect(repo.calls("architect")[0].prompt).toMatch(/user skipped.*one/);
  });

  test("a skip holds though the planner was already replacing the task", async () => {
    const repo = quick(
      {
        worker: writes("wrong"),
        async planner() {
          await repo.gaffer("say", "skip");
          return { plan: { goal: "Again", tasks: [{ ...two[0], id: "anew" }] } };
        },
      },
      { limits: { ...NO_LADDER, replans: 1 } },
    );
    const { report } = await repo.runPlan([two[0]]);
    expect([report.tasks[0].state, repo.calls("worker").length]).toEqual(["skipped", 1]);
  });
});

describe("messages", () => {
  test("a steer that came after the last worker is a concern", async () => {
    const repo = quick({
      worker: writes("right"),
      classifier: () => ({ intent: "steer" }),
      reviewer: async ({ purpose }) => void (purpose === "review" && (await repo.gaffer("say", "use tabs"))),
    });
    expect(concernsOf((await repo.runPlan(two)).report)).toMatch(/No worker heard.*use tabs/);
  });

  test("a message does not wait for a rate limit to lift", async () => {
    const limited = (call) => {
      call.emit({ type: "error", kind: "rate_limit", message: "later", retryAfterMs: 7_200_000 });
      return null;
    };
    const repo = quick({ worker: limited });
    const run = repo.startPlan([two[0]]);
    await until(() => run.printed.stderr.includes("waiting"), "the wait");
    const said = repo.gaffer("say", "that is too long, forget it");
    await until(() => run.child.exitCode !== null, "the run to hold");
    expect([(await said).code, (await run.done).report.question.kind]).toEqual([0, "intent"]);
  });

  test("the backlog takes a request that another begins with", async () => {
    const repo = quick({ worker: (call) => call.ended, classifier: () => ({ intent: "new_task" }) });
    const run = repo.startPlan([two[0]]);
    await called(repo, "worker");
    for (const text of ["add tests for login", "add tests", "stop"]) await repo.gaffer("say", text);
    await run.done;
    expect(repo.read(".gaffer/backlog.md")).toMatch(/add tests for login\n.*add tests\n$/);
  });
});

describe("teams", () => {
  test("guidance renews every task that is stuck", async () => {
    const repo = quick(
      {
        async worker(call) {
          await called(repo, "worker", 2);
          writes(call.nth === 0 ? "wrong" : "right")(call);
        },
      },
      { limits: NO_LADDER },
    );
    await repo.runPlan(two);
    expect((await repo.gaffer("resume", "Write right", "--json")).report.status).toBe("DONE");
  });

  test("an answered question's work lands before another task blocks the run", async () => {
    const asks = { status: "NEEDS_CONTEXT", question: { unknown: "Which word?" } };
    const repo = quick(
      {
        async worker(call) {
          await called(repo, "worker", 2);
          return call.task === "one" ? writes("wrong")(call) : writes("right", call.nth === 0 ? asks : {})(call);
        },
      },
      { limits: NO_LADDER },
    );
    await repo.runPlan(two);
    const { report } = await repo.gaffer("answer", "the right one", "--json");
    expect(report.tasks.map(({ state }) => state)).toEqual(["failed", "done"]);
  });

  test("a result must keep the checks of a task that landed while it was made", async () => {
    const repo = quick({
      async worker(call) {
        await called(repo, "worker", 2);
        if (call.task === "two") await until(() => run.printed.stderr.includes("one: passed"), "the first to land");
        writes(call.task === "two" && call.nth === 0 ? "right clash" : "right")(call);
      },
    });
    const run = repo.startPlan([addTask("one", { checks: ["! grep -r clash lib"] }), two[1]]);
    const { report } = await run.done;
    expect([report.rejections.map(({ task }) => task), report.commits.length]).toEqual([["two"], 2]);
  });
});

test.each(["", "no-such-program-at-all --version"])("--check '%s' is refused beside a plan too", async (check) => {
  const repo = quick({});
  expect([(await repo.runPlan(two, "--check", check)).code, repo.calls()]).toEqual([2, []]);
});
