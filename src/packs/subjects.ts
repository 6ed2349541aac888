import { beginningsOf, isEveryday, isPlainProgramming, keysOf, type Term, termsOf } from "./terms.js";
import { THESAURUS } from "./thesaurus.js";

const phraseOf = (terms: readonly Term[]) => ` ${terms.map((term) => term.key).join(" ")} `;

const ENTRIES = THESAURUS.trim()
  .split("\n")
  .map((line) => line.split(/[:;] /));

/** Hints further apart than this have nothing to do with each other. */
const HINT_SPAN = 100;

interface Phrase {
  text: string;
  key: string;
  at: number;
}

const isCommon = ({ key }: Phrase): boolean => isEveryday(key.trim());

/** A hint with enough near it. An everyday word of the setting counts half, and everyday words alone for nothing. */
function hintsTogether(hints: readonly Phrase[], setting: readonly Phrase[], needed: number): string | undefined {
  const worth = (phrase: Phrase) => (setting.includes(phrase) && isCommon(phrase) ? 0.5 : 1);
  for (const hint of hints) {
    const near = [...hints, ...setting].filter(
      ({ key, at }) => Math.abs(hint.at - at) <= HINT_SPAN && !hint.key.includes(key) && !key.includes(hint.key),
    );
    const group = [hint, ...near];
    if (group.reduce((sum, phrase) => sum + worth(phrase), 0) < needed || group.every(isCommon)) continue;
    return group
      .slice(0, 3)
      .map(({ text }) => text)
      .join(" + ");
  }
  return undefined;
}

/** The terms of the subjects that a goal implies. Each says which of the goal's words implied it. */
export function impliedTerms(goal: readonly Term[]): Term[] {
  if (goal.length === 0) return [];
  const text = phraseOf(goal);
  const needed = isPlainProgramming(goal) ? 3 : 2;
  // Stemming the whole thesaurus would take longer than all else, so only phrases that start as a goal's word does.
  const candidates = new RegExp(`(?<=^|, )(?:${goal.flatMap(({ key }) => beginningsOf(key)).join("|")})[^,]*`, "g");
  const said = (list = ""): Phrase[] =>
    (list.match(candidates) ?? []).flatMap((phrase) => {
      const key = keysOf(phrase);
      return text.includes(key) ? { text: phrase, key, at: text.indexOf(key) } : [];
    });
  return ENTRIES.flatMap(([subject = "", cues, hints, setting]) => {
    const hinted = said(hints);
    const evidence = said(cues)[0]?.text ?? (hinted.length > 0 && hintsTogether(hinted, said(setting), needed));
    return evidence ? termsOf(subject).map(({ key, word }) => ({ key, word, impliedBy: evidence })) : [];
  });
}
