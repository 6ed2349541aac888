// What these use is loaded only for a run on several machines.

import type { Run } from "../engine/run.js";
import type { OnWait } from "../remote/connection.js";
import { waitingMessages } from "../run/journal/inbox.js";
import { keywordIntent } from "../run/keywords.js";
import type { RunOptions } from "../run/records.js";
import { UsageError } from "../system/errors.js";

const LOOK_EVERY_MS = 100;

export async function remoteFrom(cwd: string, address?: string, given?: string): Promise<RunOptions["remote"]> {
  if (address === undefined && given === undefined) return undefined;
  if (address === undefined || given === undefined) {
    throw new UsageError(
      "--temporal and --remote go together: orders travel through the one, and code through the other.",
      "For example: --temporal localhost:7233 --remote origin",
    );
  }
  const { remoteUrl } = await import("../system/git/remote.js");
  return { address, gitUrl: await remoteUrl(cwd, given) };
}

/** Gives a run its workers, if it is to have any. Throws a UsageError, with nothing spent, where they cannot be had. */
export async function hireWorkers(run: Run, onWait?: OnWait): Promise<void> {
  const { remote } = run.state.start.options;
  if (!remote) return;
  const { reachWorkers } = await import("../remote/connection.js");
  const { Coordinator } = await import("../remote/coordinator.js");
  // Nothing reads the inbox yet. Once this process has given the run up, `say` cancels it.
  const cancel = new AbortController();
  const looking = setInterval(() => {
    if (waitingMessages(run.services.files).some((text) => keywordIntent(text) === "cancel"))
      cancel.abort(new UsageError("The run was cancelled while it waited for its workers.", "Nothing more was spent."));
  }, LOOK_EVERY_MS);
  try {
    run.remote = new Coordinator(run, await reachWorkers(run, remote, cancel.signal, onWait));
  } finally {
    clearInterval(looking);
  }
}

/** Lets a cancelled run stop the attempts that it left on workers, if their server answers soon. */
export async function reachLeftAttempts(run: Run): Promise<void> {
  const { remote } = run.state.start.options;
  if (!remote) return;
  const { reachToCancel } = await import("../remote/connection.js");
  const { Coordinator } = await import("../remote/coordinator.js");
  const reach = await reachToCancel(run, remote).catch(() => null);
  if (reach) run.remote = new Coordinator(run, reach);
}
