import { beginningsOf, isEveryday, keysOf, type Term, termsOf } from "./terms.js";
import { THESAURUS } from "./thesaurus.js";

const phraseOf = (terms: readonly Term[]) => ` ${terms.map((term) => term.key).join(" ")} `;

const ENTRIES = THESAURUS.trim()
  .split("\n")
  .map((line) => line.split(/[:;] /));

/** Hints further apart than this have nothing to do with each other. */
const HINT_SPAN = 100;

/** The terms of the subjects that a goal implies. Each says which of the goal's words implied it. */
export function impliedTerms(goal: readonly Term[]): Term[] {
  if (goal.length === 0) return [];
  const text = phraseOf(goal);
  // Stemming the whole thesaurus would take longer than all else, so only phrases that start as a goal's word does.
  const candidates = new RegExp(`(?<=^|, )(?:${goal.flatMap(({ key }) => beginningsOf(key)).join("|")})[^,]*`, "g");
  const said = (list = "") =>
    (list.match(candidates) ?? [])
      .map((phrase) => ({ text: phrase, key: keysOf(phrase) }))
      .filter(({ key }) => text.includes(key));
  return ENTRIES.flatMap(([subject = "", cues, hints]) => {
    const [cue] = said(cues);
    const found = said(hints);
    const [pair] = found.flatMap((a, index) =>
      found.slice(index + 1).flatMap((b) => {
        const isNear = Math.abs(text.indexOf(a.key) - text.indexOf(b.key)) <= HINT_SPAN;
        const isEvidence = isNear && [a, b].some(({ key }) => !isEveryday(key.trim()));
        return isEvidence ? `${a.text} + ${b.text}` : [];
      }),
    );
    const evidence = cue?.text ?? pair;
    return evidence ? termsOf(subject).map(({ key, word }) => ({ key, word, impliedBy: evidence })) : [];
  });
}
