// The imports that a change leaves without a file in its commit.
import { posix } from "node:path";
import { folderOf } from "../../system/folders.js";
import type { Diff } from "../../system/git/snapshot.js";
import { unique } from "../../system/text.js";
import type { Import, Symbols } from "../language.js";
import { isCode, languageOf } from "../table.js";
import { isTestFile, stemOf } from "../test-files.js";
import { withSyntax } from "./parse.js";
import { Project } from "./project.js";
import { childOf, field, type Node } from "./syntax.js";

const MOST_IMPORTERS = 400;
/** Files that take their name from a module, and cannot stand for it. */
const COMPANION = /\.(mdx?|txt|s?css|less|html|svg|png|map|snap|stories\.\w+)$/;

export interface OpenImport extends Omit<Import, "node"> {
  file: string;
  line: number;
  text: string;
  /** The file that answered it before the change. */
  lost?: string;
}

/** Its author has allowed for its failing. */
function isOptional({ parent }: Node): boolean {
  if (!parent) return false;
  const asks = /exist|is_?file|file\?|readable|has_include/i.test(field(parent, "condition")?.text ?? "");
  return asks || childOf(parent, "catch_clause", "except_clause", "rescue") !== undefined || isOptional(parent);
}

async function importsOf({ snapshot }: Project, language: Symbols, file: string): Promise<OpenImport[]> {
  const found = await withSyntax(file, await snapshot.read(file), (root) =>
    (language.imports?.(root, file) ?? [])
      .filter(({ node }) => !isOptional(node))
      .map(({ node, ...rest }) => ({ ...rest, file, line: node.startPosition.row + 1, text: node.text })),
  );
  return found ?? [];
}

/** What a bundler or a build takes for the file: `a.vue` or `a.ios.js` for `a.js`, and `a.h.in` for `a.h`. */
function standsFor(file: string, place: string): boolean {
  const stem = isCode(place) ? place.replace(/\.\w+$/, "") : place;
  if (!file.startsWith(`${stem}.`) || folderOf(file) !== folderOf(place)) return false;
  const isAnother = languageOf(file) === languageOf(place) && !file.slice(stem.length + 1).includes(".");
  return !isAnother && !isTestFile(file) && !COMPANION.test(file);
}

/** The file that answers an import, or may well. */
async function answerTo(project: Project, language: Symbols, { file, from, places = [], orIn }: OpenImport) {
  const found = (await project.resolve(language, file, from)) ?? (await project.firstOf(places));
  if (found) return found;
  const owner = orIn && (await project.resolve(language, file, orIn.from));
  if (owner && owner !== file && orIn.says.test((await project.snapshot.read(owner)) ?? "")) return owner;
  if (places.length === 0) return undefined;
  const starts = unique(places.map((place) => place.replace(/\.\w+$/, "")));
  return (await project.snapshot.files())
    .filter((path) => starts.some((start) => path.startsWith(start)))
    .find((path) => places.some((place) => (place.endsWith("/") ? path.startsWith(place) : standsFor(path, place))));
}

/** Those that are new, and those that have lost their file. A test's are left out: it shows its own faults. */
export async function openImports(diff: Diff, signal?: AbortSignal): Promise<OpenImport[]> {
  const { before, after } = Project.bothSides(diff, signal);
  const pathsThatAre = (...kinds: string[]) =>
    diff.changes.flatMap(({ path, status }) => (kinds.includes(status) ? path : []));
  const [deleted, added] = [pathsThatAre("deleted"), new Set(pathsThatAre("added"))];
  const isRead = (path: string) => languageOf(path)?.symbols?.imports !== undefined && !isTestFile(path);
  const names = deleted.map((path) =>
    stemOf(stemOf(path) === languageOf(path)?.symbols?.folderModule ? folderOf(path) : path),
  );
  const others = (await diff.after.grep(unique(names))).filter(isRead).slice(0, MOST_IMPORTERS);

  const open: OpenImport[] = [];
  for (const file of unique([...pathsThatAre("added", "modified").filter(isRead), ...others]).sort()) {
    const language = languageOf(file)?.symbols;
    if (!language) continue;
    await after.makeWay();
    // A file that has moved brings its old faults along.
    const origin = added.has(file) ? deleted.find((path) => posix.basename(path) === posix.basename(file)) : file;
    let old: OpenImport[] | undefined;
    for (const each of await importsOf(after, language, file)) {
      if (await answerTo(after, language, each)) continue;
      old ??= origin ? await importsOf(before, language, origin) : [];
      const earlier = old.find(({ from }) => from === each.from);
      const answer = await answerTo(before, language, earlier ?? each);
      if (answer && deleted.includes(answer) && (origin === file || !earlier)) open.push({ ...each, lost: answer });
      else if (!earlier || (answer && each.places)) open.push(each);
    }
  }
  return open;
}
