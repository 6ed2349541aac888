// Usage: node bench/packs.mjs PACKS_FOLDER [--misses]
// The goals are labelled for the packs of the npm package @rune-kit/rune.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { snapshotOf } from "../test/support/snapshot.js";
import { importSource } from "./import-source.mjs";

const [folder, flag] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node bench/packs.mjs PACKS_FOLDER [--misses]");
  process.exit(2);
}
const { findPacks, readSkill } = await importSource("ports/packs/index.ts");
const { selectSkills } = await importSource("core/packs/select.ts");
const { profileOf } = await importSource("core/packs/rank.ts");
const { sets } = JSON.parse(readFileSync(new URL("packs-goals.json", import.meta.url), "utf8"));

const { packs, faults } = await findPacks(".", [resolve(folder)]);
const bodies = new Map(
  packs.flatMap((pack) => pack.skills).map((skill) => [skill, profileOf(skill, readSkill(skill))]),
);
const workflows = packs.flatMap((pack) => pack.workflows);
console.log(`${packs.length} packs, ${bodies.size} skills, ${workflows.length} workflows, ${faults.length} faults`);
for (const fault of faults) console.log(fault);

// The two extremes: only the goal can signal a pack, or the repo signals them all.
const dependencies =
  "express stripe openai three expo decimal.js posthog-js i18next zca-js passport @types/chrome".split(" ");
const everything = {
  "package.json": JSON.stringify({ dependencies: Object.fromEntries(dependencies.map((name) => [name, "1"])) }),
  ...Object.fromEntries(["Dockerfile", "src/App.tsx", "src/cart.ts", "manifest.json"].map((path) => [path, ""])),
};
const repos = { "no signals": {}, "every signal": everything };

const rows = [];
for (const [set, { related, unrelated }] of Object.entries(sets)) {
  for (const [repo, files] of Object.entries(repos)) {
    const count = async (cases, isRight) => {
      let right = 0;
      for (const { goal, skills: wanted } of cases) {
        const chosen = await selectSkills(packs, goal, snapshotOf(files), (skill) => bodies.get(skill));
        const loaded = chosen.map(({ skill }) => skill.name);
        if (isRight(loaded, wanted)) right++;
        else if (flag === "--misses") console.log(`${set}, ${repo}: ${goal} → ${loaded.join(", ") || "nothing"}`);
      }
      return `${right}/${cases.length}`;
    };
    const hit = await count(related, (loaded, wanted) => loaded.some((skill) => wanted.includes(skill)));
    const silent = await count(
      unrelated.map((goal) => ({ goal })),
      (loaded) => loaded.length === 0,
    );
    rows.push({ set, repo, "right skill loaded": hit, "unrelated, nothing loaded": silent });
  }
}
console.table(rows);
