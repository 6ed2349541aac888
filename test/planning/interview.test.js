import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { planningProject } from "./support.js";

const BROAD = "make it better";
const asks = (unknown, options, recommended) => () => ({ question: { unknown, options }, recommended });

test("an interview goes one question at a time, survives a kill, and reaches the planner", async () => {
  const box = planningProject({
    interviewer: [asks("Better for whom?", ["Readers", "Callers"], "Readers"), (call) => call.ended, asks("How far?")],
    analyst: () => ({ requirements: ["An empty name gives the word alone"] }),
  });
  const first = await box.json("plan", BROAD);
  expect([first.code, first.report.question.options]).toEqual([3, ["Callers", "Readers (recommended)"]]);

  const { child, done } = box.start(["answer", "1"]);
  await vi.waitFor(() => expect(box.calls("interviewer")).toHaveLength(2), { timeout: 60_000 });
  child.kill("SIGKILL");
  await done;
  expect((await box.json("resume")).report.question.text).toMatch(/^How far\?/);
  expect(box.calls("interviewer")[2].prompt).toMatch(/Better for whom\?.*Callers/);

  const { code, report } = await box.json("answer", "One function. Create the plan.");
  expect([code, box.cast().join(" ")]).toEqual([0, "scout interviewer interviewer interviewer analyst planner"]);
  for (const text of [box.calls("planner")[0].prompt, box.text(`.gaffer/plans/${box.saved()[0]}`)]) {
    for (const part of ["Callers", "One function", "An empty name"]) expect(text).toContain(part);
  }
  expect(report.file).toMatch(/plan-make-it-better/);
});

test('"just do it" hands the answers to a run, which writes no code before its plan is approved', async () => {
  const box = planningProject({ interviewer: asks("Better for whom?") });
  await box.json("plan", BROAD);
  const { code, report } = await box.json("answer", "For new callers, just do it");
  expect([code, report.kind, report.question.kind, box.calls("worker")]).toEqual([3, "run", "plan", []]);
  expect(box.calls("planner")[0].prompt).toContain("For new callers");
});

test("with an interviewer and an analyst that give nothing, planning goes on", async () => {
  const box = planningProject();
  const { code } = await box.json("plan", BROAD);
  expect([code, box.cast().join(" ")]).toEqual([0, "scout interviewer analyst planner"]);
});

test("an interviewer that never stops is stopped after eight questions", async () => {
  const box = planningProject({ interviewer: ({ nth }) => ({ question: { unknown: `And what of part ${nth}?` } }) });
  const codes = [(await box.json("plan", BROAD)).code];
  while (codes.at(-1) === 3 && codes.length < 10) codes.push((await box.json("answer", "keep it")).code);
  expect(codes).toEqual([3, 3, 3, 3, 3, 3, 3, 3, 0]);
}, 300_000);

test("--yes asks nobody, and says what was assumed", async () => {
  const box = planningProject();
  const { code, report } = await box.json("plan", BROAD, "--yes");
  expect([code, box.cast()]).toEqual([0, ["scout", "planner"]]);
  expect(box.text(report.file)).toMatch(/## Assumptions\s+- The request is broad/);
  expect(readdirSync(join(box.dir, ".gaffer/drafts"))).toEqual([]);
});

test("an option's number before the ending reaches the planner as that option", async () => {
  const box = planningProject({ interviewer: asks("Better for whom?", ["Readers", "Callers"]) });
  await box.json("plan", BROAD);
  expect((await box.json("answer", "2, create the plan")).code).toBe(0);
  expect(box.calls("planner")[0].prompt).toContain('"Better for whom?", the user said: Callers');
});
