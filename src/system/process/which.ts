import { accessSync, constants, statSync } from "node:fs";
import { delimiter, extname, resolve } from "node:path";
import { type Environment, environmentWith } from "./environment.js";
import { WINDOWS } from "./table.js";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of the program that `name` would start. `env` is laid over our own environment. */
export function findProgram(name: string, options: { cwd?: string; env?: Environment } = {}): string | null {
  const env = environmentWith(options.env);
  const isPath = (WINDOWS ? /[\\/]/ : /\//).test(name);
  const folders = isPath ? ["."] : (env.PATH ?? "").split(delimiter).filter(Boolean);
  const known = (env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";").filter(Boolean);
  const endings = WINDOWS && !known.includes(extname(name).toLowerCase()) ? known : [""];
  for (const folder of folders) {
    for (const ending of endings) {
      const path = resolve(options.cwd ?? ".", WINDOWS ? folder.replaceAll('"', "") : folder, name + ending);
      if (isProgram(path)) return path;
    }
  }
  return null;
}
