import { readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { readUserText } from "../../system/user-files/text.js";

const LARGEST_FILE = 1_000_000;
const LONGEST_FRONTMATTER = 100_000;

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** A folder's visible entries, in the same order on every system. */
export const entriesOf = (folder: string): string[] =>
  isFolder(folder)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith(".") && name !== "node_modules")
        .sort()
    : [];

/** The entry of this name in any case, as a pack written on macOS or Windows may have it. */
export const entryNamed = (folder: string, name: string): string | undefined =>
  entriesOf(folder).find((entry) => entry.toLowerCase() === name.toLowerCase());

/** The real path of something in a pack's folder. Neither `..` nor a symbolic link leads out of it. */
export function pathInside(folder: string, file: string): string {
  const inside = (path: string): string => {
    const way = relative(folder, path);
    if (way.split(sep)[0] === ".." || isAbsolute(way)) throw new Error(`${file} leads outside the pack's folder`);
    return path;
  };
  const path = inside(resolve(folder, file));
  if (!statSync(path, { throwIfNoEntry: false })) throw new Error(`${file} is missing`);
  return inside(realpathSync(path));
}

/** A pack's Markdown file, cut into its frontmatter and its body. */
export function readParts(folder: string, file: string): { yaml: string; body: string } {
  const path = pathInside(folder, file);
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${file} is not a file`);
  if (stats.size > LARGEST_FILE) throw new Error(`${file} is larger than 1 MB`);
  const text = readUserText(path, "pack file").trimStart();
  const [head = "", yaml = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!head && /^---\s*\n\w+:/.test(text)) throw new Error(`the frontmatter of ${file} has no closing ---`);
  if (yaml.length > LONGEST_FRONTMATTER) throw new Error(`the frontmatter of ${file} is larger than 100 kB`);
  return { yaml, body: text.slice(head.length).trim() };
}
