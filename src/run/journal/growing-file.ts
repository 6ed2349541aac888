// Reading what has been added to a file that another process may be appending to.
import { isAscii } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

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

/** Visits each whole line from this byte on, with the byte at which the next begins. Nothing follows one that `isLast`. */
export function eachLine(
  path: string,
  offset: number,
  visit: (line: string, end: number, isLast: boolean) => void,
): void {
  withFile(path, (file, size) => {
    let buffer = Buffer.allocUnsafe(PIECE_BYTES);
    for (let at = offset; at < size; ) {
      const piece = buffer.subarray(0, readSync(file, buffer, 0, Math.min(buffer.length, size - at), at));
      // Decoding many lines at once is faster, and needs one character for each byte.
      const [text, isPlain] = [piece.toString("latin1"), isAscii(piece)];
      let start = 0;
      for (let end = text.indexOf("\n"); end >= 0; start = end + 1, end = text.indexOf("\n", start)) {
        const line = isPlain ? text.slice(start, end) : piece.toString("utf8", start, end);
        visit(line, at + end + 1, at + end + 1 === size);
      }
      if (piece.length < buffer.length) return;
      if (start === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      at += start;
    }
  });
}
