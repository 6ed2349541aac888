import type { TestResult } from "./result.js";

const VARYING = [
  /\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (\w{3} \d+|\d+ \w{3})\b/g,
  /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi,
  /(\/private)?\/(tmp|var\/folders)\/\S+|\\Temp\\\S+/g,
  /\b\d{4}-\d\d-\d\d(T[\d:.]+Z?)?|\b0x[0-9a-f]+\b|\d{6,}/gi,
  /\b(?=[a-z]*\d+[a-z]+\d)[a-z\d]{6,}\b/gi,
];

const title = ({ id }: TestResult): string => id.replace(/ \(#\d+\)$/, "");

/** An id without the times, random numbers and addresses that differ from run to run. */
export const steadyId = (test: TestResult): string =>
  VARYING.reduce((text, pattern) => text.replace(pattern, "#"), title(test));

const shape = (test: TestResult): string =>
  steadyId(test)
    .replace(/(?<=\w)\[.*\]$/, "[#]")
    .replace(/(?<![a-z\d.])-?\d+(\.\d+)?(?!\d)/gi, "#");

/** What a failure says, without the places, and the names of files and tests, that a move would change. */
const complaint = ({ id, name, message }: TestResult): string =>
  message
    ?.replaceAll(name, "")
    .replace(/^\s*(at|File) .*|thread '.*?' (\(\d+\) )?|\S+\.\w+:\d+\S*/gm, "")
    .replace(/\s+/g, " ") ?? id;

function grouped(tests: Iterable<TestResult>, key: (test: TestResult) => string): Map<string, TestResult[]> {
  const groups = new Map<string, TestResult[]>();
  for (const test of tests) {
    const name = `${test.synthetic ?? false} ${key(test)}`;
    const group = groups.get(name);
    if (group) group.push(test);
    else groups.set(name, [test]);
  }
  return groups;
}

/** Pairs the tests whose id is theirs alone on both sides. That is nearly all of them, and needs no keys to be built. */
function pairById(before: readonly TestResult[], after: readonly TestResult[]): Map<TestResult, TestResult> {
  const shared = new Set<string>();
  const byId = new Map<string, TestResult>();
  for (const tests of [before, after]) for (const test of tests) if (title(test) !== test.id) shared.add(title(test));
  for (const test of before) if (!shared.has(title(test))) byId.set(test.id, test);
  const pairs = new Map<TestResult, TestResult>();
  for (const test of after) {
    const old = byId.get(test.id);
    if (old && old.file === test.file && !old.synthetic === !test.synthetic) pairs.set(test, old);
  }
  return pairs;
}

/**
 * For each test of `after`, the same test in `before`: by title, and then among those left by title without the parts
 * that may be random. Tests of one title go by order, unless their number changed and the order proves nothing.
 */
export function pairTests(before: readonly TestResult[], after: readonly TestResult[]): Map<TestResult, TestResult> {
  const pairs = pairById(before, after);
  if (pairs.size === after.length) return pairs;
  const paired = new Set(pairs.values());
  const earlier = new Set(before.filter((test) => !paired.has(test)));
  const later = new Set(after.filter((test) => !pairs.has(test)));

  function pair(olds: TestResult[], news: TestResult[]): void {
    for (const [index, test] of news.entries()) {
      const old = olds[index];
      if (!old) return;
      pairs.set(test, old);
      earlier.delete(old);
      later.delete(test);
    }
  }

  for (const part of [title, steadyId, shape]) {
    const key = (test: TestResult) => `${test.file} ${part(test)}`;
    const groups = grouped(earlier, key);
    for (const [name, news] of grouped(later, key)) {
      const olds = groups.get(name) ?? [];
      for (const status of olds.length === news.length ? [] : ["passed", "failed", "skipped"]) {
        const hasStatus = (test: TestResult) => test.status === status;
        pair(olds.filter(hasStatus), news.filter(hasStatus));
      }
      pair(
        olds.filter((test) => earlier.has(test)),
        news.filter((test) => later.has(test)),
      );
    }
  }
  // An old failure stays old when its test is moved or retitled.
  const failing = (tests: Set<TestResult>) => [...tests].filter(({ status }) => status === "failed");
  for (const key of [
    (test: TestResult) => `${test.name} ${complaint(test)}`,
    (test: TestResult) => `${test.file} ${complaint(test)}`,
  ]) {
    const groups = grouped(failing(earlier), key);
    for (const [name, news] of grouped(failing(later), key)) pair(groups.get(name) ?? [], news);
  }
  return pairs;
}
