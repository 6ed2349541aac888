import { PassThrough, type Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { failpoint } from "../failpoints.js";
import { endFamily, type Family, forkCount, outputPipes } from "./family.js";
import { drain, launch, signalGroup } from "./launch.js";
import { newFamily } from "./mark.js";
import { recordTree } from "./registry.js";
import { LINUX, readProcess } from "./table.js";
import type { ProcessTree, SpawnOptions } from "./types.js";
import { watch } from "./watch.js";

// Far more than a pipe holds: only a daemon that we could not end writes this much after the root has gone.
const LATE_OUTPUT_BYTES = 16 * 1024 * 1024;

/** A stream of our own, which ends properly even when the pipe behind it has to be abandoned. */
function relay(pipe: Readable | null | undefined): { output: Readable; finish(): Promise<void> } {
  const output = new PassThrough();
  let finishing = false;
  pipe?.on("data", (chunk: Buffer) => {
    if (output.destroyed || output.writableLength > LATE_OUTPUT_BYTES) return;
    if (!output.write(chunk) && !finishing) pipe.pause();
  });
  for (const event of ["drain", "close"]) output.on(event, () => pipe?.resume());
  return {
    output,
    async finish() {
      finishing = true;
      await drain(pipe ?? null);
      output.end();
    },
  };
}

function learnRoot(family: Family, pid: number, forksBefore: number): void {
  family.root = { pid, forksBefore };
  if (!LINUX) return;
  family.pipes = outputPipes(pid);
  try {
    family.since = readProcess(pid)?.start ?? family.since;
    family.members.set(pid, family.since);
  } catch {
    // Out of file descriptors. The first sample will see the root.
  }
}

/** Starts a program whose descendants all end with it. Throws only when the registry cannot be written. */
export function spawnTree(command: readonly string[], { cwd, env, registry, sandbox }: SpawnOptions): ProcessTree {
  const { family, env: marker } = newFamily();
  const record = registry === undefined ? undefined : recordTree(registry, family);
  const forksBefore = forkCount();
  const { child, exit } = launch(command, { cwd, env: { ...env, ...marker }, sandbox });
  failpoint("process started");
  if (child) learnRoot(family, child.pid, forksBefore);
  // Seatbelt's launcher becomes the command, and bubblewrap stays.
  if (LINUX && sandbox?.length) family.waiter = child?.pid;
  record?.update();
  const unwatch = child && watch({ child, family, record });
  const stdout = relay(child?.stdout);
  const stderr = relay(child?.stderr);

  async function sweep(): Promise<boolean> {
    if (!child) return true;
    try {
      await endFamily(family);
      return true;
    } catch {
      return false; // No process table to be had, so the record stays for `endLeftovers`.
    } finally {
      signalGroup(child, "SIGKILL");
    }
  }
  let ending: Promise<boolean> | undefined;

  const exited = exit.then(async (result) => {
    if (family.root) family.root.exitedAt = Date.now();
    ending ??= sweep();
    if (await ending) record?.remove();
    unwatch?.();
    child?.stdin?.destroy();
    await Promise.all([stdout.finish(), stderr.finish()]);
    await nextTurn(); // Readers see the end of the output first.
    return result;
  });

  return {
    stdin: child?.stdin ?? new PassThrough().resume().on("error", () => {}),
    stdout: stdout.output,
    stderr: stderr.output,
    exited,
    async end() {
      ending ??= sweep();
      await exited;
    },
  };
}
