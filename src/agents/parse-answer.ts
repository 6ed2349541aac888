import { isRecord, parsedJson } from "../system/json.js";
import { type Answer, answerSchema, type Parsed, parseWith } from "./answers.js";

/** Reads an answer from an object, or from text with fences or prose around the JSON. */
export function parseAnswer(value: unknown): Parsed<Answer> {
  const found = typeof value === "string" ? lastAnswerIn(value) : value;
  if (!isRecord(found)) return { ok: false, problem: "The agent's last message holds no JSON answer." };
  const answer = withoutNulls(found, 0);
  if (isRecord(answer) && Array.isArray(answer.concerns)) {
    answer.concerns = answer.concerns.map((concern: unknown) => (typeof concern === "string" ? { concern } : concern));
  }
  if (isRecord(answer) && Array.isArray(answer.findings)) answer.findings = answer.findings.map(tidyFinding);
  return parseWith(answerSchema, answer);
}

/** A critical finding must not be lost to a capital letter or to a line written as "12-14". */
function tidyFinding(finding: unknown): unknown {
  if (!isRecord(finding)) return finding;
  const { severity, line } = finding;
  return {
    ...finding,
    ...(typeof severity === "string" && { severity: severity.trim().toLowerCase() }),
    ...(typeof line === "string" && { line: Number.parseInt(line, 10) || undefined }),
  };
}

const MAX_DEPTH = 32;

// Providers with strict schemas send null for every optional field.
function withoutNulls(value: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item, depth + 1)]));
}

const MAX_CANDIDATES = 50;

/** The last outermost object with a status, or else the last object. Scans backwards: prose may leave braces open. */
function lastAnswerIn(text: string): unknown {
  let fallback: unknown;
  let end = text.lastIndexOf("}");
  for (let tried = 0; end > 0 && tried < MAX_CANDIDATES; tried++) {
    const start = openingBrace(text, end);
    const object = start < 0 ? undefined : parsedJson(text.slice(start, end + 1));
    if (isRecord(object) && "status" in object) return object;
    fallback ??= object;
    end = text.lastIndexOf("}", (object ? start : end) - 1);
  }
  return fallback;
}

function openingBrace(text: string, end: number): number {
  let depth = 0;
  let inString = false;
  for (let index = end; index >= 0; index--) {
    const character = text[index];
    if (character === '"' && !isEscaped(text, index)) inString = !inString;
    else if (!inString && character === "}") depth++;
    else if (!inString && character === "{" && --depth === 0) return index;
  }
  return -1;
}

function isEscaped(text: string, index: number): boolean {
  let slashes = 0;
  while (text[index - slashes - 1] === "\\") slashes++;
  return slashes % 2 === 1;
}
