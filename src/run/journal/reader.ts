import { messageOf, UsageError } from "../../system/errors.js";
import { JOURNAL_VERSION, type JournalEvent } from "../events.js";
import { evolve } from "../evolve.js";
import { parseEvent } from "../parse-event.js";
import { initialState, type RunState } from "../state.js";
import { eachJsonLine } from "./growing-file.js";

/** Folds a journal into its state. It can be asked again as the journal grows, and reads only what is new. */
export class JournalReader {
  constructor(
    readonly path: string,
    /** Null until the first line is whole. */
    public state: RunState | null = null,
    /** Where the last sound line ends. What follows it is torn. */
    public bytes = 0,
  ) {}

  catchUp(visit?: (event: JournalEvent) => void): this {
    eachJsonLine(this.path, this.bytes, (value, end, isLast) => {
      const event = this.fold(value, isLast);
      if (!event) return;
      this.bytes = end;
      visit?.(event);
    });
    return this;
  }

  private fold(value: unknown, isLast: boolean): JournalEvent | null {
    const number = (this.state?.seq ?? 0) + 1;
    if (value === undefined) {
      if (isLast) return null;
      throw this.damage(number, "it is not JSON");
    }
    if (number === 1) this.checkVersion(value);
    const { data: event, error } = parseEvent(value);
    if (!event) throw this.damage(number, `${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
    if (event.seq !== number) throw this.damage(number, `it holds event ${event.seq}, so a line is missing or doubled`);
    try {
      if (this.state) evolve(this.state, event);
      else if (event.type === "run.started") this.state = initialState(event);
      else throw new Error("it does not start a run");
    } catch (cause) {
      throw this.damage(number, messageOf(cause));
    }
    return event;
  }

  private checkVersion(first: unknown): void {
    const version = typeof first === "object" && first !== null && "version" in first ? first.version : undefined;
    if (typeof version !== "number" || version <= JOURNAL_VERSION) return;
    throw new UsageError(
      `${this.path} has format version ${version}, and this gaffer reads up to version ${JOURNAL_VERSION}.`,
      "Upgrade gaffer to open this run.",
    );
  }

  private damage(line: number, why: string): UsageError {
    return new UsageError(
      `The journal ${this.path} is damaged at line ${line}: ${why}.`,
      "Nothing was changed, and the run's branch keeps its commits. Restore that line, or start a new run.",
    );
  }
}
