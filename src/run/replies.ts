import { UsageError } from "../system/errors.js";
import { gateReply, keywordIntent } from "./keywords.js";
import type { Question } from "./records.js";

export class UnclearReply extends UsageError {}

/** The reply to record for what the user typed. Throws where a gate could not tell what was meant. */
export function readReply({ kind, options }: Question, typed: string): string {
  const text = typed.trim();
  if (text === "") throw new UnclearReply("The answer is empty.", 'Give one: gaffer answer "…"');
  const named = options.find((option) => option.toLowerCase() === text.toLowerCase().replace(/[.!]$/, ""));
  const reply = named ?? pickedBy(text, options, kind === "context") ?? text;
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

const NUMBER = /^(option |choice |number |no\. ?|#|\()?(\d+)\)?/i;
/** What parts a pick from the next one, or from the user's own words. The comma of 1,000 and the dot of 2.5 do not. */
const JOINT = /^(?:\s*[,.;:!](?:\s+|(?!\d))|[，。、]\s*|\s+[-–—]\s+(?!\d)|\s+(?=(?:and|but|then|please|because)\b))/i;

/** A reply with the options' texts in place of their numbers: "2", or with `mayGoOn` "1 and 3, but only in the CLI". */
function pickedBy(text: string, options: readonly string[], mayGoOn: boolean): string | undefined {
  const [whole = "", label, number] = NUMBER.exec(text) ?? [];
  const option = options[Number(number) - 1];
  // Among options that are numbers themselves, a bare number is a value.
  if (option === undefined || (!label && options.some((each) => /^\W*\d/.test(each)))) return undefined;
  const rest = text.slice(whole.length);
  if (/^[.!]?$/.test(rest)) return option;
  const joint = JOINT.exec(rest) ?? (label || whole.endsWith(")") ? /^\s+/.exec(rest) : null);
  const isOwnList = number === "1" && /^[.)]/.test(text.slice(1)) && /\s2[.)]\s/.test(rest);
  if (!mayGoOn || !joint || isOwnList) return undefined;
  const words = rest.slice(joint[0].length);
  return `${option}, ${pickedBy(words.replace(/^and /i, ""), options, true) ?? words}`;
}

/** Whether a reply says more than its verdict. A reason may be one word, or in a script that has no spaces. */
export const givesReason = (reply: string): boolean =>
  reply.split(/\s+/).length > 2 || /[:：]\s*[\p{L}\p{N}]/u.test(reply);
