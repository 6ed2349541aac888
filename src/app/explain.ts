import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf, UsageError } from "../system/errors.js";
import { isRecord } from "../system/json.js";

const NOT_WRITABLE =
  "An agent or a check that gaffer started may only read the checkout and gaffer's files, and cannot start, answer or steer runs. Anyone else needs a checkout and a GAFFER_HOME that they can write to.";

const CURES: Record<string, string> = {
  ENOSPC: "Free some disk space, and try again.",
  EACCES: "Check who owns that path and may write to it.",
  EROFS: NOT_WRITABLE,
  // What macOS's sandbox gives for a write.
  EPERM: NOT_WRITABLE,
};

/** Any error as a cause and a cure. `otherwise` is the cure for one that gaffer does not know. */
export function explain(error: unknown, otherwise: string): UsageError {
  if (error instanceof UsageError) return error;
  return new UsageError(messageOf(error), CURES[causeOf(error) ?? ""] ?? otherwise);
}

function causeOf(error: unknown): string | undefined {
  // Git's errors have no code.
  if (/Read-only file system|Operation not permitted/.test(messageOf(error))) return "EROFS";
  // Node's recursive mkdir says ENOENT where the file system is read-only.
  if (codeOf(error) === "ENOENT" && isRecord(error) && error.syscall === "mkdir" && typeof error.path === "string")
    return whyNotWritable(error.path);
  return codeOf(error);
}

/** Asks of the nearest folder that exists. */
function whyNotWritable(path: string): string | undefined {
  try {
    accessSync(path, constants.W_OK);
    return undefined;
  } catch (error) {
    return codeOf(error) === "ENOENT" && dirname(path) !== path ? whyNotWritable(dirname(path)) : codeOf(error);
  }
}
