import { realpathSync } from "node:fs";
import { packagePath } from "../system/locations.js";
import { WINDOWS } from "../system/process/table.js";
import { findProgram } from "../system/process/which.js";

/** How a host starts this gaffer, whatever is on its PATH. */
export function gafferCommand(...args: string[]): [string, ...string[]] {
  // A link on PATH outlasts an upgrade of Node, unless it was made for one shell, as fnm's are.
  const link = findProgram("node");
  const isLasting = link && !/multishell/i.test(link) && realpathSync(link) === realpathSync(process.execPath);
  return [isLasting ? link : process.execPath, packagePath("dist", "gaffer.cjs"), ...args];
}

export const shellLine = (words: readonly string[]): string => words.map(WINDOWS ? forWindows : forPosix).join(" ");

const isPlain = (word: string) => /^[\w./:@+-]+$/.test(word);

const forPosix = (word: string) => (isPlain(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Forward slashes, since the host's shell may be Git Bash. */
function forWindows(word: string): string {
  const slashed = word.replaceAll("\\", "/");
  return isPlain(slashed) ? slashed : `"${slashed}"`;
}
