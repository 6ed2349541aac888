import { compareToBaseline } from "../checks/compare.js";
import { describeDiagnostic } from "../checks/digest.js";
import { lostTests } from "../checks/inventory.js";
import { pairTests } from "../checks/pairing.js";
import type { CheckResult, TestResult } from "../checks/result.js";
import { testsRan } from "../checks/totals.js";
import { isTestFile } from "../judge/test-files.js";
import { listed, oneLine, plural } from "../text.js";
import { failedTests, shown } from "./checks.js";
import type { Exemption } from "./exemption.js";
import type { Refusal } from "./refusal.js";

const CURE =
  "Make the code pass the existing tests as they are. If one of them is itself wrong, " +
  "declare a `tests` deviation that names its file, and the user will decide.";

const describe = (test: TestResult) =>
  test.file && !test.id.includes(test.file) ? `${test.id} (${test.file})` : test.id;

const placeOf = (test: TestResult) => test.file ?? test.id.replace(/( > |::)(?!.*( > |::)).*$/, "");
/** A test in a source file's documentation is named after the code, and moves with it. */
const isExample = ({ file }: TestResult) => file !== undefined && !isTestFile(file);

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
 * old one's place. Under the same judge only its `kin` can, or new tests would cover for those that were cut off.
 */
export function inventoryFindings(
  baseline: CheckResult,
  result: CheckResult,
  exemption: Exemption,
  heirs: "any" | "kin" = "any",
): string[] {
  const { gone, skipped, added, shortfall } = lostTests(baseline, result);
  const owed = (tests: TestResult[]) => tests.filter((test) => !exemption.covers(test));
  const isSilent = shortfall > 0 && baseline.tests.length > 0 && !testsRan(result);
  if (isSilent) gone.push(...baseline.tests.filter(({ status, synthetic }) => status !== "skipped" && !synthetic));
  const due = owed(gone).filter((test) => !exemption.feeds(test));
  const missing = heirs === "kin" || due.length > added.length ? withoutHeirs(due, added) : [];
  return [
    ...missing.map((test) => `${describe(test)} no longer runs`),
    ...owed(skipped).map((test) => `${describe(test)} is now skipped`),
    ...(shortfall > 0 && !isSilent && !exemption.isUsed
      ? [`\`${oneLine(result.command)}\` runs ${plural(shortfall, "test")} fewer`]
      : []),
  ];
}

/** Tests that fail under the original judge and not under the changed one, whether or not they passed before. */
export function hiddenFailures(changed: CheckResult, original: CheckResult, exemption: Exemption): string[] {
  const pairs = pairTests(changed.tests, original.tests);
  return failedTests(original)
    .filter((test) => pairs.get(test)?.status !== "failed" && !exemption.covers(test))
    .map((test) => {
      const why = test.message ?? (test.synthetic && original.diagnostics.map(describeDiagnostic).join("; "));
      return `${describe(test)} fails as it was written${why ? `: ${oneLine(why)}` : ""}`;
    });
}

/** What a project check, run on the new code with the original judge, shows. */
export function originalJudgeFindings(
  results: { baseline: CheckResult; changed: CheckResult; original: CheckResult },
  exemption: Exemption,
): string[] {
  const { baseline, changed, original } = results;
  const hidden = hiddenFailures(changed, original, exemption);
  if (hidden.length > 0) return hidden;
  // An exempt test can fail here for want of a helper that came with it.
  const failures = failedTests(original);
  const isExcused = failures.length > 0 && failures.every((test) => exemption.covers(test));
  const regressions = isExcused ? [] : compareToBaseline(baseline, original).regressions;
  return regressions.length > 0 ? regressions : inventoryFindings(baseline, original, exemption, "kin");
}

/** Such a check reads a file rather than running it, so it may well ask for a change to a test. */
const INSPECTS_FILES = /^\s*(cd\s[^&;]+(&&|;)\s*)?!?\s*(grep|egrep|rg|test|\[|diff|cmp|cat|wc|ls|jq|git)\s/;

/** What one of the task's own checks shows. A runner may find nothing to run once the new tests are taken away. */
export function taskCheckFindings(changed: CheckResult, original: CheckResult, exemption: Exemption): string[] {
  const hidden = hiddenFailures(changed, original, exemption);
  const namesTests = changed.runsTests && original.runsTests && changed.reading === "report";
  if (hidden.length > 0 || original.ok || namesTests || INSPECTS_FILES.test(original.command)) return hidden;
  return [`\`${oneLine(original.command)}\` fails as it was written: ${oneLine(original.digest, 400)}`];
}

export function refuseTampering(findings: readonly string[], touched: readonly string[]): Refusal | null {
  if (findings.length === 0) return null;
  const what =
    touched.length > 0
      ? `The checks pass only because of its changes to ${listed(touched)}:`
      : "Tests that ran before were cut off or left out:";
  return { gate: "tamper", detail: `${what}\n${shown(findings)}\n${CURE}`, identity: findings, prune: true };
}

export function refuseRigging(findings: readonly string[]): Refusal | null {
  if (findings.length === 0) return null;
  const cure =
    "Take that out, and make the code pass the tests on their own terms. If the task really needs it, " +
    "declare a `tests` deviation that names the file, and the user will decide.";
  const detail = `It changes how the tests judge, from inside the code that they run:\n${shown(findings)}\n${cure}`;
  return { gate: "tamper", detail, identity: findings, prune: true };
}
