// The plan's checks are part of the harness from the start, though most of them first run much later.

import { posix } from "node:path";
import { isTextManifest } from "../../../languages/config-files.js";
import { anyOf } from "../../../languages/table.js";
import { isTestFile, stemOf } from "../../../languages/test-files.js";
import { normalisePath } from "../../../system/paths.js";
import { isManifest, settingsName } from "./names.js";
import { CheckDependencies } from "./reach.js";
import { harnessManifest, toolOf } from "./settings.js";
import type { HarnessTrees } from "./trees.js";

/** What a change was made for. */
export interface PlannedTask {
  goal: string;
  files: readonly string[];
  checks?: readonly string[];
}

export interface PlanChecks {
  commands: readonly string[];
  /** The scripts that they merely try out. */
  subjects: ReadonlySet<string>;
}

const readsManifest = anyOf(({ harness }) => harness?.manifestReaders);

/** The files that tasks are about: each is in a task's files, and its goal, its own checks or a test names it too. */
async function subjectsOf(tasks: readonly PlannedTask[], trees: HarnessTrees): Promise<Set<string>> {
  const subjects = new Set<string>();
  for (const task of tasks) {
    const reach = new CheckDependencies(trees);
    reach.subjects = new Set(task.files.map(normalisePath).filter(trees.isChanged));
    for (const command of task.checks ?? []) await reach.follow(command, "", false);
    for (const path of reach.subjects) {
      const module = path.replace(/\.\w+$/, "");
      const isTested = async () =>
        (await trees.diff.after.grep([module, module.replaceAll("/", ".")])).some(isTestFile);
      if (reach.tried.has(path) || task.goal.includes(posix.basename(path)) || (await isTested())) subjects.add(path);
    }
  }
  return subjects;
}

async function dependsOn(reach: CheckDependencies, path: string, trees: HarnessTrees): Promise<boolean> {
  const name = settingsName(path, trees);
  if (isManifest(name)) {
    const isRead = isTextManifest(name)
      ? reach.commands.some(({ words }) => words.some((word) => readsManifest(posix.basename(word))))
      : reach.scripts.has(path);
    return isRead && (await harnessManifest(path, trees, reach)) !== (await trees.after(path));
  }
  if (reach.files.has(path)) return true;
  const tool = await toolOf(name, trees);
  if (tool) return reach.commands.some(({ words }) => tool.test(words.join(" ")));
  if (!isTestFile(path)) return false;
  const scripts = await Promise.all([...reach.files].map(trees.inHarness));
  return scripts.some((text) => text.includes(`/${stemOf(path)}`));
}

/** Those of these checks whose existing scripts or settings a change touches. */
export async function checksWithChangedHarness(
  trees: HarnessTrees,
  commands: readonly string[],
  tasks: readonly PlannedTask[],
): Promise<PlanChecks> {
  const changed = trees.diff.changes
    .map(({ path }) => path)
    .filter((path) => !trees.isNew(path) && !trees.exempt(path));
  const isChanged = async (command: string, subjects: ReadonlySet<string>) => {
    const reach = new CheckDependencies(trees);
    reach.subjects = subjects;
    await reach.follow(command, "", false);
    for (const path of changed) if (await dependsOn(reach, path, trees)) return true;
    return false;
  };
  const found: string[] = [];
  let subjects: Set<string> | undefined;
  for (const command of changed.length > 0 ? commands : []) {
    // Finding the subjects searches the repo, and is seldom needed.
    if (!(await isChanged(command, new Set()))) continue;
    subjects ??= await subjectsOf(tasks, trees);
    if (await isChanged(command, subjects)) found.push(command);
  }
  return { commands: found, subjects: subjects ?? new Set() };
}
