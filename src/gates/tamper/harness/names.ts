// A file may be part of the harness under a name other than its path in the repo.

import { posix } from "node:path";
import { actsByPresence, manifestAt, sharedSettingsAt, toolConfiguredBy } from "../../../languages/config-files.js";
import type { Project } from "../../../languages/symbols/project.js";
import { anyOf, languageOf } from "../../../languages/table.js";
import { isInProductFolder, isNamedAsTest, isTestFile, mayBeTestSupport } from "../../../languages/test-files.js";
import { isFixture } from "../../../system/git/staging.js";
import { isProductCode } from "./product-use.js";
import type { HarnessTrees } from "./trees.js";

const SUPPORT_FOLDER = /test|spec|helper|support|fixture|mock|snapshot|golden|expected|util|common|shared/i;

export const isUnsearched = anyOf(({ harness }) => harness?.unsearched);

export function isManifest(path: string): boolean {
  const manifest = manifestAt(path);
  return manifest !== undefined && (!isTestFile(path) || (manifest.liesAmongTests === true && !isFixture(path)));
}

/** The name under which a tool reads a file as its settings: the file's own, or that of a link to it. */
export function settingsName(path: string, trees: HarnessTrees): string {
  const isSettings = (name: string) => isManifest(name) || toolConfiguredBy(name) || sharedSettingsAt(name);
  return [path, ...trees.links.aliasesOf(path).map(({ name }) => name)].find(isSettings) ?? path;
}

/** Whether tests get a file through a link. They may also link to the product, which stays the product. */
export async function isLinkedFromTests(project: Project, path: string, trees: HarnessTrees): Promise<boolean> {
  const isLink = trees.links.has(path);
  for (const { name, link } of [...(isLink ? [{ name: path, link: path }] : []), ...trees.links.aliasesOf(path)]) {
    if (isNamedAsTest(name) || actsByPresence(name, "")) {
      if (!isUnsearched(name)) return true;
      continue;
    }
    // A link may stand for a whole folder of tests.
    if (![name, ...(isLink ? [`${name}/`] : [])].some((each) => isTestFile(each) || mayBeTestSupport(each))) continue;
    const isMeant = name === link || SUPPORT_FOLDER.test(posix.basename(link));
    if (languageOf(path) ? isMeant && !(await isProductCode(project, path)) : isMeant || !isInProductFolder(path))
      return true;
  }
  return false;
}
