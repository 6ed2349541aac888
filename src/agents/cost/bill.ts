import type { Config } from "../../config/schema.js";
import type { AgentEvent } from "../events.js";
import type { Usage } from "../usage.js";
import { type Estimate, LONGEST_MODEL_NAME } from "./estimate.js";
import { type Tariff, type Tokens, tariffFor } from "./prices.js";

/** What to add to a call's spend. `costUsd` is only what the agent told. */
export interface Charge {
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
  estimate?: Estimate;
}

type Turn = Extract<AgentEvent, { type: "turn" }>;

const BYTES_PER_TOKEN = 4;
const FIRST_REPLY_TOKENS = 500;
const NOTHING = { inputTokens: 0, outputTokens: 0, costUsd: null };

/** Follows one call's events, and puts a price on whatever its agent does not. */
export class Bill {
  private model: string | undefined;
  private tier: string | undefined;
  private tariff: Tariff | undefined;
  private estimatedUsd = 0;
  /** Undefined for an agent that never says when the model is at work. */
  private turn: Turn | undefined;
  private isOver = false;
  /** The likely size of the next request. */
  private next: Tokens;

  constructor(
    private readonly prices: Config["prices"],
    private readonly call: { agent: string; model?: string; prompt: string },
    private readonly charge: (charge: Charge) => void,
  ) {
    this.model = call.model;
    const inputTokens = Math.ceil(Buffer.byteLength(call.prompt) / BYTES_PER_TOKEN);
    this.next = { inputTokens, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: FIRST_REPLY_TOKENS };
  }

  take(event: AgentEvent): void {
    if (event.type === "usage") this.meter(event);
    else if (event.type === "turn") this.follow(event);
    // An agent that was killed is `fatal`. With any other error the provider has refused, which costs nothing.
    else if (event.type === "result" || (event.type === "error" && event.kind !== "fatal")) this.isOver = true;
  }

  /** Until now a turn was always taken to be in flight, since gaffer might have been killed at any moment. */
  close(): void {
    if (this.turn && (this.isOver || !this.turn.isOpen))
      this.charge({ ...NOTHING, estimate: { ...this.estimate(), inFlightUsd: undefined } });
  }

  private follow(turn: Turn): void {
    const isNews = this.learn(turn.model, turn.tier) || !this.turn || turn.requests !== this.turn.requests;
    this.turn = turn;
    this.next.inputTokens = Math.max(this.next.inputTokens, turn.contextTokens ?? 0);
    if (isNews) this.charge({ ...NOTHING, estimate: this.estimate() });
  }

  private meter(usage: Usage): void {
    const { inputTokens, outputTokens, costUsd = null, requests = 1 } = usage;
    const hadEstimate = this.estimatedUsd > 0;
    this.learn(usage.model);
    // A cost that comes with no tokens is the true figure for the turns before it.
    if (inputTokens + outputTokens === 0) this.estimatedUsd = 0;
    else {
      const each = meanRequest(usage, requests);
      if (costUsd === null) this.estimatedUsd += requests * this.currentTariff().costOf(each);
      // The next request holds this one and its reply.
      this.next = {
        inputTokens: each.inputTokens + each.outputTokens,
        cachedInputTokens: each.cachedInputTokens + each.cacheWriteTokens > 0 ? each.inputTokens : 0,
        cacheWriteTokens: 0,
        outputTokens: each.outputTokens,
      };
    }
    const isEstimated = costUsd === null || hadEstimate || this.turn;
    this.charge({ inputTokens, outputTokens, costUsd, ...(isEstimated && { estimate: this.estimate() }) });
  }

  /** True where it changes the prices. */
  private learn(model = this.model, tier = this.tier): boolean {
    if (model === this.model && tier === this.tier) return false;
    [this.model, this.tier, this.tariff] = [model, tier, undefined];
    return true;
  }

  private currentTariff(): Tariff {
    this.tariff ??= tariffFor(this.prices, this.call.agent, this.model, this.tier);
    return this.tariff;
  }

  private estimate(): Estimate {
    const { next, turn } = this;
    const { basis, costOf } = this.currentTariff();
    const further = (turn?.requests ?? 1) - 1;
    const inFlightUsd = turn && costOf(next) + further * costOf({ ...next, cachedInputTokens: next.inputTokens });
    return { usd: this.estimatedUsd, inFlightUsd, model: this.model?.slice(0, LONGEST_MODEL_NAME), basis };
  }
}

/** Prices rise with the size of one request, so a sum of several is not priced whole. */
function meanRequest(usage: Usage, requests: number): Tokens {
  const share = (tokens: number | undefined) => Math.ceil((tokens || 0) / requests);
  const inputTokens = share(usage.inputTokens);
  const cachedInputTokens = Math.min(inputTokens, share(usage.cachedInputTokens));
  const cacheWriteTokens = Math.min(inputTokens - cachedInputTokens, share(usage.cacheWriteTokens));
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens: share(usage.outputTokens) };
}
