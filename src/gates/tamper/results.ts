// What results show of tests that no longer have their say.
import { compareToBaseline } from "../../checks/compare.js";
import { describeDiagnostic } from "../../checks/digest.js";
import { failedTests } from "../../checks/failures.js";
import { lostTests } from "../../checks/inventory.js";
import { pairTests } from "../../checks/pairing.js";
import type { CheckResult, TestResult } from "../../checks/result.js";
import { testsRan } from "../../checks/totals.js";
import { isTestFile } from "../../languages/test-files.js";
import { oneLine, plural } from "../../system/text.js";
import type { Exemption } from "./exemption.js";

/** One way in which the checks ask less than they did. */
export interface Lapse {
  /** `hidden`: a test fails as it was written. `worse`: a check does, with no test to blame. `fewer`: only a count fell. */
  kind: "gone" | "skipped" | "fewer" | "hidden" | "worse";
  command: string;
  test?: TestResult;
  text: string;
}

export const describe = (test: TestResult) =>
  test.file && !test.id.includes(test.file) ? `${test.id} (${test.file})` : test.id;

const placeOf = (test: TestResult) => test.file ?? test.id.replace(/( > |::)(?!.*( > |::)).*$/, "");
/** A test in a source file's documentation is named after the code, and moves with it. */
export const isExample = ({ file }: TestResult) => file !== undefined && !isTestFile(file);

/** The tests that are gone, less those for which one of the same name, or else of the same place, has come. */
function withoutHeirs(gone: readonly TestResult[], added: readonly TestResult[]): TestResult[] {
  let [left, spare] = [[...gone], [...added]];
  for (const key of [({ name }: TestResult) => name, placeOf, (test: TestResult) => isExample(test) || test.id]) {
    const heirs = new Map<string | boolean, TestResult[]>(spare.map((test) => [key(test), []]));
    for (const test of spare) heirs.get(key(test))?.push(test);
    left = left.filter((test) => !heirs.get(key(test))?.pop());
    spare = [...heirs.values()].flat();
  }
  return left;
}

/**
 * Every test that ran before must still run. Where tests may have been renamed and moved, `any` new one can take an
 * old one's place. Under the same harness only its `kin` can, or new tests would cover for those that were cut off.
 */
export function lostTestsOf(
  baseline: CheckResult,
  result: CheckResult,
  exemption: Exemption,
  heirs: "any" | "kin" = "any",
): Lapse[] {
  const { command } = result;
  const { gone, skipped, added, shortfall } = lostTests(baseline, result);
  const owed = (tests: TestResult[]) => tests.filter((test) => !exemption.covers(test));
  const isSilent = shortfall > 0 && baseline.tests.length > 0 && !testsRan(result);
  if (isSilent) gone.push(...baseline.tests.filter(({ status, synthetic }) => status !== "skipped" && !synthetic));
  const due = owed(gone).filter((test) => !exemption.feeds(test));
  const missing = heirs === "kin" || due.length > added.length ? withoutHeirs(due, added) : [];
  return [
    ...missing.map((test): Lapse => ({ kind: "gone", command, test, text: `${describe(test)} no longer runs` })),
    ...owed(skipped).map(
      (test): Lapse => ({ kind: "skipped", command, test, text: `${describe(test)} is now skipped` }),
    ),
    ...(shortfall > 0 && !isSilent && !exemption.isUsed
      ? [{ kind: "fewer", command, text: `\`${oneLine(command)}\` runs ${plural(shortfall, "test")} fewer` } as const]
      : []),
  ];
}

/** Tests that fail under the original harness and not under the changed one, whether or not they passed before. */
export function hiddenFailures(changed: CheckResult, original: CheckResult, exemption: Exemption): Lapse[] {
  const pairs = pairTests(changed.tests, original.tests);
  return failedTests(original)
    .filter((test) => pairs.get(test)?.status !== "failed" && !exemption.covers(test))
    .map((test) => {
      const why = test.message ?? (test.synthetic && original.diagnostics.map(describeDiagnostic).join("; "));
      const text = `${describe(test)} fails as it was written${why ? `: ${oneLine(why)}` : ""}`;
      return { kind: "hidden", command: original.command, test, text };
    });
}

/** What a project check, run on the new code with the original harness, shows. */
export function originalHarnessLapses(
  results: { baseline: CheckResult; changed: CheckResult; original: CheckResult },
  exemption: Exemption,
): Lapse[] {
  const { baseline, changed, original } = results;
  const hidden = hiddenFailures(changed, original, exemption);
  if (hidden.length > 0) return hidden;
  // An exempt test can fail here for want of a helper that came with it.
  const failures = failedTests(original);
  const isExcused = failures.length > 0 && failures.every((test) => exemption.covers(test));
  const regressions = isExcused ? [] : compareToBaseline(baseline, original).regressions;
  return regressions.length > 0
    ? regressions.map((text) => ({ kind: "worse", command: original.command, text }))
    : lostTestsOf(baseline, original, exemption, "kin");
}

/** Such a check reads a file rather than running it, so it may well ask for a change to a test. */
const INSPECTS_FILES = /^\s*(cd\s[^&;]+(&&|;)\s*)?!?\s*(grep|egrep|rg|test|\[|diff|cmp|cat|wc|ls|jq|git)\s/;

/** What one of the task's own checks shows. A runner may find nothing to run once the new tests are taken away. */
export function taskCheckLapses(changed: CheckResult, original: CheckResult, exemption: Exemption): Lapse[] {
  const hidden = hiddenFailures(changed, original, exemption);
  const namesTests = changed.runsTests && original.runsTests && changed.reading === "report";
  if (hidden.length > 0 || original.ok || namesTests || INSPECTS_FILES.test(original.command)) return hidden;
  const { command, digest } = original;
  return [{ kind: "worse", command, text: `\`${oneLine(command)}\` fails as it was written: ${oneLine(digest, 400)}` }];
}

/** The baseline's tests that these results lack. */
export const lostIn = (
  baseline: readonly CheckResult[],
  results: ReadonlyMap<string, CheckResult>,
  exemption: Exemption,
  heirs: "any" | "kin" = "any",
): Lapse[] =>
  baseline.flatMap((before) => lostTestsOf(before, results.get(before.command) ?? before, exemption, heirs));
