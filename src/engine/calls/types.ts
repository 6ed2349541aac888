import type { Charge } from "../../agents/cost/bill.js";
import type { CallEnd } from "../../run/records.js";

/** One agent call, as plain data. The agent is named, and resolved on the machine that makes the call. */
export interface CallSpec {
  call: number;
  agent: string;
  model?: string;
  role: string;
  purpose?: string;
  task?: string;
  prompt: string;
  /** How many of the user's directions the prompt holds. Only the run that ordered the call knows. */
  directions?: number;
  schema: Record<string, unknown>;
  readOnly: boolean;
  webSearch?: boolean;
  maxCostUsd: number;
}

/** What a call or an attempt tells its run as it goes. */
export type Progress =
  /** `worktree` is null where it is on another machine. */
  | { type: "began"; worktree: string | null }
  | ({ type: "usage" } & Charge)
  | { type: "activity"; text: string }
  /** How many of the messages from `onSteer` the agent has taken so far. */
  | { type: "steered"; count: number }
  | { type: "ended"; end: CallEnd }
  | { type: "saved"; commit: string };

/** Ties work to the run that ordered it, on this machine or over a network. */
export interface CallChannel {
  signal: AbortSignal;
  report(progress: Progress): void;
  /** Returns the function that stops listening. */
  onSteer(listener: (text: string) => void): () => void;
}
