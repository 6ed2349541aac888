// `.gaffer/hud/` holds one small file for each run that is live or wants attention. A status line reads it many times
// a minute, so this module imports nothing that is slow to load.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../system/errors.js";
import { isRecord } from "../../system/json.js";
import type { ProcessIdentity } from "../../system/process/identity.js";
import { LINUX, procLink, readStat } from "../../system/process/table.js";
import { type HudSnapshot, isSnapshot } from "../hud/snapshot.js";

export interface HudFile {
  snapshot: HudSnapshot;
  writer: ProcessIdentity;
}

/** A live run writes its file at least this often. */
export const HUD_PULSE_MS = 5000;
const SILENCE_MS = 60_000;
const MOST_RUNS = 20;
const LARGEST_FILE = 16 * 1024;

const folderOf = (root: string) => join(root, ".gaffer", "hud");

export const hudPath = (root: string, run: string): string => join(folderOf(root), `${run}.json`);

/** Live runs, then those that wait, then the others; of each, the newest first. Whatever is damaged is left out. */
export function readHud(root: string): HudSnapshot[] {
  const names = orNull(() => readdirSync(folderOf(root))) ?? [];
  const rank = ({ state }: HudSnapshot) => (state === "running" ? 0 : state === "waiting" ? 1 : 2);
  return names
    .filter((name) => name.endsWith(".json"))
    .sort()
    .slice(-MOST_RUNS)
    .reverse()
    .flatMap((name) => orNull(() => readSnapshot(root, name)) ?? [])
    .sort((one, other) => rank(one) - rank(other));
}

function readSnapshot(root: string, name: string): HudSnapshot | null {
  const path = join(folderOf(root), name);
  const stat = statSync(path);
  if (!stat.isFile() || stat.size > LARGEST_FILE) return null;
  const file: unknown = JSON.parse(readFileSync(path, "utf8"));
  if (!isRecord(file) || !isSnapshot(file.snapshot) || !isRecord(file.writer)) return null;
  const { snapshot, writer } = file;
  if (`${snapshot.run}.json` !== name || !existsSync(join(root, ".gaffer", "runs", snapshot.run))) return null;
  if (snapshot.state !== "running" || isWriting(writer, Date.now() - stat.mtimeMs < SILENCE_MS)) return snapshot;
  return { ...snapshot, state: "interrupted", turns: 0, workers: 0 };
}

/** Only Linux tells a reused pid without another program being started. Elsewhere the pulse tells it. */
function isWriting({ pid, start, namespace }: Record<string, unknown>, hasPulse: boolean): boolean {
  if (typeof pid !== "number" || pid <= 0) return false;
  if (namespace !== procLink("self/ns/pid")) return hasPulse;
  if (LINUX && start) {
    const entry = readStat(pid);
    return entry !== null && entry.start === start && !entry.zombie;
  }
  try {
    return process.kill(pid, 0) && hasPulse;
  } catch (error) {
    return codeOf(error) !== "ESRCH" && hasPulse;
  }
}

function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
