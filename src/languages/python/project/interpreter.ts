// Which Python a new venv is made with, and where a venv lies.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runQuick } from "../../../system/process/quick.js";
import { WINDOWS } from "../../../system/process/table.js";
import { findProgram } from "../../../system/process/which.js";

export const VENV_BIN = WINDOWS ? "Scripts" : "bin";
export const VENV_NAMES = [".venv", "venv", "env", ".env"];

export const isVenv = (folder: string): boolean => existsSync(join(folder, "pyvenv.cfg"));
export const venvIn = (folder: string): string | undefined => VENV_NAMES.map((name) => join(folder, name)).find(isVenv);

const NEWEST_MINOR = 16;
const OLDEST_MINOR = 7;

/** Whether Python 3.`minor` is within a range of PEP 440's or Poetry's. Patch levels are left to pip. */
export function allows(range: string, minor: number): boolean {
  return range.split("||").some((clauses) =>
    [...clauses.matchAll(/([<>=!~^]*) *3\.(\d+)(\.[1-9]\d*|\.0)?/g)].every(([, sign, bound, patch]) => {
      const gap = minor - Number(bound);
      if (sign === "<") return patch && patch !== ".0" ? gap <= 0 : gap < 0;
      if (sign === "<=") return gap <= 0;
      if (sign === "!=") return patch !== undefined || gap !== 0;
      return /^(>=?|\^)$/.test(sign ?? "") || (sign === "~=" && !patch) ? gap >= 0 : gap === 0;
    }),
  );
}

function candidates(): string[] {
  const minors = Array.from({ length: NEWEST_MINOR - OLDEST_MINOR + 1 }, (_, index) => OLDEST_MINOR + index);
  const versions = join(process.env.PYENV_ROOT ?? join(homedir(), ".pyenv"), "versions");
  const byPyenv = existsSync(versions)
    ? readdirSync(versions).map((name) => join(versions, name, "bin", "python"))
    : [];
  const names = ["python3", "python", ...minors.map((minor) => `python3.${minor}`), ...byPyenv];
  return names.flatMap((name) => findProgram(name) ?? []);
}

/** The first Python of this machine that starts and is within the range. A version manager's shim may not start. */
export async function findPython(range = ""): Promise<string | null> {
  for (const python of candidates()) {
    const script = "import sys; print('%d %d %s' % (sys.version_info[:2] + (sys.executable,)))";
    const { stdout } = await runQuick([python, "-c", script], { cwd: homedir() });
    const [, minor, path] = /^3 (\d+) (.+)/.exec(stdout.toString().trim()) ?? [];
    if (path && allows(range, Number(minor))) return path;
  }
  return null;
}
