// A document travels with the logs that it names, so that "Full output: …" is true on either machine.
import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import * as z from "zod";
import type { Secrets } from "../system/secrets/index.js";
import { unique } from "../system/text.js";

const LOGS = "{gaffer-logs}/";
const LOG_NAME = "(?:check-[\\w-]+\\.log|call-\\d+\\.jsonl)";
const MOST_LOGS = 16;
const MOST_LOG_BYTES = 4 * 1024 * 1024;

const envelopeSchema = z.object({
  document: z.string(),
  logs: z.array(z.tuple([z.string().regex(new RegExp(`^${LOG_NAME}$`)), z.string()])).max(MOST_LOGS),
});

const asInJson = (folder: string): string => JSON.stringify(folder + sep).slice(1, -1);

/** `also` names logs in `folder` that go along though the document does not name them. */
export function seal(document: unknown, folder: string, secrets: Secrets, also: readonly string[] = []): string {
  const parts = JSON.stringify(document).split(asInJson(folder));
  const named = parts.slice(1).flatMap((part) => new RegExp(`^${LOG_NAME}`).exec(part) ?? []);
  const logs = unique([...also, ...named.reverse()])
    .slice(0, MOST_LOGS)
    .flatMap((name) => {
      const text = endsOf(join(folder, name));
      return text === null ? [] : [[name, text.split("\n").map(secrets.maskLines()).join("\n")]];
    });
  return JSON.stringify({ document: parts.join(LOGS), logs });
}

/** Null where it holds no such document. Its logs are put in `folder`: check logs, and those of `also`. */
export function unseal<T>(text: string, schema: z.ZodType<T>, folder: string, also: readonly string[] = []): T | null {
  let opened: { document: T; logs: [string, string][] };
  try {
    const { document, logs } = envelopeSchema.parse(JSON.parse(text));
    opened = { document: schema.parse(JSON.parse(document.split(LOGS).join(asInJson(folder)))), logs };
  } catch {
    return null;
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, log] of opened.logs)
    if (name.startsWith("check-") || also.includes(name)) writeFileSync(join(folder, name), log);
  return opened.document;
}

/** A file, or the whole lines at both ends of a long one. Null where it is gone. */
function endsOf(path: string): string | null {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch {
    return null;
  }
  const read = (position: number, length: number) => {
    const bytes = Buffer.alloc(length);
    return bytes.toString("utf8", 0, readSync(file, bytes, 0, length, position));
  };
  try {
    const { size } = fstatSync(file);
    if (size <= MOST_LOG_BYTES) return read(0, size);
    const half = MOST_LOG_BYTES / 2;
    const [head, tail] = [read(0, half), read(size - half, half)];
    return `${head.slice(0, head.lastIndexOf("\n") + 1)}[…]${tail.slice(tail.indexOf("\n") >>> 0)}`;
  } finally {
    closeSync(file);
  }
}
