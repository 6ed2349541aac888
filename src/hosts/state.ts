// What a host's model saves for itself. It lies apart from the journals, and no run ever reads it.

import { existsSync } from "node:fs";
import { UsageError } from "../system/errors.js";
import { isRecord } from "../system/json.js";
import { withLock } from "../system/process/lock.js";
import { ensureGafferDir, gafferPath, writeWhole } from "../system/project-files.js";
import { readUserText } from "../system/user-files/text.js";

const MOST_KILOBYTES = 64;

const statePath = (root: string) => gafferPath(root, "host-state.json");

export function readHostState(root: string): Record<string, unknown> {
  const path = statePath(root);
  const text = existsSync(path) ? readUserText(path, "saved state") : "{}";
  try {
    const state: unknown = JSON.parse(text);
    if (isRecord(state)) return state;
  } catch {
    // Refused below.
  }
  throw new UsageError(`${path} is not a JSON object.`, "Correct it or remove it.");
}

/** Sets a key, or removes it for null. Returns the keys that there now are. */
export function writeHostState(root: string, key: string, value: unknown): Promise<string[]> {
  ensureGafferDir(root);
  return withLock(gafferPath(root, "host-state.lock"), () => {
    const { [key]: _, ...others } = readHostState(root);
    const state = value === null ? others : { ...others, [key]: value };
    const text = `${JSON.stringify(state)}\n`;
    if (value !== null && Buffer.byteLength(text) > MOST_KILOBYTES * 1024)
      throw new UsageError(`Saved state is limited to ${MOST_KILOBYTES} KB in all.`, "Save less, or remove old keys.");
    writeWhole(statePath(root), text);
    return Object.keys(state);
  });
}
