import * as z from "zod";
import type { Tokens } from "../cost/prices.js";
import type { AgentIO } from "../driver.js";
import { figure, figures, type Usage } from "../usage.js";

const apiUsage = figures({
  input_tokens: figure,
  cache_read_input_tokens: figure,
  cache_creation_input_tokens: figure,
  output_tokens: figure,
});

const totals = z.object({
  total_cost_usd: figure,
  modelUsage: z
    .record(
      z.string(),
      figures({
        inputTokens: figure,
        cacheReadInputTokens: figure,
        cacheCreationInputTokens: figure,
        outputTokens: figure,
      }),
    )
    .catch({}),
});

/** Claude Code tells a turn's tokens piecemeal and then again in its totals. The meter reports each token once. */
export class Meter {
  contextWindow: number | undefined;
  private turn: Tokens | undefined;
  private readonly reported = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

  constructor(private readonly emit: AgentIO["emit"]) {}

  note(value: unknown): void {
    const usage = apiUsage.parse(value);
    const input = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    this.turn = {
      inputTokens: Math.max(input, this.turn?.inputTokens ?? 0),
      cachedInputTokens: Math.max(usage.cache_read_input_tokens, this.turn?.cachedInputTokens ?? 0),
      cacheWriteTokens: Math.max(usage.cache_creation_input_tokens, this.turn?.cacheWriteTokens ?? 0),
      outputTokens: Math.max(usage.output_tokens, this.turn?.outputTokens ?? 0),
    };
  }

  /** False where there was none to tell of. */
  endTurn(): boolean {
    const { turn } = this;
    this.turn = undefined;
    if (turn) this.report({ ...turn, contextWindow: this.contextWindow });
    return Boolean(turn?.inputTokens);
  }

  /** Takes a `result`, whose figures are cumulative and include calls that were never streamed. */
  settle(result: unknown): void {
    this.endTurn();
    const { total_cost_usd: cost, modelUsage } = totals.parse(result);
    let input = -this.reported.inputTokens;
    let output = -this.reported.outputTokens;
    for (const model of Object.values(modelUsage)) {
      input += model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens;
      output += model.outputTokens;
    }
    // The cost that follows covers these, so they need no estimate.
    this.report({
      inputTokens: Math.max(0, input),
      outputTokens: Math.max(0, output),
      costUsd: cost > 0 ? 0 : undefined,
    });
    const costUsd = cost - this.reported.costUsd;
    if (costUsd <= 0) return;
    this.reported.costUsd += costUsd;
    this.emit({ type: "usage", inputTokens: 0, outputTokens: 0, costUsd });
  }

  private report(usage: Omit<Usage, "type">): void {
    this.reported.inputTokens += usage.inputTokens;
    this.reported.outputTokens += usage.outputTokens;
    this.emit({ type: "usage", ...usage });
  }
}
