import { posix } from "node:path";
import { toolConfiguredBy } from "../../../languages/config-files.js";
import type { Project } from "../../../languages/symbols/project.js";
import { anyOf, gathered, isCompiledByFolder, languageOf } from "../../../languages/table.js";
import { hasApi, isNamedAsTest, isTestFile, mayBeTestSupport, stemOf } from "../../../languages/test-files.js";
import { folderOf, namesWithin } from "../../../system/folders.js";

const MOST_IMPORTERS = 200;
const hasDoubtfulName = anyOf(({ testFiles }) => testFiles.doubtfulNames);
const isInTestsOwnFolder = anyOf(({ testFiles }) => testFiles.folders, /^tests?\//);
const isRoute = anyOf(({ testFiles }) => testFiles.routes);
const showsTests = anyOf(({ testFiles }) => testFiles.content);
const FOLDER_MODULES = gathered(({ symbols }) => symbols?.folderModule);

async function imports(project: Project, importer: string, path: string): Promise<boolean> {
  const language = languageOf(importer)?.symbols;
  if (!language) return false;
  for (const { from } of (await project.outline(language, importer))?.links ?? []) {
    if (isCompiledByFolder(path) && from.endsWith(`/${folderOf(path)}`)) return true;
    if ((await project.resolve(language, importer, from)) === path) return true;
  }
  return false;
}

async function importersOf(project: Project, path: string): Promise<string[]> {
  const stem = posix.basename(path).replace(/\..*/, "");
  const word = FOLDER_MODULES.includes(stem) || isCompiledByFolder(path) ? posix.basename(folderOf(path)) : stem;
  const mentions = (await project.snapshot.grep([word])).filter((file) => file !== path && languageOf(file));
  const found: string[] = [];
  const productFirst = mentions.toSorted((a, b) => Number(isTestFile(a)) - Number(isTestFile(b)));
  for (const file of productFirst.slice(0, MOST_IMPORTERS)) if (await imports(project, file, path)) found.push(file);
  return found;
}

async function isOffered(project: Project, path: string): Promise<boolean> {
  const language = languageOf(path)?.symbols;
  if (!language?.manifest) return false;
  return [...(await language.entryPoints(project, [path])).values()].flat().includes(path);
}

/** Whether the product reaches a file, directly or through others like it. */
async function isShipped(project: Project, path: string, seen: Set<string>): Promise<boolean> {
  if (seen.has(path) || seen.size > 20) return false;
  seen.add(path);
  if (await isOffered(project, path)) return true;
  for (const importer of await importersOf(project, path)) {
    if (isNamedAsTest(importer) || toolConfiguredBy(importer)) continue;
    const isDoubtful = isTestFile(importer) || mayBeTestSupport(importer);
    if (isDoubtful ? await isShipped(project, importer, seen) : hasApi(importer)) return true;
  }
  return false;
}

/** Whether a file is a test or serves tests only. Where its path leaves doubt, those who import it decide. */
export async function servesTests(project: Project, path: string, folders: readonly string[]): Promise<boolean> {
  const names = [path, ...namesWithin(folders, path)];
  const isTest = names.some(isTestFile);
  if (isNamedAsTest(path) && !hasDoubtfulName(path)) return true;
  if (!isTest && !mayBeTestSupport(path)) return false;
  if (isRoute(path)) return false;
  if (!languageOf(path))
    return isTest || (/(^|\/)(fixtures|snapshots)\//.test(path) && (await isReadByTestsAlone(project, path)));
  if (names.some(isInTestsOwnFolder)) return true;
  if (await isShipped(project, path, new Set())) return false;
  if (isTest) return true;
  if (showsTests((await project.snapshot.read(path)) ?? "")) return true;
  // Code with tests of its own is product, whatever its folder is called.
  const importers = await importersOf(project, path);
  const stem = posix.basename(path).replace(/\..*/, "");
  return (
    importers.some(isTestFile) && !importers.some((file) => isNamedAsTest(file) && posix.basename(file).includes(stem))
  );
}

/** Whether the product reaches a source file, or it has tests of its own. */
export async function isProductCode(project: Project, path: string): Promise<boolean> {
  if (await isShipped(project, path, new Set())) return true;
  const isItsTest = (file: string) => isNamedAsTest(file) && posix.basename(file).includes(stemOf(path));
  return !mayBeTestSupport(path) && [...(await project.files())].some(isItsTest);
}

/** Whether a file in which a runner found tests is a test file, whatever its name, and not code with tests inside. */
export async function holdsOnlyTests(project: Project, path: string): Promise<boolean> {
  const found = gathered(({ testFiles }) => testFiles.found).find(({ names }) => names.test(path));
  if (!found || found.inline.test((await project.snapshot.read(path)) ?? "")) return false;
  return !(await isOffered(project, path)) && (await importersOf(project, path)).length === 0;
}

async function isReadByTestsAlone(project: Project, path: string): Promise<boolean> {
  const readers = (await project.snapshot.grep([posix.basename(path)])).filter((file) => languageOf(file));
  return readers.length > 0 && readers.every(isTestFile);
}
