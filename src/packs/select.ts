import type { Snapshot } from "../system/git/snapshot.js";
import { listed } from "../system/text.js";
import { builtInSignals } from "./built-in-signals.js";
import { type Match, rank } from "./rank.js";
import { goalSignal, repoSignals } from "./signals.js";
import { impliedTerms } from "./subjects.js";
import { goalTerms, isEveryday, isPlainProgramming } from "./terms.js";
import type { Pack, Profile, Skill } from "./types.js";

export interface Choice {
  pack: Pack;
  skill: Skill;
  why: string;
}

export const MOST_SKILLS = 3;
const LEAST_SCORE = 1.55;
const SHARE_OF_BEST = 0.5;
/** A match this good loads however far the best is ahead: a goal may have two subjects. */
const CLEAR_SCORE = 2 * LEAST_SCORE;
/** One word speaks for a goal only if the goal has no more than this many that tell anything. */
const MOST_WORDS_AROUND_ONE = 3;

/** What a match is worth, by what else speaks for its pack. */
const TRUST = {
  goalSignal: 2,
  // Agent Skills have no triggers: their description is their trigger.
  noTriggers: 1.25,
  repoSignal: 1,
  // The built-in table cannot list every word of a subject, so a strong match stands in for a signal.
  knownSubject: 0.85,
};

const isKnown = (pack: Pack): boolean => builtInSignals(pack.name).goal.length > 0;

/** Such a pack stays out until one of its triggers is found. */
export const needsOwnTrigger = (pack: Pack): boolean => !isKnown(pack) && pack.triggers.length > 0;

/** The skills for a goal, best first. A signal in the repo never loads a skill that the goal doesn't touch. */
export async function selectSkills(
  packs: readonly Pack[],
  goal: string,
  files: Snapshot,
  profile: (skill: Skill) => Profile,
): Promise<Choice[]> {
  const said = goalTerms(goal);
  const terms = [...said, ...impliedTerms(said)];
  const skills = packs.flatMap((pack) => pack.skills);
  const touched = rank(skills, terms, profile).filter((match) => match.telling.length > 0);
  // A long goal shares a few words with anything. Words that no skill has, as in another language, don't count.
  const shared = new Set(
    touched.flatMap(({ telling }) => telling.flatMap(({ key, impliedBy }) => (impliedBy ? [] : key))),
  );
  const dilution = Math.max(1, shared.size / 3) ** 0.4;
  const ranked = touched.map((match) => ({ ...match, score: match.score / dilution }));
  const inRepo = repoSignals(files);

  async function trustIn(
    pack: Pack,
    signal: string | undefined,
    bestScore: number,
  ): Promise<[trust: number, cause: string]> {
    if (signal) return [TRUST.goalSignal, `the goal signals ${signal}; `];
    const known = isKnown(pack);
    if (!known && pack.triggers.length === 0) return [TRUST.noTriggers, ""];
    const found = bestScore * TRUST.repoSignal >= LEAST_SCORE && (await inRepo(pack));
    if (found) return [TRUST.repoSignal, `the repo has ${found}; `];
    return [known ? TRUST.knownSubject : 0, ""];
  }

  /** For a known subject that the goal does not name: whether the match is more than a word in another sense. */
  async function isConvincing(pack: Pack, { item, upFront }: Match<Skill>, isSignalled: boolean): Promise<boolean> {
    if (upFront.some(({ impliedBy }) => impliedBy)) return true;
    if (isPlainProgramming(said)) return false;
    if (upFront.length > 1 || upFront.some(({ key }) => key.includes(" "))) return true;
    if (!isSignalled && upFront[0]?.key !== profile(item).name.trim()) return false;
    const isMainWord = said.filter(({ key }) => !isEveryday(key)).length <= MOST_WORDS_AROUND_ONE;
    return isMainWord && (await inRepo(pack)) !== undefined;
  }

  const choices: (Choice & { score: number })[] = [];
  for (const pack of packs) {
    const matches = ranked.filter((match) => match.item.pack === pack.name);
    if (matches.length === 0) continue;
    const { signal, clear } = goalSignal(pack, terms) ?? {};
    const [packTrust, cause] = await trustIn(pack, signal, matches[0]?.score ?? 0);
    for (const match of matches) {
      const { item, score, telling, named } = match;
      // A subject that the thesaurus found in the goal is as good as a signal, for the skill of that name.
      const trust = isKnown(pack) && named.some(({ impliedBy }) => impliedBy) ? TRUST.goalSignal : packTrust;
      if (score * trust < LEAST_SCORE * SHARE_OF_BEST) continue;
      if (isKnown(pack) && !clear && !(await isConvincing(pack, match, signal !== undefined))) continue;
      const words = telling.map(({ word, impliedBy }) => (impliedBy ? `${word} (from ${impliedBy})` : word));
      choices.push({ pack, skill: item, why: `${cause}the skill matches ${listed(words, 5)}`, score: score * trust });
    }
  }
  choices.sort((a, b) => b.score - a.score);
  // Once the best is good enough the goal is known to be related, and its near rivals come along.
  const best = choices[0]?.score ?? 0;
  return best < LEAST_SCORE
    ? []
    : choices.filter(({ score }) => score >= Math.min(best * SHARE_OF_BEST, CLEAR_SCORE)).slice(0, MOST_SKILLS);
}
