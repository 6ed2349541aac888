// A budget, or what is used of one: money, tokens and working time.
import * as z from "zod";
import { dollars } from "../../run/policy/budget.js";
import type { RunState } from "../../run/state.js";
import { countText, durationText } from "../../run/views/format.js";
import { UsageError } from "../../system/errors.js";

export const amountsSchema = z.object({ costUsd: z.number(), tokens: z.number(), minutes: z.number() });
export type Amounts = z.infer<typeof amountsSchema>;
type Unit = keyof Amounts;

export const UNITS = amountsSchema.keyof().options;

export const amountsBy = (amount: (unit: Unit) => number): Amounts => ({
  costUsd: amount("costUsd"),
  tokens: amount("tokens"),
  minutes: amount("minutes"),
});

export const sumOf = (all: readonly Amounts[]): Amounts =>
  amountsBy((unit) => all.reduce((sum, amounts) => sum + amounts[unit], 0));

export const usedBy = ({ spend, workedMs }: RunState): Amounts => ({
  costUsd: spend.costUsd ?? 0,
  tokens: spend.inputTokens + spend.outputTokens,
  minutes: workedMs / 60_000,
});

export const usedUp = (used: Amounts, limits: Amounts): Unit[] => UNITS.filter((unit) => used[unit] >= limits[unit]);

export function amountText(amounts: Amounts, unit: Unit): string {
  if (unit === "costUsd") return dollars(amounts.costUsd);
  return unit === "tokens"
    ? `${countText(amounts.tokens)} tokens`
    : `${durationText(amounts.minutes * 60_000)} of work`;
}

export const amountsText = (amounts: Amounts): string =>
  `${amountText(amounts, "costUsd")}, ${amountText(amounts, "tokens")} and ${amountText(amounts, "minutes")}`;

export const flagFor = (unit: Unit): string => (unit === "costUsd" ? "--max-cost USD" : `--limit ${unit}=N`);

/** For a host's model, which may lower a budget and no more. */
export function refuseRaise(wanted: Partial<Amounts>, limits: Amounts): void {
  const raised = UNITS.find((unit) => (wanted[unit] ?? 0) > limits[unit]);
  if (raised)
    throw new UsageError(
      `The budget is ${amountText(limits, raised)}, and only the user can raise it. This came from a coding agent, so nothing was started.`,
      `Stay within it, or tell the user that they can give ${flagFor(raised)} in a terminal of their own.`,
    );
}
