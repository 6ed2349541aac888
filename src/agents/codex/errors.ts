import * as z from "zod";
import type { AgentSpec } from "../../config/schema.js";
import type { AgentError } from "../events.js";
import { type FailureKind, failure, kindOfProviderError, untilEpochSeconds, waitNamedIn } from "../failures.js";
import { maybe } from "../json.js";

export const turnError = z.object({
  message: z.string().catch("the turn failed"),
  additionalDetails: maybe(z.string()),
  codexErrorInfo: maybe(z.union([z.string(), z.record(z.string(), z.object({ httpStatusCode: maybe(z.number()) }))])),
});

const limitWindow = maybe(z.object({ usedPercent: z.number(), resetsAt: z.number() }));
const rateLimits = z.object({ primary: limitWindow, secondary: limitWindow });

const KINDS = new Map<string, FailureKind>([
  ["unauthorized", "auth"],
  ["usageLimitExceeded", "rate_limit"],
  ["rateLimitExceeded", "rate_limit"],
  ["contextWindowExceeded", "context"],
  ["sessionBudgetExceeded", "budget"],
  ["internalServerError", "transient"],
  ["serverOverloaded", "transient"],
  ["flexUnavailable", "transient"],
  ["policyCapacityUnavailable", "transient"],
  ["modelNotFound", "setup"],
  ["apiKeySpendLimitExceeded", "setup"],
  ["projectSpendLimitExceeded", "setup"],
  ["organizationSpendLimitExceeded", "setup"],
]);

/** Codex gives these the same code as a limit that resets. Only its words tell that no wait will help. */
const NO_CREDIT = /^quota exceeded|^to use codex with|out of credits|spend cap/i;

/** When the last of the limits that are used up resets, in epoch seconds. */
export function resetOf(limits: unknown): number | undefined {
  const windows = Object.values(rateLimits.safeParse(limits).data ?? {});
  const resets = windows.flatMap((window) => (window && window.usedPercent >= 100 ? [window.resetsAt] : []));
  return resets.length > 0 ? Math.max(...resets) : undefined;
}

export function codexFailure(agent: AgentSpec, error: z.infer<typeof turnError>, resetsAt?: number): AgentError {
  const cause = error.additionalDetails ?? error.message;
  const wait = untilEpochSeconds(resetsAt) ?? waitNamedIn(cause);
  const isUnpaid = error.codexErrorInfo === "usageLimitExceeded" && wait === undefined && NO_CREDIT.test(cause);
  return failure(agent, isUnpaid ? "setup" : kindOf(error.codexErrorInfo, cause), cause, wait);
}

function kindOf(info: z.infer<typeof turnError>["codexErrorInfo"], cause: string): FailureKind {
  if (typeof info === "object") {
    const status = Object.values(info)[0]?.httpStatusCode;
    return status === undefined || status < 400 ? "transient" : kindOfProviderError(status, cause);
  }
  if (/^missing environment variable/i.test(cause)) return "auth";
  return KINDS.get(info ?? "") ?? kindOfProviderError(undefined, cause);
}
