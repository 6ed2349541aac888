// Imports that the commit cannot answer. Checks do not show them where they never load the file, or get the user's copy.
import { join, posix } from "node:path";
import { type OpenImport, openImports } from "../languages/symbols/imports.js";
import { alternatives, isCode, languageOf, MANIFESTS } from "../languages/table.js";
import { stemOf } from "../languages/test-files.js";
import { statOf, textOf } from "../system/files.js";
import { folderOf, foldersAbove, foldersOf, inFolder } from "../system/folders.js";
import { Git, nulTerminated } from "../system/git/command.js";
import type { Snapshot } from "../system/git/snapshot.js";
import { isFixture } from "../system/git/staging.js";
import { oneLine } from "../system/text.js";
import { MOST_FILES, walk } from "../workspace/ignored-files.js";
import { isNamedIn, isOutput, isSource, saysGenerated } from "../workspace/ignored-rules.js";
import { manifestsAmong } from "../workspace/manifests.js";
import type { Change } from "./change.js";
import { ignoredFile } from "./scope.js";
import type { Gate, Observation } from "./types.js";

/** More tell nothing new, and each costs a call of git. */
const MOST_TRIED = 100;
/** Their code runs somewhere else, if at all. */
const NOT_RUN_HERE = /(^|\/)(_*templates?_*|skeletons?|blueprints?|snippets?|docs?)\//i;
/** It ignores what any source compiles to, and so says nothing of one file. */
const WHOLE_KIND = /(^|\*\*\/)\*(\.d)?\.\w+$/;
/** Unlike `dist/`, no tool writes these unless it is told to. */
const GENERATED_FOLDER = /(^|\/)gen(erated)?$/;
const QUOTED_IMPORTS = new RegExp(
  alternatives(({ symbols }) => symbols?.loading?.quotedImport),
  "g",
);

export const importsGate: Gate = {
  name: "scope",
  async inspect(change, policy) {
    // A check that fails has most likely said so.
    if (!change.place || (await change.checked(policy)).failures.length > 0) return [];
    const all = await openImports(await change.diff(), change.place.signal);
    const open = all.filter(({ file }) => !NOT_RUN_HERE.test(file) && !isFixture(file));
    const found = (await madeByNothing(change, open)).map((file) => ignoredFile(file, "The change imports"));
    for (const each of open.filter(({ places, lost }) => places || lost).slice(0, MOST_TRIED))
      if (await isMissing(change, change.place.worktree.path, each)) found.push(missing(each));
    return found;
  },
};

const missing = ({ file, line, from, lost }: OpenImport): Observation => ({
  severity: "warn",
  rule: "missing",
  file,
  line,
  subject: lost ?? from,
  message: lost
    ? `${file} imports ${lost}, which the change deletes.`
    : `${file} imports \`${oneLine(from)}\`, and there is no such file.`,
  remedy: "Mend the import, or add the file.",
});

async function isMissing(change: Change, worktree: string, { file, places, lost }: OpenImport): Promise<boolean> {
  const { before, after } = await change.diff();
  const paths = [...(places ?? []), ...(lost ? [lost] : [])];
  const [first = ""] = paths;
  if (await isOutOfSight(after, first)) return false;
  if (lost) {
    const isTold = (await change.api()).breaking.some((each) => each.file === lost && each.usedBy.includes(file));
    // What is imported by its name may now be a dependency.
    if (isTold || (!places && manifestsAmong(await change.files()).length > 0)) return false;
    if ((await isBuilt(after, file, first)) && !(await isBuilt(before, file, first))) return false;
  } else if (
    isOutput(posix.relative(folderOf(file), first).replace(/^(\.\.\/)+/, "")) ||
    (await isBuilt(after, file, first))
  )
    return false;
  // The install and the checks have run there.
  const tracked = await after.files();
  const isWritten = (path: string) => statOf(join(worktree, path))?.isFile() && !tracked.includes(path);
  return !paths.some(isWritten) && !(await isIgnored(change, worktree, paths));
}

/** It lies outside the repository, in a submodule or behind a link. */
async function isOutOfSight(files: Snapshot, path: string): Promise<boolean> {
  const links = await files.links();
  const submodules: string[] = (await files.read(".gitmodules"))?.match(/(?<=^\s*path *= *)\S.*/gm) ?? [];
  return [...foldersOf(path), path].some((each) => each === ".." || links.has(each) || submodules.includes(each));
}

/** The language's build makes it, or a manifest or a Makefile names it with its folder, as a step does that writes it. */
async function isBuilt(files: Snapshot, importer: string, path: string): Promise<boolean> {
  const { manifest, loading } = languageOf(importer)?.symbols ?? {};
  const names = ["/", "."].map((joint) => `${posix.basename(folderOf(path))}${joint}${stemOf(path)}`);
  const isNamed = (text: string) =>
    text.match(/[\w./-]+/g)?.some((word) => names.some((name) => `${word}.`.includes(`${name}.`)));
  for (const folder of foldersAbove(path))
    for (const name of [...MANIFESTS.keys(), "Makefile"]) {
      const text = (await files.read(inFolder(folder, name))) ?? "";
      if (isNamed(manifest?.test(name) && loading?.stepsIn ? loading.stepsIn(text) : text)) return true;
    }
  const builds = loading?.builds;
  if (!builds) return false;
  for (const file of (await files.grep([stemOf(path)])).filter((each) => builds.files.test(each)))
    if (builds.makes((await files.read(file)) ?? "", posix.basename(path))) return true;
  return false;
}

/** By the candidate's rules. The worktree's own git folder is passed by, since the checks could write there. */
async function isIgnored({ services }: Change, worktree: string, paths: readonly string[]): Promise<boolean> {
  const place = [`--git-dir=${services.repo.ownGitDir}`, `--work-tree=${worktree}`];
  const input = nulTerminated(paths.map((path) => `./${path}`));
  const { stdout } = await new Git(worktree).attempt([...place, "check-ignore", "--no-index", "-vz", "--stdin"], {
    input,
  });
  return [...stdout.matchAll(/[^\0]*\0[^\0]*\0([^\0]*)\0([^\0]*)\0/g)].some(
    ([, rule = "", path = ""]) =>
      !rule.startsWith("!") && (!WHOLE_KIND.test(rule) || (path === `./${paths[0]}` && !isCode(path))),
  );
}

/** Whether a file's text has the folder as a path, or as the end of one, other than in an import. */
function namesFolder(file: string, text: string, folder: string): boolean {
  const name = posix.basename(folder);
  const lines = text.replace(QUOTED_IMPORTS, "").split("\n");
  return lines.some((line) =>
    [...(line.includes(name) ? line.matchAll(/[\w$./-]+/g) : [])].some(({ 0: word, index }) => {
      const parts = word.split("/").filter((part) => !/^(\.*|\$.*)$/.test(part));
      if (!parts.includes(name) || !`/${folder}`.endsWith(`/${parts.slice(0, parts.lastIndexOf(name) + 1).join("/")}`))
        return false;
      // The word alone is a path only as a value, and in code only where the line is about paths.
      const isValue = /(["'`]|[=:] *|(^|\s)-[\w-]* +)$/.test(line.slice(Math.max(0, index - 40), index));
      return word !== name || (isValue && (!isCode(file) || /path|dir|folder|join|resolve|out|dest/i.test(line)));
    }),
  );
}

/** The imported files of an ignored `gen/` that do not say that they are generated, where no other file names it. */
async function madeByNothing(change: Change, open: readonly OpenImport[]): Promise<string[]> {
  const { repo, workspace } = change.services;
  const { after } = await change.diff();
  const lines = open.map(({ text }) => text);
  const found: string[] = [];
  for (const folder of await workspace.carried()) {
    if (!GENERATED_FOLDER.test(folder) || !isNamedIn(lines, folder, folder)) continue;
    const name = posix.basename(folder);
    const naming = (await after.grep([name])).filter((path) => !/(ignore|\.md)$/.test(path)).slice(0, MOST_TRIED);
    const named = naming.map(async (path) => namesFolder(path, (await after.read(path)) ?? "", folder));
    if ((await Promise.all(named)).includes(true)) continue;
    for (const { path, stats } of walk(join(repo.root, folder), MOST_FILES)) {
      const file = path.slice(repo.root.length + 1).replaceAll("\\", "/");
      const isImported = stats.isFile() && isSource(file) && isNamedIn(lines, folder, file);
      if (isImported && !saysGenerated(textOf(path) ?? "")) found.push(file);
    }
  }
  return found;
}
