import { afterAwake } from "./awake.js";
import { readLines } from "./lines.js";
import { spawnTree } from "./tree.js";
import type { RunOptions, RunResult } from "./types.js";

export { shell } from "./launch.js";
export { endLeftovers } from "./registry.js";
export { spawnTree };

const TAIL_BYTES = 64 * 1024;

function lastBytes(text: string): string {
  const bytes = Buffer.from(text.slice(-TAIL_BYTES));
  if (bytes.length <= TAIL_BYTES) return bytes.toString();
  return bytes.toString("utf8", bytes.length - TAIL_BYTES).replace(/^\ufffd+/, "");
}

/** Runs a program to its end. Its standard input is closed after `input`, and nothing that it started lives on. */
export async function runProcess(command: readonly string[], options: RunOptions): Promise<RunResult> {
  const { input, signal, timeoutMs, onLine } = options;
  signal?.throwIfAborted();
  const tree = spawnTree(command, options);
  const stop = () => void tree.end();
  let timedOut = false;
  const expire = () => {
    timedOut = true;
    stop();
  };
  const callOff = timeoutMs === undefined ? undefined : afterAwake(timeoutMs, expire);
  signal?.addEventListener("abort", stop);

  let tail = "";
  const reading = (["stdout", "stderr"] as const).map((name) => {
    tree[name].setEncoding("utf8").on("data", (text: string) => {
      tail += text;
      if (tail.length > 4 * TAIL_BYTES) tail = lastBytes(tail);
    });
    return onLine && readLines(tree[name], (line) => onLine(line, name), options.maxLineBytes);
  });
  tree.stdin.end(input);

  try {
    const [exit] = await Promise.all([tree.exited, ...reading]);
    signal?.throwIfAborted();
    // A program that answers SIGTERM with exit 0 has not succeeded.
    return { ...exit, code: timedOut && exit.code === 0 ? null : exit.code, timedOut, tail: lastBytes(tail) };
  } finally {
    callOff?.();
    signal?.removeEventListener("abort", stop);
    await tree.end();
  }
}
