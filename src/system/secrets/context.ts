// Secrets with no format of their own, known by what stands around them.

import { matches } from "./matches.js";
import { isPublishedExample } from "./providers.js";
import type { Span } from "./types.js";
import { hasSequence, isPlaceholder, isPublicValue, isSecretName, looksRandom, UUID } from "./values.js";

// Backslashes are allowed for, so that the same text is found again once it is escaped as JSON.
const QUOTE = String.raw`\\{0,7}["'\x60]`;
const GAP = String.raw`(?:[ \t]|\\{1,4}t){0,40}`;
const NAME_END =
  "secret|pass(?:word|wd|phrase)?|pwd|token|credentials?|pat|auth|authorization|key|base|value|prod|production|live";
const TYPE = "(?::[ &]{0,2}[a-z]{3,6}| string)?";
const ASSIGNMENT = new RegExp(
  String.raw`(?<ending>(?:${NAME_END})(?:_?\d{1,2})?)(?:${QUOTE}\]?)?${TYPE}${GAP}(?::=|=>|[=:>]|\|\||\?\?)${GAP}` +
    String.raw`(?<quote>[bru]?${QUOTE})?(?:(?:Bearer|Basic|Token) )?(?=[!#-&(-+\--[\]-_a-~]{16})`,
  "gi",
);
const QUOTED_VALUE = /[!#-&(-[\]-_a-~]{1,4096}/y;
const BARE_VALUE = /[\w+/=.~!@#$%^*-]{1,4096}/y;

// Words in disguise, and the header that all signed tokens share.
const MADE_UP = /p[a@4][s$5]{2}w[o0]r?d|s[e3]c(?:r[e3]t|ur[e3])|^test|^eyJ(?:hbGci|0eXAi)/i;

const isGenerated = (value: string): boolean =>
  !(isPlaceholder(value) || isPublicValue(value) || isPublishedExample(value) || MADE_UP.test(value)) &&
  looksRandom(value);

/** Tokens also serve as receipts, cursors and one-time codes. */
const isVagueToken = (name: string): boolean =>
  /[a-z][_-]?[Tt]oken/.test(name) && !/(?:access|auth|api|bearer|bot|refresh|secret|private)[_-]?token/i.test(name);

function nameBefore(text: string, index: number): string {
  let start = index;
  while (start > index - 60 && /[\w.-]/.test(text.charAt(start - 1))) start--;
  return text.slice(text[start - 1] === "\\" && start < index ? start + 1 : start, index);
}

/** Generated values given to names such as `password` or `apiKey`. */
export function* assignedSecrets(text: string): Generator<Span> {
  let judgedUpTo = 0;
  for (const match of matches(text, ASSIGNMENT)) {
    const { ending = "", quote } = match.groups ?? {};
    const start = match.index + match[0].length;
    if (start < judgedUpTo) continue;
    const name = nameBefore(text, match.index) + ending;
    if (!isSecretName(name.replace(/^(?:process|import\.meta)\.env\./, ""))) continue;
    const reader = quote ? QUOTED_VALUE : BARE_VALUE;
    reader.lastIndex = start;
    const value = reader.exec(text)?.[0] ?? "";
    const end = start + value.length;
    judgedUpTo = end - 64;
    if (
      value.length < (/pass|pwd/i.test(name) ? 16 : 20) ||
      UUID.test(value) ||
      hasSequence(value) ||
      !isGenerated(value)
    )
      continue;
    // The quote may have closed a string, many brackets make a pattern, and a bare value may be a name or a number.
    const isCode = quote
      ? /^[:,\]}]/.test(value) || value.replace(/[^()[\]{}|,;]/g, "").length > value.length / 5
      : /[([]/.test(text.charAt(end)) || /^[\w$]+(?:\.[A-Za-z_$][\w$]{0,20})+$|^[\d.e+-]+$/i.test(value);
    // A Secrets Manager ARN names a secret without holding it.
    if (isCode || /\d:secret:$/.test(text.slice(start - 9, start))) continue;
    const isTestVector = /^(?:0x)?[\da-f]+$/i.test(value);
    yield { start, end, kind: "secret value", doubtful: isTestVector || isVagueToken(name) };
  }
}

const URL_PASSWORD = /:\/\/([\w.%+~$-]{0,128}):([!$-&(-+\-.\d;=A-Z^_a-z~]{6,256})@([\w.-]{1,255})/g;
const LOCAL_HOST =
  /^(?:[^.]*|127\..*|0\.0\.0\.0|192\.0\.2\..*|.*\.(?:localhost|local|test|invalid|example)|host\.docker\.internal|(?:.*\.)?(?:example|host|hostname|domain|server|foo|test)\.\w+)$|your|myhost/i;
const STOCK_PASSWORD = /p[a@4][s$5]{2}|pwd|s[e3]cr[e3]t|hunter2|token|test|admin|postgres|user|^\$|^%\w$/i;

/** Passwords in URLs, unless the host is local or the password is a stock one. */
export function* urlPasswords(text: string): Generator<Span> {
  for (const match of matches(text, URL_PASSWORD)) {
    const [, user = "", password = "", host = ""] = match;
    if (LOCAL_HOST.test(host) || isPlaceholder(password) || hasSequence(password) || password === user) continue;
    const plain = password.replace(/%[\dA-F]{2}/gi, "!");
    const generated = looksRandom(plain) && !MADE_UP.test(plain);
    const chosen = plain.length >= 8 && /\d/.test(plain) && /[a-z]/i.test(plain) && !STOCK_PASSWORD.test(plain);
    if (!generated && !chosen) continue;
    const start = match.index + user.length + 4;
    yield { start, end: start + password.length, kind: "password in a URL", doubtful: !generated };
  }
}
