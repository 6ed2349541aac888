import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";
import { startDashboard } from "../web/support.js";
import { connect, picks } from "./support.js";

const PLAN = { goal: "Add a", tasks: [addTask("a")] };
const HOST = { CLAUDECODE: "1" };

const spend = (call, costUsd) => call.emit({ type: "usage", inputTokens: 10, outputTokens: 0, costUsd });
const costs = (costUsd, play) => (call) => {
  spend(call, costUsd);
  return play(call);
};

function newProject(roles, costUsd = 1) {
  const app = project({
    files: WORDS,
    config: { checks: [], limits: { costUsd } },
    roles: { planner: costs(0.6, () => ({ plan: PLAN })), worker: writes("right"), ...roles },
  });
  const setCost = (costUsd) =>
    app.write({
      ".gaffer/config.json": JSON.stringify({ ...JSON.parse(app.read(".gaffer/config.json")), limits: { costUsd } }),
    });
  return {
    ...app,
    setCost,
    asHost: (...args) => app.start([...args, "--json"], { env: HOST }).done,
    shared: async () => (await app.gaffer("budget", "--json")).report,
  };
}

test.each(["legacy", "auto"])("runs over MCP share a budget that only the user renews (%s protocol)", async (mode) => {
  const app = newProject();
  const replies = [{ action: "decline" }, picks("reject"), picks("approve")];
  const { call, stopped, forms } = await connect(app, { mode, replies });
  const plan = () => call("plan", { goal: "Add a", mode: "direct" });
  expect((await stopped((await plan()).run)).status).toBe("DONE");
  const { run } = await plan();
  expect((await stopped(run)).blocker).toMatchObject({ detail: expect.stringContaining("$1.00 that they share") });

  app.setCost(5);
  expect((await plan()).error).toContain("gaffer budget --renew");
  expect((await call("resume", { run })).next).toContain("has not agreed");
  expect(app.calls("planner")).toHaveLength(2);

  await call("resume", { run });
  expect(forms[2].message).toContain("another $5.00");
  await stopped(run);
  expect((await app.shared()).limits.costUsd).toBe(5);
  expect((await app.shared()).used.costUsd).toBeLessThan(1);
});

test("over MCP, a run that its own budget stopped goes on only with the user's word", async () => {
  const app = newProject({ worker: [costs(1.5, (call) => call.ended), costs(0.1, writes("right"))] });
  const { call, stopped, forms } = await connect(app, { replies: [picks("approve"), picks("approve")] });
  const { run } = await call("run", { planFile: app.planFile(PLAN) });
  expect((await stopped(run)).blocker.reason).toBe("budget");
  const formless = await connect(app);
  expect((await formless.call("resume")).next).toContain("has not agreed");

  await call("resume");
  expect(forms[1].message).toContain("up to $2.50");
  expect((await stopped(run)).status).toBe("DONE");
  expect((await formless.call("run", { goal: "Add b" })).error).toContain("that they share");
});

test("a host's live runs stop together, in whichever worktree, and only the user gets them going", async () => {
  const app = newProject({ worker: [(call) => call.ended, (call) => call.ended, writes("right")] });
  const linked = join(app.root, "linked");
  app.git("worktree", "add", "-q", linked);
  const args = ["run", "--json", "--plan", app.planFile(PLAN)];
  const runs = [app.start(args, { env: HOST }), app.start(args, { env: { CODEX_THREAD_ID: "t" }, cwd: linked })];
  await until(() => app.calls("worker").length === 2, "both workers");
  expect(app.git("branch", "--list", "gaffer/*").trim().split("\n")).toHaveLength(2);
  for (const call of app.calls("worker")) spend(call, 0.6);
  await Promise.race(runs.map(({ done }) => done));
  for (const call of app.calls("worker")) spend(call, 0.1);
  for (const { done } of runs) expect((await done).report.blocker.detail).toContain("that they share");

  expect((await app.asHost("resume")).report.blocker.reason).toBe("budget");
  expect((await app.asHost("resume", "--max-cost", "1")).report.blocker.reason).toBe("budget");
  for (const [command, refusal] of [
    [["resume", "--max-cost", "9"], "only the user can raise"],
    [["resume", "--limit", "tokens=1e9"], "only the user can raise"],
    [["run", "Add a", "--limit", "minutes=999"], "only the user can raise"],
    [["plan", "Add a"], "that they share"],
    [["debug", "It fails"], "that they share"],
    [["budget", "--renew"], "Only the user can renew"],
  ])
    expect(await app.asHost(...command)).toMatchObject({ code: 2, stderr: expect.stringContaining(refusal) });
  const { report } = await app.gaffer("status", "--json");
  const { api } = await startDashboard({ ...app, start: (args) => app.start(args, { env: HOST }) });
  expect((await api(`/${report.run}/resume`, { limits: { costUsd: 9 } })).body.problem).toContain("only the user");
  expect(app.calls("worker")).toHaveLength(2);

  expect((await app.gaffer("resume", "--max-cost", "9", "--json")).report.status).toBe("DONE");
  expect((await app.shared()).used.costUsd).toBeGreaterThan(1);
  expect((await app.gaffer("budget", "--renew", "--max-cost", "3")).stdout).toMatch(/share \$3\.00.*\n.*used \$0\.00/);
  const { status, blocker } = (await app.start(["resume", "--json"], { env: HOST, cwd: linked }).done).report;
  expect(status, JSON.stringify(blocker)).toBe("DONE");
});

test("an edited config cannot make hosts' first budget larger than the default, and the user's runs stay out of it", async () => {
  const app = newProject({}, 1000);
  await app.gaffer("plan", "Add a", "--direct");
  expect(await app.shared()).toEqual({ limits: null, used: null });
  await app.asHost("plan", "Add a", "--direct");
  expect(await app.shared()).toMatchObject({ limits: { costUsd: 25 }, used: { costUsd: 0.6 } });

  app.write({ ".git/gaffer/host-budget/grant.json": "{" });
  expect((await app.asHost("plan", "Add a")).stderr).toContain("grant.json is damaged");
  expect((await app.gaffer("budget", "--max-cost", "3")).stderr).toContain("Add --renew");
  expect((await app.gaffer("budget", "--renew", "--limit", "repairs=3")).stderr).toContain("a limit of each run");
});

test("the run that a host's planning hands over to is on the same budget", async () => {
  const app = newProject({ worker: costs(0.2, writes("right")) });
  await app.asHost("plan", "Add a", "--interactive");
  await app.gaffer("answer", "skip review");
  expect((await app.gaffer("answer", "run", "--json")).report).toMatchObject({ kind: "run", status: "DONE" });
  expect((await app.shared()).used.costUsd).toBeCloseTo(0.8);
});
