import { describe, expect, test } from "vitest";
import { choosingScoutFields, jsonSchemaOf } from "../../src/agents/answers.js";
import { openCatalog } from "../../src/packs/files/index.js";
import { project as repoWith } from "../support/project.js";
import { snapshotOf } from "../support/snapshot.js";
import { addTask, WORDS, writes } from "../support/words.js";
import { project, splitPack } from "./tea.js";

const OBLIQUE = "The green one tastes bitter";
const offerFor = async (packs, repo = { "a.tea": "" }) =>
  (await openCatalog(project(packs), [], OBLIQUE, snapshotOf(repo))).offer();
const picks = (...names) => names.map((name) => ({ name, why: "" }));
const namesOf = ({ loaded }) => loaded.map(({ pack, skill }) => `${pack}/${skill}`);

describe("the catalogue", () => {
  test("lists skills by pack, but not those of a pack whose triggers are absent", async () => {
    expect((await offerFor(splitPack())).catalogue).toMatch(
      /^tea\/\n warm: Preheat the porcelain pot\n.*\nbackend\/\n/s,
    );
    const { catalogue, accept } = await offerFor(splitPack(), {});
    expect(catalogue).toMatch(/^backend\/\n/);
    expect(accept(picks("tea/warm")).loaded).toEqual([]);
  });

  test.each([
    [100, true],
    [1000, false],
  ])("of %i skills stays within 8,000 bytes", async (count, isWhole) => {
    const skill = (n) => [
      `.gaffer/packs/big/blend-${n}/SKILL.md`,
      `---\ndescription: ${"trà ướp ".repeat(99)}\n---\nHOW`,
    ];
    const { catalogue, accept } = await offerFor(Object.fromEntries(Array.from({ length: count }, (_, n) => skill(n))));
    expect(Buffer.byteLength(catalogue)).toBeLessThanOrEqual(8000);
    expect([catalogue.includes("blend-0: trà"), catalogue.includes(" styling")]).toEqual([isWhole, isWhole]);
    expect(namesOf(accept(picks("blend-0", "ui/styling")))).toEqual([
      "big/blend-0",
      ...(isWhole ? ["ui/styling"] : []),
    ]);
  });

  test("gives the first three picks that it knows, each once", async () => {
    const { accept } = await offerFor({ ...splitPack(), ...splitPack(".gaffer/packs/chai") });
    const named = picks("../../etc", "warm", "`Tea/Infuse`", "tea/infuse", "docker", "chai/warm", "tea/strain");
    expect(namesOf(accept(named))).toEqual(["tea/infuse", "devops/docker", "chai/warm"]);
  });
});

test.each([
  ["tea/warm", picks("tea/warm")],
  [["tea/warm", 7, { why: "no name" }, { name: "ci", why: 1 }], picks("tea/warm", "ci")],
  [{}, []],
])("skills written as %j cost the scout nothing else", (skills, read) => {
  expect(choosingScoutFields.parse({ files: [], skills })).toEqual({ files: [], skills: read });
});

test("the scout's schema asks for a name and a reason", () => {
  expect(jsonSchemaOf(choosingScoutFields).properties.skills).toMatchObject({ items: { required: ["name", "why"] } });
});

describe("in a run", () => {
  const teahouse = () =>
    repoWith({
      files: { ...WORDS, ...splitPack(), "a.tea": "" },
      config: { checks: [] },
      roles: {
        scout: () => ({ skills: [{ name: "tea/strain", why: "Leaves left\nin the cup" }] }),
        planner: () => ({ plan: { goal: "Add words", tasks: [addTask("one")] } }),
        worker: writes("right"),
      },
    });
  const guidanceIn = (box) => box.calls("worker")[0].prompt.match(/HOW-\w+|grams/g);

  test("the scout's pick reaches the worker and the report, across a stop and a changed pack", async () => {
    const box = teahouse();
    expect((await box.gaffer("run", OBLIQUE, "--json")).report.status).toBe("NEEDS_CONTEXT");
    box.git("rm", "-rq", ".gaffer/packs");
    const { report } = await box.gaffer("answer", "approve", "--json");
    expect([report.status, guidanceIn(box)]).toEqual(["DONE", ["HOW-strain", "grams"]]);
    expect(box.calls("scout").map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining(" strain: Sieve into cups"),
    ]);
    expect(box.read(`.gaffer/runs/${report.run}/report.md`)).toContain(
      "Loaded the skill strain of pack tea: the scout chose it: Leaves left in the cup",
    );
  });

  test("the words' choice stands, and the scout is not asked", async () => {
    const box = teahouse();
    await box.gaffer("run", "Infuse the oolong for longer", "--yes");
    expect(guidanceIn(box)).toEqual(["HOW-infuse", "grams"]);
    expect(box.calls("scout")[0].prompt).not.toMatch(/skills/i);
  });
});
