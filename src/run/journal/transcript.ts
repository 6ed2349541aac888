import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { parsedJson } from "../../system/json.js";
import { clip } from "../../system/text.js";
import { readFrom } from "./growing-file.js";

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_TEXT = 20_000;
const MAX_PROMPT = 2_000_000;
const PAGE_BYTES = 256 * 1024;

const entrySchema = z.object({
  at: z.number(),
  type: z.enum(["prompt", "steer", "text", "tool", "error", "answer", "log"]),
  text: z.string(),
  /** A tool call's result. */
  output: z.string().optional(),
  failed: z.boolean().optional(),
});
export type TranscriptEntry = z.infer<typeof entrySchema>;

/** One call's record for people to read: masked, and capped in size. Losing it never stops a run. */
export class Transcript {
  private file: number | null;
  private bytes = 0;

  constructor(
    path: string,
    private readonly mask: (text: string) => string,
  ) {
    mkdirSync(dirname(path), { recursive: true });
    this.file = openSync(path, "w");
  }

  add({ type, text, output, failed }: Omit<TranscriptEntry, "at">): void {
    const isFull = this.bytes > MAX_BYTES && type !== "answer" && type !== "error";
    if (this.file === null || isFull || this.bytes > 2 * MAX_BYTES) return;
    const most = type === "prompt" || type === "answer" ? MAX_PROMPT : MAX_TEXT;
    // Cut with room to spare before masking, so that a credential at the cut is still recognised.
    const kept = (part: string) => clip(this.mask(part.slice(0, 2 * most)), most);
    const line = `${JSON.stringify({ at: Date.now(), type, text: kept(text), output: output && kept(output), failed })}\n`;
    try {
      this.bytes += writeSync(this.file, line);
    } catch {
      this.close();
    }
  }

  close(): void {
    if (this.file !== null) closeSync(this.file);
    this.file = null;
  }
}

const parseEntries = (lines: string): TranscriptEntry[] =>
  lines.split("\n").flatMap((line) => entrySchema.safeParse(parsedJson(line)).data ?? []);

/** Null where the transcript has been cleaned away. */
export const readTranscript = (path: string): TranscriptEntry[] | null =>
  existsSync(path) ? parseEntries(readFileSync(path, "utf8")) : null;

/** A page of whole entries from this byte on, and the byte at which the next page starts. */
export function readTranscriptFrom(path: string, offset: number) {
  if (!existsSync(path)) return { entries: null, next: offset, hasMore: false };
  const rest = readFrom(path, offset);
  const wholeLines = rest.lastIndexOf(10) + 1;
  const length = rest.indexOf(10, PAGE_BYTES) + 1 || wholeLines;
  return {
    entries: parseEntries(rest.toString("utf8", 0, length)),
    next: offset + length,
    hasMore: length < wholeLines,
  };
}
