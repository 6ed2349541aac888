// What these use is loaded only for a run on several machines.
import { UsageError } from "../core/errors.js";
import type { RunOptions } from "../core/run/records.js";
import type { OnWait } from "../engine/remote/reach.js";
import type { Run } from "../engine/run.js";

export async function remoteFrom(cwd: string, address?: string, given?: string): Promise<RunOptions["remote"]> {
  if (address === undefined && given === undefined) return undefined;
  if (address === undefined || given === undefined) {
    throw new UsageError(
      "--temporal and --remote go together: orders travel through the one, and code through the other.",
      "For example: --temporal localhost:7233 --remote origin",
    );
  }
  const { remoteUrl } = await import("../ports/git/remote.js");
  return { address, gitUrl: await remoteUrl(cwd, given) };
}

/** Gives a run its workers, if it is to have any. Throws a UsageError, with nothing spent, where they cannot be had. */
export async function hireWorkers(run: Run, onWait?: OnWait): Promise<void> {
  const { remote } = run.state.start.options;
  if (!remote) return;
  const { reachWorkers } = await import("../engine/remote/reach.js");
  const { Coordinator } = await import("../engine/remote/coordinator.js");
  run.workforce = new Coordinator(run, await reachWorkers(run, remote, onWait));
}
