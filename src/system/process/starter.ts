// Node starts a program by forking itself, which costs more than a short git command does, and more as the heap grows.
// A resident shell forks in its place.
import { resolve } from "node:path";
import type { Environment } from "./environment.js";
import { type Launched, sendSignal, whyNotStarted } from "./launch.js";
import { askResident, type Sinks } from "./resident.js";
import { WINDOWS } from "./table.js";

export interface Invocation extends Sinks {
  command: readonly string[];
  cwd: string;
  env?: Environment;
  input?: string | Uint8Array;
}

const LARGEST_INPUT = 2048;
const NOT_STARTED: Record<string, string> = { 126: "EACCES", 127: "ENOENT" };
/** Where /bin/sh is bash, it takes options from the environment, and functions that replace the script's commands. */
const ALTERS_SHELL = /^(?:SHELLOPTS|BASHOPTS|BASH_FUNC_(?:cd|echo|printf)\W+)$/;

/** Only such words go through the shell, so that quoting them cannot go wrong. */
const isPlain = (word: string) => /^[ -&(-~]*$/.test(word);
const octal = (byte: number) => `\\${byte.toString(8).padStart(3, "0")}`;

function scriptFor({ command, cwd, env = {}, input = "" }: Invocation): string | null {
  const folder = resolve(cwd);
  const changes = Object.entries(env);
  const words = [folder, ...command, ...changes.map(([, value]) => value ?? "")];
  if (input.length > LARGEST_INPUT || !words.every(isPlain) || !changes.every(([name]) => /^[A-Z_]+$/.test(name)))
    return null;
  const setUp = changes.map(([name, value]) => (value === undefined ? `unset ${name}` : `export ${name}='${value}'`));
  const run = `(cd -P '${folder}' || exit 127; ${[...setUp, `exec '${command.join("' '")}'`].join("; ")})`;
  return input.length === 0 ? `${run} </dev/null` : `printf '${[...Buffer.from(input)].map(octal).join("")}' | ${run}`;
}

/** Null where the program must be started directly. `child` is the shell, which leads the program's group. */
export function startInShell(invocation: Invocation, isSignalled: () => boolean): Launched | null {
  if (WINDOWS || Object.keys(process.env).some((name) => ALTERS_SHELL.test(name))) return null;
  const script = scriptFor(invocation);
  if (script === null) return null;
  const { child, reply } = askResident(
    ["/bin/sh"],
    { cwd: "/" },
    {
      ...invocation,
      // The shell outlives a SIGTERM to its group, to tell when the program has cleaned up.
      text: (seal) => `trap : TERM; ${script}; echo '${seal}' $?; echo '${seal}' >&2\n`,
      sealsStderr: true,
      isSpoilt: isSignalled,
    },
  );
  if (!child) return null;
  const exit = reply.then((ending) => {
    if (!("trailer" in ending)) {
      // The program must not work on with nobody waiting for it.
      sendSignal(-child.pid, "SIGTERM");
      return { ...ending, code: null };
    }
    const fault = NOT_STARTED[ending.trailer];
    if (!fault) return { code: Number(ending.trailer), signal: null };
    const error = Object.assign(new Error(fault), { code: fault });
    return { code: null, signal: null, startError: whyNotStarted(error, invocation.command[0] ?? "", invocation.cwd) };
  });
  return { child, exit };
}
