import { realpathSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { unescape as decodeLink } from "node:querystring";
import { messageOf } from "../../system/errors.js";
import { normalisePath } from "../../system/paths.js";
import { unique } from "../../system/text.js";
import type { Pack, Skill, Workflow } from "../types.js";
import { parseSequence } from "../workflows.js";
import { entriesOf, entryNamed, isFolder, pathInside } from "./files.js";
import { type PackFile, readPackFile } from "./frontmatter.js";
import { type PackIndex, parsePackIndex } from "./pack-index.js";

type Place = Pick<Pack, "name" | "folder">;
/** Takes a fault that costs a part of the pack only. */
type Warn = (problem: string) => void;

const LONGEST_DESCRIPTION = 2048;

const skillOf = (place: Place, name: string, description: string, body: Skill["body"]): Skill => ({
  name:
    name
      .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 64) || "skill",
  pack: place.name,
  folder: place.folder,
  description: description.slice(0, LONGEST_DESCRIPTION),
  body,
});

function splitSkills(place: Place, head: PackFile, index: PackIndex): Skill[] {
  const fileOf = (name: string, link: string) => normalisePath(decodeLink(link) || `skills/${name}.md`);
  const rows = new Map(index.listed.filter((row) => row.name).map((row) => [fileOf(row.name, row.link), row]));
  const inFolder = isFolder(join(place.folder, "skills")) ? entriesOf(pathInside(place.folder, "skills")) : [];
  const files = unique([
    ...rows.keys(),
    ...head.metadata.skills.map(({ name, file }) => (name.endsWith(".md") ? normalisePath(name) : fileOf(name, file))),
    ...inFolder
      .filter((name) => /\.md$/i.test(name) && !/^readme\./i.test(name))
      .map((name) => normalisePath(`skills/${name}`)),
  ]);
  return files.map((file) => {
    const own = readPackFile(place.folder, file);
    const row = rows.get(file);
    const description = unique([own.description, row?.description].filter(Boolean)).join("\n");
    return skillOf(place, row?.name || own.name || posix.parse(file).name, description, { file });
  });
}

function indexedPack(place: Place, file: string, warn: Warn): Pack {
  const head = readPackFile(place.folder, file);
  const index = parsePackIndex(head.body);
  const split = head.metadata.format === "split" || head.metadata.skills.length > 0 || index.inline.length === 0;
  const skills = split
    ? splitSkills(place, head, index)
    : index.inline.map(({ name, description, text }) => skillOf(place, name, description, { text }));
  const workflows = index.workflows.flatMap(({ name, sequence, description }): Workflow[] => {
    if (!name && !sequence) return [];
    try {
      return [{ name, description, steps: parseSequence(sequence, { ...place, skills }) }];
    } catch (error) {
      warn(`its workflow "${name}" is skipped: ${messageOf(error)}`);
      return [];
    }
  });
  const { triggers, constraints } = index;
  const format = split ? "split" : "monolith";
  return {
    ...place,
    title: head.name || place.name,
    description: head.description,
    format,
    triggers,
    constraints,
    skills,
    workflows,
  };
}

function agentSkill(place: Place, file: string, warn: Warn): Skill {
  const { name, description } = readPackFile(place.folder, file);
  if (!description) throw new Error(`${file} has no description`);
  const home = posix.basename(posix.dirname(file)).replace(/^\.$/, place.name);
  if (name !== home) warn(`${file} should have "name: ${home}", as its folder is called`);
  return skillOf(place, home, description, { file });
}

/** One Agent Skill, or a folder of them. */
function agentSkillsPack(place: Place, warn: Warn): Pack {
  const skillFile = (home: string): string[] => {
    const file = entryNamed(join(place.folder, home), "SKILL.md");
    return file ? [posix.join(home, file)] : [];
  };
  const [own] = skillFile(".");
  const homes = [".", "skills"].flatMap((parent) =>
    entriesOf(join(place.folder, parent)).map((name) => `${parent}/${name}`),
  );
  const skills = own
    ? [agentSkill(place, own, warn)]
    : homes.flatMap(skillFile).flatMap((file) => {
        try {
          return [agentSkill(place, file, warn)];
        } catch (error) {
          warn(`a skill is skipped: ${messageOf(error)}`);
          return [];
        }
      });
  const description = (own && skills[0]?.description) || "";
  return {
    ...place,
    title: place.name,
    description,
    format: "agent-skills",
    triggers: [],
    constraints: "",
    skills,
    workflows: [],
  };
}

/** The pack in a folder, in whichever format. Throws if it is faulty. */
export function readPack(path: string, warn: Warn): Pack {
  const place = { name: basename(path), folder: realpathSync(path) };
  const index = entryNamed(place.folder, "PACK.md");
  const pack = index ? indexedPack(place, index, warn) : agentSkillsPack(place, warn);
  if (pack.skills.length === 0)
    throw new Error(index ? "it has no skills" : "it has no PACK.md and no usable SKILL.md");
  return pack;
}
