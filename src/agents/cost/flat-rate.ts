/**
 * For a model with no known price, in US dollars for a million tokens: what the dearest current models of Anthropic
 * and OpenAI cost, "pro" ones aside.
 */
export const FLAT_RATE = { input: 10, cachedInput: 1, cacheWrite: 12.5, output: 50 };
