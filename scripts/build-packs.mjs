import { readdirSync, writeFileSync } from "node:fs";
import { importSource } from "../bench/import-source.mjs";

/** Reads the built-in packs as any pack is read, so that a run needs no parser for them. A fault fails the build. */
export async function buildPacks() {
  const [{ readPack }, { readSkill }, { profileOf }] = await Promise.all(
    ["packs/files/read-pack.ts", "packs/files/guidance.ts", "packs/rank.ts"].map(importSource),
  );
  const packs = readdirSync("assets/packs")
    .sort()
    .map((name) => {
      const pack = readPack(`assets/packs/${name}`, (problem) => {
        throw new Error(`The built-in pack ${name}: ${problem}`);
      });
      return {
        ...pack,
        skills: pack.skills.map((skill) => ({ ...skill, profile: profileOf(skill, readSkill(skill)) })),
      };
    });
  // Where they will be installed is not known yet.
  writeFileSync(
    "dist/packs.json",
    JSON.stringify(packs, (key, value) => (key === "folder" ? "" : value)),
  );
}
