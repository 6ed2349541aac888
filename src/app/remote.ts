// What these use is loaded only for a run on several machines.
import { UsageError } from "../core/errors.js";
import { keywordIntent } from "../core/keywords.js";
import type { RunOptions } from "../core/run/records.js";
import type { OnWait } from "../engine/remote/reach.js";
import type { Run } from "../engine/run.js";
import { waitingMessages } from "../ports/journal/inbox.js";

const LOOK_EVERY_MS = 100;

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
  // Nothing reads the inbox yet. Once this process has given the run up, `say` cancels it.
  const cancel = new AbortController();
  const looking = setInterval(() => {
    if (waitingMessages(run.bench.files).some((text) => keywordIntent(text) === "cancel"))
      cancel.abort(new UsageError("The run was cancelled while it waited for its workers.", "Nothing more was spent."));
  }, LOOK_EVERY_MS);
  try {
    run.workforce = new Coordinator(run, await reachWorkers(run, remote, cancel.signal, onWait));
  } finally {
    clearInterval(looking);
  }
}

/** Lets a cancelled run stop the attempts that it left on workers, if their server answers soon. */
export async function reachLeftAttempts(run: Run): Promise<void> {
  const { remote } = run.state.start.options;
  if (!remote) return;
  const { reachToCancel } = await import("../engine/remote/reach.js");
  const { Coordinator } = await import("../engine/remote/coordinator.js");
  const reach = await reachToCancel(run, remote).catch(() => null);
  if (reach) run.workforce = new Coordinator(run, reach);
}
