import { says } from "../languages/table.js";
import { clip, oneLine, unique } from "../system/text.js";
import type { Diagnostic, TestResult } from "./result.js";

const DIGEST_LENGTH = 1500;
/** More than can fit. */
const MOST_ENTRIES = 400;
const isFrame = says("frame", /^(\[ERROR\])?\s*at /);
const isTwoLineFrame = says("twoLineFrame");
const isForeign = says("foreignFrame", /^\D*$/);
const isNoise = says("noise", /^[\s^~=_|-]*$/, /^gaffer: (Entering|Leaving) directory /);

/** The lines, with the two that make one frame joined. */
function partsOf(lines: readonly string[]): string[] {
  const parts: string[] = [];
  for (const line of lines) {
    const above = parts.at(-1) ?? "\n";
    // A frame's line of source is set in below it.
    const isQuoted = isFrame(above) && isForeign(above) && !isFrame(line) && line.search(/\S/) > above.search(/\S/);
    if (!above.includes("\n") && (isQuoted || isTwoLineFrame(`${above}\n${line}`)))
      parts.push(`${parts.pop()}\n${line}`);
    else parts.push(line);
  }
  return parts;
}

const isOfStack = (part: string): boolean => part.includes("\n") || isFrame(part);
const isForeignPart = (part: string): boolean => {
  const [first = ""] = part.split("\n");
  return isForeign(isFrame(first) ? first : part);
};
const linesOf = (parts: readonly string[]): string[] => parts.flatMap((part) => part.split("\n"));

/** The lines that say something: no banner, and of a stack only the first frames in the project's own code. */
function telling(lines: readonly string[]): string[] {
  let frames = 0;
  return linesOf(
    partsOf(lines).filter((part) => (isOfStack(part) ? !isForeignPart(part) && ++frames <= 2 : !isNoise(part))),
  );
}

export const shortMessage = (message: string): string =>
  clip(
    telling(message.split("\n"))
      .map((line) => clip(line.trim(), 300))
      .join("\n"),
    600,
  );

/** A failure's own words, without the stack. */
export const gistOf = (message: string): string =>
  partsOf(message.split("\n"))
    .filter((part) => !isOfStack(part))
    .join("\n") || message;

export const describeTest = ({ id, message }: TestResult): string =>
  oneLine(id) + (message ? `: ${oneLine(message, 240)}` : "");

export const describeDiagnostic = ({ file, line, rule, message }: Diagnostic): string =>
  oneLine(`${file}${line ? `:${line}` : ""}: ${rule ? `${rule} ` : ""}${message}`, 400);

/** As many entries as fit, and how many did not. */
function fitted(entries: readonly string[], total: number, length: number): string {
  let text = "";
  for (const [index, entry] of entries.entries()) {
    if (index > 0 && text.length + entry.length + 24 > length) return `${text}… and ${total - index} more`;
    text += `${clip(entry, length - 24)}\n`;
  }
  return text.trimEnd();
}

interface Findings {
  /** What went wrong with the check as a whole. */
  headline?: string;
  failed: readonly TestResult[];
  diagnostics: readonly Diagnostic[];
  alarms: readonly string[];
  lastLines: readonly string[];
}

/** What a repairing worker needs: the failures that were read, and the output itself where they say too little. */
export function digestOf({ headline, failed, diagnostics, alarms, lastLines }: Findings): string {
  const errors = diagnostics.filter((diagnostic) => !diagnostic.warning);
  const shown = errors.length + failed.length > 0 ? errors : diagnostics;
  const room = Math.max(200, DIGEST_LENGTH / Math.max(1, failed.length) - 100);
  const entries = [
    ...(headline ? [headline] : []),
    ...failed
      .slice(0, MOST_ENTRIES)
      .map(({ id, message = "" }) => `FAIL ${oneLine(id)}\n${clip(message, room)}`.trim().replaceAll("\n", "\n  ")),
    ...shown.slice(0, MOST_ENTRIES).map(describeDiagnostic),
  ];
  const total = (headline ? 1 : 0) + failed.length + shown.length;
  const isEnough = !headline && (errors.length > 0 || failed.some((test) => test.message));
  const findings = fitted(entries, total, isEnough ? DIGEST_LENGTH : DIGEST_LENGTH / 2);
  if (isEnough) return findings;
  const short = (lines: readonly string[]) => telling(lines).map((line) => clip(line.trimEnd(), 240));
  const half = (DIGEST_LENGTH - findings.length) / 2;
  // An alarm comes without the line above it, which may show it to be a part of a frame.
  const framed = linesOf(partsOf(lastLines).filter((part) => part.includes("\n") && isForeignPart(part)));
  const first = short(alarms.filter((line) => !framed.includes(line))).slice(0, 12);
  const last = short(lastLines).slice(-12);
  const opening = clip(unique(first.filter((line) => !last.includes(line))).join("\n"), half);
  const ending = last.join("\n").slice(-(2 * half - opening.length - 4));
  return [findings, opening, ending].filter(Boolean).join("\n");
}
