import { setTimeout as sleep } from "node:timers/promises";
import { type HudFlags, hudText, printHud } from "../hud.js";
import { isTerminal } from "../terminal/style.js";

const WATCH_EVERY_MS = 500;

export async function hud(flags: HudFlags & { watch?: boolean }): Promise<void> {
  if (!flags.watch) return printHud(flags);
  const { stdout } = process;
  const inPlace = isTerminal(stdout) && !flags.json;
  const ended = new AbortController();
  const end = () => ended.abort();
  stdout.once("error", end);
  process.once("SIGINT", end).once("SIGTERM", end);
  for (let shown = ""; !ended.signal.aborted; ) {
    const text = hudText(flags, isTerminal(stdout));
    // Wrapping is off while it draws, or a narrow window would scroll.
    if (text !== shown) stdout.write(inPlace ? `\r\u001b[2K\u001b[?7l${text}\u001b[?7h` : `${text}\n`);
    shown = text;
    await sleep(WATCH_EVERY_MS, null, { signal: ended.signal }).catch(() => {});
  }
  if (inPlace) stdout.write("\n");
}
