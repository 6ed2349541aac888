import * as z from "zod";

const count = z.number().nonnegative();

const toolStep = z.object({
  name: z.string(),
  kind: z.enum(["read", "search", "edit", "execute", "other"]).catch("other"),
  args: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.boolean().optional(),
  changed: z.boolean().optional(),
});
export type ToolStep = z.infer<typeof toolStep>;

/** What every adapter turns its agent's protocol into, and what a `jsonl` agent writes itself. */
export const agentEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_start"), name: z.string(), args: z.unknown().optional() }),
  toolStep.extend({ type: z.literal("tool") }),
  // One model turn's. Input counts cached tokens too. A cost that is known only at the end comes with no tokens.
  z.object({
    type: z.literal("usage"),
    inputTokens: count,
    outputTokens: count,
    cachedInputTokens: count.optional(),
    cacheWriteTokens: count.optional(),
    costUsd: count.nullish(),
    model: z.string().optional(),
    /** How many requests to the model the figures are the sum of, where an agent tells only sums. */
    requests: count.optional(),
    contextWindow: count.optional(),
  }),
  z.object({
    type: z.literal("error"),
    // `budget`: the agent stopped at the spending cap that it was given. `setup`: it is missing or rejects our flags.
    kind: z.enum(["auth", "rate_limit", "transient", "context", "fatal", "budget", "setup"]).catch("fatal"),
    message: z.string().catch("it gave no reason"),
    retryAfterMs: z.coerce.number().nonnegative().optional().catch(undefined),
  }),
  // The answer: an object, or the final text that holds one.
  z.object({ type: z.literal("result"), value: z.unknown() }),
]);

export type AgentEvent =
  | z.infer<typeof agentEventSchema>
  /** Output that means nothing to gaffer, kept for the transcript. */
  | { type: "log"; line: string }
  /** Whether the model is at work on `requests` (one, by default) whose tokens are yet to be told. */
  | { type: "turn"; isOpen: boolean; model?: string; tier?: string; requests?: number; contextTokens?: number }
  /** A sign of life with nothing to record, such as a streamed fragment. */
  | { type: "alive" };

export type AgentError = Extract<AgentEvent, { type: "error" }>;
