import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import which from "which";
import { type Environment, variableIn } from "./environment.js";

/** The absolute path of the program that `name` would start. `env` is laid over our own environment. */
export function findProgram(name: string, { cwd = ".", env }: { cwd?: string; env?: Environment } = {}): string | null {
  if (/[\\/]/.test(name)) return which.sync(resolve(cwd, name), { nothrow: true });
  const [PATH = "", pathExt] = [variableIn(env, "PATH"), variableIn(env, "PATHEXT")];
  const folders = PATH.split(delimiter).flatMap((folder) => (folder ? resolve(cwd, folder.replaceAll('"', "")) : []));
  // The library throws and catches for each folder that lacks it, and this is asked for every check.
  for (const path of folders) {
    const isLikely = pathExt !== undefined || existsSync(join(path, name));
    const found = isLikely && which.sync(name, { path, pathExt, nothrow: true });
    if (found) return found;
  }
  return null;
}
