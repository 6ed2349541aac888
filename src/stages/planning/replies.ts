// What the user means by a reply in an interview, or at a stop of interactive consensus.
import { anyOf, plainWords, withoutMatches } from "../../plan/wording.js";

export type Ending = "plan" | "run";
const ENDINGS: Record<Ending, RegExp> = {
  plan: /^(?:(?:(?:can|could) you )?(?:just )?(?:create|make|write|draft|generate) (?:up )?(?:the |a |my )?plan\??|(?:just )?plan it|enough(?: questions)?|no more questions|stop asking(?: questions)?|(?:tao|lap) ke hoach)$/,
  run: /^(?:(?:just )?do it|just (?:build|run|implement) it|skip (?:the )?planning|(?:cu )?lam (?:di|luon))$/,
};
const POLITE = anyOf("please|pls|ok|okay|now|thanks|thank you|go ahead|let'?s|that'?s|then|and|nhe");

/** Whether a reply ends the interview, alone or as the last clause of an answer: "Only the CLI. Create the plan." */
export function readEnding(reply: string): { ending: Ending | null; answers: boolean } {
  const clauses = plainWords(reply)
    .split(/[,.;!]/)
    .map((clause) =>
      withoutMatches(clause, POLITE)
        .replace(/["“”\s]+/g, " ")
        .trim(),
    )
    .filter(Boolean);
  const endingIn = (clause = "") => (["plan", "run"] as const).find((name) => ENDINGS[name].test(clause)) ?? null;
  const ending = endingIn(clauses.at(-1));
  return { ending, answers: ending === null || clauses.some((clause) => endingIn(clause) === null) };
}

const PADDING = anyOf("yes|just|it|this|the|plan|a|an|as|with|for|to|send|proceed");

/** The option that a reply is, but for padding: "run it now, please". A question or a sentence is none. */
export function optionNamedBy<Option extends string>(reply: string, options: readonly Option[]): Option | undefined {
  const gist = (text: string) =>
    withoutMatches(withoutMatches(plainWords(text), POLITE), PADDING)
      .replace(/[,.!\s-]+/g, " ")
      .trim();
  return options.find((option) => gist(option) === gist(reply));
}
