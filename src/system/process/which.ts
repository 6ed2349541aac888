import { delimiter, resolve } from "node:path";
import which from "which";
import { type Environment, environmentWith } from "./environment.js";

/** The absolute path of the program that `name` would start. `env` is laid over our own environment. */
export function findProgram(name: string, { cwd = ".", env }: { cwd?: string; env?: Environment } = {}): string | null {
  if (/[\\/]/.test(name)) return which.sync(resolve(cwd, name), { nothrow: true });
  const { PATH = "", PATHEXT: pathExt } = environmentWith(env);
  const folders = PATH.split(delimiter).flatMap((folder) => (folder ? resolve(cwd, folder.replaceAll('"', "")) : []));
  return folders.length > 0 ? which.sync(name, { path: folders.join(delimiter), pathExt, nothrow: true }) : null;
}
