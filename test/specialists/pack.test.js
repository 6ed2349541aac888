import { expect, test } from "vitest";
import { splitPack } from "../packs/tea.js";
import { project } from "../support/project.js";

const teahouse = (files, skill) =>
  project({ files: { "a.tea": "", ...files }, config: { checks: [] }, roles: { skill } });

test("a workflow passes on its files, keeps clear of gaffer's own folders, and lets no skill change the source", async () => {
  const box = teahouse(splitPack(".gaffer/packs/Runs"), (call) => {
    call.write({ "a.tea": "spilt" });
    return { output: `RESULT-${call.purpose}` };
  });
  const { report } = await box.gaffer("pack", "runs", "tidy", "the back room", "--json");
  const last = box.calls().at(-1);
  expect(last.prompt.match(/RESULT-\w+|grams|the back room/g)).toEqual([
    "the back room",
    "grams",
    "RESULT-descale",
    "RESULT-strain",
  ]);
  expect(report.outputs.map(({ skill }) => skill)).toEqual(["descale", "strain", "dry-the-tray"]);
  expect(box.read(`.gaffer/pack-runs/${report.run}-1.2-strain.md`)).toBe("RESULT-strain\n");
  expect([report.status, box.git("status", "--porcelain")]).toEqual(["DONE", ""]);
});

test("a skill with no output stops the workflow, and a resume passes on what the user edited", async () => {
  const empty = () => ({ output: " " });
  const box = teahouse(splitPack(), [() => ({ output: "hot" }), empty, empty, () => ({ output: "fine" })]);
  const { code, report } = await box.gaffer("pack", "tea", "full ceremony", "--json");
  expect([code, box.calls().map(({ purpose }) => purpose)]).toEqual([1, ["warm", "infuse", "infuse"]]);
  box.write({ [report.outputs[0].file]: "EDITED" });
  expect((await box.gaffer("resume", "try again")).code).toBe(0);
  expect(box.calls()[3].prompt).toContain("EDITED");
});

test("packs says what would load and what is faulty, and runs nothing", async () => {
  const box = teahouse({ ...splitPack(), ".gaffer/packs/cracked/PACK.md": "---\nname: [\n---\n" });
  const { report } = await box.gaffer("packs", "Infuse", "the oolong", "--json");
  expect(report.loaded).toEqual([{ pack: "tea", skill: "infuse", why: expect.stringContaining("*.tea") }]);
  expect(report.faults).toEqual([expect.stringContaining("cracked")]);
  expect(report.scoutMayAdd).toBe(false);
  expect((await box.gaffer("packs", "Add half")).stdout).toMatch(/words load nothing.*the scout may add/s);
  const refused = await box.gaffer("pack", "cracked", "anything");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("not YAML")]);
  expect([box.calls(), box.exists(".gaffer/runs")]).toEqual([[], false]);
});
