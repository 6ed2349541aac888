import { expect, test } from "vitest";
import { leadersOf, ranked } from "../../src/run/contest.js";
import { LEAP, leap, RIGHT, RIVALS } from "../support/leap.js";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

test("of three attempts that are green on their own tests, the one that is right wins", async () => {
  const box = project({ files: WORDS, config: { checks: ["node --test"] }, roles: { worker: RIVALS } });
  const { report } = await box.runPlan([LEAP], "--attempts", "3");
  expect(report).toMatchObject({ status: "DONE", rejections: [], tasks: [{ id: "leap", attempts: 1 }] });
  expect(box.git("show", `${report.branch}:lib/leap.js`)).toContain(RIGHT);
  expect(box.calls("worker").map(({ task }) => task)).toEqual(["leap", "leap", "leap"]);
  expect(new Set(box.calls("worker").map(({ cwd }) => cwd)).size).toBe(3);

  const [{ standings }] = report.contests;
  expect(standings.map(({ gate, tests }) => [gate, tests.passed, tests.total])).toEqual([
    [null, 5, 5],
    [null, 4, 5],
    [null, 4, 5],
  ]);
  const kept = box.git("for-each-ref", "--format=%(objectname)", `refs/gaffer/${report.run}/contenders`).split("\n");
  expect(kept.sort()).toEqual(standings.map(({ commit }) => commit).sort());
  expect(box.read(`.gaffer/runs/${report.run}/report.md`)).toMatch(/\| won +\| 5 of 5/);
});

test("a kill in the middle repeats no attempt that is through", async () => {
  const worker = [writes("wrong"), writes("right"), (call) => call.ended, writes("wrong")];
  const box = project({ files: WORDS, config: { checks: [] }, roles: { worker } });
  const { child, printed, done } = box.startPlan([addTask("word")], "--attempts", "3");
  await until(() => /rejected/.test(printed.stderr) && /passed the gates/.test(printed.stderr), "two verdicts");
  child.kill("SIGKILL");
  await done;
  const { report } = await box.gaffer("resume", "--json");
  expect(report.contests[0].standings.map(({ gate }) => gate)).toEqual([null, "checks", "checks"]);
  expect([report.status, box.calls("worker").length]).toEqual(["DONE", 4]);
});

test("where none passes, it is one rejection, and the last repair goes to every agent that competes", async () => {
  const box = project({
    files: WORDS,
    config: { checks: [], limits: { ...NO_LADDER, repairs: 1 } },
    roles: { worker: [writes("wrong"), writes("wrong"), writes("wrong"), writes("right")] },
  });
  box.commit({
    ".gaffer/config.json": JSON.stringify({
      ...JSON.parse(box.read(".gaffer/config.json")),
      agents: { played: box.agents.played, other: box.agents.played },
    }),
  });
  const { report } = await box.runPlan([addTask("word")], "--attempts", "2", "--agent", "played,other");
  expect(report).toMatchObject({
    status: "DONE",
    rejections: [{ task: "word", gate: "checks" }],
    tasks: [{ attempts: 2 }],
  });
  expect(report.contests.map(({ standings }) => standings.map(({ agent }) => agent).sort())).toEqual([
    ["other", "played"],
    ["other", "played"],
  ]);
});

test("a tie in tests goes to the better evidence, and then to the smaller change, if it is one", () => {
  const one = (contender, caught, lines, gate = null) => ({
    contender,
    gate,
    lines,
    tests: { passed: 2, total: 2 },
    evidence: { lines: null, mutants: { tried: 4, caught } },
  });
  const order = ranked([
    one("rejected", 4, 1, "checks"),
    one("loose", 2, 5),
    one("long", 4, 30),
    one("short", 4, 20),
    one("empty", 4, 0),
  ]);
  expect(order.map(({ contender }) => contender)).toEqual(["short", "long", "loose", "empty", "rejected"]);
  expect(leadersOf(order).map(({ contender }) => contender)).toEqual(["short", "long", "loose"]);
});

const contest = (worker, config) =>
  project({ files: WORDS, config: { checks: ["node --test"], evidence: "off", ...config }, roles: { worker } });
const wonBy = (box, { branch }) => box.git("show", `${branch}:lib/leap.js`);
const WRONG = "year % 4 === 0";
const asks = () => ({ status: "NEEDS_CONTEXT", question: { unknown: "Which calendar?" } });

test("a wrong attempt does not win by writing many tests, and the user hears of those that the winner fails", async () => {
  const box = contest([
    leap(RIGHT, { 1900: false, 2000: true, 2023: false }),
    leap(RIGHT, { 2100: false, 2024: true }),
    leap(WRONG, { 1500: true, 1700: true, 1800: true }),
  ]);
  const { report } = await box.runPlan([LEAP], "--attempts", "3");
  expect(wonBy(box, report)).toContain(RIGHT);
  expect(report.concerns.map(({ concern }) => concern)).toEqual([expect.stringMatching(/a rival wrote.*1500.*1800/)]);
});

test("an answer reaches all who asked, and outdates those who guessed", async () => {
  const [guess, informed] = [leap(WRONG, { 1900: true }), leap(RIGHT, { 1900: false })];
  const box = contest([guess, guess, asks, asks, informed]);
  expect((await box.runPlan([LEAP], "--attempts", "4")).report.status).toBe("NEEDS_CONTEXT");
  const { report } = await box.gaffer("answer", "Gregorian", "--json");
  expect([report.status, box.calls("worker").length]).toEqual(["DONE", 6]);
  expect(wonBy(box, report)).toContain(RIGHT);
  expect(report.contests[0].standings.flatMap(({ setAside }) => setAside ?? [])).toEqual(["outdated", "outdated"]);
});

test("an agent that is down stops nothing where another has passed, and one --agent leaves it out", async () => {
  const box = contest(leap(RIGHT, { 1900: false }));
  const refusal = JSON.stringify({ type: "error", kind: "auth", message: "Sign in first" });
  const down = { command: [process.execPath, "-e", `console.log(${JSON.stringify(refusal)})`] };
  const config = JSON.parse(box.read(".gaffer/config.json"));
  const agents = { played: box.agents.played, down };
  box.commit({ ".gaffer/config.json": JSON.stringify({ ...config, agents, competitors: ["down", "played"] }) });
  const standings = async (...flags) => {
    const { report } = await box.runPlan([LEAP], "--attempts", "2", ...flags);
    expect(wonBy(box, report)).toContain(RIGHT);
    return report.contests[0].standings.map(({ agent, setAside = "compared" }) => `${agent} ${setAside}`);
  };
  expect(await standings()).toEqual(["played compared", "down unavailable"]);
  expect(await standings("--agent", "played")).toEqual(["played compared", "played compared"]);
  expect((await box.runPlan([LEAP], "--agent", "played,")).stderr).toContain("--agent takes one name");
});
