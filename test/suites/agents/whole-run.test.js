// Whole runs of the bundled gaffer on the real agent programs. Only the model is scripted.
import { describe, expect, test } from "vitest";
import { project } from "../../support/project.js";
import { until } from "../../support/repo.js";
import { addTask, NO_LADDER, WORDS } from "../../support/words.js";
import { inOrder, startModel } from "./support/model-server.js";
import { realAgent } from "./support/real-agents.js";

const done = (fields) => ({ answer: { status: "DONE", summary: "Done.", ...fields } });
const writeWord = (id) => ({ shell: `echo 'export const ${id} = () => "right";' > lib/${id}.js` });
const taskIn = (prompt) => /## Goal\nExport the right word from lib\/(\w+)/.exec(prompt)[1];

function honestModel(conversation) {
  const { prompt } = conversation;
  const tasks = [addTask("one"), addTask("two", { needs: ["one"] })];
  if (prompt.includes("You are the scout"))
    return inOrder(
      { read: "lib/words.js" },
      done({ files: [{ path: "lib/words.js", why: "the pattern" }] }),
    )(conversation);
  if (prompt.includes("You are the planner")) return done({ plan: { goal: "Two words", tasks } });
  if (prompt.includes("You review")) return done({ findings: [] });
  return inOrder(writeWord(taskIn(prompt)), done({ summary: `Added ${taskIn(prompt)}.` }))(conversation);
}

async function withAgent(name, script, config) {
  const model = await startModel(script);
  const repo = project({
    files: WORDS,
    config: { agent: name, agents: { [name]: realAgent(name, model.url).entry }, ...config },
    roles: { classifier: () => ({ intent: "steer" }) },
  });
  return { model, repo };
}

describe.each(["codex", "claude"])("%s", (name) => {
  const quick = { checks: [], limits: NO_LADDER };

  test("takes a goal through scout, planner and two workers to a verified branch", async () => {
    const { model, repo } = await withAgent(name, honestModel);
    const { report } = await repo.gaffer("run", "Add two words", "--yes", "--json");
    expect([report.status, repo.changed(report), report.tests]).toEqual([
      "DONE",
      ["lib/one.js", "lib/two.js"],
      { passed: 2, total: 2 },
    ]);
    expect(report.calls.map(({ role }) => role).slice(0, 4)).toEqual(["scout", "planner", "worker", "worker"]);
    expect(report.usage.inputTokens).toBe(1200 * model.requests.length);
    expect([report.usage.costUsd > 0, report.usage.estimatedUsd > 0]).toEqual([true, name === "codex"]);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("is warned of a loop, and then ended", async () => {
    const { model, repo } = await withAgent(name, () => ({ shell: "sleep 0.3; cat missing.txt" }), quick);
    const { report } = await repo.runPlan([addTask("one")]);
    expect(report.rejections.map(({ gate }) => gate)).toEqual(["loop"]);
    expect(model.requests.length).toBeLessThanOrEqual(7);
    expect((await repo.gaffer("logs")).stdout).toMatch(/^steer /m);
  });

  test("is steered by `gaffer say` in mid-call", async () => {
    const script = ({ messages, turn }) => {
      const heard = messages.findIndex(({ text }) => text.includes("prefer short words"));
      if (heard < 0) return { shell: `sleep 0.5; echo ${turn}` };
      return messages.slice(heard).some(({ role }) => role === "tool") ? done() : writeWord("one");
    };
    const { model, repo } = await withAgent(name, script, { ...quick, roles: { classifier: { agent: "played" } } });
    const run = repo.startPlan([addTask("one")]);
    await until(() => model.requests.length > 0, "the worker");
    await repo.gaffer("say", "prefer short words");
    const { report } = await run.done;
    expect([report.status, report.calls.filter(({ role }) => role === "worker").length]).toEqual(["DONE", 1]);
  });

  test("waits out a 429, at the cost of no attempt", async () => {
    const times = [];
    const { repo } = await withAgent(
      name,
      (conversation) => (times.push(Date.now()) === 1 ? { status: 429, resetsIn: 3 } : honestModel(conversation)),
      quick,
    );
    const { report, stderr } = await repo.runPlan([addTask("one")]);
    expect([report.status, report.tasks[0].attempts]).toEqual(["DONE", 1]);
    expect(stderr).toMatch(/rate.limit/);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(3000);
  });

  test("stops on a 401, with the cure", async () => {
    const { repo } = await withAgent(name, () => ({ status: 401 }), { checks: [] });
    const { code, report } = await repo.runPlan([addTask("one")]);
    expect([code, report.blocker.reason, report.usage.calls]).toEqual([1, "auth", 1]);
    expect(report.blocker.detail).toContain("gaffer resume");
  });
});

test("the dollar cap stops Codex, which tells no cost", async () => {
  const { model, repo } = await withAgent("codex", ({ turn }) => ({ shell: `sleep 0.3; echo ${turn}` }), {
    checks: [],
  });
  const { report } = await repo.runPlan([addTask("one")], "--max-cost", "0.015");
  expect(report.blocker).toMatchObject({ reason: "budget", detail: expect.stringContaining("spent an estimated") });
  const [{ model: name, turns, costUsd, estimatedUsd }] = report.calls;
  expect([name, estimatedUsd, report.notes]).toEqual(["gpt-5.5", costUsd, []]);
  // A turn is 1,000 tokens at $5 a million, 200 cached at $0.50 and 50 out at $30. The one in flight is mostly cached.
  expect(costUsd).toBeCloseTo(turns * 0.0066 + 0.00235, 6);
  expect(turns).toBeGreaterThanOrEqual(3);
  expect(model.requests.length).toBeLessThanOrEqual(5);
});

test.each(["codex", "claude", "pi", "opencode"])("a call counts when gaffer is killed under %s", async (name) => {
  const script = ({ turn }) => (turn === 0 ? { shell: "true" } : new Promise(() => {}));
  const { model, repo } = await withAgent(name, script, { checks: [] });
  const run = repo.startPlan([addTask("one")]);
  await until(() => model.requests.length === 2, "the second turn");
  await until(async () => (await repo.gaffer("hud")).stdout.includes("turns:1"), "the first turn's tokens");
  run.child.kill("SIGKILL");
  await run.done;
  const told = (await repo.gaffer("status", "--json")).report.usage.costUsd;
  const { report } = await repo.gaffer("resume", "--max-cost", "0.001", "--json");
  expect(told).toBeGreaterThan(0);
  expect(report.usage.costUsd).toBeGreaterThan(told);
  expect([report.blocker.reason, report.calls]).toMatchObject(["budget", [{ model: expect.any(String) }]]);
});

test("one run mixes four vendors' agents", async () => {
  const model = await startModel(honestModel);
  const agents = Object.fromEntries(
    ["codex", "claude", "pi", "opencode"].map((name) => [name, realAgent(name, model.url).entry]),
  );
  const roles = { scout: { agent: "pi" }, planner: { agent: "opencode" }, reviewer: { agent: "claude" } };
  const repo = project({ files: WORDS, config: { agent: "codex", agents, roles, checks: [] } });
  const { report } = await repo.gaffer("run", "Add two words", "--yes", "--json");
  expect([report.status, report.calls.map(({ agent }) => agent).join(" ")]).toEqual([
    "DONE",
    "pi opencode codex codex claude claude claude",
  ]);
});
