import { clip } from "../system/text.js";

export const MOST_TESTS = 150_000;
const MOST_TITLE_CHARACTERS = 18_000_000;
const MOST_MESSAGES = 1000;
/** More than is shown, so that a secret is still whole when the message is masked. */
export const RAW_MESSAGE_LENGTH = 3000;

export interface Place {
  file: string;
  line: number;
}

/** A `TestResult`, before it has an id. */
export interface ReportedTest {
  name: string;
  file?: string;
  status: "passed" | "failed" | "skipped";
  message?: string;
  line?: number;
  synthetic?: boolean;
  /** Where it may have failed, the likeliest first, from a runner that cannot give the `line` itself. */
  places?: Place[];
  /** Its place in its file or package, outermost first, ending in its own title. */
  titles: string[];
}

/** Takes text piece by piece, in bounded memory, and never throws. */
export interface Reader {
  read(text: string): void;
  end(): void;
}

/** A copy that does not keep alive the long line that it was cut from. */
export const detached = (text: string, length: number): string => ` ${clip(text, length)}`.slice(1);

/** Neighbouring tests mostly have the same file and outer titles, of which one copy is enough. */
const reused = (text: string, neighbour: string | undefined): string =>
  text === neighbour ? neighbour : detached(text, 1000);

export const appended = (message: string | undefined, line: string): string =>
  message && message.length >= RAW_MESSAGE_LENGTH
    ? message
    : detached(message ? `${message}\n${line}` : line, RAW_MESSAGE_LENGTH);

/** What readers found. Each `begin` needs its `finish`, or the report counts as cut off. */
export class Report {
  readonly tests: ReportedTest[] = [];
  /** Where the runner may have run, the likeliest first. */
  folders: readonly string[] = [];
  begun = false;
  private open = 0;
  private damaged = false;
  private messages = 0;
  private characters = 0;

  get complete(): boolean {
    return this.open === 0 && !this.damaged;
  }

  begin(): void {
    this.begun = true;
    this.open++;
  }

  finish(whole = true): void {
    this.open--;
    if (!whole) this.damage();
  }

  damage(): void {
    this.damaged = true;
  }

  add({ titles, name, file, status, message, line, places, synthetic }: ReportedTest): ReportedTest | undefined {
    this.characters += titles.reduce((sum, title) => sum + Math.min(title.length, 1000), 0);
    if (this.tests.length >= MOST_TESTS || this.characters > MOST_TITLE_CHARACTERS) return void this.damage();
    const last = this.tests.at(-1);
    const kept = titles.map((title, at) => reused(title, last?.titles[at]));
    const test: ReportedTest = {
      titles: kept,
      name: name === titles.at(-1) ? (kept.at(-1) ?? name) : detached(name, 1000),
      status,
      file: file ? reused(file, last?.file) : undefined,
    };
    if (synthetic) test.synthetic = true;
    if (status === "failed" && line) test.line = line;
    if (status === "failed" && places?.length && this.messages < MOST_MESSAGES) {
      test.places = places.map((place) => ({ ...place, file: detached(place.file, 1000) }));
    }
    this.tests.push(test);
    if (message) this.explain(test, message);
    return test;
  }

  /** Adds a line to a failure's message. */
  explain(test: ReportedTest | undefined, line: string): void {
    if (test?.status !== "failed" || (!test.message && ++this.messages > MOST_MESSAGES)) return;
    test.message = appended(test.message, line);
  }
}
