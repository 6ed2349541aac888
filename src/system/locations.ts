import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import envPaths from "env-paths";
import { fingerprint, slug, unique } from "./text.js";

const platform = () => envPaths("gaffer", { suffix: "" });

/** Some programs, such as ssh and Java, go by the account's home whatever HOME says. */
export function homes(): string[] {
  try {
    return unique([homedir(), userInfo().homedir]);
  } catch {
    return [homedir()]; // A container's user may have no account.
  }
}

/** Where worktrees live. */
export const gafferHome = (): string => resolve(process.env.GAFFER_HOME || platform().log);

/** What a checkout's folders under that home are called. */
export const nameOfCheckout = (root: string): string => `${slug(basename(root), 20)}-${fingerprint(root).slice(0, 10)}`;

/** Where the user's own config and packs live. */
export const userConfigDir = (): string => platform().config;

export const userCacheDir = (): string => platform().cache;

/** A path in the installed package, whether this runs from `src` or from `dist`. */
export function packagePath(...parts: string[]): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return join(folder, ...parts);
}
