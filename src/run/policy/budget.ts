import type { Blocker } from "../records.js";
import type { CallState, RunState } from "../state.js";
import { priceNotes } from "./price-notes.js";

export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;

/** A cost, with `~` before it where any of it is an estimate. */
export const markedDollars = (costUsd: number, estimatedUsd = 0): string =>
  `${estimatedUsd > 0 ? "~" : ""}${dollars(costUsd)}`;

/** The budget that is used up, if any. An unknown cost counts as nothing, and the other caps hold. */
export function exhaustedBudget(state: RunState, workedMs: number): Blocker | null {
  const { spend, limits } = state;
  const blocker = (used: string, flag: string, notes: string[] = []): Blocker => ({
    reason: "budget",
    detail: [`The run has ${used}. Its work is kept.`, ...notes].join(" "),
    cure: { advice: "To go on", resume: [flag] },
  });
  const tokens = spend.inputTokens + spend.outputTokens;
  const cost = spend.costUsd ?? 0;
  if (cost >= limits.costUsd)
    return blocker(
      `spent ${spend.estimatedUsd > 0 ? "an estimated " : ""}${dollars(cost)} of its ${dollars(limits.costUsd)}`,
      "--max-cost USD",
      priceNotes(state),
    );
  if (tokens >= limits.tokens) return blocker(`used ${tokens} of its ${limits.tokens} tokens`, "--limit tokens=N");
  if (workedMs >= limits.minutes * 60_000)
    return blocker(`worked for its ${limits.minutes} minutes`, "--limit minutes=N");
  return null;
}

/** What one of several calls at once may spend, for agents whose cost gaffer learns only when they end. */
export const costShare = ({ spend, limits }: RunState, callsAtOnce: number): number =>
  Math.max(0, limits.costUsd - (spend.costUsd ?? 0)) / callsAtOnce;

/** Null where the agent named neither a cost nor a model: the flat rate holds it to the cap, but says nothing of its cost. */
export const callCost = ({ costUsd, estimatedUsd, estimate }: CallState): number | null =>
  estimatedUsd > 0 && estimate?.basis === "flat" && estimate.model === undefined ? null : costUsd;

/** The run's cost, or null where a call used tokens that have no price, or one of its agents never reports any. */
export function totalCost(state: RunState): number | null {
  const calls = [...state.calls.values()];
  const hasReported = ({ turns, costUsd, estimatedUsd }: CallState) =>
    costUsd !== null && (turns > 0 || estimatedUsd === 0);
  const priced = new Set(calls.filter(hasReported).map(({ start }) => start.agent));
  const isUnpriced = (call: CallState) =>
    call.end !== null &&
    callCost(call) === null &&
    (call.turns > 0 || (call.end.kind === "answered" && !priced.has(call.start.agent)));
  return calls.some(isUnpriced) ? null : state.spend.costUsd;
}
