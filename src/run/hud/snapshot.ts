// What the HUD knows of a run. It is checked by hand, since loading zod would take longer than the whole HUD may.
import { isRecord } from "../../system/json.js";

export const HUD_PRESETS = ["minimal", "focused", "full"] as const;
export type HudPreset = (typeof HUD_PRESETS)[number];

export const isPreset = (value: unknown): value is HudPreset => HUD_PRESETS.some((preset) => preset === value);

const STATES = ["running", "waiting", "paused", "blocked", "interrupted"] as const;

export interface Counter {
  at: number;
  of: number;
}

export interface HudSnapshot {
  run: string;
  kind: string;
  state: (typeof STATES)[number];
  /** The open question, or why the run is blocked. */
  detail: string | null;
  preset: HudPreset;
  stage: string | null;
  phase: string | null;
  /** The verify-and-repair round. */
  ralph: Counter | null;
  task: Counter | null;
  /** Tasks that are being worked on. */
  workers: number;
  /** Of the live calls. */
  turns: number;
  totalTurns: number;
  costUsd: number | null;
  /** Absent from a snapshot that an earlier release wrote. */
  estimatedUsd?: number;
  maxCostUsd: number;
  eco: boolean;
  /** When anything last happened, in epoch milliseconds. */
  lastAt: number;
}

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const number: Check = Number.isFinite;
const counter: Check = (value) => isRecord(value) && number(value.at) && number(value.of);
const orNull =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);

const FIELDS: Record<keyof HudSnapshot, Check> = {
  run: text,
  kind: text,
  state: (value) => STATES.some((state) => state === value),
  detail: orNull(text),
  preset: isPreset,
  stage: orNull(text),
  phase: orNull(text),
  ralph: orNull(counter),
  task: orNull(counter),
  workers: number,
  turns: number,
  totalTurns: number,
  costUsd: orNull(number),
  estimatedUsd: (value) => value === undefined || number(value),
  maxCostUsd: number,
  eco: (value) => typeof value === "boolean",
  lastAt: number,
};

export const isSnapshot = (value: unknown): value is HudSnapshot =>
  isRecord(value) && Object.entries(FIELDS).every(([name, check]) => check(value[name]));
