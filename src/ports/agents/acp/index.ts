import * as z from "zod";
import type { AgentError } from "../../../core/agent-events.js";
import { builtInOf } from "../catalog.js";
import type { Adapter } from "../driver.js";
import { failure, kindOfProviderError, unusable, waitNamedIn } from "../failures.js";
import { fields, maybe, textOf } from "../json.js";
import { asMessage, asSteer, promptWithSchema } from "../prompt.js";
import { METHOD_NOT_FOUND, type Reply, type RpcError, rpcPeer } from "../rpc.js";
import { Tail } from "../tail.js";
import { Meter } from "./meter.js";
import { Opencode } from "./opencode.js";
import { acpToolCalls } from "./tool-calls.js";

const PROTOCOL_VERSION = 1;
const AUTH_REQUIRED = -32000;
const MOST_NUDGES = 3;
const NUDGE = "That was refused: it is outside what this task may do. Go on without it.";

const hello = z.object({ protocolVersion: z.literal(PROTOCOL_VERSION) });
const newSession = z.object({
  sessionId: z.string(),
  configOptions: z
    .array(z.object({ id: z.string(), category: maybe(z.string()), currentValue: maybe(z.string()) }))
    .catch([]),
});
const promptEnd = z.object({ stopReason: z.string().catch("no reason given"), usage: z.unknown().optional() });

/** Any agent that speaks the Agent Client Protocol. */
export const acp: Adapter = (link) => {
  const { agent, request, emit, finish } = link;
  const opencode = builtInOf(agent) === "opencode" ? new Opencode(link) : undefined;
  const calls = acpToolCalls(link.tools, request);
  const meter = new Meter(emit);
  const rpc = rpcPeer(link.send, { notified, asked });
  let sessionId: string | undefined;
  let message: { id: unknown; text: Tail } | undefined;
  let lastText = "";
  let prompts = 0;
  /** Steers that wait for the turn's end: ACP has no steering, though opencode takes a second prompt as one. */
  const queued: string[] = [];
  let justRefused = false;
  let nudges = 0;

  function endMessage(): void {
    const text = message?.text.text();
    message = undefined;
    if (!text?.trim()) return;
    lastText = text;
    emit({ type: "text", text });
  }

  function notified(method: string, params: Record<string, unknown>): boolean {
    const update = fields.safeParse(params.update).data;
    if (method !== "session/update" || !update) return false;
    if (update.sessionUpdate === "agent_message_chunk") {
      if (message?.id !== update.messageId) endMessage();
      message ??= { id: update.messageId, text: new Tail() };
      message.text.add(textOf(update.content));
      justRefused = false;
    }
    if (update.sessionUpdate === "tool_call") {
      endMessage();
      meter.noteToolCall();
    }
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") calls.read(update);
    if (update.sessionUpdate === "usage_update") readUsage(update);
    emit({ type: "alive" });
    return true;
  }

  function readUsage(update: unknown): void {
    meter.noteUpdate(update);
    if (!opencode) meter.reportCost();
  }

  function asked(method: string, params: Record<string, unknown>): unknown {
    if (method !== "session/request_permission") return undefined;
    const { allowed, outcome } = calls.decide(params);
    justRefused = !allowed;
    return { outcome };
  }

  function prompt(text: string): void {
    prompts++;
    rpc.ask("session/prompt", { sessionId, prompt: [{ type: "text", text }] }, (reply) => {
      if (--prompts > 0 && !reply.error) return;
      if (opencode) opencode.whenCaughtUp(() => endTurn(reply));
      else endTurn(reply);
    });
  }

  function endTurn({ result, error }: Reply): void {
    endMessage();
    if (!opencode?.counted) meter.reportCost();
    const failed = error ? (opencode?.error ?? failureOf(error)) : readTurnEnd(result);
    // Some agents end their turn at a refusal, as if they were done.
    if (justRefused && nudges++ < MOST_NUDGES) queued.unshift(NUDGE);
    justRefused = false;
    if (failed) finish(failed);
    else if (queued.length > 0) prompt(asSteer(queued.splice(0).join("\n\n")));
    else if (prompts === 0) finish({ type: "result", value: lastText });
  }

  function readTurnEnd(result: unknown): AgentError | undefined {
    const { stopReason, usage } = promptEnd.parse(result);
    if (!opencode?.counted) meter.reportTurn(usage);
    if (stopReason === "end_turn") return undefined;
    return failure(agent, stopReason === "max_tokens" ? "context" : "fatal", `it stopped: ${stopReason}`);
  }

  function failureOf({ code, message: said, data }: RpcError): AgentError {
    const cause = data === undefined ? said : `${said} ${JSON.stringify(data)}`;
    if (code === METHOD_NOT_FOUND) return unusable(agent, `does not speak ACP as gaffer does: ${cause}`);
    const kind = code === AUTH_REQUIRED && /auth/i.test(said) ? "auth" : kindOfProviderError(undefined, cause);
    return failure(agent, kind, cause, waitNamedIn(cause));
  }

  async function chooseModel(configId: string | undefined, model: string): Promise<RpcError | undefined> {
    const reply = configId
      ? await rpc.request("session/set_config_option", { sessionId, configId, value: model })
      : await rpc.request("session/set_model", { sessionId, modelId: model });
    return reply.error;
  }

  return {
    launch: () => opencode?.launch() ?? { args: [] },
    async greet() {
      const reply = await rpc.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
      if (hello.safeParse(reply.result).success) return;
      finish(unusable(agent, `does not speak version ${PROTOCOL_VERSION} of ACP. ${reply.error?.message ?? ""}`));
    },
    async begin() {
      const reply = await rpc.request("session/new", { cwd: request.cwd, mcpServers: [] });
      if (reply.error) return finish(failureOf(reply.error));
      const session = newSession.parse(reply.result);
      sessionId = session.sessionId;
      const option = session.configOptions.find(({ category }) => category === "model");
      const refusal = request.model && (await chooseModel(option?.id, request.model));
      if (refusal) return finish(failure(agent, "setup", `cannot use the model ${request.model}: ${refusal.message}`));
      await opencode?.listen(request.model ?? option?.currentValue);
      prompt(asMessage(promptWithSchema(request)));
    },
    read: rpc.read,
    steer: (text) => (opencode ? prompt(asSteer(text)) : void queued.push(text)),
    interrupt: () => rpc.notify("session/cancel", { sessionId }),
  };
};
