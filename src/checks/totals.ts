import type { CheckResult, Counts, TestResult } from "./result.js";

export function countsOf(tests: readonly TestResult[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const test of tests) counts[test.status]++;
  return counts;
}

/** How many tests ran, or undefined where that is not known. */
export function testsRan({ tests, counts, reading }: CheckResult): number | undefined {
  if (tests.length > 0) return tests.filter((test) => test.status !== "skipped" && !test.synthetic).length;
  if (counts) return counts.passed + counts.failed;
  return reading === "report" ? 0 : undefined;
}

/** The tests that ran, each counted once however many checks ran it. Null when no check told of any. */
export function testTotals(
  results: readonly CheckResult[],
): { passed: number; total: number; coveragePercent?: number } | null {
  const named = new Map<string, TestResult>();
  const counted = new Map<string, Counts>();
  for (const { command, tests, counts } of results) {
    for (const test of tests) {
      if (test.status !== "skipped" && named.get(test.id)?.status !== "failed") named.set(test.id, test);
    }
    if (tests.length === 0 && counts) counted.set(command, counts);
  }
  const all = [countsOf([...named.values()]), ...counted.values()];
  const passed = all.reduce((sum, counts) => sum + counts.passed, 0);
  const total = all.reduce((sum, counts) => sum + counts.failed, passed);
  if (total === 0) return null;
  const [widest] = results
    .filter((result) => result.coveragePercent !== undefined)
    .sort((a, b) => (testsRan(b) ?? 0) - (testsRan(a) ?? 0));
  return { passed, total, ...(widest && { coveragePercent: widest.coveragePercent }) };
}
