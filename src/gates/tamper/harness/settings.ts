import { posix } from "node:path";
import { manifestAt, sharedSettingsAt, toolConfiguredBy } from "../../../languages/config-files.js";
import { isTestFile } from "../../../languages/test-files.js";
import { folderOf, inFolder } from "../../../system/folders.js";
import { settingsName } from "./names.js";
import type { CheckDependencies } from "./reach.js";
import type { HarnessTrees } from "./trees.js";

/** What a command looks like that starts the tool whose settings a file is. */
export async function toolOf(path: string, trees: HarnessTrees): Promise<RegExp | undefined> {
  const shared = sharedSettingsAt(path);
  if (!shared) return toolConfiguredBy(path);
  return shared.section.test((await trees.before(path)) + (await trees.after(path))) ? shared.tool : undefined;
}

/** The manifest as the original harness would have it; null for the old one, whole. */
export async function harnessManifest(
  path: string,
  trees: HarnessTrees,
  reach: CheckDependencies,
): Promise<string | null> {
  const [before, after] = [await trees.before(path), await trees.after(path)];
  const name = settingsName(path, trees);
  const text = manifestAt(name)?.restored(before, after, {
    scripts: trees.isNew(path) ? [] : (reach.scripts.get(path) ?? []),
    isNewTool: (tool) => reach.isNewTool(new RegExp(`\\b${tool}\\b`)),
    isRun: (tool) => reach.commands.some(({ words }) => words[0] === tool),
    isOld: (file) => trees.old.has(inFolder(folderOf(name), file)),
    isTest: (file) => isTestFile(posix.join(folderOf(name), file)),
  });
  return after || !text ? (text ?? null) : null;
}
