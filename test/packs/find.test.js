import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { readPackFile } from "../../src/packs/files/frontmatter.js";
import { findPacks, packNamed, readSkill, resolveSteps } from "../../src/packs/files/index.js";
import { UsageError } from "../../src/system/errors.js";
import { writeFiles } from "../support/repo.js";
import { monolithPack, project, splitPack } from "./tea.js";

const INDEX = ".gaffer/packs/tea/PACK.md";
const WARM = ".gaffer/packs/tea/skills/warm.md";
const BUILT_IN = ["backend", "devops", "security", "ui"];
const namesOf = (items) => items.map((item) => item.name);
const tea = async (files) => packNamed((await findPacks(project(files), [])).packs, "tea");
const edited = (from, to) => ({ ...splitPack(), [INDEX]: splitPack()[INDEX].replace(from, to) });

describe.each([
  ["split", splitPack()],
  ["monolith", monolithPack()],
])("a %s pack", (format, files) => {
  const saved = (encode) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, encode(text)]));

  test.each([
    ["as written", (text) => text],
    ["with CRLF and a byte-order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("is read %s", async (_how, encode) => {
    const pack = await tea(saved(encode));
    expect(pack).toMatchObject({ format, title: "@house/teas", constraints: "1. MUST weigh in grams." });
    expect(pack.triggers).toEqual(["*.tea", "kitchen/pots/", "**/caddy*.ts", "@brew/timer", "samovar"]);
    expect(namesOf(pack.skills)).toEqual(["warm", "infuse", "strain", "descale"]);
    expect(pack.skills.map((skill) => readSkill(skill).match(/HOW-.*/s)[0])).toEqual(
      namesOf(pack.skills).map((name) => `HOW-${name}`),
    );
  });

  test.each([
    ["full-ceremony", "", "Full Ceremony", [["warm"], ["infuse"], ["strain"]]],
    ["TIDY", "", "Tidy", [["descale", "strain"], ["dry-the-tray"]]],
    ["guests", "", "Full Ceremony", [["warm"], ["infuse"], ["strain"]]],
    ["Infuse", "for honoured guests", null, [["infuse"]]],
    ["help", "my kettle has limescale", null, [["descale"]]],
  ])("resolves %j %j", async (wanted, text, workflow, steps) => {
    const resolved = resolveSteps(await tea(files), wanted, text);
    expect([resolved.workflow, resolved.steps.map(namesOf)]).toEqual([workflow, steps]);
  });
});

test("a step carries its note, and one in prose is its own instruction", async () => {
  const pack = await tea(splitPack());
  expect(readSkill(resolveSteps(pack, "full ceremony", "").steps[1][0])).toMatch(/HOW-infuse.*twice \+ slowly/s);
  expect(readSkill(resolveSteps(pack, "tidy", "").steps[1][0])).toContain("dry the tray");
});

test("an unknown name is refused with a list of what there is", async () => {
  const { packs } = await findPacks(project(splitPack()), []);
  expect(packNamed(packs, "@House/Teas").name).toBe("tea");
  expect(() => packNamed(packs, "coffee")).toThrow(/coffee.*\n.*tea, backend/);
  expect(() => resolveSteps(packs[0], "espresso", "")).toThrow(UsageError);
  expect(() => resolveSteps(packs[0], "espresso", "")).toThrow(/Full Ceremony, Tidy.*warm, infuse, strain, descale/);
});

test("the built-in packs have no faults, and short skills", async () => {
  const { packs, faults } = await findPacks(project({}), []);
  expect([namesOf(packs), faults]).toEqual([BUILT_IN, []]);
  for (const skill of packs.flatMap((pack) => pack.skills)) expect(readSkill(skill).length).toBeLessThan(1500);
});

test("of two packs with one name the nearer wins, and a path may name a pack, a folder or a package", async () => {
  const folders = [".gaffer/packs/tea", "more/Tea", "more/ui", "home/one", "kit/extensions/two"];
  const root = project(Object.assign({}, ...folders.map(splitPack)));
  const { packs, faults } = await findPacks(root, ["more", "~/one", "kit", "gone"]);
  expect(packs.slice(0, 4).map((pack) => pack.folder)).toEqual(
    folders.toSpliced(1, 1).map((folder) => join(root, folder)),
  );
  expect(namesOf(packs.slice(4))).toEqual(["backend", "devops", "security"]);
  expect(faults).toEqual([expect.stringMatching(/gone, which is not a folder/)]);
});

test("Agent Skills are read alone or as a folder of them; a bad name warns and no description skips", async () => {
  const skill = (name, description = "Fill in PDF forms") =>
    `---\nname: ${name}\ndescription: ${description}\n---\nRun scripts/fill.py`;
  const root = project({
    ".gaffer/packs/pdf/SKILL.md": skill("pdf"),
    ".gaffer/packs/office/skills/sheets/SKILL.md": skill("Sheets!"),
    ".gaffer/packs/office/skills/slides/SKILL.md": skill("slides", ""),
  });
  const { packs, faults } = await findPacks(root, []);
  expect(packs.slice(0, 2).map((pack) => namesOf(pack.skills))).toEqual([["sheets"], ["pdf"]]);
  expect(faults).toEqual([
    expect.stringContaining("name: sheets"),
    expect.stringMatching(/slides.* has no description/),
  ]);
  expect(readSkill(packs[0].skills[0])).toContain(join(root, ".gaffer/packs/office/skills/sheets"));
});

describe("a faulty pack is named and skipped", () => {
  const expectSkipped = async (root, problem) => {
    const { packs, faults } = await findPacks(root, []);
    expect(namesOf(packs)).toEqual(BUILT_IN);
    expect(faults).toEqual([expect.stringMatching(new RegExp(`^The pack tea .* is skipped: .*${problem}`))]);
  };

  test.each([
    ["not YAML", edited("description: Tea.", "description: [")],
    ["no closing", edited("split\n---", "split")],
    ["is missing", edited("skills/warm.md", "skills/cold.md")],
    ["outside", { ...edited("skills/warm.md", "../../../notes.md"), "notes.md": "private" }],
    ["outside", { ...edited("skills/warm.md", "%2e%2e/%2e%2e/notes.md"), ".gaffer/notes.md": "private" }],
    ["not a text file", { ...splitPack(), [WARM]: Buffer.alloc(99) }],
    ["larger than", { ...splitPack(), [WARM]: "x".repeat(1_000_001) }],
    ["larger than 100 kB", edited("description: Tea.", `description: [${"a,".repeat(60_000)}a]`)],
    ["no skills", { [INDEX]: "" }],
    ["no PACK.md", { ".gaffer/packs/tea/README.md": "" }],
  ])("%s", (problem, files) => expectSkipped(project(files), problem));

  test("a symbolic link out of it is refused, also one made after it was found", async () => {
    const root = project({ ...splitPack(), "notes.md": "private" });
    const [warm] = (await findPacks(root, [])).packs[0].skills;
    rmSync(join(root, WARM));
    symlinkSync(join(root, "notes.md"), join(root, WARM));
    await expectSkipped(root, "outside");
    expect(() => readSkill(warm)).toThrow(/outside/);
  });
});

test("a pack's folder may itself be a link", async () => {
  const root = project(splitPack("elsewhere/x"));
  writeFiles(root, { ".gaffer/packs/.keep": "" });
  symlinkSync(join(root, "elsewhere/x"), join(root, ".gaffer/packs/tea"), "junction");
  expect(readSkill(packNamed((await findPacks(root, [])).packs, "tea").skills[0])).toBe("HOW-warm");
});

test("a workflow with an unknown skill is named, and the rest of its pack stays", async () => {
  const { packs, faults } = await findPacks(project(edited("warm →", "wram →")), []);
  expect(namesOf(packs[0].workflows)).toEqual(["Tidy"]);
  expect(faults).toEqual([expect.stringMatching(/Full Ceremony.*wram/)]);
});

test("a skill's name is safe as a file name", async () => {
  const pack = await tea({ [INDEX]: "## Skills Included\n### ../../pour\nFill cups" });
  expect(namesOf(pack.skills)).toEqual(["pour"]);
});

test("the built-in packs that the build stored are those in assets", async () => {
  const { packs } = await findPacks(project({}), []);
  const { packs: read } = await findPacks(project({}), [resolve("assets/packs")]);
  expect(packs).toMatchObject(read);
  expect(packs.map(({ title, format }) => [title, format])).toEqual(
    BUILT_IN.map((name) => [`@gaffer/${name}`, "split"]),
  );
});

test("the pack in the manual loads as it is described", async () => {
  const [, example] = /```markdown\n(.*?)```/s.exec(readFileSync("docs/packs.md", "utf8"));
  const pack = await tea({ [INDEX]: example, [WARM]: "HOW", ".gaffer/packs/tea/skills/infuse.md": "HOW" });
  expect(readPackFile(pack.folder, "PACK.md").metadata.format).toBe("split");
  expect(pack).toMatchObject({
    description: "Brewing.",
    triggers: ["*.tea", "kettle/", "samovar"],
    constraints: "1. MUST weigh in grams.",
    workflows: [{ name: "Ceremony", steps: [[{ name: "warm" }], [{ name: "infuse", note: "twice" }]] }],
  });
});
