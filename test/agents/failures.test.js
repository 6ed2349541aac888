import { afterEach, expect, test, vi } from "vitest";
import { codexFailure, resetOf } from "../../src/agents/codex/errors.js";
import { kindOfProviderError, waitNamedIn } from "../../src/agents/failures.js";

afterEach(() => vi.useRealTimers());

test.each([
  [401, "anything", "auth"],
  [429, "Too many tokens per minute for this API key", "rate_limit"],
  [429, "insufficient_quota", "setup"],
  [400, "Your credit balance is too low", "setup"],
  [404, "no such model", "setup"],
  [529, "Overloaded", "transient"],
  [400, "This model's maximum context length is 8192 tokens", "context"],
  [400, "the field rate_limit is unknown", "fatal"],
  [undefined, "Internal error: Invalid API key", "auth"],
  [undefined, "Rate limit reached for this API key", "rate_limit"],
  [undefined, "Connection error.", "transient"],
  [undefined, "Internal error: something odd", "fatal"],
])("%s %s is %s", (status, text, kind) => expect(kindOfProviderError(status, text)).toBe(kind));

test.each([
  ['429: {"resets_at":1800000060}', 60_000],
  ['{"resets_in_seconds": 90}', 90_000],
  ["Please try again in 1.5s.", 1500],
  ["Please try again in 250ms.", 250],
  ["Try again in ~42 min.", 2_520_000],
  ["try again at 9:34 AM", undefined],
])("the wait in %s", (text, wait) => {
  vi.setSystemTime(1_800_000_000_000);
  expect(waitNamedIn(text)).toBe(wait);
});

test("Codex waits for the last limit that is used up, and for no other", () => {
  const limit = (usedPercent, resetsAt) => ({ usedPercent, resetsAt });
  expect(resetOf({ primary: limit(100, 10), secondary: limit(100, 99) })).toBe(99);
  expect(resetOf({ primary: limit(100, 10), secondary: limit(60, 99) })).toBe(10);
  expect(resetOf({ primary: limit(5, 10), secondary: null })).toBeUndefined();
});

test.each([
  ["contextWindowExceeded", "context"],
  ["serverOverloaded", "transient"],
  ["cyberPolicy", "fatal"],
  [{ responseStreamDisconnected: {} }, "transient"],
  [{ httpConnectionFailed: { httpStatusCode: 401 } }, "auth"],
])("Codex's %j is %s", (codexErrorInfo, kind) => {
  const agent = { name: "codex", protocol: "codex", command: ["codex"] };
  expect(codexFailure(agent, { message: "It failed", codexErrorInfo }).kind).toBe(kind);
});
