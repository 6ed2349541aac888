import { type CheckFailure, describeFailure, failedTests, regression } from "../../checks/failures.js";
import { lostTests } from "../../checks/inventory.js";
import type { CheckResult, TestResult } from "../../checks/result.js";
import { lostTestsOf } from "../../gates/tamper/results.js";
import { listed } from "../../system/text.js";
import type { RejectionReason } from "./reason.js";

/** The checks that fail because of new tests. One of the task's that would fail without them proves nothing. */
export function checksMadeRed(
  testFiles: readonly string[],
  project: readonly { baseline: CheckResult; result: CheckResult }[],
  own: readonly CheckResult[],
): string[] {
  const stems = testFiles.map((file) => file.slice(file.lastIndexOf("/") + 1).replace(/\.\w+$/, ""));
  const runsThem = ({ command, runsTests }: CheckResult) => runsTests || stems.some((stem) => command.includes(stem));
  // A linter's complaint about the new file says nothing of what its tests can catch.
  const runners = project.filter(({ baseline }) => baseline.runsTests);
  return [
    ...(runners.length > 0 ? runners : project)
      .filter(({ baseline, result }) => regression(baseline, result))
      .map(({ result }) => result),
    ...own.filter((result) => !result.ok && result.ended === "exited" && runsThem(result)),
  ].map(({ command }) => command);
}

export const refuseGreenTests = (testFiles: readonly string[]): RejectionReason => ({
  gate: "red",
  detail:
    `No check fails with ${listed(testFiles)} in place, although the code is not written yet. ` +
    "The tests must call the missing behaviour, assert on its result, and be picked up by the project's runner.",
  identity: [],
});

/** Whether a project check that new test files made red is green without having run any new test. */
export function skipsNewTests(baseline: CheckResult, result: CheckResult): boolean {
  return result.runsTests && result.reading === "report" && lostTests(baseline, result).added.length === 0;
}

/** Those of the wanted tests that ran in one result and not in a later one. */
export const unrunTests = (
  earlier: CheckResult,
  later: CheckResult,
  isWanted: (test: TestResult) => boolean,
  heirs: "any" | "kin",
): string[] =>
  lostTestsOf(earlier, later, { covers: (test) => !isWanted(test), feeds: () => false, isUsed: true }, heirs).map(
    ({ text }) => text,
  );

/** Whether the checks object to the frozen files alone, as a formatter might. No worker could mend that. */
export function blamesFrozenTests(
  failures: readonly CheckFailure[],
  results: ReadonlyMap<string, CheckResult>,
  files: { frozen: readonly string[]; changed: readonly string[] },
): boolean {
  const others = files.changed.filter((file) => !files.frozen.includes(file));
  return failures.every((failure) => {
    const [{ command }, detail] = [failure, describeFailure(failure)];
    const result = results.get(command);
    const names = (file: string) => detail.replaceAll(command, "").includes(file);
    const failsTest = result && failedTests(result).some((test) => detail.includes(test.name));
    return (
      result?.ok === false &&
      result.ended === "exited" &&
      result.reading !== "counts" &&
      !failsTest &&
      isStyle(detail) &&
      files.frozen.some(names) &&
      !others.some(names)
    );
  });
}

// A compiler's or a loader's complaint about a test is most often about the code that it calls.
const isStyle = (detail: string): boolean =>
  /lint|prettier|biome|ruff|flake8|black|isort|fmt|format|style/i.test(detail);
