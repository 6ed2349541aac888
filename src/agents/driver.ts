import type { AgentSpec } from "../config/schema.js";
import type { Exit, ProcessTree } from "../system/process/types.js";
import type { AgentError, AgentEvent } from "./events.js";
import type { OpenTools } from "./tools.js";
import type { AgentRequest } from "./types.js";

export type AgentOutcome = Extract<AgentEvent, { type: "result" }> | AgentError;

/** What a session offers to the driver of its agent. */
export interface AgentIO {
  agent: AgentSpec;
  request: AgentRequest;
  tools: OpenTools;
  /** Aborts once the agent is gone. */
  gone: AbortSignal;
  /** Writes one JSON line to the agent. */
  send(message: unknown): void;
  emit(event: Exclude<AgentEvent, AgentOutcome>): void;
  /** Reports the outcome and closes the agent down. Only the first counts. */
  finish(outcome: AgentOutcome): void;
  /** Runs an action later, unless the agent is gone by then. */
  after(ms: number, action: () => void): void;
}

export interface Launch {
  args: string[];
  env?: Record<string, string | undefined>;
}

/** One call's knowledge of one protocol. The session owns the process. */
export interface Driver {
  launch?(): Launch | Promise<Launch>;
  /** A handshake that costs no model call. */
  greet?(): Promise<unknown>;
  /** Hands over the prompt. */
  begin(tree: ProcessTree): void | Promise<void>;
  /** Takes a JSON object that the agent printed. False leaves it to the log. */
  read(message: Record<string, unknown>): boolean;
  /** Sees a line of its output that is no JSON object, before it goes to the log. */
  readOther?(line: string): void;
  /** Sees a line of its standard error, likewise. */
  readError?(line: string): void;
  steer?(text: string): void;
  interrupt?(): void;
  /** The last chance to report, once the agent is gone. */
  onExit?(exit: Exit): void;
  /** For an agent that may take the end of its input as an order to drop everything. */
  keepsInput?: boolean;
}

export type Adapter = (link: AgentIO) => Driver;

/** How long an agent that has answered gets to exit by itself. */
export const GRACE_MS = 1000;
