import { statfsSync } from "node:fs";
import { RecoverableError, type UsageError } from "./errors.js";

const MB = 1024 * 1024;
const FULL_BELOW_BYTES = MB;
/** A program that ran out of space often removes what it had written, so its word counts on a disk that is merely low. */
const LOW_BELOW_BYTES = 1024 * MB;
const FULL_BELOW_INODES = 16;
/** The last is git's, which gives no cause when a checkout fails. */
const OUT_OF_SPACE =
  /ENOSPC|no space left on device|not enough space on the disk|disk is full|error: unable to write file/i;

function isFull(folder: string, leastBytes: number): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    // File systems that keep no such count give a total of zero.
    return (blocks > 0 && bavail * bsize < leastBytes) || (files > 0 && ffree < FULL_BELOW_INODES);
  } catch {
    return false;
  }
}

/** The fault, where one of these folders is on a full disk. `output` is that of the program which failed. */
export function fullDisk(folders: readonly string[], output = ""): UsageError | null {
  const leastBytes = OUT_OF_SPACE.test(output) ? LOW_BELOW_BYTES : FULL_BELOW_BYTES;
  const full = folders.find((folder) => isFull(folder, leastBytes));
  if (full === undefined) return null;
  return new RecoverableError(`The disk that holds ${full} is full.`, "Free some disk space, then");
}
