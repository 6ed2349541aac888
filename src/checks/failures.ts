import { bullets, oneLine } from "../system/text.js";
import { compareToBaseline, type Failure, testFailure } from "./compare.js";
import type { CheckResult, TestResult } from "./result.js";

const MOST_SHOWN = 8;

export interface CheckFailure {
  command: string;
  /** What went wrong with it as a whole. */
  headline: string;
  /** The tests and diagnostics that are to blame, where any are known. */
  culprits: Failure[];
  output: string;
  /** The failing tests and diagnostics, or else the output. */
  identity: string[];
  brokeTests: boolean;
}

export const failedTests = (result: CheckResult) => result.tests.filter((test) => test.status === "failed");

export const shown = (lines: readonly string[]): string =>
  bullets([
    ...lines.slice(0, MOST_SHOWN),
    ...(lines.length > MOST_SHOWN ? [`and ${lines.length - MOST_SHOWN} more`] : []),
  ]);

export const outputOf = ({ digest, log }: CheckResult) => `${digest.trim()}\nFull output: ${log}`.trim();
const named = ({ command }: CheckResult) => `\`${oneLine(command, 300)}\``;

function whyNotPassed(result: CheckResult): string | null {
  if (result.ended === "timeout") return "ran out of time";
  if (result.ended === "unstartable") return "could not start";
  if (!result.ok) return "failed";
  if (failedTests(result).length > 0) return "exited 0, but tests failed";
  if (!result.complete) return "exited 0 before its tests had finished";
  const ranNothing =
    result.runsTests && result.reading === "report" && !result.tests.some((test) => test.status === "passed");
  return ranNothing ? "exited 0, but ran no test" : null;
}

/** The failure of a check that must pass outright. */
export function outrightFailure(result: CheckResult): CheckFailure | null {
  const why = whyNotPassed(result);
  if (why === null) return null;
  const tests = failedTests(result).map((test) => test.id);
  return {
    command: result.command,
    headline: `${named(result)} ${why}. It must pass.`,
    culprits: failedTests(result).map(testFailure),
    output: outputOf(result),
    identity: [result.command, ...(tests.length > 0 ? tests : [result.digest])],
    brokeTests: false,
  };
}

/** The failure of a project check that is worse than its baseline. */
export function regression(baseline: CheckResult, result: CheckResult): CheckFailure | null {
  const { fresh, failing, brokeTests } = compareToBaseline(baseline, result);
  if (fresh.length === 0) return null;
  return {
    command: result.command,
    headline: `${named(result)} has failures that it did not have before. It must have none.`,
    culprits: fresh,
    output: outputOf(result),
    identity: [result.command, ...(failing.length > 0 ? failing : [result.digest])],
    brokeTests,
  };
}

export const describeFailure = ({ headline, culprits, output }: CheckFailure): string =>
  [headline, shown(culprits.map(({ text }) => text)), output].filter(Boolean).join("\n");

/** The tests that failed in the first run and passed in the second, on the same tree. */
export function flakyTests(first: CheckResult, second: CheckResult): TestResult[] {
  const passed = new Set(second.tests.filter((test) => test.status === "passed").map((test) => test.id));
  return failedTests(first).filter((test) => passed.has(test.id));
}
