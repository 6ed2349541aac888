import type { ChildProcess, StdioOptions } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Readable } from "node:stream";
import spawn from "cross-spawn";
import { codeOf, messageOf } from "../errors.js";
import { type Environment, environmentWith } from "./environment.js";
import { WINDOWS, windowsTool } from "./table.js";
import type { Exit } from "./types.js";
import { findProgram } from "./which.js";

const CMD = [windowsTool("cmd.exe"), "/d", "/s", "/c"];
const DRAIN_MS = 300;

/** The command that runs one line in the platform's shell. */
export const shell = (line: string): string[] => (WINDOWS ? [...CMD, `"${line}"`] : ["/bin/sh", "-c", line]);

interface LaunchOptions {
  cwd: string;
  env?: Environment;
  stdio?: StdioOptions;
  outlivesUs?: boolean;
  sandbox?: readonly string[];
}

export type Child = ChildProcess & { pid: number };

export interface Launched {
  /** Missing when the program could not be started. */
  child?: Child;
  exit: Promise<Exit>;
}

/** Starts a program away from our terminal, so that Ctrl-C reaches us alone. Never throws. */
export function launch(command: readonly string[], options: LaunchOptions): Launched {
  const { cwd, env, stdio, outlivesUs, sandbox = [] } = options;
  const [program = ""] = command;
  const [first = "", ...args] = [...sandbox, ...command];
  const failure = (error: unknown): Exit => ({
    code: null,
    signal: null,
    startError: whyNotStarted(error, program, cwd),
  });
  try {
    // A sandbox would start, and then fail as any program may.
    if (sandbox.length > 0 && !findProgram(program, { cwd, env }))
      throw Object.assign(new Error(), {
        code: program.includes("/") && existsSync(resolve(cwd, program)) ? "EACCES" : "ENOENT",
      });
    const child = spawn(first, args, {
      cwd,
      // Some programs trust PWD over their real directory.
      env: environmentWith({ PWD: WINDOWS ? undefined : resolve(cwd), ...env }),
      stdio,
      detached: outlivesUs || !WINDOWS,
      windowsHide: true,
      windowsVerbatimArguments: WINDOWS && CMD.every((word, index) => command[index] === word),
    });
    const exit = new Promise<Exit>((settle) => {
      child.on("error", (error) => settle(failure(error)));
      child.on("exit", (code, signal) => settle({ code, signal }));
    });
    for (const stream of child.stdio ?? []) stream?.on("error", () => {});
    return hasStarted(child) ? { child, exit } : { exit };
  } catch (error) {
    return { exit: Promise.resolve(failure(error)) };
  }
}

const hasStarted = (child: ChildProcess): child is Child => child.pid !== undefined;

export function whyNotStarted(error: unknown, program: string, cwd: string): string {
  if (!existsSync(cwd)) return `cannot start ${program}: the folder ${cwd} does not exist`;
  if (codeOf(error) === "ENOENT") return `${program}: command not found (ENOENT)`;
  if (codeOf(error) === "EACCES") return `${program}: permission denied (EACCES)`;
  return `cannot start ${program}: ${messageOf(error)}`;
}

/** A program that is killed has no time to say why it failed. */
export const withCause = (stderr: string, { signal }: Exit): string =>
  signal ? `${stderr}\nit was ended by ${signal}`.trimStart() : stderr;

/** Waits for the rest of what an exited program wrote, but not for a daemon that keeps the pipe open. */
export async function drain(stream: Readable | null): Promise<void> {
  if (!stream || stream.destroyed) return;
  await new Promise<void>((done) => {
    // The immediate lets a busy event loop read the pipe once more after the timer.
    const timer = setTimeout(() => setImmediate(done), DRAIN_MS);
    stream.resume().once("close", () => {
      clearTimeout(timer);
      done();
    });
  });
  stream.destroy();
}

/** Signals a process, or with a negative number a group. False when it is not ours to signal. */
export function sendSignal(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/** Signals a child and its group, as long as its pid is still certain to be its own. */
export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  if (!WINDOWS) sendSignal(-child.pid, signal);
  else spawn.sync(windowsTool("taskkill.exe"), ["/T", "/F", "/PID", String(child.pid)], { windowsHide: true });
}
