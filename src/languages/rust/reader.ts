import { detached, type Reader, type Report, type ReportedTest } from "../report.js";

const TARGET = /^ +Running (?:unittests )?(\S+) \(.*[\\/]([^\\/]+)-[0-9a-f]{16}(?:\.exe)?\)$/;
/** With `--verbose`, Cargo prints the test program's command line, and not its source. */
const COMMAND = /^ +Running `.*[\\/]([^\\/\s]+)-[0-9a-f]{16}(?:\.exe)?['"]?(?: [^\\/]*)?`$/;
const SUMMARY = /^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured;/;
const PANIC = /^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):\d+:$/;
const FRAME = /^ +at (.+):(\d+):\d+$/;
const VERDICT = /^(ok$|FAILED$|ignored(?:$|, ))/;

/** Reads the lines of `cargo test`, which has no machine-readable report on stable Rust. Its summary checks them. */
export function cargoReader(report: Report): Reader {
  let target: string[] = [];
  let run: { seen: number; failures: Map<string, ReportedTest | undefined> } | undefined;
  let awaited: string | undefined;
  let explaining: ReportedTest | undefined;
  const framed = new WeakSet<ReportedTest>();
  let previous = "";

  /** The frame of the test's own function, or failing a backtrace the panic itself, if that is in the target's file. */
  function notePlace(test: ReportedTest, text: string): void {
    const title = test.titles.at(-1);
    const [, panicFile, panicLine] = PANIC.exec(text) ?? [];
    const isOwnFrame = [`::${title}`, `::${title}::{{closure}}`].some((symbol) => previous.endsWith(symbol));
    const [, file, line] = (isOwnFrame && FRAME.exec(text)) || [];
    // The closure that the test harness wraps around the function comes after it, and points at its signature.
    if (file && !framed.has(test)) {
      test.places = [{ file: detached(file, 1000), line: Number(line) }];
      framed.add(test);
    } else if (panicFile && test.titles[0]?.endsWith(`(${/(src|tests)\/.*/.exec(panicFile)?.[0]})`)) {
      test.places ??= [{ file: detached(panicFile, 1000), line: Number(panicLine) }];
    }
    previous = text;
  }

  function settle(title: string, verdict: string): void {
    if (!run) return;
    const status = verdict === "ok" ? "passed" : verdict === "FAILED" ? "failed" : "skipped";
    const path = title.replace(/ - (should panic|compile fail|compile)$/, "");
    const [, file, item] = /^(\S+) - (.*?) ?\(line \d+\)$/.exec(path) ?? [];
    const name = (item ?? path).split("::").at(-1) ?? path;
    const test = report.add({ titles: [...target, item ?? path], name, file, status });
    if (test && status === "failed") run.failures.set(detached(path, 1000), test);
    run.seen++;
    awaited = undefined;
  }

  /** The test program died, or was told to exit, before its summary. */
  function abandon(): void {
    if (!run) return;
    if (awaited) settle(awaited, "FAILED");
    report.finish(false);
    run = undefined;
  }

  return {
    read(line) {
      const [, source, crate] = TARGET.exec(line) ?? /^ +(Doc-tests) (\S+)$/.exec(line) ?? [];
      const name = source ? `${crate} (${source.replaceAll("\\", "/")})` : COMMAND.exec(line)?.[1];
      if (name) {
        abandon();
        target = [detached(name, 300)];
      } else if (target.length > 0 && !run && /^running \d+ tests?$/.test(line)) {
        report.begin();
        run = { seen: 0, failures: new Map() };
        explaining = undefined;
      }
      const summary = SUMMARY.exec(line);
      // These tests were not read, so a report of the others is not the whole.
      if (!run) return void (summary && report.damage());
      if (summary) {
        report.finish(summary.slice(1, 4).reduce((sum, count) => sum + Number(count), 0) === run.seen);
        run = undefined;
        awaited = undefined;
        return;
      }
      const failure = /^---- (.+) stdout ----$/.exec(line)?.[1];
      if (failure || line === "failures:") explaining = run.failures.get(failure ?? "");
      else if (explaining) {
        report.explain(explaining, line);
        notePlace(explaining, line);
      } else {
        // With one thread the verdict comes after whatever the test prints.
        const [, title = awaited, rest = line] = /^test (.+?) \.\.\. ?(.*)$/.exec(line) ?? [];
        const verdict = VERDICT.exec(rest)?.[1];
        if (title && verdict) settle(title, verdict);
        else if (!rest.startsWith("bench:")) awaited = title;
      }
    },
    end: abandon,
  };
}
