import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { codeOf, messageOf, UsageError } from "../errors.js";

export const MEGABYTE = 1024 * 1024;
/** A plan of 10,000 tasks takes about half of this. A parser needs a hundred times a file's size in memory. */
export const MAX_FILE_BYTES = 4 * MEGABYTE;

/** A byte-order mark decides. Windows-1252 is what Windows' own tools save, and stored files must go on opening. */
const decode = (bytes: Buffer): string => legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");

/** A text file as people save it, with `\n` line ends and no byte-order mark. `what` names it in errors: "plan file". */
export const readUserText = (path: string, what: string): string => plainText(readTextAsSaved(path, what));

export const plainText = (text: string): string => text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");

/** The same with its own line ends and byte-order mark, for a file that will be written back. */
export function readTextAsSaved(path: string, what: string, mostBytes = MAX_FILE_BYTES): string {
  const bytes = readBytes(path, what, mostBytes);
  const text = decode(bytes);
  const refuse = (problem: string) =>
    new UsageError(`The ${what} ${path} ${problem}.`, "Save it as plain text, in UTF-8.");
  if (looksBinary(text)) throw refuse("is not a text file, or is in UTF-16 with no byte-order mark");
  // Read as one encoding, the letters of the other would be garbled, and a notepad is written back.
  if (!getBOMEncoding(bytes) && !isUtf8(bytes) && /[\u0080-\ufffc]/.test(bytes.toString()))
    throw refuse("is partly UTF-8 and partly in another encoding");
  // DOS tools end a file with Ctrl-Z.
  return (getBOMEncoding(bytes) ? "\ufeff" : "") + (text.endsWith("\u001a") ? text.slice(0, -1) : text);
}

/** As much of a file as can be decoded, where missing the rest would do more harm than misreading a letter. */
export const readTextLoosely = (path: string): string => plainText(decode(readBytes(path, "file", MAX_FILE_BYTES)));

function readBytes(path: string, what: string, mostBytes: number): Buffer {
  const refuse = (problem: string, cure: string) => new UsageError(`The ${what} ${path} ${problem}.`, cure);
  const tooLarge = () =>
    refuse(`is larger than the limit of ${mostBytes / MEGABYTE} MB`, "Check that it is the right file, or shorten it.");
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const { size } = fstatSync(file);
    if (size > mostBytes) throw tooLarge();
    // A pipe has no size, so the limit also holds while reading.
    const chunks: Buffer[] = [];
    for (let total = 0; total <= mostBytes; ) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, 65_536));
      const length = readSync(file, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(length < chunk.length ? Buffer.from(chunk.subarray(0, length)) : chunk);
      total += length;
    }
    throw tooLarge();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const code = codeOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") throw refuse("does not exist", "Check the path and its spelling.");
    if (code === "EISDIR") throw refuse("is a folder", "It must be a text file.");
    throw refuse(
      `cannot be read (${code ?? messageOf(error)})`,
      "Check its path and that you have permission to read it.",
    );
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function looksBinary(text: string): boolean {
  const sample = text.slice(0, 4096);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it counts
  const controls = sample.match(/[\u0001-\u0008\u000e-\u0019]/g)?.length ?? 0;
  return text.includes("\0") || controls > 2 + sample.length / 50;
}
