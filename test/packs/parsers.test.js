import { expect, test, vi } from "vitest";
import { openCatalog } from "../../src/packs/files/index.js";
import { snapshotOf } from "../support/snapshot.js";
import { project, splitPack } from "./tea.js";

const loadGuidance = async (...args) => (await openCatalog(...args)).byWords;
const { imported, watched } = vi.hoisted(() => {
  const imported = [];
  const watched = (name) => (original) => {
    imported.push(name);
    return original();
  };
  return { imported, watched };
});
vi.mock("marked", watched("marked"));
vi.mock("yaml", watched("yaml"));

test("the parsers load only for a pack of the user's", async () => {
  const { text } = await loadGuidance(project({}), [], "Shrink the Docker image", snapshotOf({}));
  expect([text, imported]).toEqual([expect.stringContaining("Skill devops/docker"), []]);
  await loadGuidance(project(splitPack()), [], "Shrink the Docker image", snapshotOf({}));
  expect(imported.sort()).toEqual(["marked", "yaml"]);
});
