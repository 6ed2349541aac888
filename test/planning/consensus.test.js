import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { GAFFER } from "../support/project.js";
import { scratch } from "../support/repo.js";
import { addTask } from "../support/words.js";
import { GOAL, planningProject, plans, soundPlan } from "./support.js";

const says =
  (verdict, ...feedback) =>
  () => ({ verdict, feedback });
const WRONG_LINE = { claims: [{ text: "It is here", cite: "lib/words.js:400" }] };

test("an approval counts only once the plan measures clean, and the launch command works when pasted", async () => {
  const box = planningProject(
    {
      planner: [plans(WRONG_LINE), plans({ improvements: ["Cite line 1"] }), plans({ improvements: ["Say why"] })],
      critic: [says("APPROVED"), says("APPROVED", "Say why it is a new file")],
    },
    { folder: "it's $(my) `repo`" },
  );
  const { code, report } = await box.json("plan", GOAL, "--consensus");
  expect([code, report.verdict, report.rounds, report.findings]).toEqual([0, "APPROVED", 2, []]);
  expect(box.cast().join(" ")).toBe("scout planner architect critic planner architect critic planner");
  expect(box.calls("planner")[1].prompt).toContain("lib/words.js:400");
  expect(box.saved()).toEqual([expect.stringMatching(/^prd-/), expect.stringMatching(/^test-spec-/)]);
  expect(box.git("status", "--porcelain")).toBe("");
  const text = box.text(report.file);
  expect(text).toContain("## Improvements taken\n\n- Cite line 1\n- Say why");

  const bin = scratch();
  writeFileSync(join(bin, "gaffer"), `#!/bin/sh\nexec "${process.execPath}" "${GAFFER}" "$@"\n`, { mode: 0o755 });
  const launch = text.match(/^gaffer run .*$/gm).at(-1);
  const env = { ...box.env, PATH: bin + delimiter + box.env.PATH };
  const { stdout } = await promisify(exec)(`${launch} --json`, { cwd: join(box.dir, "lib"), env });
  expect(box.changed(JSON.parse(stdout))).toEqual(["lib/greet.js"]);
});

test("after five rounds the best version is kept, and not even --yes runs it", async () => {
  const box = planningProject({
    planner: [plans(WRONG_LINE), plans({ background: "The best one" }), plans(WRONG_LINE)],
    critic: says("REVISE", "Not yet"),
  });
  const { code, report } = await box.json("run", GOAL, "--consensus", "--yes");
  expect([code, report.blocker.reason, report.branch, box.calls("critic").length]).toEqual([1, "plan", null, 5]);
  expect(box.saved()).toEqual([expect.stringMatching(/^prd-/)]);
  expect(box.text(`.gaffer/plans/${box.saved()[0]}`)).toMatch(/^# Plan \(not agreed\)[\s\S]*The best one/);

  const before = box.calls().length;
  expect((await box.json("resume")).code).toBe(1);
  expect(box.calls().length).toBe(before);
});

test("a critic that gives no verdict is asked twice, and is no approval", async () => {
  const box = planningProject({ critic: () => ({ verdict: "fine by me" }) });
  const { code, report } = await box.json("plan", GOAL, "--consensus");
  expect([code, report.verdict, report.rounds, box.calls("critic").length]).toEqual([1, "REVISE", 1, 2]);
  expect(report.findings.join()).toContain("critic gave nothing usable");
  expect(box.calls("critic")[1].prompt).toContain("Your last answer could not be used");
  // Stored journals have the second answer under this key.
  expect(box.text(`.gaffer/runs/${report.run}/journal.jsonl`)).toContain(':critic:retry"');
});

test("a run takes its goal's agreed plan as the user has edited it, and still asks for approval", async () => {
  const box = planningProject();
  const { file } = (await box.json("plan", GOAL, "--consensus")).report;
  const [saved, before] = [box.text(file), box.calls().length];
  writeFileSync(join(box.dir, file), saved.replace("**Files:**", "**Fiels:**"));
  const refused = await box.json("run", GOAL);
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/line \d+.*Fiels/);

  writeFileSync(join(box.dir, file), saved.replace("Export the right word", "Export the edited word"));
  const { code, report } = await box.json("run", GOAL);
  expect([code, report.question.kind, report.planPath, box.calls().length]).toEqual([3, "plan", "saved", before]);
  expect(report.question.text).toContain("the edited word");
});

test("interactive consensus takes a change and an edit, and hands over to a team, all through `answer`", async () => {
  const box = planningProject({ planner: [plans(), plans({ tasks: [addTask("greet"), addTask("wave")] })] });
  const draft = await box.json("plan", GOAL, "--interactive");
  expect([draft.code, draft.report.question.options]).toEqual([3, ["review", "change", "skip review"]]);
  const changed = await box.json("answer", "add wave() as well");
  expect(box.calls("planner")[1].prompt).toContain("add wave() as well");

  const path = join(box.dir, changed.report.question.text.match(/\.gaffer\S+\.md/)[0]);
  writeFileSync(path, box.text(path).replace("Export the right word", "Export, by hand, the right word"));
  const end = await box.json("answer", "review");
  expect(box.calls("critic")[0].prompt).toMatch(/add wave\(\) as well[\s\S]*by hand/);
  expect([end.code, box.saved(), box.calls("worker")]).toEqual([3, [], []]);

  const { code, report } = await box.json("answer", "run as a team");
  expect([code, report.kind, box.changed(report)]).toEqual([0, "run", ["lib/greet.js", "lib/wave.js"]]);
  expect(box.calls("planner")).toHaveLength(2);
  const [start] = box.text(`.gaffer/runs/${report.run}/journal.jsonl`).split("\n");
  expect(JSON.parse(start).config.limits.minutes).toSatisfy((left) => left > 200 && left < 240);
});

test("a plan whose review was skipped is saved as not agreed, and a rejected one not at all", async () => {
  const box = planningProject();
  await box.json("plan", GOAL, "--interactive");
  await box.json("answer", "skip review");
  expect([(await box.json("answer", "reject")).code, box.saved()]).toEqual([1, []]);

  await box.json("resume", "make it shorter");
  await box.json("answer", "skip review");
  const { code, report } = await box.json("answer", "save");
  expect([code, report.verdict, box.cast()]).toEqual([0, undefined, ["scout", "planner", "planner"]]);
  expect(box.saved()).toEqual([expect.stringMatching(/^prd-/)]);
  expect(box.text(report.file)).toContain("Not reviewed");
});

test("a review reports a plan's faults as findings, which the critic cannot overrule", async () => {
  const box = planningProject();
  const file = box.planFile(soundPlan({ tasks: [addTask("greet", { needs: ["nothing"] })] }));
  const { code, report } = await box.json("plan", "--review", file);
  expect([code, report.verdict, box.cast()]).toEqual([1, "REVISE", ["critic"]]);
  expect(report.findings.join()).toContain('needs "nothing"');
});
