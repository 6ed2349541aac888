import type { AgentSpec } from "../config/schema.js";
import type { Exit } from "../system/process/types.js";
import { clip, printable } from "../system/text.js";
import { installCure, signInCure } from "./catalog.js";
import type { AgentError } from "./events.js";

export type FailureKind = AgentError["kind"];

/** A wait that an agent may sit out by itself, keeping its context. Longer ones are gaffer's to show and to time. */
export const SHORT_WAIT_MS = 30_000;

const OVERFLOW =
  /context[ _](length|window)|(prompt|input) is too long|too many (input )?tokens|maximum (prompt|context) length|request[ _]too[ _]large|token count.{0,40}exceeds/i;
const UNPAID = /insufficient[ _](quota|credits|balance)|credit balance|exceeded your current quota/i;
const WORDINGS: [FailureKind, RegExp][] = [
  ["rate_limit", /(rate|usage)[ _-]?limit|too many requests|quota|resource[ _]exhausted/i],
  ["auth", /api[ _-]?key|unauthori[sz]ed|authenticat|not (logged|signed) in|credential|token.{0,20}(expired|invalid)/i],
  ["setup", /model.{0,60}(not[ _]found|not exist|not supported)|(unknown|no) model/i],
  [
    "transient",
    /overloaded|server[ _]error|unavailable|bad gateway|timed? ?out|connect|network|socket|fetch failed|terminated|stream (ended|closed)|ECONN|ENOTFOUND|EAI_AGAIN/i,
  ],
];

/** The kind of a provider's error, from its HTTP status where there is one. Never give it the model's own words. */
export function kindOfProviderError(status: number | undefined, text: string): FailureKind {
  if (status === 401 || status === 403) return "auth";
  if (status === 402 || UNPAID.test(text)) return "setup";
  if (status === 429) return "rate_limit";
  if (status !== undefined && (status >= 500 || status === 408 || status === 409)) return "transient";
  if (status === 413 || OVERFLOW.test(text)) return "context";
  if (status !== undefined) return status === 404 ? "setup" : "fatal";
  return WORDINGS.find(([, wording]) => wording.test(text))?.[0] ?? "fatal";
}

export const untilEpochSeconds = (resetsAt: number | undefined): number | undefined =>
  resetsAt === undefined ? undefined : Math.max(0, Math.round(resetsAt * 1000 - Date.now()));

/** The wait that a provider's quoted error body names. */
export function waitNamedIn(text: string): number | undefined {
  const resetsAt = /"resets_at":\s*(\d{10})\b/.exec(text)?.[1];
  if (resetsAt) return untilEpochSeconds(Number(resetsAt));
  const [, amount, unit = "s"] =
    /(?:"resets_in_seconds":|(?:try again|retry) (?:in|after))\s*~?(\d+(?:\.\d+)?) ?(ms|s|m|h)?/i.exec(text) ?? [];
  const scale = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }[unit.toLowerCase()];
  return amount && scale ? Math.round(Number(amount) * scale) : undefined;
}

/** An error event, with the cure where the user must act. */
export function failure(agent: AgentSpec, kind: FailureKind, cause: string, retryAfterMs?: number): AgentError {
  const cures: Partial<Record<FailureKind, string>> = {
    auth: signInCure(agent),
    setup: `Check the model's name, and the account and settings that ${agent.name} uses.`,
  };
  const message = [`${agent.name}: ${clip(printable(cause).trim(), 2000)}`, cures[kind]].filter(Boolean).join("\n");
  return { type: "error", kind, message, ...(kind === "rate_limit" && retryAfterMs ? { retryAfterMs } : {}) };
}

export const unusable = (agent: AgentSpec, cause: string): AgentError => ({
  type: "error",
  kind: "setup",
  message: `${agent.name} ${clip(printable(cause).trim(), 2000)}\n${installCure(agent)}`,
});

/** A fault of the setup, since every further call would be paid for and go uncounted too. */
export const unreadableUsage = (agent: AgentSpec): AgentError =>
  unusable(
    agent,
    "reported usage that cannot be read, so the budget would not hold. Its inputTokens, outputTokens and costUsd must be numbers, 0 or more.",
  );

const FLAG_REJECTED =
  /(unknown|unrecogni[sz]ed|unexpected|invalid) (option|argument|flag|(sub)?command)|is invalid\. Allowed/i;

/** Why an agent went without an outcome. `greeted` is false if it never finished a handshake that it has. */
export function exitFailure(agent: AgentSpec, exit: Exit, stderr: string, greeted: boolean): AgentError {
  if (exit.startError) return unusable(agent, `could not be started: ${exit.startError}`);
  const said = printable(stderr).trim();
  if (!greeted && FLAG_REJECTED.test(said)) return unusable(agent, `rejects gaffer's flags: ${said}`);
  if (!greeted && /no models? available|no api key/i.test(said)) return failure(agent, "auth", said);
  const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
  return {
    type: "error",
    kind: "fatal",
    message: `${agent.name} ${how} and gave no answer${said ? `:\n${said}` : "."}`,
  };
}
