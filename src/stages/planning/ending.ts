import { anyOf, plainWords, withoutMatches } from "../../core/plan/wording.js";

export type Ending = "plan" | "run";
const ENDINGS: Record<Ending, RegExp> = {
  plan: /^(?:(?:create|make|write|draft) (?:the |a )?plan|plan it|enough(?: questions)?|no more questions|(?:tao|lap) ke hoach)$/,
  run: /^(?:(?:just )?do it|just (?:build|run) it|skip (?:the )?planning|(?:cu )?lam (?:di|luon))$/,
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
