import type { RunView } from "../../api.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const minute = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const shortCount = (count: number): string => compact.format(Math.round(count)).replace("K", "k");
export const clockText = (at: number): string => clock.format(at);
export const dateText = (at: number): string =>
  (new Date(at).toDateString() === new Date().toDateString() ? minute : day).format(at);
export const percent = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`;

/** The next of 1, 2, 4, 5, 10, 20 and so on: the top of an axis that can be halved. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * ([1, 2, 4, 5].find((step) => step * power >= value) ?? 10);
}

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** The round gap between ticks that cuts this much time into at most `most` parts. */
export function tickMs(ms: number, most: number): number {
  const seconds = TICK_SECONDS.find((step) => step * 1000 * most >= ms) ?? 3600 * Math.ceil(ms / most / 3_600_000);
  return seconds * 1000;
}

/** The journal is not written every second, so a live run's time is counted on from its last line. */
export const workedMs = (run: RunView, now: number): number =>
  run.workedMs + (run.standing === "running" ? Math.max(0, now - run.lastAt) : 0);
