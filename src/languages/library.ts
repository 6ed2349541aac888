import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { entriesIn } from "../system/files.js";

export const LARGEST_FILE = 3_000_000;
const MOST_ENTRIES = 50_000;

/** A package's files by relative path, each read when asked for. Null for one that is not text. */
export type Files = Map<string, () => string | null>;

export interface Library {
  ecosystem: string;
  name: string;
  /** What else a question may call it, such as the name that it is imported by. */
  aliases: string[];
  /** The project's manifest names it. */
  isDirect: boolean;
  /** Null where it is declared but not installed. `files` is empty where it came without sources. */
  installed: { version: string; location: string; files(): Files } | null;
  /** The command that installs it, or its sources. */
  cure: string;
}

/** Lists one ecosystem's libraries. `folders` lead from where the user stands up to the top of the repo. */
export type Finder = (folders: readonly string[]) => Library[] | Promise<Library[]>;

export function textAt(path: string): string | null {
  try {
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path, "utf8") : null;
    return text?.includes("\0") ? null : text;
  } catch {
    return null;
  }
}

/** The files under a folder, nearest first. It follows no link, and leaves out other packages and hidden files. */
export function filesUnder(folder: string, prefix = ""): Files {
  const files: Files = new Map();
  const queue = [""];
  for (const parent of queue) {
    for (const entry of files.size + queue.length < MOST_ENTRIES ? entriesIn(join(folder, parent)) : []) {
      const path = parent + entry.name;
      if (/^(\.|node_modules$|__pycache__$)/.test(entry.name)) continue;
      if (entry.isDirectory()) queue.push(`${path}/`);
      else if (entry.isFile()) files.set(prefix + path, () => textAt(join(folder, path)));
    }
  }
  return files;
}

/** Many libraries only pass on what their parts declare: `clap` and `clap_builder`, `vue` and `@vue/reactivity`. */
export const isPartOf = (library: string, dependency: string): boolean =>
  [`${library}-`, `${library}_`, `@${library}/`].some((start) => dependency.startsWith(start));

/** A library that is installed as one folder: the first of these that has anything in it. */
export function inFolder(version: string, candidates: readonly string[]): Library["installed"] {
  const location = candidates.find((folder) => entriesIn(folder).length > 0);
  return location === undefined ? null : { version, location, files: () => filesUnder(location) };
}
