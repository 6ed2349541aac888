// Reading what has been added to a file that another process may be appending to.
import { isAscii } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { parsedJson } from "../../system/json.js";

/** Small enough to stay among the heap's short-lived objects. */
const PIECE_BYTES = 64 * 1024;

function withFile<T>(path: string, read: (file: number, size: number) => T): T {
  const file = openSync(path, "r");
  try {
    return read(file, fstatSync(file).size);
  } finally {
    closeSync(file);
  }
}

export const readFrom = (path: string, offset: number): Buffer =>
  withFile(path, (file, size) => {
    const buffer = Buffer.allocUnsafe(Math.max(0, size - offset));
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
  });

/** Visits the bytes up to `end`, or as many of them as there are. */
export function eachPiece(path: string, end: number, visit: (piece: Buffer) => void): void {
  withFile(path, (file, size) => {
    const [buffer, last] = [Buffer.allocUnsafe(PIECE_BYTES), Math.min(end, size)];
    for (let at = 0; at < last; at += PIECE_BYTES)
      visit(buffer.subarray(0, readSync(file, buffer, 0, Math.min(PIECE_BYTES, last - at), at)));
  });
}

/**
 * Visits what each whole line from this byte on holds (undefined where it is not JSON), with the byte at which the next
 * begins. Nothing follows one that `isLast`.
 */
export function eachJsonLine(
  path: string,
  offset: number,
  visit: (value: unknown, end: number, isLast: boolean) => void,
): void {
  withFile(path, (file, size) => {
    let buffer = Buffer.allocUnsafe(PIECE_BYTES);
    for (let at = offset; at < size; ) {
      const piece = buffer.subarray(0, readSync(file, buffer, 0, Math.min(buffer.length, size - at), at));
      // One character for each byte, so that it gives the offsets.
      const bytes = piece.toString("latin1", 0, piece.lastIndexOf(10) + 1);
      const lines = (isAscii(piece) ? bytes : piece.toString("utf8", 0, bytes.length)).split("\n").slice(0, -1);
      let end = 0;
      for (const value of valuesOf(lines)) {
        end = bytes.indexOf("\n", end) + 1;
        visit(value, at + end, at + end === size);
      }
      if (piece.length < buffer.length) return;
      if (end === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      at += end;
    }
  });
}

/**
 * V8 parses objects of one shape faster as an array, though only one by one do they show which line is damaged. A line
 * end that has changed places with a comma may go unseen, which alters no value.
 */
function valuesOf(lines: readonly string[]): unknown[] {
  const values = parsedJson(`[${lines.join()}]`);
  return Array.isArray(values) && values.length === lines.length ? values : lines.map(parsedJson);
}
