import { isEveryday, keysOf, occurrences, pairsOf, type Term } from "./terms.js";
import type { Profile } from "./types.js";

export interface Match<Item> {
  item: Item;
  /** One rare word in a description is worth about 1. */
  score: number;
  /** The goal's words and phrases that matched and are not everyday ones, the weightiest first. */
  telling: Term[];
  /** Those of them in the item's name. */
  named: Term[];
  /** Those of them, and any pair of neighbours, in its name or description. */
  upFront: Term[];
}

const BODY_WEIGHT = 0.8;
const EVERYDAY_WEIGHT = 0.2;
const PAIR_WEIGHT = 0.6;

type Described = Record<"name" | "description", string>;

export const profileOf = ({ name, description }: Described, body = ""): Profile => ({
  name: keysOf(name),
  description: keysOf(description),
  body: keysOf(body),
});

const has = (keys: string, key: string): boolean => keys.includes(` ${key} `);

/** How much an item is about a word. Repeating it in a body counts for less each time. */
function strength({ name, description, body }: Profile, key: string): number {
  const mentions = occurrences(body, key);
  const upFront = has(name, key) ? 2 : Number(has(description, key));
  return upFront + (BODY_WEIGHT * mentions) / (mentions + 2);
}

/** The items that share words with a goal, best first. A word counts for more the fewer items have it. */
export function rank<Item extends Described>(
  items: readonly Item[],
  goal: readonly Term[],
  profile: (item: Item) => Profile = profileOf,
): Match<Item>[] {
  const terms = [...new Map([...goal, ...pairsOf(goal)].reverse().map((term) => [term.key, term])).values()].reverse();
  const entries = items.map((item) => ({ item, ...profile(item) }));
  const weighted = terms.map((term) => {
    const holders = entries.reduce((sum, entry) => sum + Math.min(1, strength(entry, term.key)), 0);
    const rarity = Math.log(1 + entries.length / Math.max(1, holders)) / Math.log(1 + entries.length);
    const parts = term.key.split(" ");
    const everyday = parts.every(isEveryday);
    // A pair tells something of its own only where its words don't.
    if (parts.length > 1) return { ...term, tells: everyday, weight: rarity * PAIR_WEIGHT };
    return { ...term, tells: !everyday, weight: rarity * (everyday ? EVERYDAY_WEIGHT : 1) };
  });
  return entries
    .map((entry) => {
      const hits = weighted
        .map((term) => ({ ...term, worth: term.weight * strength(entry, term.key) }))
        .filter((hit) => hit.worth > 0)
        .sort((a, b) => b.worth - a.worth);
      const telling = hits.filter((hit) => hit.tells);
      return {
        item: entry.item,
        score: hits.reduce((sum, hit) => sum + hit.worth, 0),
        telling,
        named: telling.filter((hit) => has(entry.name, hit.key)),
        upFront: hits.filter(
          ({ key, tells }) => (tells || key.includes(" ")) && (has(entry.name, key) || has(entry.description, key)),
        ),
      };
    })
    .filter((match) => match.score > 0)
    .sort((a, b) => b.score - a.score);
}
