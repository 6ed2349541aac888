import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, truncateSync, writeFileSync } from "node:fs";
import { messageOf, RecoverableError, UsageError } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import type { JournalEvent } from "../events.js";

/** Something outside the journal is about to depend on these: money, a ref, or what the user is told. */
const FLUSHED = /^(run|stop|question|branch|wip)\.|^call\.(started|finished)$|^task\.landed$/;

/** The journal's one writer. The caller holds the run's lock. */
export class JournalWriter {
  private readonly file: number;

  /** `bytes` is where the last sound line ends: a torn one after it is dropped. */
  constructor(
    private readonly path: string,
    private bytes: number,
  ) {
    this.file = openSync(path, "a");
    truncateSync(path, bytes);
  }

  /** Writes all of these events or none. */
  append(events: readonly JournalEvent[]): void {
    const name = events[0]?.type;
    const lines = Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
    // A process that cannot be seen from elsewhere, as in a container, loses its lock if it sleeps for long.
    if (fstatSync(this.file).size !== this.bytes) {
      throw new UsageError(
        `Something else has written to the journal ${this.path}, so this process leaves the run alone.`,
        "See where it stands with `gaffer status`.",
      );
    }
    try {
      writeFileSync(this.file, lines);
      if (events.some(({ type }) => FLUSHED.test(type))) fdatasyncSync(this.file);
    } catch (error) {
      ftruncateSync(this.file, this.bytes);
      throw new RecoverableError(
        `The journal ${this.path} could not be written: ${messageOf(error)}`,
        "Free some disk space or mend the folder's permissions, then",
      );
    }
    this.bytes += lines.length;
    failpoint(`after ${name}`);
  }

  close(): void {
    closeSync(this.file);
  }
}
