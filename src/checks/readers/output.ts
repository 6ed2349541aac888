import { type Reader, Report } from "../../languages/report.js";
import { FORMATS } from "../../languages/table.js";
import { Diagnostics } from "./diagnostics.js";
import { Folders } from "./folders.js";
import { Summary } from "./summary.js";
import { tapReader } from "./tap.js";

const LAST_LINES = 60;
const ALARM_LINES = 24;
const ALARM = /(error|exception|fail(ed|ure)?|panic(ked)?|fatal|expected|not found|cannot)\b/i;

/** Everything that can be read from what a check prints. */
export class Output {
  /** In runners' own formats. */
  readonly own = new Map(FORMATS.map((format) => [format, new Report()]));
  readonly tap = new Report();
  readonly summary = new Summary();
  readonly diagnostics = new Diagnostics();
  /** The first lines that speak of an error, each with the two after it. */
  readonly alarms: string[] = [];
  /** The TAP came from node:test. */
  nodeTap = false;
  private recent: string[] = [];
  private following = 0;
  private readonly folders = { stdout: new Folders(), stderr: new Folders() };
  private readonly anyStream = this.readersOf("anyStream");
  private readonly stdout = [...this.readersOf("stdout"), tapReader(this.tap)];

  get lastLines(): string[] {
    return this.recent.slice(-LAST_LINES);
  }

  /** Takes a line that is already masked, printable and of bounded length. */
  read(printed: string, stream: "stdout" | "stderr" = "stdout"): void {
    const { text: line, folder } = this.folders[stream].read(printed);
    for (const reader of this.anyStream) reader.read(line);
    if (stream === "stdout") for (const reader of this.stdout) reader.read(line);
    this.summary.read(line);
    this.diagnostics.read(line, folder);
    this.nodeTap ||= line.startsWith("  duration_ms: ");
    if (line.trim() !== "") this.remember(printed);
  }

  end(): void {
    for (const reader of [...this.anyStream, ...this.stdout]) reader.end();
  }

  private readersOf(source: "stdout" | "anyStream"): Reader[] {
    return [...this.own].flatMap(([format, report]) => format[source]?.map((reader) => reader(report)) ?? []);
  }

  private remember(line: string): void {
    if (this.recent.push(line) > 2 * LAST_LINES) this.recent = this.lastLines;
    if (this.alarms.length >= ALARM_LINES) return;
    if (ALARM.test(line)) this.following = 3;
    if (this.following-- > 0) this.alarms.push(line);
  }
}
