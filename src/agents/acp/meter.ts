import * as z from "zod";
import type { AgentIO } from "../driver.js";
import { maybe } from "../json.js";
import { figure, figures } from "../usage.js";

const usageUpdate = z.object({
  used: figure,
  size: figure,
  cost: figures({ amount: figure, currency: maybe(z.string()) }),
});
const turnUsage = figures({
  inputTokens: figure,
  cachedReadTokens: figure,
  cachedWriteTokens: figure,
  outputTokens: figure,
  totalTokens: figure,
});
type TurnUsage = z.infer<typeof turnUsage>;

const inputOf = (usage: TurnUsage): number => usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens;
/** Only the total shows whether reasoning is counted apart from the output. */
const outputOf = (usage: TurnUsage): number => Math.max(usage.outputTokens, usage.totalTokens - inputOf(usage) || 0);

/** Reports each of an ACP agent's tokens and dollars once. */
export class Meter {
  model: string | undefined;
  private contextWindow: number | undefined;
  private contextUsed = 0;
  private toolCalls = 0;
  private readonly cost = { total: 0, reported: 0 };
  /** The last turn's figures, and the least that the context held at its end. */
  private last: { usage: TurnUsage; context: number } | undefined;
  private isPerTurn = false;

  constructor(private readonly emit: AgentIO["emit"]) {}

  noteUpdate(update: unknown): void {
    const { used, size, cost } = usageUpdate.parse(update);
    this.contextUsed = used || this.contextUsed;
    this.contextWindow = size || this.contextWindow;
    if ((cost.currency ?? "USD").toUpperCase() === "USD") this.cost.total = Math.max(this.cost.total, cost.amount);
  }

  noteToolCall(): void {
    this.toolCalls++;
  }

  /** Tokens are told only when the prompt is answered, and till then each tool call has brought another request. */
  openTurn(): void {
    const requests = this.cost.reported > 0 ? 1 : this.toolCalls + 1;
    this.emit({ type: "turn", isOpen: true, model: this.model, requests, contextTokens: this.contextUsed });
  }

  reportCost(): void {
    const costUsd = this.cost.total - this.cost.reported;
    this.cost.reported = this.cost.total;
    this.emit({ type: "usage", inputTokens: 0, outputTokens: 0, costUsd });
  }

  reportTurn(value: unknown): void {
    if (value === undefined || value === null) return;
    const usage = turnUsage.parse(value);
    this.isPerTurn ||= !this.mayBeTotals(usage);
    const before = this.isPerTurn ? undefined : this.last?.usage;
    const inputTokens = inputOf(usage) - (before ? inputOf(before) : 0);
    const outputTokens = Math.max(0, outputOf(usage) - (before ? outputOf(before) : 0));
    const requests = this.toolCalls + 1;
    this.last = { usage, context: this.contextUsed || inputTokens / requests };
    this.toolCalls = 0;
    this.emit({
      type: "usage",
      inputTokens,
      cachedInputTokens: usage.cachedReadTokens - (before?.cachedReadTokens ?? 0),
      cacheWriteTokens: usage.cachedWriteTokens - (before?.cachedWriteTokens ?? 0),
      outputTokens,
      // An agent that tells its cost has told it for these too.
      costUsd: this.cost.reported > 0 ? 0 : undefined,
      requests,
      contextWindow: this.contextWindow,
    });
    if (inputTokens > 0) this.emit({ type: "turn", isOpen: false });
  }

  /**
   * ACP leaves it open whether a turn's figures are its own or the session's, and agents differ. Totals never fall,
   * and their input grows by at least the context, which each turn reads again.
   */
  private mayBeTotals(usage: TurnUsage): boolean {
    if (!this.last) return true;
    const { usage: before, context } = this.last;
    const kinds = ["inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens"] as const;
    return kinds.every((kind) => usage[kind] >= before[kind]) && inputOf(usage) - inputOf(before) >= context;
  }
}
