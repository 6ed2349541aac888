import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../system/errors.js";
import { lockHolder } from "../../system/process/lock.js";
import { gafferPath } from "../../system/project-files.js";
import { oneLine } from "../../system/text.js";
import type { RunState } from "../state.js";
import { readJournal } from "./checkpoint.js";
import type { JournalReader } from "./reader.js";

/** Where a run keeps its files. */
export function runFiles(root: string, id: string) {
  const folder = gafferPath(root, "runs", id);
  return {
    folder,
    journal: join(folder, "journal.jsonl"),
    lock: join(folder, "lock"),
    inbox: join(folder, "inbox"),
    processes: join(folder, "processes"),
    /** Transcripts, check output and cached results: all that `clean` may remove. */
    logs: join(folder, "logs"),
    checkpoint: join(folder, "logs", "checkpoint"),
  };
}
export type RunFiles = ReturnType<typeof runFiles>;

export const transcriptPath = (files: RunFiles, call: number): string => join(files.logs, `call-${call}.jsonl`);

/** Ids sort by the time at which their runs started. */
export function newRunId(now = new Date()): string {
  const time = now.toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
  return `${time}-${now.getMilliseconds().toString(36).padStart(2, "0")}${randomBytes(1).toString("hex")}`;
}

/** Newest first. */
export function runIds(root: string): string[] {
  const folder = gafferPath(root, "runs");
  const ids = existsSync(folder) ? readdirSync(folder) : [];
  return ids
    .filter((id) => existsSync(runFiles(root, id).journal))
    .sort()
    .reverse();
}

export interface StoredRun {
  id: string;
  files: RunFiles;
  state: RunState;
  /** A process holds its lock. */
  isLive: boolean;
  /** It goes on from where `state` stands. */
  reader: JournalReader;
}

/** Null for a run that was killed before its first line was written. */
export function readRun(root: string, id: string): StoredRun | null {
  const files = runFiles(root, id);
  // Asked first, so that a run which ends in between is seen as finished and never as interrupted.
  const isLive = lockHolder(files.lock) !== null;
  const reader = readJournal(files);
  return reader.state && { id, files, state: reader.state, isLive, reader };
}

/** The run with this id, or the only one whose id ends so. */
export function namedRun(root: string, name: string): StoredRun {
  const ids = runIds(root);
  const matches = ids.includes(name) ? [name] : ids.filter((id) => name !== "" && id.endsWith(name));
  const [id] = matches;
  if (id === undefined || matches.length > 1)
    throw new UsageError(`There is no run "${oneLine(name, 80)}" in this repo.`, "`gaffer runs` lists them.");
  const run = readRun(root, id);
  if (!run) throw neverBegun(id);
  return run;
}

export const neverBegun = (id: string): UsageError =>
  new UsageError(`Run ${id} was killed before it had begun.`, "Start a new one with `gaffer run`.");
