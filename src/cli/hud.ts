import { fstatSync, writeSync } from "node:fs";
import { hudDocument, hudLine } from "../run/hud/line.js";
import { type HudPreset, isPreset } from "../run/hud/snapshot.js";
import { readHud } from "../run/journal/hud.js";
import { checkoutRoot } from "../system/git/checkout.js";
import { painterFor } from "./terminal/style.js";

export interface HudFlags {
  preset?: HudPreset;
  json?: boolean;
  color?: boolean;
}

/** The flags of a `gaffer hud` that prints once. Null for all else, a mistake included, which the full parser explains. */
export function plainHudFlags([command, ...rest]: readonly string[]): HudFlags | null {
  if (command !== "hud") return null;
  const words = rest.flatMap((word) => (word.startsWith("--preset=") ? ["--preset", word.slice(9)] : word));
  const flags: HudFlags = {};
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const value = word === "--preset" ? words.shift() : undefined;
    if (word === "--json") flags.json = true;
    else if (word === "--color") flags.color = true;
    else if (isPreset(value)) flags.preset = value;
    else return null;
  }
  return flags;
}

export function hudText({ preset, json, color }: HudFlags, isTTY: boolean): string {
  const root = checkoutRoot(".");
  const runs = root ? readHud(root) : [];
  if (json) return JSON.stringify(hudDocument(runs));
  return hudLine(runs, { preset, now: Date.now(), paint: painterFor({ isTTY }, color) });
}

export function printHud(flags: HudFlags): void {
  try {
    // `process.stdout` takes longer to set up than all the rest, so only a Windows console, which needs it, gets it.
    const isTTY = fstatSync(1).isCharacterDevice();
    const text = `${hudText(flags, isTTY)}\n`;
    if (isTTY && process.platform === "win32") process.stdout.write(text);
    else writeSync(1, text);
  } catch {
    // The reader or the working folder has gone. A prompt must not show an error for that.
  }
}
