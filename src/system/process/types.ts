import type { Readable, Writable } from "node:stream";

export interface SpawnOptions {
  cwd: string;
  /** Laid over the user's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** A folder in which the tree is recorded while it lives, so that `endLeftovers` finds it after a crash. */
  registry?: string;
  /** What goes in front of the command to confine it. */
  sandbox?: readonly string[];
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the program could not be started. */
  startError?: string;
}

export interface ProcessTree {
  /** Writing after the process has gone is harmless. */
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the root has exited, its descendants are ended and its output is drained. Never rejects. */
  exited: Promise<Exit>;
  /** Ends the root and every descendant, politely and then by force, in about a second. */
  end(): Promise<void>;
}

export interface RunOptions extends SpawnOptions {
  input?: string | Uint8Array;
  /** Aborting ends the tree, and the call then rejects with the signal's reason. */
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Each line of standard output and error as it comes, without its line end. Overlong lines are cut. */
  onLine?: (line: string, stream: "stdout" | "stderr") => void;
  /** Where a line is cut: at 16 MB unless this says otherwise. */
  maxLineBytes?: number;
}

export interface RunResult extends Exit {
  timedOut: boolean;
  /** The last 64 KB of both streams. */
  tail: string;
}
