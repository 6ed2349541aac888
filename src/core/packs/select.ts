import type { Snapshot } from "../snapshot.js";
import { listed } from "../text.js";
import { type Match, rank } from "./rank.js";
import { goalSignal, lacksSignals, repoSignals } from "./signals.js";
import { goalTerms } from "./terms.js";
import type { Pack, Skill } from "./types.js";

export interface Choice {
  pack: Pack;
  skill: Skill;
  why: string;
}

const MOST_SKILLS = 3;
const SHARE_OF_BEST = 0.4;
// A long goal shares a few words with anything, so it needs one more for each so many that it has.
const TERMS_PER_CHANCE_MATCH = 50;

/** How many telling words a skill must share with the goal, and what its score is then worth, by its pack's signal. */
const BY_SIGNAL = {
  goal: { words: 1, boost: 1.5 },
  repo: { words: 2, boost: 1.2 },
  none: { words: 3, boost: 1 },
};

/** The skills for a goal, best first. A signal in the repo never loads a skill that the goal doesn't touch. */
export async function selectSkills(
  packs: readonly Pack[],
  goal: string,
  files: Snapshot,
  bodyOf: (skill: Skill) => string,
): Promise<Choice[]> {
  const terms = goalTerms(goal);
  const byChance = Math.floor(new Set(terms.map((term) => term.key)).size / TERMS_PER_CHANCE_MATCH);
  const meets = (match: Match<Skill>, signal: keyof typeof BY_SIGNAL): boolean =>
    match.telling.length + (match.named && signal === "repo" ? 1 : 0) >= BY_SIGNAL[signal].words + byChance;
  const skills = packs.flatMap((pack) => pack.skills);
  const inGoal = new Map(packs.map((pack) => [pack.name, goalSignal(pack, terms)]));
  // A body has a word for everything, so it is searched only where the goal has already named the subject.
  const ranked = rank(skills, terms, (skill) => (inGoal.get(skill.pack) ? bodyOf(skill) : ""));
  const inRepo = repoSignals(files);

  async function signalOf(pack: Pack, matches: Match<Skill>[]): Promise<[keyof typeof BY_SIGNAL, string]> {
    const word = inGoal.get(pack.name);
    if (word) return ["goal", `the goal signals ${word}; `];
    if (lacksSignals(pack)) return ["repo", ""];
    const found = matches.some((match) => meets(match, "repo")) && (await inRepo(pack));
    return found ? ["repo", `the repo has ${found}; `] : ["none", ""];
  }

  const choices: (Choice & { score: number })[] = [];
  for (const pack of packs) {
    const matches = ranked.filter((match) => match.item.pack === pack.name);
    const [signal, cause] = await signalOf(pack, matches);
    for (const match of matches.filter((candidate) => meets(candidate, signal))) {
      const why = `${cause}the skill matches ${listed(match.telling, 5)}`;
      choices.push({ pack, skill: match.item, why, score: match.score * BY_SIGNAL[signal].boost });
    }
  }
  choices.sort((a, b) => b.score - a.score);
  const floor = (choices[0]?.score ?? 0) * SHARE_OF_BEST;
  return choices.filter((choice) => choice.score >= floor).slice(0, MOST_SKILLS);
}
