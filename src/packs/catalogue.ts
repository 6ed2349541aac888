import type { Snapshot } from "../system/git/snapshot.js";
import { oneLine, unique } from "../system/text.js";
import { type Choice, MOST_SKILLS, needsOwnTrigger } from "./select.js";
import { goalSignal, repoSignals } from "./signals.js";
import { goalTerms } from "./terms.js";
import type { Pack, Skill } from "./types.js";

/** The skills that a scout may choose from. */
export interface Catalogue {
  text: string;
  entries: Omit<Choice, "why">[];
}

/** A skill as a scout names it. */
export interface SkillPick {
  name: string;
  why: string;
}

const MOST_BYTES = 8000;
const SUMMARY_LENGTHS = [90, 75, 60, 50, 40, 30, 20, 0];

const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** The start of a description, in whole words, without a title such as "Caching patterns — ". */
function summaryOf({ description }: Skill, length: number): string {
  const text = oneLine(description.split("\n", 1).join(), 400).replace(/^[^.]{1,60}? [—–] /, "");
  return text.length <= length ? text : text.slice(0, length + 1).replace(/[ ,;:]+\S*$|.$/u, "");
}

/** A line for each skill. The first of a pack's has the pack's name above it. */
const linesOf = (entries: Catalogue["entries"], length: number): string[] =>
  entries.map(({ pack, skill }, index) => {
    const summary = summaryOf(skill, length);
    const heading = entries[index - 1]?.pack === pack ? "" : `${oneLine(pack.name, 80)}/\n`;
    return `${heading} ${skill.name}${summary && `: ${summary}`}\n`;
  });

/** It fits `MOST_BYTES` by shortening the summaries, and then by leaving out the skills of the furthest packs. */
export async function catalogueOf(packs: readonly Pack[], goal: string, files: Snapshot): Promise<Catalogue> {
  const inRepo = repoSignals(files);
  const entries: Catalogue["entries"] = [];
  for (const pack of packs) {
    if (needsOwnTrigger(pack) && !goalSignal(pack, goalTerms(goal)) && !(await inRepo(pack))) continue;
    entries.push(...pack.skills.map((skill) => ({ pack, skill })));
  }
  const length = SUMMARY_LENGTHS.find((most) => bytesOf(linesOf(entries, most).join("")) <= MOST_BYTES) ?? 0;
  let room = MOST_BYTES;
  const lines = linesOf(entries, length).filter((line) => {
    room -= bytesOf(line);
    return room >= 0;
  });
  return { text: lines.join("").trimEnd(), entries: entries.slice(0, lines.length) };
}

/** The first picks that name a skill of the catalogue: as `pack/skill`, or by a name that only one skill has. */
export function pickedSkills({ entries }: Catalogue, picks: readonly SkillPick[]): Choice[] {
  const known = picks.flatMap(({ name, why }) => {
    const wanted = name.replace(/[`\s]/g, "").toLowerCase();
    const [entry, rival] = entries.filter(({ pack, skill }) =>
      [`${pack.name}/${skill.name}`, skill.name].some((own) => own.replace(/\s/g, "").toLowerCase() === wanted),
    );
    return entry && !rival ? { entry, reason: oneLine(why) } : [];
  });
  return unique(known.map(({ entry }) => entry))
    .slice(0, MOST_SKILLS)
    .map((entry) => {
      const reason = known.find((pick) => pick.entry === entry)?.reason;
      return { ...entry, why: `the scout chose it${reason ? `: ${reason}` : ""}` };
    });
}
