import { UsageError } from "../errors.js";
import { gateReply, keywordIntent } from "../keywords.js";
import type { Question } from "./records.js";

export class UnclearReply extends UsageError {}

/** The reply to record for what the user typed. Throws where a gate could not tell what was meant. */
export function readReply({ kind, options }: Question, typed: string): string {
  const text = typed.trim();
  if (text === "") throw new UnclearReply("The answer is empty.", 'Give one: gaffer answer "…"');
  // A number picks an option, unless the options are numbers themselves.
  const isPick = /^\d+$/.test(text) && !options.some((option) => /^\W*\d/.test(option));
  const named = options.find((option) => option.toLowerCase() === text.toLowerCase().replace(/[.!]$/, ""));
  const reply = (isPick && options[Number(text) - 1]) || named || text;
  if (options.includes(reply) || (kind !== "plan" && kind !== "rfc" && kind !== "deviation")) return reply;

  // "Cancel it" and "hold on" are no wishes for the planner, and must not cost a call.
  const intent = keywordIntent(reply);
  if (kind === "plan" && intent === "cancel" && options.includes("reject")) return "reject";
  const isChangeRequest = kind === "plan" && /\s/.test(reply) && intent === null;
  if (gateReply(reply) !== null || isChangeRequest) return reply;
  throw new UnclearReply(
    `"${reply.slice(0, 80)}" does not settle the question, which is still open.`,
    `Answer ${options.join(" or ")}${kind === "plan" ? ", or say in a sentence what to change" : ""}. To end the run: gaffer say stop`,
  );
}

/** Whether a reply says more than its verdict. A reason may be one word, or in a script that has no spaces. */
export const givesReason = (reply: string): boolean =>
  reply.split(/\s+/).length > 2 || /[:：]\s*[\p{L}\p{N}]/u.test(reply);
