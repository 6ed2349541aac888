import { homedir } from "node:os";
import { join } from "node:path";

/** A place outside the project that a toolchain writes to as it works. */
export interface Cache {
  path: string;
  /** Where this program is installed, the place is made for a project that may need it. */
  program?: string;
  isFile?: boolean;
  /** It holds programs that the user runs too, so only an install may change it. */
  isForInstalls?: boolean;
}

export const cachesOf = (program: string | undefined, ...paths: (string | undefined)[]): Cache[] =>
  paths.flatMap((path) => (path ? { path: path.replace(/^~(?=\/)/, homedir()), program } : []));

/** The same from variables, each of which moves a cache where it is set. */
export const cachesIn = (program: string, ...names: string[]): Cache[] =>
  cachesOf(program, ...names.map((name) => process.env[name]));

export const dataHome = (): string => process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
