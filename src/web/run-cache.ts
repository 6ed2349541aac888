import { statSync } from "node:fs";
import { basename } from "node:path";
import { JournalReader } from "../run/journal/reader.js";
import { runFiles, runIds, type StoredRun } from "../run/journal/store.js";
import { UsageError } from "../system/errors.js";
import { lockHolder } from "../system/process/lock.js";
import type { RunList, RunSummary } from "./api.js";
import { History } from "./history.js";
import { summaryOf } from "./run-view.js";

/** Of runs that are not live. */
const KEPT_IN_MEMORY = 4;

export interface FollowedRun extends StoredRun {
  history: History;
}

export class NotFound extends UsageError {}

/** A repo's runs. Each journal is read once, and after that only what has been added to it. */
export class RunCache {
  private readonly followed = new Map<string, { reader: JournalReader; history: History; isLive: boolean }>();
  private readonly summaries = new Map<string, { version: string; summary: RunSummary | null }>();
  private readonly handingOver = new Set<string>();

  constructor(private readonly root: string) {}

  list(most: number): RunList {
    const ids = runIds(this.root);
    const runs = ids.slice(0, most).flatMap((id) => this.summary(id) ?? []);
    return { repo: basename(this.root), runs, older: Math.max(0, ids.length - most) };
  }

  /** `id` may be anything: it is only compared with the runs that exist. */
  get(id: string): FollowedRun {
    const run = runIds(this.root).includes(id) ? this.follow(id) : null;
    if (!run) throw new NotFound("There is no such run in this repo.", "Pick one from the list.");
    return run;
  }

  /** While a run passes from this process to its own, nobody holds its lock, and yet it is not interrupted. */
  async whileHandingOver(id: string, work: () => Promise<unknown>): Promise<void> {
    this.handingOver.add(id);
    try {
      await work();
    } finally {
      this.handingOver.delete(id);
    }
  }

  private isLive(id: string): boolean {
    return this.handingOver.has(id) || lockHolder(runFiles(this.root, id).lock) !== null;
  }

  private follow(id: string): FollowedRun | null {
    const files = runFiles(this.root, id);
    // Asked first, so that a run which ends in between is seen as finished and never as interrupted.
    const isLive = this.isLive(id);
    const known = this.followed.get(id);
    const { reader, history } =
      known && known.reader.bytes <= statSync(files.journal).size
        ? known
        : { reader: new JournalReader(files.journal), history: new History() };
    // Put back only once it has been read, so that a damaged journal is read anew when it is mended.
    this.followed.delete(id);
    reader.catchUp((event) => reader.state && history.take(event, reader.state));
    this.followed.set(id, { reader, history, isLive });

    const idle = [...this.followed].filter(([, run]) => !run.isLive);
    for (const [old] of idle.slice(0, -KEPT_IN_MEMORY)) this.followed.delete(old);
    return reader.state && { id, files, state: reader.state, isLive, reader, history };
  }

  private summary(id: string): RunSummary | null {
    const file = statSync(runFiles(this.root, id).journal, { throwIfNoEntry: false });
    if (!file) return null;
    const version = `${file.size}:${file.mtimeMs}:${this.isLive(id)}`;
    const known = this.summaries.get(id);
    if (known?.version === version) return known.summary;

    let summary: RunSummary | null;
    try {
      const run = this.follow(id);
      summary = run && summaryOf(run);
    } catch {
      summary = {
        id,
        kind: "run",
        goal: id,
        standing: "damaged",
        startedAt: file.mtimeMs,
        percent: 0,
        costUsd: null,
        estimatedUsd: 0,
      };
    }
    this.summaries.set(id, { version, summary });
    return summary;
  }
}
