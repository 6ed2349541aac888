import { isDeepStrictEqual } from "node:util";
import type { CallChannel } from "../engine/calls/types.js";
import type { Run } from "../engine/run.js";
import type { CallSpend, Spend } from "../run/state.js";
import type { Reply } from "./documents.js";
import type { Amount, Lease } from "./temporal/protocol.js";

/** Less than this is rounding, not money. */
const DUST_USD = 1e-7;

export const amountOf = ({ costUsd, inputTokens, outputTokens }: Spend): Amount => ({
  costUsd: costUsd ?? 0,
  tokens: inputTokens + outputTokens,
});

/** The part of a cost that the agent told. */
const toldUsd = ({ costUsd, estimatedUsd }: Spend): number => (costUsd ?? 0) - estimatedUsd;

/** Totals may come out of order, and an estimate can fall, so its size does not show which is the later. */
const isBehind = (total: Spend, entered: CallSpend): boolean =>
  total.turns < entered.turns ||
  toldUsd(total) < toldUsd(entered) - DUST_USD ||
  (Boolean(entered.end) && total.turns === entered.turns && toldUsd(total) <= toldUsd(entered) + DUST_USD);

export const reaches = (spent: Amount, limit: Amount): boolean =>
  spent.costUsd >= limit.costUsd || spent.tokens >= limit.tokens;

/** Enters a worker's totals for one call in the journal: only what the journal lacks, however often they come. */
export class Ledger {
  private isSaved = false;

  constructor(
    private readonly run: Run,
    /** Null for an attempt that only judges. */
    private readonly call: number | null,
    private readonly report: CallChannel["report"],
  ) {}

  private get entered() {
    return this.call === null ? undefined : this.run.state.calls.get(this.call);
  }

  get spent(): Amount {
    return this.entered ? amountOf(this.entered) : { costUsd: 0, tokens: 0 };
  }

  /** The call is in the journal before its worker may begin it. */
  open(): void {
    if (this.call !== null && !this.entered) this.report({ type: "began", worktree: null });
  }

  allowance(): Pick<Lease, "share" | "ceiling"> {
    const { limits, spend, liveCalls } = this.run.state;
    const all = amountOf(spend);
    const withPart = (parts: number): Amount => ({
      costUsd: this.spent.costUsd + (limits.costUsd - all.costUsd) / parts,
      tokens: this.spent.tokens + (limits.tokens - all.tokens) / parts,
    });
    return { share: withPart(Math.max(1, liveCalls.size)), ceiling: withPart(1) };
  }

  meter(total: CallSpend): void {
    const { entered } = this;
    if (!entered) return;
    const isNews = !isBehind(total, entered) && !isDeepStrictEqual(total.estimate, entered.estimate);
    let estimate = isNews ? total.estimate : undefined;
    // One event for each turn, as the HUD counts them, with the tokens spread evenly.
    for (let left = Math.max(1, total.turns - entered.turns); left > 0; left--) {
      const part = (all: number, known: number) => Math.ceil(Math.max(0, all - known) / left);
      const inputTokens = part(total.inputTokens, entered.inputTokens);
      const outputTokens = part(total.outputTokens, entered.outputTokens);
      const owed = Math.max(0, toldUsd(total) - toldUsd(entered));
      const costUsd = owed > DUST_USD || (total.costUsd !== null && entered.costUsd === null) ? owed : null;
      if (inputTokens + outputTokens > 0 || costUsd !== null || estimate)
        this.report({ type: "usage", inputTokens, outputTokens, costUsd, estimate });
      estimate = undefined;
    }
  }

  take({ spend, end, saved }: Reply): void {
    if (!this.entered) return;
    this.meter(spend);
    if (end && !this.entered.end) this.report({ type: "ended", end });
    if (saved === null || this.isSaved) return;
    this.isSaved = true;
    this.report({ type: "saved", commit: saved });
  }

  /** Ends a call of which no more will be heard. */
  close(): void {
    if (this.entered && !this.entered.end) this.report({ type: "ended", end: { kind: "stopped" } });
  }
}
