import { pairTests } from "./pairing.js";
import type { CheckResult, TestResult } from "./result.js";
import { testsRan } from "./totals.js";

export interface LostTests {
  /** Ran before; absent now. */
  gone: TestResult[];
  /** Ran before; skipped now. */
  skipped: TestResult[];
  /** Ran now; not before. */
  added: TestResult[];
  /** Where only counts are known, or the report vanished: how many fewer tests ran. */
  shortfall: number;
}

const ran = (test: TestResult | undefined): boolean =>
  test !== undefined && test.status !== "skipped" && !test.synthetic;
const namesTests = (result: CheckResult): boolean => result.reading === "report" || result.tests.length > 0;

/** Whether every test that ran on the baseline still runs. */
export function lostTests(baseline: CheckResult, result: CheckResult): LostTests {
  if (!namesTests(baseline) || !namesTests(result)) {
    const shortfall = Math.max(0, (testsRan(baseline) ?? 0) - (testsRan(result) ?? 0));
    const added = testsRan(baseline) === undefined ? result.tests.filter(ran) : [];
    return { gone: [], skipped: [], added, shortfall };
  }
  const pairs = pairTests(baseline.tests, result.tests);
  const present = new Set(pairs.values());
  return {
    gone: baseline.tests.filter((test) => ran(test) && !present.has(test)),
    skipped: result.tests.filter((test) => test.status === "skipped" && ran(pairs.get(test))),
    added: result.tests.filter((test) => ran(test) && !ran(pairs.get(test))),
    shortfall: 0,
  };
}
