import { UsageError } from "../system/errors.js";
import { listed, oneLine, slug, withoutAccents } from "../system/text.js";
import { rank } from "./rank.js";
import { goalTerms } from "./terms.js";
import type { Pack, Skill } from "./types.js";

/** A name without its case, accents, spaces and punctuation. */
const bare = (name: string): string =>
  withoutAccents(name)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

const named = <Item extends { name: string }>(items: readonly Item[], name: string): Item | undefined =>
  items.find((item) => item.name === name) ?? items.find((item) => bare(item.name) === bare(name));

const namesOf = (items: readonly { name: string }[]): string => {
  const names = items.map((item) => oneLine(item.name, 80));
  return listed(names, 40) || "none";
};

/** The pack with this folder name or title, in any case. */
export function packNamed(packs: readonly Pack[], name: string): Pack {
  const pack =
    named(packs, name) ??
    packs.find(({ title }) => [title, title.replace(/^.*\//, "")].some((known) => bare(known) === bare(name)));
  if (pack) return pack;
  throw new UsageError(`There is no pack called "${oneLine(name, 80)}".`, `Name one of: ${namesOf(packs)}.`);
}

// Neither splits inside a note's brackets.
const THEN = /(?:→|⟶|->|=>)(?![^(]*\))/;
const TOGETHER = /\+(?![^(]*\))/;

/** Reads `a (note) + b → c`. A step in prose becomes a skill of its own; a lone unknown name is a mistake. */
export function parseSequence(sequence: string, pack: Pick<Pack, "name" | "folder" | "skills">): Skill[][] {
  function step(text: string): Skill {
    const plain = text.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/[`*]|\((?:in )?parallel\)/gi, "");
    const note = /\((.*)\)/.exec(plain)?.[1];
    const name = plain.replace(/\(.*\)/, "").trim();
    const skill = named(pack.skills, name);
    if (skill) return note ? { ...skill, note } : skill;
    if (!name.includes(" ")) throw new Error(`it has no skill "${oneLine(name, 80)}"`);
    const body = { text: `Carry out this step of the workflow: ${plain.trim()}.` };
    return { name: slug(name), pack: pack.name, description: name, folder: pack.folder, body };
  }
  return sequence.split(THEN).map((group) => group.split(TOGETHER).map(step));
}

/** What `gaffer pack NAME WANTED [TEXT]` runs: by name, else a workflow by its keywords, else the best single skill. */
export function resolveSteps(pack: Pack, wanted: string, text: string): { workflow: string | null; steps: Skill[][] } {
  const exact = pack.skills.find((skill) => skill.name === wanted);
  const workflow = exact ? undefined : named(pack.workflows, wanted);
  if (workflow) return { workflow: workflow.name, steps: workflow.steps };
  const skill = exact ?? named(pack.skills, wanted);
  if (skill) return { workflow: null, steps: [[skill]] };

  const terms = goalTerms(`${wanted}\n${text}`);
  const asked = goalTerms(wanted);
  const byKeywords =
    rank(pack.workflows, asked).find((match) => match.telling.length > 0) ??
    rank(pack.workflows, terms).find((match) => match.named.length > 0 || match.telling.length > 1);
  if (byKeywords) return { workflow: byKeywords.item.name, steps: byKeywords.item.steps };
  const best = rank(pack.skills, terms).find((match) => match.telling.length > 0) ?? rank(pack.skills, asked)[0];
  const only = pack.skills.length === 1 ? pack.skills[0] : undefined;
  const single = best?.item ?? only;
  if (single) return { workflow: null, steps: [[single]] };
  throw new UsageError(
    `Nothing in the pack ${pack.name} matches "${oneLine(wanted, 80)}".`,
    `Name one of its workflows (${namesOf(pack.workflows)}) or skills (${namesOf(pack.skills)}).`,
  );
}
