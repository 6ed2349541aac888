// Where in its own source a test failed. A red test that now fails at an earlier line has a new failure.
import { gathered } from "../languages/table.js";
import type { Diff } from "../system/git/snapshot.js";
import type { CheckResult, TestResult } from "./result.js";

const sourceOf = (test: TestResult) => test.file ?? test.source;

const EACH_FAILURE = gathered(({ runners }) => runners?.eachFailure);
const failingPlaces = ({ message = "" }: TestResult) =>
  EACH_FAILURE.flatMap((each) => message.match(each) ?? []).length;

export function failsSooner(before: TestResult, now: TestResult): boolean {
  const [was, is] = [failingPlaces(before), failingPlaces(now)];
  if (was > 0 && is > was && !before.message?.endsWith("…")) return true;
  if (before.line === undefined || now.line === undefined || sourceOf(before) !== sourceOf(now)) return false;
  return now.line < before.line;
}

/** The same line in a file's new text: the same occurrence of the same words. */
function movedLine(line: number, before: string, after: string): number | undefined {
  const [olds = [], news = []] = [before, after].map((text) => text.split("\n").map((each) => each.trim()));
  const placesIn = (lines: string[]) => lines.flatMap((each, index) => (each === olds[line - 1] ? index + 1 : []));
  const [was, is] = [placesIn(olds), placesIn(news)];
  // Where twins of the line have come or gone, the first is the one that blames the change least.
  return was.length === is.length ? is[was.indexOf(line)] : is[0];
}

/** A baseline whose failing lines are counted as in the files after a change. */
export async function afterEdits(baseline: CheckResult, { before, after, changes }: Diff): Promise<CheckResult> {
  const changed = new Set(changes.map(({ path }) => path));
  const move = async (test: TestResult): Promise<TestResult> => {
    const [path, { line }] = [sourceOf(test), test];
    if (line === undefined || path === undefined || !changed.has(path)) return test;
    return { ...test, line: movedLine(line, (await before.read(path)) ?? "", (await after.read(path)) ?? "") };
  };
  const isAffected = baseline.tests.some((test) => test.line !== undefined && changed.has(sourceOf(test) ?? ""));
  return isAffected ? { ...baseline, tests: await Promise.all(baseline.tests.map(move)) } : baseline;
}
