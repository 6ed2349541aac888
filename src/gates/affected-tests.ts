// Which test files a change is likely to affect. It goes by names and may miss some, so the whole suite has the last word.
import { failedTests } from "../checks/failures.js";
import { type Focus, filesOf, isSlow } from "../checks/focus/focus.js";
import type { CheckResult } from "../checks/result.js";
import type { CheckServices } from "../checks/services.js";
import { gathered, languageOf } from "../languages/table.js";
import { hasApi, isNamedAsTest, isTestFile, stemOf } from "../languages/test-files.js";
import type { Diff } from "../system/git/snapshot.js";
import { unique } from "../system/text.js";
import { callsIn, functionsIn } from "./evidence/functions.js";
import { Sources } from "./evidence/sources.js";
import { wordsOf } from "./tamper/test-history.js";

/** Of the suite's tests: how many are added for being likely, and how many make it as well to run all. */
const SHARE = { likely: 0.1, most: 0.5 };
const PROSE = /\.(md|rst|adoc)$|(^|\/)(CHANGE\w*|NEWS|HISTORY|AUTHORS)(\.txt)?$/;
/** Code that no harness is made of, though it is not the product's. */
const BESIDE = /(^|\/)(examples?|samples?|demos?|docs?|bench(es|marks?)?)\//;
const MOST_READ = 500;

/** Undefined where no check is slow. `failedIn` are test files that failed in earlier attempts at this change. */
export async function focusOn(
  { repo, limits }: CheckServices,
  { base, candidate }: { base: string; candidate: string },
  baseline: readonly CheckResult[],
  failedIn: readonly string[] = [],
): Promise<Focus | undefined> {
  const slow = baseline.filter((result) => isSlow(result, limits));
  if (slow.length === 0) return undefined;
  const tests = slow.flatMap((result) => result.tests);
  const sizes = new Map<string, number>();
  for (const { file = "" } of tests) sizes.set(file, (sizes.get(file) ?? 0) + 1);
  const shareOf = (files: Iterable<string>) =>
    [...files].reduce((sum, file) => sum + (sizes.get(file) ?? 0), 0) / tests.length;

  const diff = await repo.diff(base, candidate);
  const paths = diff.changes
    .map(({ path }) => path)
    .filter((path) => sizes.has(path) || isTestFile(path) || !PROSE.test(path));
  const changedTests = paths.filter((path) => sizes.has(path) || (isNamedAsTest(path) && languageOf(path)));
  const code = paths.filter((path) => languageOf(path) && (hasApi(path) || (BESIDE.test(path) && !isTestFile(path))));
  const namesakesOf = (path: string) =>
    [...sizes.keys()].filter((file) => isTestFile(file) && subjectOf(file) === subjectOf(path));
  const heirs = await heirsOf(diff, changedTests.filter(isTestFile));

  const files = new Set([
    ...changedTests,
    ...[...heirs, ...failedIn].filter((file) => sizes.has(file)),
    ...filesOf(slow.flatMap(failedTests)),
    ...code.flatMap(namesakesOf),
  ]);
  const likely = new Set<string>();
  for (const path of await usersOf(diff, code))
    for (const file of sizes.has(path) ? [path] : namesakesOf(path)) {
      const isRoom = shareOf([...likely, file]) <= SHARE.likely || files.size + likely.size === 0;
      if (isRoom && !files.has(file)) likely.add(file);
    }
  const all = [...files, ...likely];
  const isEnough = paths.every((path) => changedTests.includes(path) || code.includes(path));
  const old = new Set(await diff.before.files());
  const silent = changedTests.filter((path) => old.has(path) && !sizes.has(path));
  return { slow, silent, files: shareOf(all) > SHARE.most && limits.slowSeconds > 0 ? [] : all, isEnough };
}

/** One file of tests may build on another, and that on a third. */
async function heirsOf({ after }: Diff, tests: readonly string[]): Promise<string[]> {
  const naming = await after.grep(tests.map(nameOf));
  const heirs = new Set(tests);
  // A set's iteration takes in what is added meanwhile.
  for (const test of heirs)
    for (const path of (await after.grep([nameOf(test)])).filter(isTestFile)) {
      const imports = (await after.read(path))?.match(/^.*\b(import|require|from)\b.*$/gm) ?? [];
      if (imports.some((line) => line.includes(nameOf(test)))) heirs.add(path);
    }
  return [...naming, ...heirs];
}

const nameOf = (path: string): string => path.replace(/^.*\/|\.\w+$/g, "");

/** What a file is about: `cart` for cart.js, test_cart.py, CartTest.java and cart/index.test.js alike. */
function subjectOf(path: string): string {
  const stem = stemOf(path).replace(/^test_|_(test|spec)$|(?<=[a-z])Tests?$/, "");
  const isFolders =
    ["main", "test", ...gathered(({ symbols }) => symbols?.folderModule)].includes(stem) && path.includes("/");
  return (isFolders ? (path.split("/").at(-2) ?? stem) : stem).toLowerCase().replace(/[_-]/g, "");
}

/** The files that name changed functions or files, the likeliest first: a name that few have says most. */
async function usersOf(diff: Diff, code: readonly string[]): Promise<string[]> {
  const names = unique([...(await changedFunctions(diff, code)), ...code.map(stemOf)]);
  const paths = (await diff.after.grep(names)).filter((path) => languageOf(path) && !code.includes(path));
  const mentions = new Map<string, string[]>();
  for (const path of paths.sort((a, b) => Number(isTestFile(b)) - Number(isTestFile(a))).slice(0, MOST_READ)) {
    const text = (await diff.after.read(path)) ?? "";
    const words = wordsOf(text);
    mentions.set(
      path,
      names.filter((name) => (/\W/.test(name) ? text.includes(name) : words.has(name))),
    );
  }
  const all = [...mentions.values()].flat();
  const weights = new Map(names.map((name) => [name, 1 / all.filter((other) => other === name).length]));
  return [...mentions]
    .filter(([, own]) => own.length > 0)
    .map(([path, own]) => ({ path, weight: own.reduce((sum, name) => sum + (weights.get(name) ?? 0), 0) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ path }) => path);
}

/** Those that have changed, and those of the same file that call them. */
async function changedFunctions(diff: Diff, code: readonly string[]): Promise<string[]> {
  const sources = new Sources();
  try {
    const names = new Set<string>();
    for (const path of code) {
      const [before, after] = [await sources.read(diff.before, path), await sources.read(diff.after, path)];
      const [olds = [], news = []] = [before, after].map((source) =>
        (source ? functionsIn(source) : []).flatMap(({ name, node }) => (name ? { name, text: node.text } : [])),
      );
      const changed = new Set<string>();
      for (const [some, others] of [
        [olds, news],
        [news, olds],
      ] as const)
        for (const { name, text } of some) if (!others.some((other) => other.text === text)) changed.add(name);
      const calls = news.map(({ name, text }) => ({ name, called: callsIn(text) }));
      // A set's iteration takes in what is added meanwhile.
      for (const each of changed) for (const { name, called } of calls) if (called.includes(each)) changed.add(name);
      for (const name of changed) names.add(name);
    }
    return [...names];
  } finally {
    await sources.close();
  }
}
