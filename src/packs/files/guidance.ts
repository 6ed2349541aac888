import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../../system/errors.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { clip, oneLine, unique } from "../../system/text.js";
import { catalogueOf, pickedSkills, type SkillPick } from "../catalogue.js";
import { profileOf } from "../rank.js";
import { type Choice, selectSkills } from "../select.js";
import type { Skill } from "../types.js";
import { readParts } from "./files.js";
import { findPacks } from "./find.js";

export interface Guidance {
  loaded: { pack: string; skill: string; why: string }[];
  /** The skills and their packs' constraints, for a worker's prompt. Empty when nothing matches. */
  text: string;
  faults: string[];
}

const LONGEST_TEXT = 40_000;
const SIDE_FILE = /(?<![\w/])(?:\.\.?\/)?(?:references|scripts|assets)\/[\w-]/;

function bodyOf({ name, pack, folder, body }: Skill): string {
  if ("text" in body) return body.text;
  try {
    const text = readParts(folder, body.file).body;
    const home = /skill\.md$/i.test(body.file) ? dirname(join(folder, body.file)) : folder;
    return SIDE_FILE.test(text) ? `${text}\n\nThis skill's own files are in ${home}. Never write there.` : text;
  } catch (error) {
    throw new UsageError(
      `The skill ${pack}/${name} can't be read: ${messageOf(error)}`,
      `Repair the pack in ${folder}.`,
    );
  }
}

/** A skill's instructions, without frontmatter, and with what its workflow asks of it. */
export function readSkill(skill: Skill): string {
  const text = clip(bodyOf(skill), LONGEST_TEXT) || skill.description;
  return skill.note ? `${text}\n\nIn this step, concentrate on: ${skill.note}` : text;
}

function guidanceFrom(chosen: readonly Choice[], textOf: (skill: Skill) => string): Omit<Guidance, "faults"> {
  const read = chosen.map((choice) => ({ ...choice, text: textOf(choice.skill) })).filter(({ text }) => text);
  const skills = read.map(({ skill, text }) => `### Skill ${skill.pack}/${skill.name}\n\n${text}`);
  const constraints = unique(read.map(({ pack }) => pack))
    .filter((pack) => pack.constraints)
    .map((pack) => `### Constraints of the ${pack.name} pack\n\n${clip(pack.constraints, LONGEST_TEXT)}`);
  return {
    loaded: read.map(({ skill, why }) => ({ pack: skill.pack, skill: skill.name, why })),
    text: [...skills, ...constraints].join("\n\n"),
  };
}

export interface Offer {
  /** For the scout's prompt. Empty where the goal's words have loaded a skill. */
  catalogue: string;
  /** What the words load, or else what the scout picked. */
  accept(picks: readonly SkillPick[]): Guidance;
}

export interface PackCatalog {
  byWords: Guidance;
  offer(): Promise<Offer>;
}

export async function openCatalog(
  root: string,
  packPaths: readonly string[],
  goal: string,
  files: Snapshot,
): Promise<PackCatalog> {
  const { packs, faults } = await findPacks(root, packPaths);
  function textOf(skill: Skill): string {
    try {
      return readSkill(skill);
    } catch (error) {
      faults.push(oneLine(messageOf(error), 600));
      return "";
    }
  }
  const load = (chosen: readonly Choice[]): Guidance => ({ ...guidanceFrom(chosen, textOf), faults: unique(faults) });
  const byWords = load(
    await selectSkills(packs, goal, files, (skill) => skill.profile ?? profileOf(skill, textOf(skill))),
  );
  return {
    byWords,
    async offer() {
      if (byWords.loaded.length > 0) return { catalogue: "", accept: () => byWords };
      const catalogue = await catalogueOf(packs, goal, files);
      return { catalogue: catalogue.text, accept: (picks) => load(pickedSkills(catalogue, picks)) };
    },
  };
}
