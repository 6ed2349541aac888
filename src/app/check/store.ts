// What checks of one checkout have found out, kept outside it so that nothing is run twice.
import { statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ifThere, namesIn, remove, stampOf, statOf } from "../../system/files.js";
import { gafferHome, nameOfCheckout, packagePath, userConfigDir } from "../../system/locations.js";
import { fingerprint } from "../../system/text.js";

const KEPT_FOR_MS = 14 * 24 * 3_600_000;
/** Variables that tell of the terminal, the shell or the caller, and not of how tests run. */
const INCIDENTAL =
  /^(_|(OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|STY|INIT_CWD|(COLOR)?TERM|CLAUDECODE|CLAUDE_(PROJECT_DIR|ENV_FILE)|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|EDITOR|EXEC_PATH)|(PRE_COMMIT|TERM_|ITERM_|TMUX|SSH_|GIT_AUTHOR_|XDG_SESSION|VSCODE_|KITTY_|CLAUDE_CODE_|CODEX_|npm_(lifecycle|command))\w*)$/;

const checksFolder = () => join(gafferHome(), "checks");

export const storeOf = (root: string): string => join(checksFolder(), nameOfCheckout(root));

/** Changes with the environment, the programs on PATH, the user's own config, and gaffer itself. */
export function stampOfMachine(): string {
  const variables = Object.entries(process.env).filter(([name]) => !INCIDENTAL.test(name));
  const paths = [
    ...(process.env.PATH ?? "").split(delimiter).filter(Boolean),
    join(userConfigDir(), "config.json"),
    packagePath("dist", "program.cjs"),
  ];
  const stamps = paths.map((path) => ifThere(() => stampOf(statSync(path))));
  return fingerprint(JSON.stringify([variables.sort(), stamps]));
}

/** Removes what no check of any checkout has written to for two weeks. */
export async function pruneStores(): Promise<void> {
  const prune = async (path: string, depth: number): Promise<void> => {
    const stats = statOf(path);
    if (!stats) return;
    if (depth > 0 && stats.isDirectory()) for (const name of namesIn(path)) await prune(join(path, name), depth - 1);
    if (Date.now() - stats.mtimeMs > KEPT_FOR_MS && namesIn(path).length === 0) await remove(path);
  };
  await prune(checksFolder(), 3);
}
