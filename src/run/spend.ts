// Adds up what calls have used, in the same way for a journal and for a worker on another machine.
import type { Charge } from "../agents/cost/bill.js";
import type { CallSpend, Spend } from "./state.js";

/** To a billionth, so that an estimate that is taken back leaves nothing behind. */
const rounded = (usd: number): number => Math.round(usd * 1e9) / 1e9;

/** Enters a charge for a call, and in the total that it is part of. */
export function addCharge(call: CallSpend, charge: Charge, total?: Spend): void {
  enter(call, charge);
  if (total) enter(total, charge);
  call.estimate = charge.estimate ?? call.estimate;
  if (call.estimate) countEstimate(call, total);
}

function enter(spend: Spend, { inputTokens, outputTokens, costUsd, estimate }: Charge): void {
  // A cost that an agent reports at its end comes without tokens, and is no turn.
  const isTurn = inputTokens + outputTokens > 0;
  if (isTurn) spend.turns++;
  spend.inputTokens += inputTokens;
  spend.outputTokens += outputTokens;
  if (costUsd !== null || (isTurn && estimate)) spend.costUsd = (spend.costUsd ?? 0) + (costUsd ?? 0);
}

/** Puts a call's latest estimate in the place of the one that was counted. */
export function countEstimate(call: CallSpend, total?: Spend): void {
  const { usd = 0, inFlightUsd = 0 } = call.estimate ?? {};
  const change = rounded(usd + (call.end ? inFlightUsd : 0)) - call.estimatedUsd;
  if (change === 0) return;
  for (const spend of total ? [call, total] : [call]) {
    spend.costUsd = Math.max(0, rounded((spend.costUsd ?? 0) + change));
    spend.estimatedUsd = Math.max(0, rounded(spend.estimatedUsd + change));
  }
}
