import { isEveryday, type Term, termsOf } from "./terms.js";
import { THESAURUS } from "./thesaurus.js";

const phraseOf = (terms: readonly Term[]) => ` ${terms.map((term) => term.key).join(" ")} `;

const phrases = (list = "") => list.split(",").map((text) => ({ text: text.trim(), key: phraseOf(termsOf(text)) }));

const ENTRIES = THESAURUS.trim()
  .split("\n")
  .map((line) => line.split(/[:;]/))
  .map(([subject = "", cues, hints]) => ({ subject, cues: phrases(cues), hints: phrases(hints) }));

/** Hints further apart than this have nothing to do with each other. */
const HINT_SPAN = 100;

/** The terms of the subjects that a goal implies. Each says which of the goal's words implied it. */
export function impliedTerms(goal: readonly Term[]): Term[] {
  const text = phraseOf(goal);
  return ENTRIES.flatMap(({ subject, cues, hints }) => {
    const cue = cues.find(({ key }) => text.includes(key));
    const found = hints.filter(({ key }) => text.includes(key));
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
