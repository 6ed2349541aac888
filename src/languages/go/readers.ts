import * as z from "zod";
import { parsedJson } from "../../system/json.js";
import { appended, detached, type Place, type Reader, type Report, type ReportedTest } from "../report.js";

const MOST_OPEN = 5000;
const MOST_PLACES = 50;
/** How `t.Error` and `t.Log` begin, and a frame of a panic's stack. */
const LOGGED = /^ +(\S+_test\.go):(\d+):/;
const PANIC_FRAME = /^\t(.+_test\.go):(\d+)( \+0x\w+)?$/;
const FRAME = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):|(PASS|FAIL)$|(ok {2}|FAIL)\t)/;
const STATUSES = new Map<string, ReportedTest["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

/** One package's run. Only a failure's output is kept. */
class GoPackage {
  private readonly running = new Map<string, string>();
  private readonly places = new Map<string, Place[]>();
  private readonly settled: ReportedTest[] = [];
  private lastFailed: ReportedTest | undefined;
  private output = "";
  private failed = false;
  private panicked = false;

  constructor(private readonly report: Report) {
    report.begin();
  }

  start(test: string): void {
    if (this.running.size < MOST_OPEN) this.running.set(detached(test, 1000), "");
  }

  print(test: string | undefined, text: string): void {
    const line = text.trimEnd();
    if (FRAME.test(line)) return;
    this.panicked ||= line.startsWith("panic: ");
    if (test !== undefined && this.running.has(test)) this.running.set(test, appended(this.running.get(test), line));
    else this.output = appended(this.output, line);
    this.notePlace(test ?? "", line);
  }

  private notePlace(test: string, text: string): void {
    const [, file, line] = LOGGED.exec(text) ?? (this.panicked ? PANIC_FRAME.exec(text) : null) ?? [];
    if (!file) return;
    const place = { file: detached(file, 1000), line: Number(line) };
    const places = this.places.get(test) ?? [];
    // A panic's stack lists the outermost frame last, and `-v` prints it after the test's verdict.
    const isFrame = text.startsWith("\t");
    if (isFrame && !this.running.has(test) && this.lastFailed) this.lastFailed.places = [place];
    else if (!this.running.has(test) || places.length >= MOST_PLACES) return;
    else this.places.set(test, isFrame ? [place] : [...places, place]);
  }

  settle(test: string, status: ReportedTest["status"]): void {
    const name = test.split("/")[0] ?? test;
    const [message, places] = [this.running.get(test), this.places.get(test)];
    const added = this.report.add({ titles: [test], name, status, message, places });
    if (added) this.settled.push(added);
    if (status === "failed") this.lastFailed = added;
    this.places.delete(test);
    this.failed ||= status === "failed";
    this.running.delete(test);
  }

  close(name: string, passed: boolean): void {
    const unfinished = [...this.running.keys()].filter((test) => !test.startsWith("Benchmark"));
    for (const test of unfinished) this.settle(test, "failed");
    for (const { titles, places = [] } of this.settled) {
      titles.unshift(name);
      for (const place of places) if (!/[\\/]/.test(place.file)) place.file = `${name}/${place.file}`;
    }
    if (!passed && !this.failed) {
      this.report.add({ titles: [name], name, status: "failed", message: this.output, synthetic: true });
    }
    this.report.finish(unfinished.length === 0 && (passed || !this.panicked));
  }
}

/** Reads the lines of `go test -json`. */
export function goJsonReader(report: Report): Reader {
  const packages = new Map<string, GoPackage>();
  return {
    read(line) {
      if (!line.startsWith('{"Time":') && !line.startsWith('{"Action":')) return;
      const event = eventSchema.safeParse(parsedJson(line)).data;
      if (!event?.Package || packages.size > MOST_OPEN) return void (packages.size > 0 && report.damage());
      const run = packages.get(event.Package) ?? new GoPackage(report);
      packages.set(event.Package, run);
      const status = STATUSES.get(event.Action);
      if (event.Action === "run" && event.Test) run.start(event.Test);
      else if (event.Output) run.print(event.Test, event.Output);
      else if (status && event.Test) run.settle(event.Test, status);
      else if (status) {
        run.close(event.Package, status !== "failed");
        packages.delete(event.Package);
      }
    },
    end() {},
  };
}

/** Reads the lines of `go test -v`, for where the JSON cannot be had. */
export function goVerboseReader(report: Report): Reader {
  let run: GoPackage | undefined;
  let current: string | undefined;
  return {
    read(line) {
      const frame = /^=== (RUN|CONT|NAME) +(\S*)$/.exec(line);
      if (frame) {
        current = frame[2] || undefined;
        if (frame[1] !== "RUN" || !current) return;
        run ??= new GoPackage(report);
        return run.start(current);
      }
      const [, verdict, name] = /^(ok {2}|FAIL)\t(\S+)[\t ]/.exec(line) ?? [];
      if (name && (run || line.endsWith(" failed]"))) {
        (run ?? new GoPackage(report)).close(name, verdict !== "FAIL");
        run = undefined;
      }
      if (!run) return;
      const [, word = "", test] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
      const status = STATUSES.get(word.toLowerCase());
      if (test && status) run.settle(test, status);
      else run.print(current, line);
    },
    end() {},
  };
}
