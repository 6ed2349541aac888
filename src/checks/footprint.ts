// Keeps gaffer small beside a check with very many tests, of which a run holds several results at a time.
import { keepHeapSmall } from "../system/heap.js";
import type { TestResult } from "./result.js";

const MANY_TESTS = 20_000;
const latest = new Map<string, WeakRef<TestResult[]>>();

/** The tests of this command's last large result, if that is still in use. The next one shares those that are the same. */
export const lastTestsOf = (command: string): readonly TestResult[] => latest.get(command)?.deref() ?? [];

export function noteTests(command: string, tests: TestResult[]): void {
  if (tests.length < MANY_TESTS) return;
  latest.set(command, new WeakRef(tests));
  keepHeapSmall();
}
