import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import which from "which";
import { type Environment, environmentWith } from "./environment.js";

/** The absolute path of the program that `name` would start. `env` is laid over our own environment. */
export function findProgram(name: string, { cwd = ".", env }: { cwd?: string; env?: Environment } = {}): string | null {
  if (/[\\/]/.test(name)) return which.sync(resolve(cwd, name), { nothrow: true });
  const { PATH = "", PATHEXT: pathExt } = environmentWith(env);
  const folders = PATH.split(delimiter).flatMap((folder) => (folder ? resolve(cwd, folder.replaceAll('"', "")) : []));
  // The library throws and catches for each folder that lacks it, and this is asked for every check.
  const likely = folders.filter((folder) => pathExt !== undefined || existsSync(join(folder, name)));
  return likely.length > 0 ? which.sync(name, { path: likely.join(delimiter), pathExt, nothrow: true }) : null;
}
