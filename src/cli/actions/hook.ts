// `gaffer check --hook`. Whatever happens it exits 0, since hosts take exit code 2 as an order to go on.
import { text } from "node:stream/consumers";
import { agentStops, conversationBegins, turnBegins } from "../../app/check/stop-hook.js";
import {
  HOST_NAMES,
  HOST_SECONDS,
  type HookAnswer,
  type HookEvent,
  readEvent,
  writeAnswer,
} from "../../hosts/hook-protocol.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { isInGafferWorktree } from "../../system/git/checkout.js";
import { INSIDE_RUN } from "../../system/process/environment.js";
import { clip, oneLine, plural, printable } from "../../system/text.js";

/** The hook aborts its work this long before the host would end it, and has half of that to clean up. */
const MARGIN_SECONDS = 30;

export async function hook({ hook: host }: { hook: string }): Promise<void> {
  process.stdout.write(writeAnswer(await answerFor(host).catch(failure)));
}

const failure = (error: unknown): HookAnswer => ({
  toUser: `gaffer's stop hook failed, so the agent's work is not checked. ${clip(printable(messageOf(error)), 2000)}`,
});

async function answerFor(host: string): Promise<HookAnswer> {
  if (!HOST_NAMES.some((name) => name === host))
    throw new UsageError(`--hook ${oneLine(host)}: there is no such host.`, `Give one of ${HOST_NAMES.join(", ")}.`);
  const event = readEvent(process.stdin.isTTY ? "" : await text(process.stdin));
  if (!event || process.env[INSIDE_RUN] || isInGafferWorktree(event.cwd)) return {};
  const conversation = `${host} ${event.conversation}`;
  return inTime(secondsFor(event), async (signal) => {
    if (event.name === "Stop") return event.awaitsSubagents ? {} : agentStops(conversation, event.cwd, signal);
    if (event.name === "UserPromptSubmit") await turnBegins(conversation, event.cwd);
    else if (!event.isCompaction) await conversationBegins(conversation, event.cwd);
    return {};
  });
}

function secondsFor({ name }: HookEvent): number {
  const most = HOST_SECONDS[name] - MARGIN_SECONDS;
  const given = process.env.GAFFER_HOOK_SECONDS;
  if (name !== "Stop" || !given) return most;
  if (Number(given) > 0 && Number(given) <= most) return Number(given);
  throw new UsageError(`GAFFER_HOOK_SECONDS is "${oneLine(given)}".`, `Give a number above 0, up to ${most}.`);
}

function inTime(seconds: number, work: (signal: AbortSignal) => Promise<HookAnswer>): Promise<HookAnswer> {
  const deadline = new AbortController();
  const late = new UsageError(
    `It ran out of time after ${plural(seconds, "second")}.`,
    'Run `gaffer check` yourself, or name quicker "checks" in .gaffer/config.json.',
  );
  const timers = [
    setTimeout(() => deadline.abort(late), seconds * 1000),
    // Not every step heeds the signal. Exiting kills the checks that still run.
    setTimeout(
      () => process.stdout.write(writeAnswer(failure(late)), () => process.exit(0)),
      (seconds + MARGIN_SECONDS / 2) * 1000,
    ),
  ];
  return work(deadline.signal)
    .catch((error) => Promise.reject(deadline.signal.aborted ? late : error))
    .finally(() => timers.forEach(clearTimeout));
}
