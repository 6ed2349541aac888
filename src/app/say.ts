import { existsSync } from "node:fs";
import { actOn, CANCELLED } from "../engine/control/intents.js";
import { KEPT_FOR_RESUME } from "../engine/control/messages.js";
import { openRun } from "../engine/open.js";
import { recover } from "../engine/recovery.js";
import type { Run } from "../engine/run.js";
import { windDown } from "../engine/session.js";
import type { OnWait } from "../remote/connection.js";
import { sendMessage } from "../run/journal/inbox.js";
import { namedRun } from "../run/journal/store.js";
import { keywordIntent } from "../run/keywords.js";
import { hasUnsavedWork, type RunState } from "../run/state.js";
import { progressLine } from "../run/views/progress.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import { createSecrets } from "../system/secrets/index.js";
import { refuseInsideRun } from "./inside-run.js";
import { hireWorkers, reachLeftAttempts } from "./remote.js";
import { reportOf, selectRun } from "./select.js";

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
  if (!existsSync(files.folder)) return { run: id, reply: "The run ended before it began, and spent nothing." };

  const stored = namedRun(repo.root, id);
  if (isLive && [...stored.state.unclassified.values()].includes(text)) return { run: id, reply: KEPT_FOR_RESUME };
  const { state, status } = reportOf(stored);
  const intent = keywordIntent(text);
  if (intent === "status") return { run: id, reply: `${progressLine(stored.state)} The run is ${state}.` };
  if (isLive && intent === "cancel" && state === "finished") return { run: id, reply: "The run has stopped." };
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

  const run = await openRun(repo, stored, await createSecrets(repo.root));
  try {
    return { run: id, reply: await (intent === "skip" ? skip(run, text, onWait) : cancel(run)) };
  } finally {
    await run.remote?.tidy();
    run.close();
  }
}

async function skip(run: Run, text: string, onWait?: OnWait): Promise<string> {
  await hireWorkers(run, onWait);
  await recover(run);
  return `${actOn(run, "skip", text)} Go on with \`gaffer resume\`.`;
}

async function cancel(run: Run): Promise<string> {
  run.requestStop(CANCELLED);
  if (hasLooseEnds(run.state)) await reachLeftAttempts(run);
  await recover(run);
  await windDown(run, CANCELLED);
  return run.state.liveCalls.size === 0
    ? "Cancelled. Progress is saved, and `gaffer resume` would go on from it."
    : "Cancelled. A call on a worker could not be reached: it ends with its lease, and `gaffer resume` would collect its work.";
}

/** A run that stopped in good order has nothing left on workers or on the remote. */
const hasLooseEnds = (state: RunState): boolean =>
  state.stop === null || state.liveCalls.size > 0 || hasUnsavedWork(state);
