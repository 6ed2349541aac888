import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { addTask } from "../support/words.js";
import { GOAL, planningProject, plans, soundPlan } from "./support.js";

const edit = (box, file) =>
  writeFileSync(resolve(box.dir, file), box.text(file).replace("Export the right word", "Export the edited word"));

test.each([
  ["an earlier `plan`", true],
  ["the run itself", false],
])("a plan saved by %s and rejected at the gate is not taken again", async (_, isEarlier) => {
  const box = planningProject();
  if (isEarlier) await box.json("plan", GOAL, "--consensus");
  await box.json("run", GOAL, "--consensus");
  expect([(await box.json("answer", "reject")).code, box.saved()]).toEqual([1, [expect.stringMatching(/^prd-/)]]);
  expect([(await box.json("run", GOAL)).report.planPath, box.calls("planner").length]).toEqual(["clean", 2]);
});

test("at the gate, a change withdraws the saved plan, and an edit to the next one is put to the user", async () => {
  const box = planningProject();
  await box.json("run", GOAL, "--consensus");
  await box.json("answer", "make it shorter");
  const [second, first, ...specs] = box.saved();
  expect([second, specs]).toEqual([first.replace(".md", "-2.md"), [second.replace("prd-", "test-spec-")]]);

  edit(box, `.gaffer/plans/${second}`);
  const again = await box.json("answer", "approve");
  expect([again.code, box.calls("worker")]).toEqual([3, []]);
  expect(again.report.question.text).toContain("the edited word");
  expect((await box.json("answer", "approve")).code).toBe(0);
  expect(box.calls("worker")[0].prompt).toContain("the edited word");
});

test("another debate starts from the user's edits, and leaves their file alone", async () => {
  const silent = () => ({ verdict: "hm" });
  const box = planningProject({ critic: [silent, silent, () => ({})] });
  const first = (await box.json("plan", GOAL, "--consensus")).report;
  edit(box, first.file);
  const { code, report } = await box.json("resume", "--run", first.run, "try again");
  expect([code, report.file]).toEqual([0, first.file.replace(".md", "-2.md")]);
  for (const text of [box.text(first.file), box.calls("planner")[1].prompt]) expect(text).toContain("the edited word");
});

test("an approval does not cover a last version that drops a check", async () => {
  const box = planningProject({
    planner: [plans(), plans({ tasks: [addTask("greet", { checks: [] })] })],
    critic: () => ({ feedback: ["Mention the README"] }),
  });
  const { report } = await box.json("plan", GOAL, "--consensus");
  expect(report.findings).toEqual(["Suggested, and not taken in: Mention the README"]);
  expect(box.text(report.file)).toContain(addTask("greet").checks[0]);
});

test('"run it" starts the run, with the tokens that planning has left', async () => {
  const spends = (fields) => (call) => {
    call.emit({ type: "usage", inputTokens: 600, outputTokens: 0 });
    return fields;
  };
  const box = planningProject(
    { planner: spends({ plan: soundPlan() }), worker: spends({}) },
    { config: { limits: { tokens: 1000 } } },
  );
  await box.json("plan", GOAL, "--interactive");
  await box.json("answer", "skip the review");
  const { report } = await box.json("answer", "run it");
  expect([report.kind, report.blocker.detail]).toEqual(["run", expect.stringContaining("600 of its 400 tokens")]);
});

test("what planning spent comes off a later run of its plan, by file or by goal", async () => {
  const spends = (costUsd, fields) => (call) => {
    call.emit({ type: "usage", inputTokens: 1, outputTokens: 0, costUsd });
    return fields ?? call.ended;
  };
  const box = planningProject(
    { planner: spends(0.6, { plan: soundPlan() }), worker: spends(0.5) },
    { config: { limits: { costUsd: 1 } } },
  );
  const { file, run } = (await box.json("plan", GOAL, "--consensus")).report;
  for (const job of [
    ["--plan", file],
    [GOAL, "--yes"],
  ]) {
    const { report, stderr } = await box.json("run", ...job);
    expect(stderr).toContain(`Planning (run ${run}) counts against the budget`);
    expect(report.blocker.detail).toContain("$0.50 of its $0.40");
  }
  const refused = await box.json("run", "--plan", file, "--max-cost", "0.5");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("used $0.60")]);
});

test("planning with nothing left hands over only once it is given more", async () => {
  const planner = (call) => {
    call.emit({ type: "usage", inputTokens: 1, outputTokens: 0, costUsd: 0.6 });
    return { plan: soundPlan() };
  };
  const box = planningProject({ planner });
  await box.json("plan", GOAL, "--interactive");
  await box.json("answer", "skip review");
  const { report } = await box.json("answer", "run", "--max-cost", "0.6");
  expect([report.kind, report.blocker.reason, box.calls("worker")]).toEqual(["plan", "budget", []]);
  const resumed = await box.json("resume", "--run", report.run, "--max-cost", "2");
  expect(resumed.report).toMatchObject({ kind: "run", status: "DONE" });
});
