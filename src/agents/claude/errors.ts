import * as z from "zod";
import type { AgentSpec } from "../../config/schema.js";
import type { AgentError } from "../events.js";
import { type FailureKind, failure, kindOfProviderError, SHORT_WAIT_MS } from "../failures.js";
import { maybe } from "../json.js";

export const resultMessage = z.object({
  subtype: z.string().catch(""),
  is_error: z.boolean().catch(false),
  result: z.string().catch(""),
  structured_output: z.unknown().optional(),
  errors: z.array(z.string()).catch([]),
  api_error: maybe(z.string()),
  api_error_status: maybe(z.number()),
  terminal_reason: maybe(z.string()),
});
type Result = z.infer<typeof resultMessage>;

const retryMessage = z.object({
  attempt: z.number().catch(1),
  retry_delay_ms: z.number().catch(0),
  error_status: maybe(z.number()),
  error: z.string().catch("unknown"),
});

const limitReached = z.object({
  status: z.literal("rejected"),
  resetsAt: z.number(),
  overageStatus: maybe(z.string()),
  overageResetsAt: maybe(z.number()),
  isUsingOverage: maybe(z.boolean()),
});

const MOST_RATE_LIMIT_RETRIES = 3;

const KINDS = new Map<string | undefined, FailureKind>([
  ["error_max_budget_usd", "budget"],
  ["no_credential", "auth"],
  ["usage_limit_reached", "rate_limit"],
  ["prompt_too_long", "context"],
  ["blocking_limit", "context"],
  ["rapid_refill_breaker", "context"],
]);

/** When calls will go through again, in epoch seconds. A limit is `rejected` too while extra usage keeps them going. */
export function resetOf(info: unknown): number | undefined {
  const limit = limitReached.safeParse(info).data;
  if (!limit || limit.isUsingOverage || limit.overageStatus?.startsWith("allowed")) return undefined;
  return Math.min(limit.resetsAt, limit.overageResetsAt ?? Number.POSITIVE_INFINITY);
}

export function resultFailure(agent: AgentSpec, result: Result, retryAfterMs: number | undefined): AgentError {
  const cause = result.errors.join("\n") || result.result || result.subtype;
  const named = KINDS.get(result.subtype) ?? KINDS.get(result.api_error) ?? KINDS.get(result.terminal_reason);
  const fromProvider = result.terminal_reason === "api_error" || result.api_error_status !== undefined;
  const kind = named ?? (fromProvider ? kindOfProviderError(result.api_error_status, cause) : "fatal");
  return failure(agent, kind, cause, retryAfterMs);
}

/** The error to end on, if an announced retry is not worth waiting for. Claude Code would go on for three minutes. */
export function hopelessRetry(agent: AgentSpec, message: unknown, resetMs?: number): AgentError | undefined {
  const { attempt, retry_delay_ms: delay, error_status: status, error } = retryMessage.parse(message);
  const kind = kindOfProviderError(status, error);
  const cause = `the service answered ${status ?? "with an error"} (${error})`;
  // The first retry, half a second later, is the one with a renewed token.
  if (kind === "auth" && attempt > 1) return failure(agent, kind, cause);
  const tooLong = attempt > MOST_RATE_LIMIT_RETRIES || delay > SHORT_WAIT_MS;
  return kind === "rate_limit" && tooLong ? failure(agent, kind, cause, resetMs ?? delay) : undefined;
}
