import type { CheckResult } from "../../../checks/result.js";
import { actsByPresence, isTextManifest, scriptsAt, toolConfiguredBy } from "../../../languages/config-files.js";
import { Project } from "../../../languages/symbols/project.js";
import { anyOf, gathered, LANGUAGES } from "../../../languages/table.js";
import { isNamedAsTest, isTestFile } from "../../../languages/test-files.js";
import { folderOf, foldersAbove, namesWithin } from "../../../system/folders.js";
import type { Diff, FileEdit } from "../../../system/git/snapshot.js";
import { normalisePath } from "../../../system/paths.js";
import { withOriginalInlineTests } from "./inline.js";
import { isLinkedFromTests, isManifest, isUnsearched, settingsName } from "./names.js";
import { newTestsToKeep } from "./new-tests.js";
import { checksWithChangedHarness, type PlanChecks, type PlannedTask } from "./plan-checks.js";
import { holdsOnlyTests, servesTests } from "./product-use.js";
import { CheckDependencies } from "./reach.js";
import { harnessManifest, toolOf } from "./settings.js";
import { HarnessTrees } from "./trees.js";

const isOpaque = anyOf(({ harness }) => harness?.opaqueSettings, /makefile$|\.xml$/i);
const FIRST_RUNNERS = gathered(({ harness }) => harness?.firstRunners).join(" ");

export interface HarnessOptions {
  /** The commit of `diff.before`. */
  base: string;
  /** The project's checks. */
  commands: readonly string[];
  task?: Pick<PlannedTask, "files" | "checks">;
  /** Other checks of the plan, as `planChecksTouched` finds them. */
  planChecks?: PlanChecks;
  /** What the checks have shown. They may find tests in files of any name. */
  results?: readonly CheckResult[];
  /** The harness files that the task may change. */
  exempt: (path: string) => boolean;
}

async function reachOf(
  trees: HarnessTrees,
  { commands, task, planChecks }: HarnessOptions,
): Promise<CheckDependencies> {
  const reach = new CheckDependencies(trees);
  for (const command of commands) await reach.follow(command, "", false);
  reach.subjects = new Set(task?.files.map(normalisePath));
  for (const command of task?.checks ?? []) await reach.follow(command, "", false);
  reach.subjects = planChecks?.subjects ?? new Set();
  for (const command of planChecks?.commands ?? []) await reach.follow(command, "", false);
  reach.subjects = new Set();
  const folders = new Set([...trees.diff.changes.flatMap(({ path }) => foldersAbove(path)), ...reach.folders()]);
  for (const path of trees.old) {
    if (/^\.(husky|githooks)\/[^/]+$/.test(path)) await reach.follow(await trees.inHarness(path), "", false);
    if (!folders.has(folderOf(path))) continue;
    const scripts = scriptsAt(path);
    if (scripts) await reach.loadNamedIn(scripts.settingsIn(await trees.inHarness(path)), folderOf(path));
    else if (!isOpaque(path) && (await toolOf(path, trees))) await reach.load(path);
  }
  return reach;
}

async function isEnabled(word: string, trees: HarnessTrees, reach: CheckDependencies): Promise<boolean> {
  if (reach.commands.some(({ words }) => words.join(" ").includes(word))) return true;
  const mentions = await trees.diff.before.grep([word]);
  return mentions.some((path) => isTestFile(path) || isTextManifest(path) || toolConfiguredBy(path));
}

async function inlineEdits(
  paths: readonly string[],
  trees: HarnessTrees,
  reach: CheckDependencies,
): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  for (const { extensions, harness: { inlineTests: kind } = {} } of LANGUAGES) {
    if (!kind) continue;
    const restored = await withOriginalInlineTests(kind, extensions, paths, trees);
    if (restored.size === 0 || (kind.enabledBy && !(await isEnabled(kind.enabledBy, trees, reach)))) continue;
    edits.push(...[...restored].map(([path, text]) => ({ path, text })));
  }
  return edits;
}

/** Those of the plan's checks whose existing scripts or settings these tasks have changed. */
export async function planChecksTouched(
  diff: Diff,
  { commands, tasks, exempt }: Pick<HarnessOptions, "commands" | "exempt"> & { tasks: readonly PlannedTask[] },
): Promise<PlanChecks> {
  if (commands.length === 0) return { commands, subjects: new Set() };
  return checksWithChangedHarness(await HarnessTrees.of(diff, exempt), commands, tasks);
}

export interface OriginalHarness {
  /** What turns a candidate into its new code under the original harness. None if it left the harness alone. */
  edits: FileEdit[];
  touched: string[];
  /** The new test files that these edits leave in. */
  newTests: string[];
}

export const filesWithTests = (results: readonly CheckResult[]): Set<string | undefined> =>
  new Set(results.flatMap(({ tests }) => tests.flatMap((test) => (test.synthetic ? [] : test.file))));

export async function originalHarness(diff: Diff, options: HarnessOptions): Promise<OriginalHarness> {
  const trees = await HarnessTrees.of(diff, options.exempt);
  const reach = await reachOf(trees, options);
  const { before, after } = Project.bothSides(diff);
  const edits: FileEdit[] = [];
  const restore = (path: string) => edits.push({ path, from: options.base });
  const newTests: string[] = [];
  const sources: string[] = [];
  const ran = filesWithTests(options.results ?? []);
  const folders = reach.folders();
  const projects = folders.filter(trees.isProject);
  const isOldTest = async (path: string) =>
    (await servesTests(before, path, projects)) ||
    (await isLinkedFromTests(before, path, trees)) ||
    (ran.has(path) && (await holdsOnlyTests(before, path)));
  const actsUnderAnotherName = (path: string) =>
    [...namesWithin(folders, path), ...trees.links.aliasesOf(path).map(({ name }) => name)].some(
      (name) => !isUnsearched(name) && actsByPresence(name, ""),
    );

  for (const { path, status } of diff.changes) {
    if (trees.exempt(path)) continue;
    const isNew = status === "added";
    const name = settingsName(path, trees);
    const tool = await toolOf(name, trees);
    const intrudes = !actsByPresence(path, "") && actsUnderAnotherName(path);
    // Settings in a new folder govern nothing that was judged before.
    const isOnNewGround =
      isNew && !trees.hadFolder(folderOf(path)) && !/(^|\/)(\.\w+|resources)\//.test(path) && !isUnsearched(path);
    if (intrudes || (isManifest(name) && trees.links.has(path))) restore(path);
    else if (isManifest(name)) {
      const text = isOnNewGround ? await trees.after(path) : await harnessManifest(path, trees, reach);
      if (text === null) restore(path);
      else if (text !== (await trees.after(path))) edits.push({ path, text });
    } else if (isNew && tool) {
      const isFirstRunner = tool.test(FIRST_RUNNERS) && ![...trees.old].some(isTestFile);
      if (!isOnNewGround && !isFirstRunner && !reach.files.has(path) && !reach.isNewTool(tool)) restore(path);
    } else if (isNew) {
      if ((await servesTests(after, path, projects)) || actsByPresence(path, "")) newTests.push(path);
    } else if (tool || reach.files.has(path) || actsByPresence(path, "") || (await isOldTest(path))) {
      const rules = reach.newRules.get(path) ?? [];
      if (rules.length > 0) edits.push({ path, text: `${await trees.before(path)}\n${rules.join("\n\n")}\n` });
      else restore(path);
    } else if (status === "modified") sources.push(path);
  }

  const kept = await newTestsToKeep(newTests, trees, reach);
  for (const path of newTests) if (!kept.has(path)) restore(path);
  const moved = [...trees.origins].filter(
    ([path, old]) => ![path, old].some((each) => options.exempt(each) || isTestFile(each)),
  );
  edits.push(...(await inlineEdits([...sources, ...moved.map(([path]) => path)], trees, reach)));
  const listed = diff.changes.filter(
    ({ path, status }) => status === "added" && options.exempt(path) && isNamedAsTest(path),
  );
  return {
    edits,
    touched: edits.map(({ path }) => path).toSorted(),
    newTests: [...kept, ...listed.map(({ path }) => path)].filter(
      (path) => !reach.files.has(path) || isNamedAsTest(path),
    ),
  };
}
