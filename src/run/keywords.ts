import { printable, withoutAccents } from "../system/text.js";

const KEYWORD_LENGTH = 60;

/** Composed, lower-case words. An apostrophe joins, so that "don't" stays one word. */
const wordsOf = (text: string): string[] =>
  printable(text)
    .replace(/['’ʼ`´\p{Cf}\p{Variation_Selector}]/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];

type Phrase<Meaning> = { words: string[]; meaning: Meaning };

function vocabulary<Meaning extends string>(lists: Record<Meaning, string>): Phrase<Meaning>[] {
  const meanings = Object.keys(lists) as Meaning[];
  return meanings
    .flatMap((meaning) => lists[meaning].split(",").map((phrase) => ({ words: wordsOf(phrase), meaning })))
    .sort((a, b) => b.words.length - a.words.length);
}

// Typed without its accents, "đừng" (don't) is "dừng" (stop). With them it must never be taken for it.
const typedAs = (typed: string | undefined, word: string): boolean => typed === word || typed === withoutAccents(word);

/** The meanings of the phrases that a text starts with, longest first, and whether they are all of it. */
function readPhrases<Meaning extends string>(text: string, lists: Record<Meaning, string>) {
  const [words, phrases] = [wordsOf(text), vocabulary(lists)];
  const said: Meaning[] = [];
  let at = 0;
  while (at < words.length) {
    const phrase = phrases.find((known) => known.words.every((word, index) => typedAs(words[at + index], word)));
    if (!phrase) break;
    said.push(phrase.meaning);
    at += phrase.words.length;
  }
  return { said, whole: at === words.length };
}

const POLITE = `please, pls, plz, kindly, thanks, thank you, thx, ty, cheers, very much, a lot, gaffer, hey, hi, oh, sorry,
  làm ơn, vui lòng, xin, hãy, cảm ơn, cám ơn, nhé, nha, ạ, đi, bạn, ơi, giúp, với`;

const MESSAGES = {
  cancel: `stop, cancel, abort, halt, stop it, cancel it, abort it, stop everything, cancel everything, stop working,
    dừng, dừng lại, ngừng, ngừng lại, hủy, huỷ, hủy bỏ, huỷ bỏ`,
  pause: `wait, pause, pause it, hold on, hang on, wait a moment, wait a minute, wait a second, wait a sec, wait a bit,
    đợi, đợi đã, chờ, chờ đã, khoan, khoan đã, tạm dừng, tạm dừng lại, tạm ngừng`,
  status: `status, progress, where are you, where are you at, where are we, status update, progress update, status report,
    whats the status, what is the status, whats the progress, any progress, hows it going, how is it going,
    tiến độ, tiến độ sao, tiến độ thế nào, tiến độ đến đâu, trạng thái`,
  skip: `skip, skip this, skip it, skip this one, skip this task, skip task, skip the task, next, next task,
    bỏ qua, bỏ qua cái này, bỏ qua việc này`,
  filler: `${POLITE}, can you, could you, would you, will you, just, now, right now, for now, immediately, ok, okay, and,
    the run, this run, for a moment, ngay, một chút, chút, tí, một lát, bây giờ`,
};

/** What a message asks for, if it is nothing but keywords and politeness. Anything else is for the classifier. */
export function keywordIntent(text: string): "cancel" | "pause" | "status" | "skip" | null {
  if (text.trim().normalize("NFC").length >= KEYWORD_LENGTH) return null;
  const { said, whole } = readPhrases(text, MESSAGES);
  // Before another keyword, a bare "dung" is more likely "don't".
  const negated = wordsOf(text).includes("dung") && said.filter((meaning) => meaning !== "filler").length > 1;
  if (!whole || negated) return null;
  return (["cancel", "pause", "status", "skip"] as const).find((intent) => said.includes(intent)) ?? null;
}

const REPLIES = {
  approve: `approve, approved, i approve, accept, accepted, i accept, agree, agreed, i agree, confirm, confirmed, yes, y, yep,
    yup, yeah, ok, okay, k, sure, fine, good, great, perfect, alright, all right, all good, lgtm, sgtm, go, go ahead, go on,
    go for it, lets go, do it, lets do it, just do it, ship it, proceed, continue, carry on, looks good, looks fine,
    looks great, sounds good, thats fine, of course, no problem, no objection, no objections,
    đồng ý, duyệt, được, có, vâng, ừ, chấp nhận, tiếp tục, làm đi`,
  reject: `reject, rejected, i reject, no, n, nope, nah, no way, deny, denied, decline, declined, refuse, disapprove, disagree,
    i disagree, not approved, not ok, dont approve, do not approve, i dont approve, i do not approve, dont do it, do not do it,
    không, không được, không đồng ý, không duyệt, từ chối`,
  defer: `defer, deferred, later, maybe later, not now, not right now, not yet, not today, postpone, postponed, another time,
    để sau, hoãn, hoãn lại, chưa`,
  filler: `${POLITE}, it, this, that, the plan, to me, by me, and, rồi`,
};

const REPLY_LENGTH = 200;
// A bare "no" must stand apart: "no tests are needed" refuses nothing.
const OPENING = /^.*?(?=[,.;:!\r\n–—]| - |$)/;
const VERDICT_FIRST = /^\W*(?:(?<reject>reject(?:ed)?|nope)|defer(?:red)?)\s/i;
const DOUBT = /[?？¿👎❌🚫⛔✗✘🤔]|-\s*$|~~/u;

function plainReply(text: string): "approve" | "reject" | "defer" | null {
  const { said, whole } = readPhrases(text, REPLIES);
  if (!whole) return null;
  const refusal = (["defer", "reject"] as const).find((reply) => said.includes(reply));
  if (!said.includes("approve")) return refusal ?? null;
  return refusal ? null : "approve";
}

/** The verdict in an answer to a gate. A refusal may give its reason; an approval is one only with nothing added. */
export function gateReply(text: string): "approve" | "reject" | "defer" | null {
  const reply = text.trim();
  if (/^(?:\+1|👍\p{Emoji_Modifier}?|✅)\ufe0f?$/u.test(reply)) return "approve";
  const plain = reply.length <= REPLY_LENGTH ? plainReply(reply) : null;
  if (plain) return plain === "approve" && DOUBT.test(reply) ? null : plain;
  const start = reply.slice(0, REPLY_LENGTH).normalize("NFKC");
  const opening = plainReply(OPENING.exec(start)?.[0] ?? "");
  if (opening === "reject" || opening === "defer") {
    // "No, go ahead" says both.
    return reply.length <= REPLY_LENGTH && readPhrases(reply, REPLIES).whole ? null : opening;
  }
  const verdict = VERDICT_FIRST.exec(start);
  return verdict && (verdict.groups?.reject ? "reject" : "defer");
}
