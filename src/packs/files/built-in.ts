import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../system/locations.js";
import type { Pack, Skill } from "../types.js";

/** The packs of `assets/packs`, as `scripts/build-packs.mjs` read them. */
export function builtInPacks(): Pack[] {
  const home = packagePath("assets", "packs");
  const packs: Pack[] = JSON.parse(readFileSync(packagePath("dist", "packs.json"), "utf8"));
  return packs.map((pack) => {
    const folder = join(home, pack.name);
    const placed = (skill: Skill): Skill => ({ ...skill, folder });
    const workflows = pack.workflows.map((flow) => ({ ...flow, steps: flow.steps.map((step) => step.map(placed)) }));
    return { ...pack, folder, skills: pack.skills.map(placed), workflows };
  });
}
