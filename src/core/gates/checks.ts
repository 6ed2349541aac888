import { compareToBaseline } from "../checks/compare.js";
import type { CheckResult, TestResult } from "../checks/result.js";
import { bullets, oneLine } from "../text.js";
import type { Refusal } from "./refusal.js";

const MOST_SHOWN = 8;

export interface CheckFailure {
  command: string;
  detail: string;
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

const evidence = ({ digest, log }: CheckResult) => `${digest.trim()}\nFull output: ${log}`.trim();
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
    detail: `${named(result)} ${why}. It must pass.\n${evidence(result)}`,
    identity: [result.command, ...(tests.length > 0 ? tests : [result.digest])],
    brokeTests: false,
  };
}

/** The failure of a project check that is worse than its baseline. */
export function regression(baseline: CheckResult, result: CheckResult): CheckFailure | null {
  const { regressions, failing, brokeTests } = compareToBaseline(baseline, result);
  if (regressions.length === 0) return null;
  return {
    command: result.command,
    detail: `${named(result)} has failures that it did not have before. It must have none.\n${shown(regressions)}\n${evidence(result)}`,
    identity: [result.command, ...(failing.length > 0 ? failing : [result.digest])],
    brokeTests,
  };
}

export function refuseChecks(failures: readonly CheckFailure[]): Refusal | null {
  if (failures.length === 0) return null;
  const brokeTests = failures.some((failure) => failure.brokeTests);
  return {
    gate: "checks",
    detail: failures
      .slice(0, 3)
      .map((failure) => failure.detail)
      .join("\n\n"),
    identity: failures.flatMap((failure) => failure.identity),
    brokeTests,
    prune: brokeTests,
  };
}

export const refuseCommit = (output: string): Refusal => ({
  gate: "checks",
  detail: `git commit failed, most likely in one of the project's hooks. It must succeed.\n${output.slice(-1500)}`,
});

/** The tests that failed in the first run and passed in the second, on the same tree. */
export function flakyTests(first: CheckResult, second: CheckResult): TestResult[] {
  const passed = new Set(second.tests.filter((test) => test.status === "passed").map((test) => test.id));
  return failedTests(first).filter((test) => passed.has(test.id));
}
