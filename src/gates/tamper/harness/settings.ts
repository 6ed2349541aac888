import { toolConfiguredBy } from "../../../languages/config-files.js";
import { folderOf, inFolder } from "../../../system/folders.js";
import { withOriginalSettings } from "./manifests.js";
import { isPackageJson, settingsName } from "./names.js";
import { withOriginalScripts } from "./package-json.js";
import type { CheckDependencies } from "./reach.js";
import type { Trees } from "./trees.js";

const ASSERTION_LIBRARY = /^(chai|expect|should|assert|power-assert|supertest|tape)$/;

/** Vite's settings are the product's, until they have a section for tests. */
export async function toolOf(path: string, trees: Trees): Promise<RegExp | undefined> {
  if (!/(^|\/)vite\.config\.\w+$/.test(path)) return toolConfiguredBy(path);
  return /\btest["']?\s*:|vitest/.test((await trees.before(path)) + (await trees.after(path)))
    ? /\bvitest\b/
    : undefined;
}

/** The manifest as the original harness would have it; null for the old one, whole. */
export async function harnessManifest(path: string, trees: Trees, reach: CheckDependencies): Promise<string | null> {
  const [before, after] = [await trees.before(path), await trees.after(path)];
  const name = settingsName(path, trees);
  if (!isPackageJson(name)) {
    const text = withOriginalSettings(name, before, after, (file) => trees.old.has(inFolder(folderOf(name), file)));
    return after || !text ? text : null;
  }
  return withOriginalScripts(before, after, {
    scripts: trees.isNew(path) ? [] : (reach.scripts.get(path) ?? []),
    isNewTool: (tool) => reach.isNewTool(new RegExp(`\\b${tool}\\b`)),
    isRun: (tool) => ASSERTION_LIBRARY.test(tool) || reach.commands.some(({ words }) => words[0] === tool),
  });
}
