import { isatty } from "node:tty";

/** Claude Code's, pi's and opencode's. Their shell tools have no terminal, and a user's own may inherit the variable. */
const MARKS = ["CLAUDECODE", "PI_CODING_AGENT", "OPENCODE"];

/** Whether a host's model typed this command, as far as the environment tells. Codex's can ask for a terminal. */
export const isHostsShell = (): boolean =>
  Boolean(process.env.CODEX_THREAD_ID) || (MARKS.some((name) => process.env[name]) && ![0, 1, 2].some(isatty));
