import { normalisePath } from "../system/paths.js";
import { simpleCommands } from "../system/shell/parse.js";

/** The repository in which a check ran. Paths are relative to its root. */
export interface CheckedFiles {
  /** The folders that hold a manifest. */
  projects: readonly string[];
  isFile(path: string): boolean;
  /** The text of one line, counted from 1. */
  lineOf(path: string, line: number): string | undefined;
}

/** Finds the file that a tool meant. `folders` are where the tool may have run, the likeliest first. */
export type Locate = (path: string, folders?: readonly string[]) => string | undefined;

export const isAbsolute = (path: string): boolean => /^([\\/]|[a-z]:)/i.test(path);

/** Tools name files relative to the folder in which they run, which need not be the repository's root. */
export function locator(
  command: string,
  { projects, isFile }: CheckedFiles,
  relative: (text: string) => string,
): Locate {
  const start = simpleCommands(command).find(({ program }) => program !== "cd")?.folder ?? ".";
  return (path, folders = []) => {
    if (isAbsolute(path)) return isFile(path) ? normalisePath(relative(path)) : undefined;
    const within = (bases: readonly string[]) => bases.map((base) => normalisePath(relative(`${base}/${path}`)));
    const known = within([...folders, start, "."]).find(isFile);
    if (known) return known;
    const guesses = within(projects).filter(isFile);
    return guesses.length === 1 ? guesses[0] : undefined;
  };
}
