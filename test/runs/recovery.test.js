import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

const quick = (roles, config) => project({ files: WORDS, config: { checks: [], ...config }, roles });
const fails =
  (error, before = () => {}) =>
  (call) => {
    before(call);
    call.emit({ type: "error", message: "trouble", ...error });
    return null;
  };
const working = (repo, count = 1) => until(() => repo.calls("worker").length >= count, "the worker");

describe("the ladder", () => {
  test("the debugger's diagnosis reaches a stronger worker", async () => {
    const repo = quick(
      {
        worker: [writes("wrong"), writes("wrong"), writes("right")],
        debugger: ({ cwd, read }) => ({
          cause: {
            file: `${cwd}/lib/one.js`,
            line: 1,
            explanation: `It says ${read("lib/one.js").match(/"(.*)"/)[1]}`,
          },
          fix: "Say the opposite",
        }),
      },
      { limits: { repairs: 1 }, strong: { model: "best" } },
    );
    expect((await repo.runPlan([addTask("one")])).code).toBe(0);
    expect(repo.calls().map(({ model }) => model)).toEqual([undefined, undefined, "best", "best"]);
    expect(repo.calls("worker")[2].prompt).toMatch(
      /Root cause at lib\/one.js:1: It says wrong\n +Direction: Say the opposite/,
    );
  });

  test("an overflow goes on from its progress for free; a second one splits the task", async () => {
    const overflows = fails({ kind: "context" }, (call) => call.sh("echo more >> lib/big.js"));
    const parts = [addTask("left", { files: ["lib/left.js", "lib/big.js"] }), addTask("big", { needs: ["left"] })];
    const repo = quick({
      worker: (call) => (repo.calls("planner").length === 0 ? overflows(call) : writes("right")(call)),
      planner: () => ({ plan: { goal: "Split", tasks: parts } }),
    });
    const { report } = await repo.runPlan([addTask("big"), addTask("after", { needs: ["big"] })], "--yes");
    expect(
      repo
        .calls()
        .slice(0, 6)
        .map(({ task, purpose }) => task ?? purpose),
    ).toEqual(["big", "big", "decompose", "left", "big", "after"]);
    expect(repo.git("show", `${repo.git("for-each-ref", "--format=%(refname)", "refs/gaffer")}:lib/big.js`)).toBe(
      "more\nmore",
    );
    expect([report.status, report.rejections.map(({ gate }) => gate)]).toEqual(["DONE", ["timeout"]]);
  });

  test("a re-plan that needs other files passes the plan gate again", async () => {
    const wider = addTask("one", { files: ["lib"] });
    const repo = quick(
      { worker: [writes("wrong"), writes("right")], planner: () => ({ plan: { goal: "Again", tasks: [wider] } }) },
      { limits: { repairs: 0, debugLoops: 0 } },
    );
    expect((await repo.runPlan([addTask("one")])).report.question.text).toContain("It adds files: lib");
    expect((await repo.gaffer("answer", "approve")).code).toBe(0);
    expect(repo.calls("planner")).toHaveLength(1);
  });

  test("with onFailure ask, the user can skip a task and what needs it", async () => {
    const repo = quick(
      { worker: (call) => writes(call.task === "one" ? "wrong" : "right")(call) },
      { onFailure: "ask" },
    );
    await repo.runPlan([addTask("one"), addTask("two", { needs: ["one"] }), addTask("three")]);
    const { report } = await repo.gaffer("answer", "skip", "--json");
    expect([report.status, report.tasks.map(({ state }) => state)]).toEqual([
      "DONE_WITH_CONCERNS",
      ["skipped", "skipped", "done"],
    ]);
  });
});

describe("services and budgets", () => {
  test("a usage limit moves the work in progress to the fallback agent", async () => {
    const spare = {
      command: ["sh", "-c", `cat >/dev/null; echo right >> lib/one.js; echo '{"status":"DONE","summary":"ok"}'`],
      protocol: "text",
    };
    const repo = quick(
      { worker: fails({ kind: "rate_limit", retryAfterMs: 7_200_000 }, writes("begun")) },
      { fallback: "spare", agents: { spare }, limits: NO_LADDER },
    );
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, report.tasks[0].attempts, report.calls.map(({ agent }) => agent)]).toEqual([
      "DONE",
      1,
      ["played", "spare"],
    ]);
    expect(repo.git("show", `${report.branch}:lib/one.js`)).toMatch(/begun[\s\S]*right/);
  });

  test("server errors are retried a bounded number of times, and the run then just resumes", async () => {
    const down = fails({ kind: "transient", retryAfterMs: 1 });
    const repo = quick(
      { worker: [down, down, down, writes("right")] },
      { limits: { ...NO_LADDER, serviceRetries: 2 } },
    );
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.blocker.reason, report.usage.calls, report.rejections]).toEqual(["service", 3, []]);
    expect((await repo.gaffer("resume")).code).toBe(0);
  });

  test.each([
    ["tokens=1000", /tokens/, (call) => call.emit({ type: "usage", inputTokens: 1000, outputTokens: 1 })],
    ["minutes=0.02", /minutes/, () => {}],
  ])("--limit %s ends a call in flight, and holds after a resume", async (limit, detail, spend) => {
    const repo = quick({
      worker: (call) => {
        spend(call);
        return call.ended;
      },
    });
    const { report } = await repo.runPlan([addTask("one")], "--limit", limit);
    expect(report.blocker).toEqual({ reason: "budget", detail: expect.stringMatching(detail) });
    expect((await repo.gaffer("resume", "--json")).report.usage.calls).toBe(report.usage.calls);
  });

  test("an answer that came with the last of the money is judged after a raise, with no new call", async () => {
    const repo = quick({
      worker(call) {
        writes("right")(call);
        call.emit({ type: "result", value: { status: "DONE", summary: "ok" } });
        call.emit({ type: "usage", inputTokens: 1, outputTokens: 1, costUsd: 2 });
        return null;
      },
    });
    expect((await repo.runPlan([addTask("one")], "--max-cost", "1")).report.blocker.reason).toBe("budget");
    const { report } = await repo.gaffer("resume", "--max-cost", "3", "--json");
    expect([report.status, report.usage.calls]).toEqual(["DONE", 1]);
  });
});

describe("talking to a run", () => {
  const begins = (call) => {
    writes("begun")(call);
    return call.ended;
  };

  test("a message that could mean stop holds the run and asks", async () => {
    const repo = quick({ worker: [begins, writes("right")], classifier: () => ({ intent: "ambiguous" }) });
    const run = repo.startPlan([addTask("one")]);
    await working(repo);
    expect((await repo.gaffer("say", "enough of the regexes")).stdout).toMatch(/What did you mean/);
    expect((await run.done).report.question.kind).toBe("intent");
    expect((await repo.gaffer("answer", "steer")).code).toBe(0);
    expect(repo.calls("worker")[1].prompt).toMatch(/Earlier work[\s\S]*The user said: enough of the regexes/);
  });

  test("a cancel does not wait for a classifier", async () => {
    const repo = quick({ worker: begins, classifier: (call) => call.ended });
    const run = repo.startPlan([addTask("one")]);
    await working(repo);
    const slow = repo.gaffer("say", "think about something");
    await until(() => repo.calls("classifier").length > 0, "the classifier");
    await repo.gaffer("say", "ABORT");
    expect((await run.done).report.blocker.reason).toBe("cancelled");
    expect((await slow).stdout).toMatch(/stopped before/);
  });

  test("Ctrl-C keeps each worker's progress; a new run mentions the paused one; stop then cancels it", async () => {
    const repo = quick({ worker: (call) => (call.task === "other" ? writes("right")(call) : begins(call)) });
    const run = repo.startPlan([addTask("one"), addTask("two")]);
    await working(repo, 2);
    run.child.kill("SIGINT");
    const { code, report } = await run.done;
    expect([code, repo.changed(report), report.commit]).toEqual([
      4,
      ["lib/one.js", "lib/two.js"],
      repo.git("rev-parse", report.branch),
    ]);
    expect(repo.read(".gaffer/.continue-here.md")).toMatch(
      /## Task\n1 of 2[\s\S]*## WIP Files\n- lib\/one.js\n- lib\/two.js/,
    );
    expect((await repo.runPlan([addTask("other")])).stderr).toContain(`Run ${report.run} is paused`);
    await repo.gaffer("say", "stop", "--run", report.run);
    expect((await repo.gaffer("status", "--json", "--run", report.run)).report.blocker.reason).toBe("cancelled");
  });
});
