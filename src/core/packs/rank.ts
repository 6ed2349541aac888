import { isEveryday, pairsOf, type Term, termsOf } from "./terms.js";

export interface Match<Item> {
  item: Item;
  score: number;
  /** The goal's words and phrases that matched and are not everyday ones. */
  telling: string[];
  /** Whether one of those is in the item's name. */
  named: boolean;
}

const NAME_WEIGHT = 2;
const EVERYDAY_WEIGHT = 0.25;
const PAIR_WEIGHT = 0.6;

function keysOf(text: string): Set<string> {
  const clauses = text.split(/[,;:()—–\n]|\. /).map(termsOf);
  return new Set(clauses.flatMap((terms) => [...terms, ...pairsOf(terms)]).map((term) => term.key));
}

/** The items that share words with a goal, best first. A word counts for more the fewer items have it. */
export function rank<Item extends { name: string; description: string }>(
  items: readonly Item[],
  goal: readonly Term[],
): Match<Item>[] {
  const entries = items.map((item) => ({
    item,
    name: keysOf(item.name),
    all: keysOf(`${item.name}\n${item.description}`),
  }));
  const wanted = [...new Map([...goal, ...pairsOf(goal)].map((term) => [term.key, term])).values()].flatMap((term) => {
    const holders = entries.filter((entry) => entry.all.has(term.key)).length;
    const parts = term.key.split(" ");
    const everyday = parts.every(isEveryday);
    const kind = parts.length > 1 ? PAIR_WEIGHT : everyday ? EVERYDAY_WEIGHT : 1;
    // A pair tells something of its own only where its words don't.
    const tells = parts.length > 1 ? everyday : !everyday;
    return holders === 0 ? [] : [{ ...term, tells, weight: kind * Math.log(1 + entries.length / holders) }];
  });
  return entries
    .map(({ item, name, all }) => {
      const hits = wanted.filter((term) => all.has(term.key));
      const telling = hits.filter((term) => term.tells);
      return {
        item,
        score: hits.reduce((sum, term) => sum + term.weight * (name.has(term.key) ? NAME_WEIGHT : 1), 0),
        telling: telling.map((term) => term.word),
        named: telling.some((term) => name.has(term.key)),
      };
    })
    .filter((match) => match.score > 0)
    .sort((a, b) => b.score - a.score);
}
