import type { Answer } from "../../agents/answers.js";
import type { Conclusion, Question } from "../../run/records.js";
import type { RejectionReason } from "./reason.js";

/** The refusal of a call that gave no answer. */
export function failedCall({ how, detail }: Extract<Conclusion, { kind: "failed" }>): RejectionReason {
  switch (how) {
    case "invalid":
      return { gate: "answer", detail: `${detail} End with one JSON object that fits the schema.` };
    case "loop":
      return { gate: "loop", detail, identity: [], prune: true };
    case "escaped":
      return { gate: "scope", detail, prune: true };
    default:
      return { gate: "timeout", detail, identity: [how] };
  }
}

export const blockerOf = (answer: Answer): string => answer.blocker ?? answer.summary;

export function questionOf(answer: Answer): Question {
  const { unknown = answer.summary, why, options = [] } = answer.question ?? {};
  return { kind: "context", text: why ? `${unknown}\n${why}` : unknown, options };
}

/** Whatever its status says. A `?` inside code or an address is no question. */
export const asksSomething = ({ question, summary }: Answer): boolean =>
  question !== undefined || /[^\s?]\?["'”)*]*(\s|$)|[？؟]/.test(summary.replace(/`[^`]*`/g, "x"));
