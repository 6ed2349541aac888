import { lostTests } from "../checks/inventory.js";
import type { CheckResult } from "../checks/result.js";
import { listed } from "../text.js";
import { regression } from "./checks.js";
import type { Refusal } from "./refusal.js";

/** The checks that fail because of new tests. One of the task's that would fail without them proves nothing. */
export function checksMadeRed(
  testFiles: readonly string[],
  project: readonly { baseline: CheckResult; result: CheckResult }[],
  own: readonly CheckResult[],
): string[] {
  const stems = testFiles.map((file) => file.slice(file.lastIndexOf("/") + 1).replace(/\.\w+$/, ""));
  const runsThem = ({ command, runsTests }: CheckResult) => runsTests || stems.some((stem) => command.includes(stem));
  return [
    ...project.filter(({ baseline, result }) => regression(baseline, result)).map(({ result }) => result),
    ...own.filter((result) => !result.ok && result.ended === "exited" && runsThem(result)),
  ].map(({ command }) => command);
}

export const refuseGreenTests = (testFiles: readonly string[]): Refusal => ({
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
