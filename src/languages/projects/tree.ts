// A commit's files, as those who look for projects in it want them.
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { folderOf, foldersOf } from "../../system/folders.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { isFixture } from "../../system/git/staging.js";
import { parsedJson } from "../../system/json.js";
import { WINDOWS } from "../../system/process/table.js";
import { shellWord } from "../../system/shell/quote.js";
import { unique } from "../../system/text.js";
import type { Recipe } from "./types.js";

export interface Tree {
  files: readonly string[];
  /** The last part of each, which every language looks through. */
  names: readonly string[];
  has(path: string): boolean;
  /** Empty where there is no such text file. */
  read(path: string): Promise<string>;
  grep: Snapshot["grep"];
  /** The commands of the repo's task runners and CI. */
  recipes: readonly Recipe[];
  /** The user's checkout, where ignored tools lie. */
  root: string;
  isTestFile(path: string): boolean;
  isNamedAsTest(path: string): boolean;
  looksLikeTests(command: string): boolean;
}

const FOREIGN = /(^|\/)(node_modules|vendor|third[_-]party|site-packages|\.[^/]+)\//;
const SIDE =
  /(^|\/)(_*(examples?|samples?|demos?|bench(es|marks?)?|fuzz|templates?|playgrounds?|e2e|testing|([\w-]*[-_])?tests?([-_][\w-]*)?)_*|[^/]*\{\{[^/]*)\//i;
const MINOR = /(^|\/)(docs?|website|site|perf|sandbox|scripts)\//i;
const OUTPUT = /(^|\/)(docs?|scripts|dist|build|out|migrations)\/|\.min\.js$|\.d\.[cm]?ts$/;
const SETTINGS = /(^|\/)([^/]*\.config\.[^/]+|\.[^/]+)$/;

/** The name by which other files would import this one. */
export function importNameOf(path: string): string {
  const name = posix.basename(path).replace(/\..*/, "");
  return /^(index|__init__|mod|lib|main)$/.test(name) ? posix.basename(folderOf(path)) || name : name;
}
export const isForeign = (path: string): boolean => FOREIGN.test(path) || isFixture(path);
/** Docs, a web site, scripts: mostly not what the repo is for, though one with tests of its own may be. */
export const isMinor = (path: string): boolean => MINOR.test(path);
/** Examples, benchmarks and the like: not what the repo is for. */
export const isAside = (path: string): boolean => SIDE.test(path.replace(/(^|\/)src\/main\/.*/, "$1"));

/** One word of a check, for the shell that runs checks here. */
export const quoted = (word: string): string =>
  /^[\w./:=,@-]+$/.test(word) ? word : WINDOWS ? `"${word}"` : shellWord(word, process.platform);

export const commandLine = (words: readonly string[]): string => words.map(quoted).join(" ");

/** The command as it is run from the top of the repo. */
export const runIn = (folder: string, command: string): string =>
  folder ? `cd ${quoted(folder.startsWith("-") ? `./${folder}` : folder)} && ${command}` : command;

/** The folders that hold a file of such a name, outermost first. */
export function foldersWith({ files, names }: Tree, name: RegExp): string[] {
  const found = files.filter((path, index) => name.test(names[index] ?? "") && !isForeign(path));
  return unique(found.map(folderOf)).sort((a, b) => a.length - b.length);
}

/** The deepest of these folders that holds the path. */
export const nearest = (folders: ReadonlySet<string>, path: string): string | undefined =>
  ["", ...foldersOf(path)].findLast((folder) => folders.has(folder));

export interface Code {
  tests: string[];
  sources: string[];
}

/** For each of these folders, the code that lies in it and in no deeper one. `scripts` are no sources. */
export function codeBy(tree: Tree, folders: readonly string[], extensions: RegExp, scripts = /$^/) {
  const code = new Map(folders.map((folder): [string, Code] => [folder, { tests: [], sources: [] }]));
  const known = new Set(folders);
  const placeOf = (at: string) => {
    const folder = isForeign(at) ? undefined : nearest(known, at);
    const start = folder ? folder.length + 1 : 0;
    return { at, start, own: folder === undefined ? undefined : code.get(folder), isAside: isAside(at.slice(start)) };
  };
  let place = placeOf("");
  for (const path of folders.length > 0 ? tree.files : []) {
    if (!extensions.test(path)) continue;
    // Files come folder by folder, and a large repo has many in each.
    const at = path.slice(0, path.lastIndexOf("/") + 1);
    if (at !== place.at) place = placeOf(at);
    const inside = path.slice(place.start);
    if (tree.isTestFile(inside)) place.own?.tests.push(path);
    else if (!place.isAside && !OUTPUT.test(inside) && !SETTINGS.test(inside) && !scripts.test(inside))
      place.own?.sources.push(path);
  }
  return (folder: string): Code => code.get(folder) ?? { tests: [], sources: [] };
}

/** A manifest that cannot be read says nothing here. Its own tool will name the fault. */
export async function readToml<T>(tree: Tree, path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await tree.read(path);
  try {
    return schema.safeParse(parseToml(text)).data;
  } catch {
    return undefined;
  }
}

export const versionInToml = (text: string) =>
  /^\[(?:project|package|workspace\.package|tool\.poetry)\](?:(?!^\[)[\s\S])*?^version\s*=\s*["']([^"']+)/m.exec(
    text,
  )?.[1];

export const versionInJson = (text: string) =>
  z.object({ version: z.string() }).safeParse(parsedJson(text)).data?.version;
