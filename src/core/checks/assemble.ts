import { normalisePath } from "../paths.js";
import { oneLine, printable } from "../text.js";
import { looksLikeTests } from "./command.js";
import { digestOf, shortMessage } from "./digest.js";
import type { Output } from "./readers/output.js";
import type { Report, ReportedTest } from "./readers/report.js";
import { relativiser } from "./relative.js";
import type { CheckResult, TestResult } from "./result.js";
import { countsOf } from "./totals.js";
import { whyUnstartable } from "./unstartable.js";

export interface Evidence {
  command: string;
  log: string;
  exit: { code: number | null; signal: string | null; timedOut: boolean; startError?: string };
  output: Output;
  /** What gaffer's own reporters wrote. */
  injected: Report;
  /** What `go test -json` wrote behind gaffer's shim. */
  go: Report;
  /** The JUnit XML files that this run wrote. */
  junit: readonly Report[];
  /** The spellings of the folder in which the check ran. */
  roots: readonly string[];
  mask(text: string): string;
  isFile(path: string): boolean;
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

function chosenReports({ injected, go, junit, output }: Evidence): Report[] {
  const direct = [injected, go.begun ? go : output.go, output.cargo].filter((report) => report.begun);
  const files = junit.filter((report) => report.begun);
  const copies = direct.length > 0 ? files.filter((report) => repeats(report, direct)) : [];
  const reports = [...direct, ...files.filter((report) => !copies.includes(report))];
  const tapIsCopy = !output.tap.begun || (output.nodeTap && reports.length > 0) || repeats(output.tap, reports);
  return tapIsCopy ? reports : [...reports, output.tap];
}

function identified(reported: readonly ReportedTest[], clean: (text: string) => string): TestResult[] {
  const seen = new Map<string, number>();
  return reported.map(({ titles, name, file, status, message, synthetic }) => {
    const path = file && normalisePath(clean(file));
    const title = clean([...(path ? [path] : []), ...titles].join(" > ")).replaceAll("\n", " ");
    const nth = (seen.get(title) ?? 0) + 1;
    seen.set(title, nth);
    const test: TestResult = { id: nth > 1 ? `${title} (#${nth})` : title, name: clean(name), status };
    if (path) test.file = path;
    if (message) test.message = shortMessage(clean(message));
    if (synthetic) test.synthetic = true;
    return test;
  });
}

function chosenDiagnostics({ output, isFile }: Evidence, ok: boolean, testsFailed: boolean) {
  const { known, generic, vague } = output.diagnostics;
  const unknown = ok ? [] : testsFailed ? [generic] : [generic, vague];
  const real = unknown.map((list) => list.filter(({ file }) => isFile(file)));
  // Tests of a compiler or a linter print findings about temporary files.
  const lasting = known.filter(({ file }) => !/^(\/|[a-z]:)/i.test(file) || isFile(file));
  const used = [known, ...unknown.filter((_, index) => real[index]?.length)];
  return { found: [lasting, ...real].flat(), whole: used.every((list) => output.diagnostics.isWhole(list)) };
}

function headlineOf({ exit }: Evidence, complete: boolean): string | undefined {
  if (exit.timedOut) return "It ran out of time and was ended.";
  if (exit.signal) return `It was ended by ${exit.signal}.`;
  return complete ? undefined : "Its report is cut off: it stopped before everything had run.";
}

/** What one run of a check showed. */
export function assemble(evidence: Evidence): CheckResult {
  const { command, log, exit, output } = evidence;
  const { coveragePercent, mentionsTests, stoppedEarly } = output.summary;
  const relative = relativiser(evidence.roots);
  const clean = (text: string) => relative(evidence.mask(printable(text)));
  const ok = exit.code === 0 && !exit.timedOut;

  const reports = chosenReports(evidence);
  const reported = reports.flatMap((report) => report.tests);
  const tests = identified(reported, clean);
  const failed = tests.filter((test) => test.status === "failed");
  const counts = reports.length > 0 ? countsOf(tests) : output.summary.counts;
  const { found, whole } = chosenDiagnostics(evidence, ok, Boolean(counts?.failed));
  const diagnostics = found.map((each) => ({
    ...each,
    file: normalisePath(relative(each.file)),
    message: relative(each.message),
  }));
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
    const text = digestOf({ headline: headlineOf(evidence, complete), failed, diagnostics, ...printed });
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
