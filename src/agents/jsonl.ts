import * as z from "zod";
import { type Adapter, GRACE_MS } from "./driver.js";
import { type AgentError, agentEventSchema } from "./events.js";
import { failure } from "./failures.js";
import { maybe } from "./json.js";
import { shortenValue } from "./tools.js";
import { figure, type Usage } from "./usage.js";

const usageFigures = z.object({
  inputTokens: figure,
  outputTokens: figure,
  cachedInputTokens: figure,
  cacheWriteTokens: figure,
  costUsd: figure,
  contextWindow: figure,
  model: maybe(z.string().min(1)),
});
/** Such as one with a bare NaN, which Python writes and JSON does not allow. */
const BROKEN_USAGE = /^\s*\{.*["']type["']\s*:\s*["']usage["']/;

/** A figure that is missing counts as unreadable where it seems to be there under another name. */
function usageOf(message: Record<string, unknown>): Usage {
  const { inputTokens, outputTokens, costUsd, ...optional } = usageFigures.parse(message);
  const others = Object.keys(message).filter((key) => message[key] && !(key in usageFigures.shape));
  const isMisnamed = (key: string, like: RegExp) => !(key in message) && others.some((other) => like.test(other));
  const cost = "costUsd" in message ? costUsd : undefined;
  return {
    type: "usage",
    inputTokens: isMisnamed("inputTokens", /^(input|prompt|(total_?)?tokens|usage)/i) ? Number.NaN : inputTokens,
    outputTokens: isMisnamed("outputTokens", /^(output|completion)/i) ? Number.NaN : outputTokens,
    costUsd: isMisnamed("costUsd", /cost|usd/i) ? Number.NaN : cost,
    // Tokens that are not known to be cached are priced in full, so these cannot open the budget.
    cachedInputTokens: optional.cachedInputTokens || undefined,
    cacheWriteTokens: optional.cacheWriteTokens || undefined,
    contextWindow: optional.contextWindow || undefined,
    model: optional.model,
  };
}

/** An agent that writes gaffer's own events. */
export const jsonl: Adapter = ({ agent, request, send, emit, finish, after }) => {
  let answered = false;
  let held: AgentError | undefined;
  const failIfHeld = () => {
    if (held && !answered) finish(held);
  };
  return {
    keepsInput: true,
    begin() {
      const { role, purpose, task, prompt, schema, readOnly, model } = request;
      send({ type: "start", role, purpose, task, prompt, schema, readOnly, model });
    },
    read(message) {
      // Many languages write an absent field as null.
      const present = Object.fromEntries(Object.entries(message).filter(([, value]) => value !== null));
      const event = present.type === "usage" ? usageOf(present) : agentEventSchema.safeParse(present).data;
      if (!event) return false;
      if (event.type === "error") {
        if (!held) after(GRACE_MS, failIfHeld);
        held ??= event.kind === "auth" ? failure(agent, "auth", event.message) : event;
        return false;
      }
      if (answered && event.type !== "usage") return false;
      if (event.type === "tool") emit({ ...event, args: shortenValue(event.args), result: shortenValue(event.result) });
      else if (event.type !== "result") emit(event);
      else {
        answered = true;
        finish(event);
      }
      return true;
    },
    readOther(line) {
      if (BROKEN_USAGE.test(line)) emit({ type: "usage", inputTokens: Number.NaN, outputTokens: Number.NaN });
    },
    steer: (text) => send({ type: "steer", text }),
    onExit: failIfHeld,
  };
};
