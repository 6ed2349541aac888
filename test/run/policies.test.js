import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.js";
import { cast } from "../../src/run/policy/agent-choice.js";
import { exhaustedBudget, totalCost } from "../../src/run/policy/budget.js";
import { readyTasks, withDependents } from "../../src/run/policy/schedule.js";
import { admission } from "../../src/run/policy/service.js";
import { Watchdog } from "../../src/run/policy/watchdog.js";
import { matcher, overlap } from "../../src/system/paths.js";
import { memoryJournal, plainTask } from "../support/journal.js";

const ANSWERED = { kind: "answered", answer: { status: "DONE", summary: "" } };
const outage = (fault, retryAfterMs) => ({ kind: "service", fault, detail: "down", retryAfterMs });

function begin(journal, agent = "main", key = "k") {
  const call = journal.state.calls.size + 1;
  journal.record({ type: "call.started", call, key, role: "worker", agent, promptBytes: 1 });
  return (end, usage) => {
    if (usage) journal.record({ type: "call.metered", call, inputTokens: 0, outputTokens: 0, costUsd: null, ...usage });
    journal.record({ type: "call.finished", call, end });
  };
}
const next = (journal, now = 0) => admission(journal.state, { agent: "main", model: "m" }, now);

describe("service errors", () => {
  test("a limit is waited out until its reset", () => {
    const journal = memoryJournal();
    begin(journal)(outage("rate_limit", 7000));
    expect(next(journal, 6999)).toMatchObject({ kind: "wait", until: 7000 });
    expect(next(journal, 7000).kind).toBe("go");
  });

  test("the fallback takes over, without the first agent's model, until the reset", () => {
    const journal = memoryJournal({ fallback: "spare" });
    begin(journal)(outage("rate_limit", 7000));
    expect(next(journal)).toEqual({ kind: "go", choice: { agent: "spare" } });
    expect(next(journal, 7000).choice.agent).toBe("main");
  });

  test("bad credentials block even with a fallback", () => {
    const journal = memoryJournal({ fallback: "spare" });
    begin(journal)(outage("auth"));
    // How to sign in is in the adapter's message.
    expect(next(journal).blocker).toMatchObject({ reason: "auth", cure: { advice: "When that is done" } });
  });

  test.each([
    ["transient", 6],
    ["rate_limit", 21],
  ])("%s errors end after %i, and crashes do not renew them", (fault, most) => {
    const journal = memoryJournal();
    let calls = 0;
    for (; next(journal, Infinity).kind === "go" && calls < 100; calls++) {
      begin(journal)(outage(fault));
      journal.record({ type: "run.resumed", limits: journal.state.limits });
    }
    expect([calls, next(journal).blocker.reason]).toEqual([most, "service"]);
  });

  test("one outage that hits eight workers at once counts once", () => {
    const journal = memoryJournal();
    for (const finish of Array.from({ length: 8 }, () => begin(journal))) finish(outage("transient"));
    expect(next(journal)).toMatchObject({ kind: "wait", until: 1000 });
  });

  test("an overflow is continued once, and then counts", () => {
    const journal = memoryJournal();
    const overflow = { kind: "failed", how: "context", detail: "" };
    begin(journal)(overflow);
    expect(journal.state.conclusions.has("k")).toBe(false);
    begin(journal)(overflow);
    expect(journal.state.conclusions.get("k")).toEqual(overflow);
  });
});

describe("budgets", () => {
  test("an agent that reports no usage at all makes the cost unknown too", () => {
    const journal = memoryJournal();
    begin(journal)(ANSWERED, { inputTokens: 10, costUsd: 0.5 });
    begin(journal, "silent")(ANSWERED, {});
    expect(totalCost(journal.state)).toBeNull();
  });

  test("a cost that one agent does not report is unknown, and what is known still counts", () => {
    const journal = memoryJournal({ limits: { costUsd: 1 } });
    begin(journal)(ANSWERED, { inputTokens: 10, costUsd: 0.5 });
    expect(totalCost(journal.state)).toBe(0.5);
    begin(journal, "silent")(ANSWERED, { inputTokens: 10 });
    expect([totalCost(journal.state), exhaustedBudget(journal.state, 0)]).toEqual([null, null]);
    begin(journal)(ANSWERED, { costUsd: 0.5 });
    expect(exhaustedBudget(journal.state, 0).detail).toMatch(/\$1\.00 of its \$1\.00/);
  });

  test("tokens and time are capped by default", () => {
    const journal = memoryJournal();
    expect(exhaustedBudget(journal.state, 240 * 60_000).detail).toMatch(/240 minutes/);
    begin(journal)(ANSWERED, { inputTokens: 29_999_999, outputTokens: 1 });
    expect(exhaustedBudget(journal.state, 0).detail).toMatch(/tokens/);
  });
});

test("casting: a model never goes to an agent that it was not named for", () => {
  const config = configSchema.parse({
    agent: "codex",
    model: "usual",
    roles: { reviewer: { agent: "claude" }, planner: { model: "thinker" } },
    strong: { model: "best" },
    cheap: { agent: "pi", model: "small" },
  });
  expect(cast(config, "worker", { eco: true })).toEqual({ agent: "codex", model: "usual" });
  expect(cast(config, "planner")).toEqual({ agent: "codex", model: "thinker" });
  expect(cast(config, "reviewer")).toEqual({ agent: "claude", model: undefined });
  expect(cast(config, "reviewer", { strong: true })).toEqual({ agent: "codex", model: "best" });
  expect(cast(config, "scout", { eco: true })).toEqual({ agent: "pi", model: "small" });
});

describe("the watchdog", () => {
  const watchdog = () => new Watchdog({ idleSeconds: 10, checkSeconds: 100 }, false, 0);

  test("a slow agent that shows life is left alone; a silent one is ended", () => {
    const dog = watchdog();
    dog.observe({ type: "alive" }, 9000);
    expect(dog.check(19_000)).toBeNull();
    expect(dog.check(19_001).end.how).toBe("timeout");
  });

  test("a server's chatter does not keep its tool call alive", () => {
    const dog = watchdog();
    dog.observe({ type: "tool_start", name: "bash" }, 0);
    expect(dog.check(99_000)).toBeNull();
    dog.observe({ type: "alive" }, 100_000);
    expect(dog.check(100_001).end.detail).toMatch(/100 seconds/);
  });

  test("the agent is told once to wrap up: at 70% of its window, or after 80 tool calls where that is unknown", () => {
    const known = watchdog();
    const turn = (inputTokens) =>
      known.observe({ type: "usage", inputTokens, outputTokens: 0, contextWindow: 1000 }, 0);
    expect([699, 700, 900].map((tokens) => turn(tokens) !== null)).toEqual([false, true, false]);
    const unknown = watchdog();
    const steers = Array.from({ length: 100 }, (_, n) =>
      unknown.observe({ type: "tool", name: "edit", kind: "edit", args: n, changed: true }, 0),
    );
    expect(steers.flatMap((steer, n) => (steer ? n + 1 : []))).toEqual([80]);
  });
});

describe("scheduling", () => {
  const tasks = [
    plainTask("a"),
    plainTask("b", { files: ["*.js"] }),
    plainTask("c", { needs: ["a"] }),
    plainTask("d"),
    plainTask("e", { needs: ["c"] }),
  ];
  const { state } = memoryJournal({}, tasks);
  const ready = (active, workers) => readyTasks(state, new Set(active), workers).map(({ task }) => task.id);

  test("only tasks with their dependencies done and files of their own run together", () => {
    expect(ready([], 9)).toEqual(["a", "d"]);
    expect(ready([], 1)).toEqual(["a"]);
    expect(ready(["b"], 9)).toEqual([]);
  });

  test("a skip takes the dependents of dependents with it", () =>
    expect(withDependents(state, "a")).toEqual(["a", "c", "e"]));

  test("two scopes that cover one file always overlap", () => {
    const path = (parts, last) =>
      fc
        .tuple(fc.array(fc.constantFrom(...parts), { maxLength: 2 }), fc.constantFrom(...last))
        .map((each) => each.flat().join("/"));
    const pattern = path(["a", "b", "*", "**"], ["x.js", "*.js", "**", "a", "{x,y}.js"]);
    fc.assert(
      fc.property(
        pattern,
        pattern,
        path(["a", "b"], ["x.js", "y.js"]),
        (left, right, file) => !(matcher([left])(file) && matcher([right])(file)) || overlap([left], [right]),
      ),
      { seed: 3, numRuns: 3000 },
    );
  });
});
