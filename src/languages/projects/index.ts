// Finds the projects in a repo, and how each is installed, built and tested. It reads files and runs nothing.

import { isUnder } from "../../system/folders.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { unique } from "../../system/text.js";
import { looksLikeTests } from "../commands.js";
import { LANGUAGES } from "../table.js";
import { isNamedAsTest, isTestFile } from "../test-files.js";
import { withMake } from "./make.js";
import { recipesOf } from "./recipes.js";
import { isAside, isForeign, isMinor, type Tree } from "./tree.js";
import type { Guess, Project } from "./types.js";

const NOT_CODE = /\.(sh|snap|snapshot|ambr|golden)$/;
/** The endings of what tests with another ending may test. */
const SUBJECTS: Record<string, string> = { bats: "bats|sh|bash", exs: "exs?" };

/** `root` is the user's checkout, where ignored tools lie. */
export async function findProjects(snapshot: Snapshot, root: string): Promise<Project[]> {
  const files = await snapshot.files();
  const paths = new Set(files);
  const read = async (path: string) => (paths.has(path) ? ((await snapshot.read(path)) ?? "") : "");
  const recipes = await recipesOf({ files, read });
  const tree: Tree = {
    files,
    names: files.map((path) => path.slice(path.lastIndexOf("/") + 1)),
    has: (path) => paths.has(path),
    read,
    grep: snapshot.grep,
    recipes,
    root,
    isTestFile,
    isNamedAsTest,
    looksLikeTests,
  };
  const all = (await Promise.all(LANGUAGES.map(({ projects }) => projects.find(tree)))).flat();
  // A workspace names its members. Any other project among examples or docs counts only where nothing else is tested.
  const main = all.filter(({ folder, isInWorkspace, tests }) =>
    isAside(`${folder}/`) ? isInWorkspace : tests.length > 0 || !isMinor(`${folder}/`),
  );
  const found = main.some(({ ways }) => ways.length > 0) ? main : all;
  const folders = unique(["", ...found.map(({ folder }) => folder)]);
  const inFolder = (folder: string) =>
    withMake(
      tree,
      folder,
      found.filter((project) => project.folder === folder),
    );
  const projects = (await Promise.all(folders.map(inFolder))).flat().map(withoutRepeats);
  return [...projects, ...unknown(tree, all)];
}

function withoutRepeats(project: Project): Project {
  const texts = project.ways.map((way) => way.map(({ command }) => command).join("\n"));
  return { ...project, ways: project.ways.filter((_, at) => texts.indexOf(texts[at] ?? "") === at) };
}

/** Tests for which gaffer knows no command. They are a project too, lest the repo pass for one that has no tests. */
function unknown({ files }: Tree, known: readonly Project[]): Project[] {
  const isTest = (path: string) => isNamedAsTest(path) || /Tests?\.(cs|swift)$/.test(path);
  const isOwned = (path: string) =>
    known.some(({ folder, extensions }) => isUnder(path, folder) && extensions.test(path));
  const tests = files.filter((path) => !isOwned(path) && isTest(path) && !NOT_CODE.test(path) && !isForeign(path));
  const endings = unique(tests.map((path) => path.slice(path.lastIndexOf(".") + 1))).flatMap(
    (ending) => SUBJECTS[ending] ?? ending,
  );
  const kin = LANGUAGES.flatMap(({ extensions }) =>
    tests.some((path) => extensions.test(path)) ? extensions.source : [],
  );
  const about = {
    language: "other",
    folder: "",
    extensions: new RegExp([`\\.(${endings.join("|")})$`, ...kin].join("|")),
    seesOwnCode: true,
  };
  return tests[0] ? [{ ...about, why: tests[0], tests, sources: [], ways: [], linters: [] }] : [];
}

/** The checks that a run tries first: builds, then tests, then linters. */
export function firstGuesses(projects: readonly Project[]): Guess[] {
  const guesses = [
    ...projects.flatMap(({ build }) => build ?? []),
    ...projects.flatMap(({ ways }) => ways[0] ?? []),
    ...projects.flatMap(({ linters }) => linters.flatMap(([first]) => first ?? [])),
  ];
  return guesses.filter(({ command }, at) => guesses.findIndex((other) => other.command === command) === at);
}

export const detectChecks = async (snapshot: Snapshot, root: string): Promise<string[]> =>
  firstGuesses(await findProjects(snapshot, root)).map(({ command }) => command);

/** The projects that a file is part of: the nearest in its language, or else all those of the nearest folder. */
export function projectsOf(projects: readonly Project[], path: string): Project[] {
  const above = projects.filter(({ folder }) => isUnder(path, folder));
  const kin = above.filter(({ extensions }) => extensions.test(path));
  const candidates = kin.length > 0 ? kin : above;
  const depth = Math.max(...candidates.map(({ folder }) => folder.length));
  return candidates.filter(({ folder }) => folder.length === depth);
}
