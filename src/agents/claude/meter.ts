import * as z from "zod";
import type { AgentIO } from "../driver.js";
import { figure, figures } from "../usage.js";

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
  private turn: { inputTokens: number; outputTokens: number } | undefined;
  private readonly reported = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

  constructor(private readonly emit: AgentIO["emit"]) {}

  note(value: unknown): void {
    const usage = apiUsage.parse(value);
    const input = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    this.turn = {
      inputTokens: Math.max(input, this.turn?.inputTokens ?? 0),
      outputTokens: Math.max(usage.output_tokens, this.turn?.outputTokens ?? 0),
    };
  }

  endTurn(): void {
    const { turn } = this;
    this.turn = undefined;
    if (turn) this.report(turn.inputTokens, turn.outputTokens, this.contextWindow);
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
    this.report(Math.max(0, input), Math.max(0, output));
    const costUsd = cost - this.reported.costUsd;
    if (costUsd <= 0) return;
    this.reported.costUsd += costUsd;
    this.emit({ type: "usage", inputTokens: 0, outputTokens: 0, costUsd });
  }

  private report(inputTokens: number, outputTokens: number, contextWindow?: number): void {
    this.reported.inputTokens += inputTokens;
    this.reported.outputTokens += outputTokens;
    this.emit({ type: "usage", inputTokens, outputTokens, contextWindow });
  }
}
