import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, testSource, WORDS, writes } from "../support/words.js";

const quick = (roles, config) =>
  project({ files: WORDS, config: { checks: [], ...config }, roles: { worker: writes("right"), ...roles } });
const tester = ({ write }) =>
  write({
    "test/one.test.js": testSource(
      'import { one } from "../lib/one.js";',
      'test("one", () => assert.match(one(), /right/));',
    ),
  });
const scout = () => ({
  summary: "Plain modules.",
  files: [{ path: "lib/words.js", why: "the pattern" }],
  conventions: ["Errors are TypeErrors"],
  traps: ["Words may have accents"],
  exampleTest: "test/words.test.js",
  concerns: [{ concern: "count('') is 1" }],
});
const PLAN = {
  goal: "Add a word",
  tasks: [addTask("one", { tests: ["test/one.test.js"], checks: ["node --test test/one.test.js"] })],
  criteria: [{ text: "The word is lower case" }],
  assumptions: ["English will do"],
  risks: [{ risk: "It may be empty", mitigation: "Never return nothing" }],
};
const POINTS = ["The word is lower case", "English will do", "It may be empty", "Never return nothing"];
const missing = (text, wanted) => wanted.filter((part) => !text.includes(part));

test("the plan and the scout's findings reach the user and every role whose work they bear on", async () => {
  const repo = quick({
    scout,
    planner: () => ({ plan: PLAN }),
    tester,
    worker: (call) => writes(call.task === "one" ? "right" : "right again")({ ...call, task: "one" }),
    architect: [() => ({ unmet: ["The word is lower case: not always"] }), () => ({})],
  });
  const gate = (await repo.gaffer("run", "Add a word", "--json")).report.question.text;
  expect(missing(gate, [...POINTS, "count('') is 1"])).toEqual([]);
  const { code, report } = await repo.gaffer("answer", "approve", "--json");
  expect(code).toBe(0);

  const prompts = (...roles) => roles.flatMap((role) => repo.calls(role)).map(({ prompt }) => prompt);
  expect(prompts("tester", "worker", "reviewer")).toHaveLength(9);
  for (const prompt of prompts("tester", "worker", "reviewer")) expect(missing(prompt, POINTS)).toEqual([]);
  for (const prompt of prompts("planner", "tester", "worker"))
    expect(missing(prompt, ["Errors are TypeErrors", "accents", "count('') is 1", "test/words.test.js"])).toEqual([]);
  for (const prompt of prompts("planner", "tester")) expect(prompt).toContain('test("shouts"');
  expect(prompts("architect")[0]).toContain("English will do");
  expect(prompts("worker")[1]).toContain("## Goal\nFix what the acceptance criteria still lack\n");
  expect(prompts("worker")[1]).toContain("Must still pass: node --test test/one.test.js");
  expect(report.commits[1].subject).not.toContain("clean checkout");
});

test("the debugger and the re-planner hear the plan, and with no scout the tester sees the nearest test", async () => {
  const repo = quick(
    { tester, worker: writes("wrong"), planner: () => ({ status: "BLOCKED" }) },
    { limits: { repairs: 0, debugLoops: 1, pivots: 0 } },
  );
  await repo.runPlan(PLAN);
  for (const role of ["debugger", "planner"]) expect(missing(repo.calls(role)[0].prompt, POINTS)).toEqual([]);
  expect(repo.calls("tester")[0].prompt).toMatch(/test\/words.test.js begins:[\s\S]*test\("shouts"/);
});

test("what does not fit a prompt is in a file that it names", async () => {
  const repo = quick({});
  const assumptions = Array.from({ length: 2000 }, (_, n) => `Rule ${n} holds`);
  await repo.runPlan({ goal: "Add a word", tasks: [addTask("one")], assumptions });
  const [{ prompt }] = repo.calls("worker");
  expect(prompt.length).toBeLessThan(6000);
  expect(readFileSync(prompt.match(/\d+ more are in (.*)/)[1], "utf8")).toContain("Rule 1999 holds");
});

test("a saved plan keeps the conventions, and advises no more workers than it can use", async () => {
  const repo = quick({ scout, planner: () => ({ plan: { ...PLAN, tasks: [addTask("one")] } }) });
  const { stdout } = await repo.gaffer("plan", "Add lib/one.js", "--direct");
  const file = stdout.match(/The plan is in (.*)/)[1];
  expect((stdout + repo.read(file)).match(/--workers \d/g)).toEqual(["--workers 1", "--workers 1"]);
  await repo.gaffer("run", "--plan", file);
  expect(repo.calls("worker")[0].prompt).toContain("Errors are TypeErrors");
});

test("a concern leaves the report once a judge finds it mended, or its author no longer has it", async () => {
  const concerned = (...texts) => ({ status: "DONE_WITH_CONCERNS", concerns: texts.map((concern) => ({ concern })) });
  const repo = quick({
    worker: (call) =>
      call.task === "one"
        ? writes("right", concerned("Zero is refused", "It is slow"))(call)
        : writes("right again")({ ...call, task: "one" }),
    architect: [
      () => ({ ...concerned("It shouts"), unmet: ["The word is lower case: no"] }),
      ({ prompt }) => ({ mended: [{ id: prompt.match(/(\w+): Zero is refused/)[1], evidence: "lib/one.js:1" }] }),
    ],
  });
  const { report } = await repo.runPlan({ ...PLAN, tasks: [addTask("one")] });
  expect([report.status, report.concerns]).toEqual(["DONE_WITH_CONCERNS", [{ concern: "It is slow" }]]);
  expect(report.notes).toEqual([
    expect.stringMatching(/^Mended.*lib\/one.js:1.*Zero is refused/),
    expect.stringMatching(/earlier version: It shouts/),
  ]);
});

test("the gate says each thing once and spares a changelog, and a worker hears what is left to others", async () => {
  const tasks = [addTask("one"), { id: "log", goal: "Note it", files: ["History.md"], needs: ["one"] }];
  const repo = project({
    files: { ...WORDS, "History.md": "- A change\n".repeat(3000) },
    config: { checks: [] },
    roles: {
      scout,
      planner: () => ({ plan: { goal: "Add a word", tasks } }),
      worker: (call) => (call.task === "one" ? writes("right")(call) : call.write({ "History.md": "- One\n" })),
    },
  });
  const { stdout } = await repo.gaffer("run", "Add a word");
  expect([stdout.split("count('') is 1").length - 1, stdout.includes("split")]).toEqual([1, false]);
  expect(stdout).toContain('gaffer answer approve | reject | "what to change"');
  await repo.gaffer("answer", "approve");
  const [first, second] = repo.calls("worker").map(({ prompt }) => prompt);
  expect(first).toContain("Other tasks will see to History.md.");
  expect(second).not.toMatch(/Other tasks|shouts/);
});

test("report.md follows a run that goes on after a question", async () => {
  const repo = quick({
    planner: () => ({ plan: { goal: "Add words", tasks: [addTask("one"), addTask("two", { needs: ["one"] })] } }),
    async worker(call) {
      if (call.task === "two")
        await until(() => /\| one \|.*\| done \|/.test(text()), "the report to show a task done");
      seen.push(text());
      return writes("right")(call);
    },
  });
  const seen = [];
  const text = () => repo.read(`.gaffer/runs/${readdirSync(join(repo.dir, ".gaffer/runs"))[0]}/report.md`);
  await repo.gaffer("run", "Add words");
  expect(text()).toMatch(/^# NEEDS_CONTEXT/);
  await repo.gaffer("answer", "approve");
  expect(seen[1]).toMatch(/^# running(?!.*## Question)/s);
  expect(text()).toMatch(/^# DONE/);
});
