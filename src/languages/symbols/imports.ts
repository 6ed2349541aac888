// The imports that a change leaves without a file in its commit.
import { posix } from "node:path";
import { folderOf } from "../../system/folders.js";
import type { Diff } from "../../system/git/snapshot.js";
import { unique } from "../../system/text.js";
import type { Import, Symbols } from "../language.js";
import { languageOf } from "../table.js";
import { isTestFile, stemOf } from "../test-files.js";
import { withSyntax } from "./parse.js";
import { Project } from "./project.js";
import { childrenOf, field, fields, type Node } from "./syntax.js";

const MOST_IMPORTERS = 400;
const HANDLER = /^(catch_clause|except_clause|rescue)$/;
/** The parts of a `try` that its handlers do not cover. */
const UNCOVERED = /^((catch|except|finally|else)_clause|rescue|ensure|else)$/;
const ASKS_FOR_FILE =
  /(exists?(sync)?|is_?file|readable|has_include)\s*\(|(exists?|file|readable)\?|(\b|file_?|path_?)exists\b/i;

export interface OpenImport extends Omit<Import, "node"> {
  file: string;
  line: number;
  text: string;
  /** The file that answered it before the change. */
  lost?: string;
}

/** Its author has allowed for its failing. */
function isOptional(node: Node, handler = /^/): boolean {
  const { parent } = node;
  if (!parent) return false;
  const condition = field(parent, "condition")?.text ?? "";
  const isOtherwise =
    fields(parent, "alternative").some(({ id }) => id === node.id) &&
    !/!|\bnot\b|unless/.test(`${parent.type} ${condition}`);
  const isCaught =
    !UNCOVERED.test(node.type) && childrenOf(parent).some((each) => HANDLER.test(each.type) && handler.test(each.text));
  return (ASKS_FOR_FILE.test(condition) && !isOtherwise) || isCaught || isOptional(parent, handler);
}

async function importsOf({ snapshot }: Project, language: Symbols, file: string): Promise<OpenImport[]> {
  const found = await withSyntax(file, await snapshot.read(file), (root) =>
    (language.imports?.(root, file) ?? [])
      .filter(({ node }) => !isOptional(node, language.loading?.handler))
      .map(({ node, ...rest }) => ({ ...rest, file, line: node.startPosition.row + 1, text: node.text })),
  );
  return found ?? [];
}

/** The file that answers an import. */
async function answerTo(project: Project, language: Symbols, { file, from, places = [], orIn }: OpenImport) {
  const { fileOf } = language.loading ?? {};
  const found = await (fileOf ? fileOf(project, file, from) : project.resolve(language, file, from));
  const answer = found ?? (await project.firstOf(places));
  if (answer || !orIn) return answer;
  const owner = await project.resolve(language, file, orIn.from);
  return owner && owner !== file && orIn.says.test((await project.snapshot.read(owner)) ?? "") ? owner : null;
}

/** The files that a bundler or a build may take for one of these: `a.vue` for `a.js`, and `a.h.in` for `a.h`. */
async function standInsFor(project: Project, { standIns }: OpenImport, places: readonly string[] = []) {
  if (places.length === 0) return [];
  const shapes = places.flatMap((place) => [[place, /^\.in$/] as const, ...(standIns ? [standIns(place)] : [])]);
  const folders = unique(places.map(folderOf));
  return (await project.snapshot.files()).filter(
    (path) =>
      folders.includes(folderOf(path)) &&
      shapes.some(([start, rest]) => path.startsWith(start) && rest.test(path.slice(start.length))),
  );
}

/** It is asked of a module that is no package, and so cannot be a file. */
async function isMereName(project: Project, language: Symbols, { file, orIn }: OpenImport): Promise<boolean> {
  if (!orIn || orIn.mayBeFile) return false;
  return stemOf((await project.resolve(language, file, orIn.from)) ?? "") !== language.folderModule;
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
    const { stubs, isStandard } = language.loading ?? {};
    let old: OpenImport[] | undefined;
    for (const each of await importsOf(after, language, file)) {
      const now = await answerTo(after, language, each);
      if (now && (!stubs?.test(now) || stubs.test(file))) continue;
      old ??= origin ? await importsOf(before, language, origin) : [];
      const earlier = old.find(({ from }) => from === each.from);
      const asked = earlier ?? each;
      const answer = (await answerTo(before, language, asked)) ?? (await standInsFor(before, asked, asked.places))[0];
      const lost = answer && deleted.includes(answer) && (origin === file || !earlier) ? answer : undefined;
      const standIns = [
        ...(now ? [now] : []),
        ...(await standInsFor(after, each, [...(each.places ?? []), ...(lost ? [lost] : [])])),
      ];
      if (lost) {
        // What lay beside the file before was not what the import meant, but a package may outlive its own file.
        const isReplaced = standIns.some((path) => added.has(path)) || now === `${folderOf(lost)}/`;
        if (!isReplaced && (each.places || !(await isStandard?.(each.from, after, file)))) open.push({ ...each, lost });
      } else if (
        standIns.length === 0 &&
        (!earlier || (answer && each.places)) &&
        !(await isMereName(after, language, each))
      )
        open.push(each);
    }
  }
  return open;
}
