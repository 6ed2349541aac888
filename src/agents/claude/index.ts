import * as z from "zod";
import type { Adapter, AgentOutcome } from "../driver.js";
import type { ToolStep } from "../events.js";
import { untilEpochSeconds } from "../failures.js";
import { fields, maybe, textOf } from "../json.js";
import { asMessage, asSteer } from "../prompt.js";
import { shellCall, toolCall } from "../tools.js";
import { hopelessRetry, resetOf, resultFailure, resultMessage } from "./errors.js";
import { claudeLaunch } from "./launch.js";
import { Meter } from "./meter.js";
import { permissionFor } from "./permissions.js";
import { withSharedSchema } from "./shared-schema.js";

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: fields.catch({}) }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: z.unknown().optional(),
    is_error: z.boolean().catch(false),
  }),
]);
const content = z.object({ content: z.array(maybe(block)) }).catch({ content: [] });
const streamEvent = z.object({ type: z.string(), usage: z.unknown().optional(), message: maybe(fields) });
const controlResponse = z.object({
  request_id: z.string(),
  response: maybe(z.object({ rawMaxTokens: maybe(z.number().positive()) })),
});

const TOOL_KINDS = new Map<string, ToolStep["kind"]>([
  ["Read", "read"],
  ["WebFetch", "read"],
  ["Grep", "search"],
  ["Glob", "search"],
  ["WebSearch", "search"],
  ["Edit", "edit"],
  ["Write", "edit"],
]);
const NEXT_TURN_MS = 15_000;

/** Claude Code, through its stream-json channel. */
export const claude: Adapter = ({ agent, request, tools, send, emit, finish, after }) => {
  const { schema, prompt } = withSharedSchema(request);
  const meter = new Meter(emit);
  let onGreeted = () => {};
  /** Messages that Claude Code has not echoed yet. Each that is left at a `result` brings another. */
  let untaken = 0;
  let turns = 0;
  let earlier: { value: unknown } | undefined;
  let lastOffered: unknown;
  let resetsAt: number | undefined;
  let settling = false;
  let isInterrupted = false;

  const control = (subtype: string, extra?: object) =>
    send({ type: "control_request", request_id: subtype, request: { subtype, ...extra } });

  const openTurn = (model?: unknown) => emit({ type: "turn", isOpen: true, model: textOf(model) || undefined });

  function closeTurn(): void {
    if (meter.endTurn()) emit({ type: "turn", isOpen: false });
  }

  function say(text: string): void {
    untaken++;
    send({ type: "user", message: { role: "user", content: text } });
  }

  function readBlocks(message: unknown, fromModel: boolean): void {
    for (const part of content.parse(message).content) {
      if (part?.type === "text" && fromModel) emit({ type: "text", text: part.text });
      if (part?.type === "tool_result") {
        tools.end(part.tool_use_id, textOf(part.content), part.is_error);
        if (!isInterrupted) openTurn();
      }
      if (part?.type !== "tool_use") continue;
      if (part.name === "StructuredOutput") lastOffered = part.input;
      else if (part.name === "Bash") tools.start(part.id, shellCall(part.name, textOf(part.input.command)));
      else tools.start(part.id, toolCall(part.name, TOOL_KINDS.get(part.name) ?? "other", part.input));
    }
  }

  function readStream(value: unknown): void {
    const event = streamEvent.safeParse(value).data;
    if (event?.type === "message_start") {
      meter.endTurn();
      openTurn(event.message?.model);
      tools.endAll();
    }
    meter.note(event?.usage ?? event?.message?.usage);
    if (event?.type === "message_stop") closeTurn();
    emit({ type: "alive" });
  }

  function outcomeOf(message: unknown): AgentOutcome {
    const result = resultMessage.parse(message);
    // gaffer's own validation says what is wrong with an answer that Claude Code kept refusing.
    const refused = result.subtype === "error_max_structured_output_retries" ? lastOffered : undefined;
    if (result.is_error && !refused) return resultFailure(agent, result, untilEpochSeconds(resetsAt));
    const prose = earlier && !result.result.includes("{") ? earlier.value : result.result;
    return { type: "result", value: result.structured_output ?? refused ?? prose };
  }

  function readResult(message: unknown): void {
    settling = untaken === 0;
    meter.settle(message);
    const outcome = outcomeOf(message);
    if (outcome.type === "result" && untaken > 0) {
      earlier = outcome;
      const turnsSoFar = turns;
      after(NEXT_TURN_MS, () => turns === turnsSoFar && finish(outcome));
    } else finish(outcome);
  }

  function readSystem(message: Record<string, unknown>): boolean {
    if (message.subtype === "init") {
      turns++;
      openTurn(message.model);
    }
    const failed = message.subtype === "api_retry" && hopelessRetry(agent, message, untilEpochSeconds(resetsAt));
    if (failed) {
      // Interrupting brings a `result`, which holds the cost so far.
      control("interrupt");
      finish(failed);
    }
    return ["init", "status", "ui_invalidate"].includes(String(message.subtype));
  }

  function readControl(value: unknown): void {
    const reply = controlResponse.safeParse(value).data;
    if (reply?.request_id === "initialize") onGreeted();
    meter.contextWindow ??= reply?.response?.rawMaxTokens;
  }

  return {
    launch: () => claudeLaunch(agent, { ...request, schema }),
    greet: () =>
      new Promise<void>((resolve) => {
        onGreeted = resolve;
        control("initialize");
      }),
    begin() {
      control("get_context_usage", { detail: "summary" });
      say(asMessage(prompt));
    },
    read(message) {
      switch (message.type) {
        case "system":
          return readSystem(message);
        case "assistant":
          if (message.is_api_error_message) return false;
          readBlocks(message.message, true);
          break;
        case "user":
          if (message.isReplay) untaken = Math.max(0, untaken - 1);
          else readBlocks(message.message, false);
          break;
        case "stream_event":
          readStream(message.event);
          break;
        case "rate_limit_event":
          resetsAt = resetOf(message.rate_limit_info);
          return false;
        case "control_request": {
          const response = permissionFor(request, message.request);
          send({
            type: "control_response",
            response: { subtype: "success", request_id: message.request_id, response },
          });
          return false;
        }
        case "control_response":
          readControl(message.response);
          break;
        case "result":
          readResult(message);
          break;
        default:
          return false;
      }
      return true;
    },
    steer(text) {
      if (!settling) say(asSteer(text));
    },
    interrupt() {
      isInterrupted = true;
      control("interrupt");
    },
    onExit: closeTurn,
  };
};
