import { mkdirSync } from "node:fs";
import { openServices } from "../checks/services.js";
import type { Limits } from "../config/schema.js";
import { type EventOf, JOURNAL_VERSION, journalEventSchema } from "../run/events.js";
import { dropStaleMessages } from "../run/journal/inbox.js";
import { JournalReader } from "../run/journal/reader.js";
import { neverBegun, newRunId, type RunFiles, runFiles, type StoredRun } from "../run/journal/store.js";
import { JournalWriter } from "../run/journal/writer.js";
import { initialState, type RunState } from "../run/state.js";
import { UsageError } from "../system/errors.js";
import type { Repo } from "../system/git/types.js";
import { lockHolder, tryLock } from "../system/process/lock.js";
import { ensureGafferDir } from "../system/project-files.js";
import type { Secrets } from "../system/secrets/index.js";
import { Run } from "./run.js";

export type RunStart = Pick<
  EventOf<"run.started">,
  "kind" | "goal" | "input" | "base" | "baseBranch" | "follows" | "config" | "options" | "checks" | "plan"
>;

/** Writes a new run's first line, and holds its lock. */
export function createRun(repo: Repo, start: RunStart, secrets: Secrets): Promise<Run> {
  const id = newRunId();
  const files = runFiles(repo.root, id);
  ensureGafferDir(repo.root, "runs", id);
  return locked(repo, id, files, secrets, () => {
    const first = journalEventSchema.parse({
      seq: 1,
      at: Date.now(),
      workedMs: 0,
      type: "run.started",
      version: JOURNAL_VERSION,
      run: id,
      ...start,
    });
    if (first.type !== "run.started") throw new Error("a journal begins with run.started");
    const journal = new JournalWriter(files.journal, 0);
    journal.append([first]);
    return { state: initialState(first), journal, limits: first.config.limits };
  });
}

/** Takes the lock of a run that no process is working on. `limits` are laid over its own. */
export function openRun(repo: Repo, stored: StoredRun, secrets: Secrets, limits: Partial<Limits> = {}): Promise<Run> {
  const { id, files } = stored;
  if (lockHolder(files.lock) === null) dropStaleMessages(files);
  return locked(repo, id, files, secrets, () => {
    // A live writer may have taken back a line that it could not flush.
    const { state, bytes } = (stored.isLive ? new JournalReader(files.journal) : stored.reader).catchUp();
    if (!state) throw neverBegun(id);
    return { state, journal: new JournalWriter(files.journal, bytes), limits: { ...state.limits, ...limits } };
  });
}

async function locked(
  repo: Repo,
  id: string,
  files: RunFiles,
  secrets: Secrets,
  load: () => { state: RunState; journal: JournalWriter; limits: Limits },
): Promise<Run> {
  const lock = tryLock(files.lock);
  if (!lock) {
    throw new UsageError(
      `Run ${id} is live in process ${lockHolder(files.lock)?.pid ?? "unknown"}.`,
      "Watch it with `gaffer status`, or talk to it with `gaffer say`.",
    );
  }
  try {
    const { state, journal, limits } = load();
    mkdirSync(files.logs, { recursive: true });
    const services = await openServices(
      { run: id, repo, config: state.start.config, limits, files },
      id,
      state.start.base,
      secrets,
    );
    return new Run(services, state, journal, () => lock.release());
  } catch (error) {
    lock.release();
    throw error;
  }
}
