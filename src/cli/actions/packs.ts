import { loadConfig } from "../../config/load.js";
import { findPacks, openCatalog, type Pack } from "../../packs/files/index.js";
import { openRepo } from "../../system/git/repo.js";
import { paragraphs } from "../../system/template.js";
import { listed, oneLine, plural } from "../../system/text.js";
import { type OutputFlags, output } from "../output.js";

const MOST_NAMED = 40;

const block = (title: string, lines: readonly string[]) =>
  lines.length > 0 && [title, ...lines.map((line) => `  ${oneLine(line, 2000)}`)].join("\n");

const described = ({ name, description, format, folder, skills, workflows }: Pack) => ({
  name,
  description,
  format,
  folder,
  skills: skills.map((skill) => skill.name),
  workflows: workflows.map(({ name, steps }) => ({ name, steps: steps.map((step) => step.map(({ name }) => name)) })),
});

function packText({ name, description, skills, workflows }: ReturnType<typeof described>) {
  return block(oneLine(`${name}${description ? `: ${description}` : ""}`, 110), [
    `${plural(skills.length, "skill")}: ${listed(skills, MOST_NAMED)}`,
    ...workflows.map(({ name, steps }) => `workflow ${name}: ${steps.map((step) => step.join(" + ")).join(" → ")}`),
  ]);
}

/** Lists the packs, and what a run with this goal would load. It calls no agent and writes nothing. */
export async function showPacks(words: readonly string[], flags: OutputFlags): Promise<void> {
  const repo = await openRepo(process.cwd());
  const { packPaths } = loadConfig(repo.root);
  const found = await findPacks(repo.root, packPaths);
  const packs = found.packs.map(described);
  const goal = words.join(" ").trim();
  const catalog = goal ? await openCatalog(repo.root, packPaths, goal, repo.at(await repo.head())) : null;
  const guidance = catalog?.byWords;
  const scoutMayAdd = Boolean((await catalog?.offer())?.catalogue);
  const { faults } = guidance ?? found;
  const choices = guidance?.loaded.map(({ pack, skill, why }) => `${pack}/${skill}: ${why}`);
  output(flags, { packs, faults, ...(guidance && { goal, loaded: guidance.loaded, scoutMayAdd }) }, () =>
    paragraphs(
      ...(choices ? [`Packs: ${oneLine(packs.map(({ name }) => name).join(", "), 2000)}`] : packs.map(packText)),
      block("Faults", faults),
      choices && (block("A run with this goal would load", choices) || "This goal's words load nothing."),
      scoutMayAdd && "In a run that plans, the scout may add up to three skills.",
    ),
  );
}
