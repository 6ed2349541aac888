import {
  chmodSync,
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { rmdir } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { codeOf } from "./errors.js";

const ABSENT = new Set(["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "EACCES", "EPERM"]);

/** Undefined where the file is missing, unreadable or of another kind. */
export function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (ABSENT.has(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined => ifThere(() => lstatSync(path, { throwIfNoEntry: false }));
export const textOf = (path: string): string | undefined => ifThere(() => readFileSync(path, "utf8"));
export const namesIn = (folder: string): string[] => ifThere(() => readdirSync(folder)) ?? [];

/** For a search, which goes on past any folder that it cannot list. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

const SECTOR_BYTES = 512;

/**
 * Writes over a small file of the same length, and says whether it could. One such write is whole or absent too, and
 * spares the flush by which a file system guards a rename.
 */
export function overwrite(path: string, text: string): boolean {
  const [present, length] = [statOf(path), Buffer.byteLength(text)];
  if (!present?.isFile() || present.nlink !== 1 || present.size !== length || length > SECTOR_BYTES) return false;
  writeFileSync(path, text, { flag: "r+" });
  return true;
}

/** Changes with every write, also one that puts the size and the modification time back. */
export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${stats.ino}` : "";

/** The same place under `to`, or undefined for a path that is not in `from`. */
export function moved(path: string, from: string, to: string): string | undefined {
  const rest = relative(from, path);
  return rest === ".." || rest.startsWith(`..${sep}`) || isAbsolute(rest) ? undefined : join(to, rest);
}

const SLICE_MS = 15;

/** Paces a long walk of synchronous calls, which are several times faster than the promised ones. */
export class Pace {
  private since = performance.now();

  constructor(readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await nextTurn();
    this.signal?.throwIfAborted();
    this.since = performance.now();
  }
}

/** Removes whatever is there, read-only folders too, and never follows a link. Another process may be removing it too. */
export async function remove(path: string, pace = new Pace()): Promise<void> {
  const stats = statOf(path);
  if (!stats) return;
  if (pace.due) await pace.rest();
  try {
    if (!stats.isDirectory()) return unlinkSync(path);
    if ((stats.mode & 0o700) !== 0o700) chmodSync(path, 0o700);
    for (const name of namesIn(path)) await remove(join(path, name), pace);
    await rmdir(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}
