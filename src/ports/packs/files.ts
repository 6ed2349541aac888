import { readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { parseDocument } from "yaml";
import * as z from "zod";
import { oneLine } from "../../core/text.js";
import { readUserText } from "../user-files/text.js";

const LARGEST_FILE = 1_000_000;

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

const words = z
  .union([z.string(), z.number().transform(String)])
  .catch("")
  .transform((text) => text.trim());
const listedSkill = z.union([
  z.string().transform((name) => ({ name, file: "" })),
  z.object({ name: words, file: words }),
]);
const frontmatter = z.object({
  name: words,
  description: words,
  metadata: z.object({ format: words, skills: z.array(listedSkill).catch([]) }).catch({ format: "", skills: [] }),
});

export type PackFile = z.infer<typeof frontmatter> & { body: string };

export function readPackFile(folder: string, file: string): PackFile {
  const path = pathInside(folder, file);
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${file} is not a file`);
  if (stats.size > LARGEST_FILE) throw new Error(`${file} is larger than 1 MB`);
  const text = readUserText(path, "pack file").trimStart();
  const [head = "", yaml = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!head && /^---[ \t]*\n\w+:/.test(text)) throw new Error(`the frontmatter of ${file} has no closing ---`);
  const document = parseDocument(yaml, { logLevel: "silent" });
  const problem = document.errors[0]?.message.replace(/:?\n.*/s, "");
  if (problem) throw new Error(`the frontmatter of ${file} is not YAML: ${oneLine(problem)}`);
  const fields = frontmatter.safeParse(document.toJS() ?? {});
  if (!fields.success) throw new Error(`the frontmatter of ${file} is not a list of "key: value" lines`);
  return { ...fields.data, body: text.slice(head.length).trim() };
}
