import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { codeOf, messageOf, UsageError } from "../errors.js";

export const MEGABYTE = 1024 * 1024;
/** A plan of 10,000 tasks takes about half of this. A parser needs a hundred times a file's size in memory. */
export const MAX_FILE_BYTES = 4 * MEGABYTE;

// Where Windows-1252 differs from Latin-1. Some Node releases' TextDecoder takes the one for the other.
const WINDOWS_1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";

/** A text file as people save it, with `\n` line ends and no byte-order mark. `what` names it in errors: "plan file". */
export const readUserText = (path: string, what: string): string => plainText(readTextAsSaved(path, what));

export const plainText = (text: string): string => text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");

/** The same with its own line ends and byte-order mark, for a file that will be written back. */
export function readTextAsSaved(path: string, what: string, mostBytes = MAX_FILE_BYTES): string {
  const text = decode(readBytes(path, what, mostBytes));
  if (text === null || looksBinary(text)) {
    throw new UsageError(`The ${what} ${path} is not a text file.`, "Save it as plain text, in UTF-8.");
  }
  // DOS tools end a file with Ctrl-Z.
  return text.endsWith("\u001a") ? text.slice(0, -1) : text;
}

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

function decode(bytes: Buffer): string | null {
  const order = utf16Order(bytes);
  if (order) {
    if (bytes.length % 2) return null;
    const text = (order === "big" ? bytes.swap16() : bytes).toString("utf16le");
    return /\p{Cs}/u.test(text) ? null : text;
  }
  if (isUtf8(bytes)) return bytes.toString("utf8");
  // Line by line, since one program may have added to what another saved.
  return bytes.toString("latin1").replace(/[^\r\n]+/g, (line) => {
    const own = Buffer.from(line, "latin1");
    if (isUtf8(own)) return own.toString("utf8");
    return line
      .replace(/^ï»¿/, "\ufeff")
      .replace(/[\u0080-\u009f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
  });
}

/** Without a mark, UTF-16 shows in the zero half of each ASCII character. */
function utf16Order(bytes: Buffer): "little" | "big" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "little";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "big";
  const sample = bytes.subarray(0, 4096);
  const zeros = (parity: number) => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) <= Math.max(sample.length / 50, 3 * Math.min(even, odd))) return undefined;
  return odd > even ? "little" : "big";
}

function looksBinary(text: string): boolean {
  const sample = text.slice(0, 4096);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it counts
  const controls = sample.match(/[\u0001-\u0008\u000e-\u0019]/g)?.length ?? 0;
  return text.includes("\0") || controls > 2 + sample.length / 50;
}
