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
const BODY_WEIGHT = 0.4;
const PAIR_WEIGHT = 0.6;

function placeWeight({ name, about, body }: Record<"name" | "about" | "body", Set<string>>, key: string): number {
  if (name.has(key)) return NAME_WEIGHT;
  if (about.has(key)) return 1;
  return body.has(key) ? BODY_WEIGHT : 0;
}

function keysOf(text: string): Set<string> {
  const clauses = text.split(/[,;:()—–\n]|\. /).map(termsOf);
  return new Set(clauses.flatMap((terms) => [...terms, ...pairsOf(terms)]).map((term) => term.key));
}

/**
 * The items that share words with a goal, best first. A word counts for more the fewer items have it, most in a name
 * and least in a body.
 */
export function rank<Item extends { name: string; description: string }>(
  items: readonly Item[],
  goal: readonly Term[],
  bodyOf: (item: Item) => string = () => "",
): Match<Item>[] {
  const entries = items.map((item) => ({
    item,
    name: keysOf(item.name),
    about: keysOf(item.description),
    body: new Set(termsOf(bodyOf(item)).map((term) => term.key)),
  }));
  const wanted = [...new Map([...goal, ...pairsOf(goal)].map((term) => [term.key, term])).values()].flatMap((term) => {
    const holders = entries.reduce((sum, entry) => sum + Math.min(1, placeWeight(entry, term.key)), 0);
    const parts = term.key.split(" ");
    const everyday = parts.every(isEveryday);
    const kind = parts.length > 1 ? PAIR_WEIGHT : everyday ? EVERYDAY_WEIGHT : 1;
    // A pair tells something of its own only where its words don't.
    const tells = parts.length > 1 ? everyday : !everyday;
    return holders === 0
      ? []
      : [{ ...term, tells, weight: kind * Math.log(1 + entries.length / Math.max(1, holders)) }];
  });
  return entries
    .map((entry) => {
      const hits = wanted.filter((term) => placeWeight(entry, term.key) > 0);
      const telling = hits.filter((term) => term.tells);
      return {
        item: entry.item,
        score: hits.reduce((sum, term) => sum + term.weight * placeWeight(entry, term.key), 0),
        telling: telling.map((term) => term.word),
        named: telling.some((term) => entry.name.has(term.key)),
      };
    })
    .filter((match) => match.score > 0)
    .sort((a, b) => b.score - a.score);
}
