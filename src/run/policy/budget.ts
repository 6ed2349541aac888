import type { Blocker } from "../records.js";
import type { CallState, RunState } from "../state.js";

export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;

/** The budget that is used up, if any. An unknown cost counts as nothing, and the other caps hold. */
export function exhaustedBudget({ spend, limits }: RunState, workedMs: number): Blocker | null {
  const blocker = (used: string, flag: string): Blocker => ({
    reason: "budget",
    detail: `The run has ${used}. Its work is kept.`,
    cure: { advice: "To go on", resume: [flag] },
  });
  const tokens = spend.inputTokens + spend.outputTokens;
  const cost = spend.costUsd ?? 0;
  if (cost >= limits.costUsd)
    return blocker(`spent ${dollars(cost)} of its ${dollars(limits.costUsd)}`, "--max-cost USD");
  if (tokens >= limits.tokens) return blocker(`used ${tokens} of its ${limits.tokens} tokens`, "--limit tokens=N");
  if (workedMs >= limits.minutes * 60_000)
    return blocker(`worked for its ${limits.minutes} minutes`, "--limit minutes=N");
  return null;
}

/** What one of several calls at once may spend, for agents whose cost gaffer learns only when they end. */
export const costShare = ({ spend, limits }: RunState, callsAtOnce: number): number =>
  Math.max(0, limits.costUsd - (spend.costUsd ?? 0)) / callsAtOnce;

/** The run's cost, or null where a call used tokens and reported none, or one of its agents never reports any. */
export function totalCost(state: RunState): number | null {
  const calls = [...state.calls.values()];
  const priced = new Set(calls.flatMap(({ start, costUsd }) => (costUsd === null ? [] : start.agent)));
  const isUnpriced = ({ start, end, turns, costUsd }: CallState) =>
    end !== null && costUsd === null && (turns > 0 || (end.kind === "answered" && !priced.has(start.agent)));
  return calls.some(isUnpriced) ? null : state.spend.costUsd;
}
