import { posix } from "node:path";
import { actsByPresence } from "../../../languages/config-files.js";
import { anyOf, harnessOf, languageOf } from "../../../languages/table.js";
import { isNamedAsTest, stemOf } from "../../../languages/test-files.js";
import { folderOf } from "../../../system/folders.js";
import { isGlob, matcher } from "../../../system/paths.js";
import type { CheckDependencies } from "./reach.js";
import type { HarnessTrees } from "./trees.js";

const isSelector = anyOf(({ harness }) => harness?.selectors);
const filtersByPath = anyOf(({ harness }) => harness?.pathFilters, /test$/);
const isCollectedByFolder = anyOf(({ harness }) => harness?.collectedByFolder);
const kindOf = (path: string) => languageOf(path) ?? posix.extname(path);
export const hasWord = (text: string, word: string): boolean =>
  word !== "" && new RegExp(`(?<!\\w)${word.replace(/\W/g, "\\$&")}(?!\\w)`).test(text);

/** Whether a check asks for this new test: by path, by name, or by a pattern that no old test fits. */
async function isAskedFor(
  path: string,
  trees: HarnessTrees,
  reach: CheckDependencies,
  oldTests: readonly string[],
): Promise<boolean> {
  for (const { words, folder } of reach.commands) {
    const parts = words.slice(1).flatMap((word) => (word.startsWith("-") ? word.split(/=(.*)/s, 2) : [word]));
    for (const [index, word] of parts.entries()) {
      if (word.startsWith("-") || (index === 0 && /^(run|test)$/.test(word))) continue;
      const place = posix.join(folder, word.replace(/::.*|\/\.\.\.$/, ""));
      const module = path.replace(/\.\w+$/, "").replaceAll("/", ".");
      if (place === path || `${word}.`.startsWith(`${module}.`)) return true;
      const isFilter = filtersByPath(words[0] ?? "") || words.includes("--");
      const fits =
        isGlob(place) || place.includes("/") || !isFilter ? matcher([place]) : (file: string) => file.includes(word);
      if ((fits(path) || (isFilter && path.includes(word))) && !oldTests.some(fits)) return true;
      if (!isSelector(parts[index - 1] ?? "")) continue;
      const text = `${path}\n${await trees.after(path)}`;
      if (word.match(/[\w ]{3,}/g)?.some((name) => text.includes(name.trim()))) return true;
    }
  }
  return false;
}

/** Whether a test that stays cannot run without this new file. */
async function isNeeded(path: string, trees: HarnessTrees, test: string, testText: string): Promise<boolean> {
  const text = await trees.after(path);
  const defines = (pattern: RegExp) => [...text.matchAll(pattern)].some(([, name = ""]) => hasWord(testText, name));
  const file = { path, text, defines, actsByPresence: actsByPresence(path, text) };
  const byLanguage = harnessOf(path).isNeeded?.(file, test);
  if (byLanguage !== undefined || file.actsByPresence) return byLanguage ?? false;
  if (path.includes("snap") && path.includes(stemOf(test))) return true;
  if (isNamedAsTest(path)) return hasWord(testText, posix.basename(path).replace(/\.\w+$/, ""));
  const folder = posix.basename(folderOf(path));
  return hasWord(testText, stemOf(path)) || (!/^tests?$/.test(folder) && hasWord(testText, folder));
}

/** The new test files that stay under the original harness: those that the checks or the plan ask for, and what they need. */
export async function newTestsToKeep(
  added: readonly string[],
  trees: HarnessTrees,
  reach: CheckDependencies,
): Promise<Set<string>> {
  if (added.length === 0) return new Set();
  const removed = new Set(
    trees.diff.changes.filter(({ path, status }) => status === "deleted" && trees.exempt(path)).map(({ path }) => path),
  );
  const isCode = (path: string) => isNamedAsTest(path) || isCollectedByFolder(path);
  const oldTests = [...trees.old].filter((path) => isCode(path) && !removed.has(path) && !actsByPresence(path, ""));
  const kept = new Set<string>();
  for (const path of added) {
    const isFirstOfItsKind = !oldTests.some((old) => kindOf(old) === kindOf(path));
    const { isolatesTests, hooks } = harnessOf(path);
    if (isolatesTests || reach.files.has(path)) kept.add(path);
    else if (actsByPresence(path, await trees.after(path)) && !hooks) continue;
    else if ((isFirstOfItsKind && isCode(path)) || (await isAskedFor(path, trees, reach, oldTests))) kept.add(path);
  }
  const exempt = trees.diff.changes.filter(({ path }) => trees.exempt(path)).map(({ path }) => path);
  const users = new Set([...kept, ...exempt]);
  for (const test of users) {
    const text = await trees.after(test);
    for (const path of added) {
      if (kept.has(path) || !(await isNeeded(path, trees, test, text))) continue;
      kept.add(path);
      users.add(path);
    }
  }
  return kept;
}
