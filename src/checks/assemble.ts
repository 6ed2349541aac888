import { looksLikeTests } from "../languages/commands.js";
import type { Format } from "../languages/language.js";
import type { Report, ReportedTest } from "../languages/report.js";
import { runnersOf } from "../languages/table.js";
import { normalisePath } from "../system/paths.js";
import { oneLine, printable } from "../system/text.js";
import { digestOf, shortMessage } from "./digest.js";
import { type CheckedFiles, isAbsolute, type Locate, locator } from "./locate.js";
import type { Printed } from "./readers/diagnostics.js";
import type { Output } from "./readers/output.js";
import { relativiser } from "./relative.js";
import type { CheckResult, Diagnostic, TestResult } from "./result.js";
import { countsOf } from "./totals.js";
import { whyUnstartable } from "./unstartable.js";

export interface CheckTraces {
  command: string;
  log: string;
  exit: { code: number | null; signal: string | null; timedOut: boolean; startError?: string };
  output: Output;
  /** What gaffer's own reporters wrote. */
  injected: Report;
  /** What shims wrote in runners' own formats. */
  written: ReadonlyMap<Format, Report>;
  /** The JUnit XML files that this run wrote. */
  junit: readonly Report[];
  /** The spellings of the folder in which the check ran. */
  roots: readonly string[];
  mask(text: string): string;
  files: CheckedFiles;
  /** Of an earlier run. A test that came out the same is given as the same object, to save memory. */
  earlier: readonly TestResult[];
}

/** Turns what a tool printed into what is the same in every worktree. */
interface Reading {
  relative(text: string): string;
  /** Also masked and printable. */
  clean(text: string): string;
  locate: Locate;
}

/** Whether a report is the user's own copy of results that are already known. */
function repeats(report: Report, known: readonly Report[]): boolean {
  const lastWords = (text: string) => text.match(/[\p{L}\p{N}_]+/gu)?.slice(-12) ?? [];
  const titles = new Set(
    known.flatMap(({ tests }) => tests.map((test) => lastWords(test.titles.at(-1) ?? "").join(" "))),
  );
  const isKnown = (test: ReportedTest) =>
    lastWords(test.titles.at(-1) ?? "").some((_, at, words) => titles.has(words.slice(at).join(" ")));
  return known.length > 0 && report.tests.filter(isKnown).length * 2 >= report.tests.length;
}

function chosenReports({ injected, written, junit, output }: CheckTraces): Report[] {
  const own = [...output.own].map(
    ([format, printed]) => [written.get(format), printed].find((each) => each?.begun) ?? [],
  );
  const direct = [injected, ...own.flat()].filter((report) => report.begun);
  const files = junit.filter((report) => report.begun);
  const copies = direct.length > 0 ? files.filter((report) => repeats(report, direct)) : [];
  const reports = [...direct, ...files.filter((report) => !copies.includes(report))];
  const tapIsCopy = !output.tap.begun || (output.nodeTap && reports.length > 0) || repeats(output.tap, reports);
  return tapIsCopy ? reports : [...reports, output.tap];
}

function whereFailed(test: ReportedTest, find: Locate, { files }: CheckTraces): Pick<TestResult, "line" | "source"> {
  if (test.line) return { line: test.line };
  for (const { file, line } of test.places ?? []) {
    const paths = runnersOf(file).pathsMeantBy?.(file) ?? [file];
    const source = paths.reduce<string | undefined>((found, path) => found ?? find(path), undefined);
    if (source && runnersOf(source).logging?.test(files.lineOf(source, line) ?? "")) continue;
    return source && !test.file ? { line, source } : { line };
  }
  return {};
}

function identified(reports: readonly Report[], traces: CheckTraces, { clean, locate }: Reading): TestResult[] {
  const seen = new Map<string, number>();
  const earlier = new Map<string, TestResult>();
  for (const test of traces.earlier) if (test.status !== "failed") earlier.set(test.id, test);
  return reports.flatMap(({ tests, folders }) => {
    const find = (path: string) => locate(path, folders);
    const paths = new Map<string, string>();
    return tests.map((reported) => {
      const { titles, name, file, status, message, synthetic } = reported;
      if (file && !paths.has(file)) paths.set(file, normalisePath(clean(find(file) ?? file)));
      const path = file && paths.get(file);
      const title = clean([...(path ? [path] : []), ...titles].join(" > ")).replaceAll("\n", " ");
      const nth = (seen.get(title) ?? 0) + 1;
      const same = earlier.get(title);
      seen.set(same?.id ?? title, nth);
      if (nth === 1 && same?.status === status && same.name === name && same.file === path) return same;
      const test: TestResult = { id: nth > 1 ? `${title} (#${nth})` : title, name: clean(name), status };
      if (path) test.file = path;
      if (message) test.message = shortMessage(clean(message));
      if (synthetic) test.synthetic = true;
      return status === "failed" ? { ...test, ...whereFailed(reported, find, traces) } : test;
    });
  });
}

function chosenDiagnostics({ output }: CheckTraces, { relative, locate }: Reading, ok: boolean, testsFailed: boolean) {
  const { known, generic, vague } = output.diagnostics;
  const pathOf = ({ file, folder }: Printed) => locate(file, folder ? [folder] : []);
  const unknown = ok ? [] : testsFailed ? [generic] : [generic, vague];
  const real = unknown.map((list) => list.filter(pathOf));
  // Tests of a compiler or a linter print findings about temporary files.
  const lasting = known.filter((each) => !isAbsolute(each.file) || pathOf(each));
  const used = [known, ...unknown.filter((_, index) => real[index]?.length)];
  const diagnostics = [lasting, ...real].flat().map((each): Diagnostic => {
    const { folder: _, ...found } = each;
    return { ...found, file: pathOf(each) ?? normalisePath(relative(each.file)), message: relative(each.message) };
  });
  return { diagnostics, whole: used.every((list) => output.diagnostics.isWhole(list)) };
}

function headlineOf({ exit }: CheckTraces, complete: boolean): string | undefined {
  if (exit.timedOut) return "It ran out of time and was ended.";
  if (exit.signal) return `It was ended by ${exit.signal}.`;
  return complete ? undefined : "Its report is cut off: it stopped before everything had run.";
}

/** What one run of a check showed. */
export function assemble(traces: CheckTraces): CheckResult {
  const { command, log, exit, output } = traces;
  const { coveragePercent, mentionsTests, stoppedEarly } = output.summary;
  const relative = relativiser(traces.roots);
  const clean = (text: string) => relative(traces.mask(printable(text)));
  const reading = { relative, clean, locate: locator(command, traces.files, relative) };
  const ok = exit.code === 0 && !exit.timedOut;

  const reports = chosenReports(traces);
  const tests = identified(reports, traces, reading);
  const failed = tests.filter((test) => test.status === "failed");
  const counts = reports.length > 0 ? countsOf(tests) : output.summary.counts;
  const { diagnostics, whole } = chosenDiagnostics(traces, reading, ok, Boolean(counts?.failed));
  const hasReport = reports.length > 0 || (!counts && diagnostics.some((diagnostic) => !diagnostic.warning));
  const ranToItsEnd = exit.code !== null && !exit.timedOut && (ok || !stoppedEarly);
  const complete = ranToItsEnd && whole && reports.every((report) => report.complete);
  const aTestFailed = reports.length > 0 ? failed.some((test) => !test.synthetic) : Boolean(counts?.failed);
  const mayBeMissing = !ok && !exit.timedOut && !aTestFailed;
  const missing = exit.startError ?? (mayBeMissing ? whyUnstartable(exit.code, output.lastLines) : undefined);

  function digest(): string {
    if (missing) return `It could not start: ${oneLine(clean(missing), 400)}`;
    if (ok && complete && !counts?.failed) return "";
    const printed = { alarms: output.alarms.map(relative), lastLines: output.lastLines.map(relative) };
    const text = digestOf({ headline: headlineOf(traces, complete), failed, diagnostics, ...printed });
    return text || `It exited with ${exit.code} and printed nothing of use.`;
  }

  return {
    command,
    ended: exit.timedOut ? "timeout" : missing ? "unstartable" : "exited",
    ok,
    runsTests: Boolean(counts) || mentionsTests || looksLikeTests(command),
    reading: hasReport ? "report" : counts ? "counts" : "exit-code",
    complete,
    tests,
    ...(counts && { counts }),
    diagnostics,
    ...(coveragePercent !== undefined && { coveragePercent }),
    digest: digest(),
    log,
  };
}
