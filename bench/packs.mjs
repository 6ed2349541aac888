// The goals are labelled for the packs of the npm package @rune-kit/rune.
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { snapshotOf } from "../test/support/snapshot.js";
import { importSource } from "./import-source.mjs";

const USAGE = `Usage: node bench/packs.mjs PACKS_FOLDER [GOALS_FILE] [--misses] [--catalogue] [--picks FILE]
  GOALS_FILE    scored as a further set: { "related": [{ "goal", "skills": ["name"] }], "unrelated": ["goal"] }
  --misses      list each goal that loads the wrong thing
  --catalogue   print only what the scout is told about skills
  --picks FILE  also score a model's choices where the words load nothing: { "goal": ["pack/skill"] }`;

function stop(problem) {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function orStop(what, read) {
  try {
    return read();
  } catch (error) {
    return stop(`${what}: ${error.message}`);
  }
}

const readJson = (path) => orStop(path, () => JSON.parse(readFileSync(path, "utf8")));

const options = { misses: { type: "boolean" }, catalogue: { type: "boolean" }, picks: { type: "string" } };
const { values: flags, positionals } = orStop("Bad arguments", () => parseArgs({ options, allowPositionals: true }));
const [folder, goalsFile] = positionals;
if (!folder) stop("Name the folder of packs.");
const { sets } = readJson(new URL("packs-goals.json", import.meta.url));
if (goalsFile) {
  const { related, unrelated } = readJson(goalsFile);
  if (![related, unrelated].every(Array.isArray)) stop(`${goalsFile} needs the lists "related" and "unrelated".`);
  sets[basename(goalsFile)] = { related, unrelated };
}
const picks = flags.picks && new Map(Object.entries(readJson(flags.picks)));

const { findPacks, readSkill } = await importSource("packs/files/index.ts");
const { selectSkills } = await importSource("packs/select.ts");
const { profileOf } = await importSource("packs/rank.ts");
const { catalogueOf, pickedSkills } = await importSource("packs/catalogue.ts");
const { choosingScoutFields } = await importSource("agents/answers.ts");
const { fill } = await importSource("system/template.ts");

// The two extremes: only the goal can signal a pack, or the repo signals them all.
const dependencies =
  "express stripe openai three expo decimal.js posthog-js i18next zca-js passport @types/chrome".split(" ");
const everything = {
  "package.json": JSON.stringify({ dependencies: Object.fromEntries(dependencies.map((name) => [name, "1"])) }),
  ...Object.fromEntries(["Dockerfile", "src/App.tsx", "src/cart.ts", "manifest.json"].map((path) => [path, ""])),
};
const repos = { "no signals": snapshotOf({}), "every signal": snapshotOf(everything) };

const { packs, faults } = await findPacks(".", [resolve(folder)]);
const skills = packs.flatMap((pack) => pack.skills);
const profiles = new Map(skills.map((skill) => [skill, profileOf(skill, readSkill(skill))]));

const byWords = (goal, files) => selectSkills(packs, goal, files, (skill) => profiles.get(skill));

/** Null where the scout would be asked and the file has no answer. */
async function withScout(goal, files) {
  const chosen = await byWords(goal, files);
  if (chosen.length > 0) return chosen;
  if (!picks.has(goal)) return null;
  const answer = choosingScoutFields.parse({ files: [], skills: picks.get(goal) });
  return pickedSkills(await catalogueOf(packs, goal, files), answer.skills);
}

async function score(label, { related, unrelated }, choose) {
  const counts = { right: 0, silent: 0, unanswered: 0 };
  for (const { goal, skills: wanted } of [...related, ...unrelated.map((goal) => ({ goal }))]) {
    const loaded = (await choose(goal))?.map(({ skill }) => skill.name);
    if (!loaded) counts.unanswered++;
    else if (wanted ? loaded.some((name) => wanted.includes(name)) : loaded.length === 0)
      counts[wanted ? "right" : "silent"]++;
    else if (flags.misses) console.log(`${label}: ${goal} → ${loaded.join(", ") || "nothing"}`);
  }
  return {
    "right skill loaded": `${counts.right}/${related.length}`,
    "unrelated, nothing loaded": `${counts.silent}/${unrelated.length}`,
    ...(counts.unanswered > 0 && { "not in the picks": counts.unanswered }),
  };
}

async function printScores() {
  const workflows = packs.flatMap((pack) => pack.workflows);
  console.log(`${packs.length} packs, ${skills.length} skills, ${workflows.length} workflows, ${faults.length} faults`);
  for (const fault of faults) console.log(fault);
  const rows = [];
  for (const [set, goals] of Object.entries(sets)) {
    const all = [...goals.related.map(({ goal }) => goal), ...goals.unrelated];
    const ways = { words: byWords, ...(all.some((goal) => picks?.has(goal)) && { "words, then picks": withScout }) };
    for (const [by, choose] of Object.entries(ways)) {
      for (const [repo, files] of Object.entries(repos))
        rows.push({ set, by, repo, ...(await score(`${set}, ${by}, ${repo}`, goals, (goal) => choose(goal, files))) });
    }
  }
  console.table(rows);
}

if (flags.catalogue) {
  const prompt = readFileSync(new URL("../src/prompts/scout-skills.md", import.meta.url), "utf8");
  console.log(fill(prompt, { catalogue: (await catalogueOf(packs, "", repos["every signal"])).text }));
} else await printScores();
