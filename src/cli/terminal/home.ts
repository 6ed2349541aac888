import { homedir } from "node:os";
import { sep } from "node:path";
import { printable } from "../../system/text.js";

/** A path as people write it. */
export const shortPath = (path: string): string =>
  printable(path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path);
