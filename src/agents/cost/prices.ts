// What a model's tokens cost: by the user's word, else by the price table, else at a rate that errs on the dear side.
import { createRequire } from "node:module";
import type * as PriceTable from "@pydantic/genai-prices";
import type { Config, Price } from "../../config/schema.js";
import { packagePath } from "../../system/locations.js";
import type { Estimate } from "./estimate.js";
import { FLAT_RATE } from "./flat-rate.js";

/** One request's. The cached ones are part of the input. */
export interface Tokens {
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface Tariff {
  basis: Estimate["basis"];
  costOf(tokens: Tokens): number;
}

/** `tier` is the provider's class of service, such as `priority`. */
export function tariffFor(prices: Config["prices"], agent: string, model?: string, tier?: string): Tariff {
  const own = [model, model && withoutProvider(model), agent].find((name) => name && Object.hasOwn(prices, name));
  const price = own && prices[own];
  if (price) return { basis: "listed", costOf: (tokens) => costAt(price, tokens) };
  const flat: Tariff = { basis: "flat", costOf: (tokens) => costAt(FLAT_RATE, tokens) };
  return (model && fromTable(model.toLowerCase(), tier)) || flat;
}

function costAt({ input, output, cachedInput = input, cacheWrite = input }: Price, tokens: Tokens): number {
  const { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens } = tokens;
  const fresh = inputTokens - cachedInputTokens - cacheWriteTokens;
  return (
    (fresh * input + cachedInputTokens * cachedInput + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
  );
}

/** A file of its own, since the main bundle is read at every start. It has no code that reaches the network. */
const table = (): Pick<typeof PriceTable, "calcPrice" | "findProvider"> =>
  createRequire(import.meta.url)(packagePath("dist", "prices.cjs"));

function fromTable(model: string, tier: string | undefined): Tariff | undefined {
  const priceContext = tier ? { service_tier: tier } : undefined;
  const entry = (basis: Tariff["basis"], id: string | undefined, providerId?: string): Tariff | undefined => {
    if (!id) return undefined;
    const calculate = (usage: PriceTable.Usage) => table().calcPrice(usage, id, { providerId, priceContext });
    // The table also lists models for which it has no price.
    if (calculate({})?.model_price.input_mtok === undefined) return undefined;
    const costOf = (tokens: Tokens) =>
      calculate({
        input_tokens: tokens.inputTokens,
        cache_read_tokens: tokens.cachedInputTokens,
        cache_write_tokens: tokens.cacheWriteTokens,
        output_tokens: tokens.outputTokens,
      })?.total_price ?? costAt(FLAT_RATE, tokens);
    return { basis, costOf };
  };
  const [provider, ...rest] = model.split("/");
  // Bedrock writes `us.anthropic.claude-…`.
  const bare = withoutProvider(model).replace(/^([a-z]+\.)+(?=[a-z])/, "");
  return entry("listed", rest.join("/"), provider) ?? entry("listed", bare) ?? entry("family", newestLike(bare));
}

const withoutProvider = (model: string): string => model.slice(model.lastIndexOf("/") + 1);

/** The latest of the maker's models whose names differ from this one only in their numbers. */
function newestLike(modelId: string): string | undefined {
  const familyOf = (id: string) => id.replace(/\[.*/, "").replace(/[^a-z]+/g, "");
  // Two digits at most, since more make a date.
  const versionOf = (id: string) => id.match(/(?<!\d)\d\d?(?!\d)/g)?.join(".") ?? "";
  const { models = [] } = table().findProvider({ modelId }) ?? {};
  return models
    .map(({ id }) => id)
    .filter((id) => familyOf(id) === familyOf(modelId))
    .sort((a, b) => versionOf(a).localeCompare(versionOf(b), "en", { numeric: true }))
    .at(-1);
}
