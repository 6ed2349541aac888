import { UsageError } from "../core/errors.js";
import { keywordIntent } from "../core/keywords.js";
import { hasUnsavedWork, type RunState } from "../core/run/state.js";
import { progressLine } from "../core/views/progress.js";
import { actOn, CANCELLED } from "../engine/control/intents.js";
import { KEPT_FOR_RESUME } from "../engine/control/messages.js";
import { openRun } from "../engine/open.js";
import { recover } from "../engine/recovery.js";
import type { OnWait } from "../engine/remote/reach.js";
import { windDown } from "../engine/session.js";
import { openRepo } from "../ports/git/repo.js";
import { sendMessage } from "../ports/journal/inbox.js";
import { namedRun } from "../ports/journal/store.js";
import { hireWorkers } from "./remote.js";
import { reportOf, selectRun } from "./select.js";
import { refuseInsideRun } from "./start.js";

/** Gives a message to a run and returns gaffer's reply. A run that is not live can still be cancelled or skipped on. */
export async function say(
  cwd: string,
  named: string | undefined,
  text: string,
  onWait?: OnWait,
): Promise<{ run: string; reply: string }> {
  refuseInsideRun(cwd);
  if (text.trim() === "")
    throw new UsageError("The message is empty.", 'Say something: gaffer say "use the existing logger"');
  const repo = await openRepo(cwd);
  const { id, files, isLive } = selectRun(repo.root, named, "say");
  const reply = isLive ? await sendMessage(files, text) : null;
  if (reply !== null) return { run: id, reply };

  const stored = namedRun(repo.root, id);
  if (isLive && [...stored.state.unclassified.values()].includes(text)) return { run: id, reply: KEPT_FOR_RESUME };
  const { state, status } = reportOf(stored);
  const intent = keywordIntent(text);
  if (intent === "status") return { run: id, reply: `${progressLine(stored.state)} The run is ${state}.` };
  const canAct =
    (intent === "cancel" && state !== "finished") ||
    (intent === "skip" && (state !== "finished" || status === "BLOCKED"));
  if (!canAct) {
    const cure =
      state === "waiting"
        ? 'Answer its question: gaffer answer "…"'
        : state === "finished" && status !== "BLOCKED"
          ? "Start a new one with `gaffer run`."
          : 'Give it guidance as it goes on: gaffer resume "…"';
    throw new UsageError(`Run ${id} is ${state}, so it did not hear that.`, cure);
  }

  const run = await openRun(repo, stored);
  try {
    if (intent === "skip") await hireWorkers(run, onWait);
    // Paid work is worth waiting for, but a cancel goes ahead without it. Attempts on workers end with their leases.
    else if (hasLooseEnds(run.state)) await hireWorkers(run, onWait).catch(() => null);
    await recover(run);
    if (intent === "skip") return { run: id, reply: `${actOn(run, intent, text)} Go on with \`gaffer resume\`.` };
    await windDown(run, CANCELLED);
    return { run: id, reply: "Cancelled. Progress is saved, and `gaffer resume` would go on from it." };
  } finally {
    await run.workforce?.tidy();
    run.close();
  }
}

/** A run that stopped in good order has nothing left on workers or on the remote. */
const hasLooseEnds = (state: RunState): boolean =>
  state.stop === null || state.liveCalls.size > 0 || hasUnsavedWork(state);
