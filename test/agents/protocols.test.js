// What the real programs in test/suites/agents cannot be made to do on demand.
import { describe, expect, test } from "vitest";
import { call, program } from "./support/calls.js";

const json = JSON.stringify;

describe("ACP", () => {
  /** `onPrompt` has the prompt's `id` and `text`; `onReply` has the `result` of the agent's own request. */
  const acpAgent = (onPrompt, onReply = "") =>
    program(
      "acp",
      `const update = (sessionUpdate, rest) => say({ method: "session/update", params: { update: { sessionUpdate, ...rest } } });
      const speak = (text) => update("agent_message_chunk", { content: { type: "text", text } });
      let turn, turns = 0;
      const end = (stopReason = "end_turn", usage) => say({ id: turn, result: { stopReason, usage } });
      hear(({ id, method, params, result }) => {
        if (method === "initialize") say({ id, result: { protocolVersion: 1 } });
        else if (method === "session/new") say({ id, result: { sessionId: "s" } });
        else if (method === "session/prompt") { turn = id; turns++; const { text } = params.prompt[0]; ${onPrompt} }
        else if (!method) { ${onReply} }
      });`,
    );
  const asking = (toolCall) => {
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind }));
    const params = { toolCall: { toolCallId: "1", ...toolCall }, options };
    return `say(${json({ id: 0, method: "session/request_permission", params })})`;
  };
  const edit = (path) => ({ kind: "edit", locations: [{ path }] });

  test.each([
    [edit("src/new/a.js"), {}, "allow_once"],
    [edit("../a.js"), {}, "reject_once"],
    [edit(".git/config"), {}, "reject_once"],
    [{ kind: "edit" }, {}, "reject_once"],
    [{ kind: "edit", rawInput: { file_path: "a.js", content: "/* a */" } }, {}, "allow_once"],
    [{ ...edit("a.js"), kind: "move", rawInput: { destination: "../a.js" } }, {}, "reject_once"],
    [edit("a.js"), { readOnly: true }, "reject_once"],
    [{ kind: "execute" }, { readOnly: true }, "reject_once"],
    [{ kind: "read", locations: [{ path: "/logs/check.log" }] }, { readOnly: true }, "allow_once"],
    [{ kind: "fetch" }, { readOnly: true, webSearch: true }, "allow_once"],
  ])("leave for %j in %j is %s", async (toolCall, request, value) => {
    const { outcomes } = await call(acpAgent(asking(toolCall), "speak(result.outcome.optionId); end()"), request);
    expect(outcomes()).toEqual([{ type: "result", value }]);
  });

  test("a turn that ends at a refusal goes on", async () => {
    const agent = acpAgent(`if (turns === 1) ${asking(edit("/etc/x"))}; else { speak("Went on"); end(); }`, "end()");
    expect((await call(agent)).outcomes()).toEqual([{ type: "result", value: "Went on" }]);
  });

  test("text that comes right behind a turn's end is no part of its answer", async () => {
    const agent = acpAgent(`process.stdout.cork(); speak("Done"); end(); speak("Bye"); process.stdout.uncork();`);
    expect((await call(agent)).outcomes()).toEqual([{ type: "result", value: "Done" }]);
  });

  test("a steer is the next turn, and a running total of cost is counted once", async () => {
    const agent = acpAgent(`
      update("usage_update", { size: 9000, cost: { amount: turns / 4, currency: "USD" } });
      speak("Got: "); speak(text.slice(0, 8));
      end("end_turn", { inputTokens: 10, cachedReadTokens: 5, outputTokens: 2 });`);
    let steered = false;
    const { outcomes, total, of } = await call(agent, {}, (_event, session) => {
      if (!steered) steered = session.steer("Use tabs");
    });
    expect(outcomes()).toEqual([{ type: "result", value: "Got: Use tabs" }]);
    expect([total("costUsd"), total("inputTokens"), of("usage").at(-1).contextWindow]).toEqual([0.5, 30, 9000]);
  });

  const used = (inputTokens, outputTokens, more) => ({ inputTokens, outputTokens, ...more });
  test.each([
    ["the session's totals", [used(1000, 50), used(2100, 80)], [2100, 80]],
    ["each turn's own", [used(1000, 50), used(1100, 80)], [2100, 130]],
    ["each turn's own, where one falls", [used(1000, 50), used(9000, 20)], [10_000, 70]],
    ["reasoning apart from the output", [used(9, 5, { totalTokens: 20 }), null], [9, 11]],
  ])("tokens that are %s count once", async (_what, turns, expected) => {
    let steered = false;
    const agent = acpAgent(`speak("Done"); end("end_turn", ${json(turns)}[turns - 1])`);
    const { total } = await call(agent, {}, (_event, session) => {
      if (!steered) steered = session.steer("Use tabs");
    });
    expect([total("inputTokens"), total("outputTokens")]).toEqual(expected);
  });

  /** It answers with the requests that came between the greeting and the prompt. */
  const settingUp = ({ authMethods, session }) =>
    program(
      "acp",
      `const asked = [];
      let isIn = ${!authMethods};
      hear(({ id, method, params }) => {
        if (method === "initialize") return say({ id, result: ${json({ protocolVersion: 1, authMethods })} });
        if (method === "session/new" && !isIn) return say({ id, error: { code: -32000, message: "Authentication required" } });
        if (method === "session/new") return say({ id, result: ${json({ sessionId: "s", ...session })} });
        isIn = true;
        const update = { sessionUpdate: "agent_message_chunk", content: asked.join() };
        asked.push(method + " " + (params.methodId ?? params.value ?? params.modelId));
        say({ method: "session/update", params: { update } }, { id, result: { stopReason: "end_turn" } });
      });`,
    );

  test.each([
    [[{ id: "login" }], { value: "authenticate login" }],
    [[{ id: "browser" }, { id: "acme-api-key" }], { value: "authenticate acme-api-key" }],
    [[{ id: "browser" }, { id: "other-vendor-key" }], { kind: "auth" }],
    [[{ id: "login", type: "terminal" }], { kind: "auth" }],
  ])("an agent that wants a sign-in by %j ends with %j", async (authMethods, outcome) => {
    const { outcomes } = await call(settingUp({ authMethods }), { env: { ACME_API_KEY: "dummy" } });
    expect(outcomes()).toMatchObject([outcome]);
  });

  test.each([
    [{ configOptions: [{ id: "model" }], models: {} }, { value: "session/set_config_option big" }],
    [{ models: { availableModels: [] } }, { value: "session/set_model big" }],
    [{}, { kind: "setup", message: expect.stringContaining("no choice of model") }],
  ])("the model is chosen in the way that the session offers: %j", async (session, outcome) => {
    expect((await call(settingUp({ session }), { model: "big" })).outcomes()).toMatchObject([outcome]);
  });

  test.each([
    ['end("max_tokens")', "context"],
    ['end("refusal")', "fatal"],
    ['say({ id, error: { code: -32000, message: "Authentication required" } })', "auth"],
  ])("%s is a %s error", async (source, kind) => {
    expect((await call(acpAgent(source))).outcomes()).toMatchObject([{ type: "error", kind }]);
  });

  test("a tool call that the agent dies in is ended", async () => {
    const started = { toolCallId: "1", kind: "execute", status: "in_progress", rawInput: { command: "make" } };
    const { events } = await call(
      acpAgent(`update("tool_call", ${json(started)}); process.stdout.write("", () => process.exit(9))`),
    );
    expect(events).toMatchObject([
      { type: "tool_start", args: { command: "make" } },
      { type: "tool", error: true },
      { type: "error", kind: "fatal", message: expect.stringContaining("code 9") },
    ]);
  });
});

test("Codex: repeated totals count once, and another thread's end is not ours", async () => {
  const note = (method, params) => ({ method, params: { threadId: "t", ...params } });
  const used = (inputTokens) =>
    note("thread/tokenUsage/updated", { tokenUsage: { total: { inputTokens, outputTokens: 1 } } });
  const stream = [
    ...[100, 100, 250].map(used),
    note("turn/completed", { threadId: "other", turn: { status: "completed" } }),
    note("item/completed", { item: { type: "agentMessage", id: "m", text: "Ours" } }),
    note("turn/completed", { turn: { status: "completed", error: null } }),
  ];
  const source = `hear(({ id, method }) => {
    if (id) say({ id, result: { thread: { id: "t" }, turn: { id: "u" } } });
    if (method === "turn/start") say(...${json(stream)});
  })`;
  const { of, outcomes } = await call(program("codex", source));
  expect(of("usage").map(({ inputTokens }) => inputTokens)).toEqual([100, 150]);
  expect(outcomes()).toEqual([{ type: "result", value: "Ours" }]);
});

test("Claude Code: tokens that were never streamed are counted from its totals", async () => {
  const event = (body) => ({ type: "stream_event", event: body });
  const stream = [
    { type: "user", isReplay: true },
    event({
      type: "message_start",
      message: { usage: { input_tokens: 90, cache_read_input_tokens: 10, output_tokens: 1 } },
    }),
    event({ type: "message_delta", usage: { output_tokens: 20 } }),
    event({ type: "message_stop" }),
    {
      type: "result",
      result: "Prose",
      total_cost_usd: 0.5,
      modelUsage: { big: { inputTokens: 100, outputTokens: 20 }, small: { inputTokens: 7, outputTokens: 3 } },
    },
  ];
  const source = `hear(({ type, request_id }) =>
    type === "user" ? say(...${json(stream)}) : say({ type: "control_response", response: { request_id } }))`;
  expect((await call(program("claude", source))).events).toEqual([
    { type: "usage", inputTokens: 100, cachedInputTokens: 10, cacheWriteTokens: 0, outputTokens: 20 },
    { type: "usage", inputTokens: 7, outputTokens: 3, costUsd: 0 },
    { type: "usage", inputTokens: 0, outputTokens: 0, costUsd: 0.5 },
    { type: "result", value: "Prose" },
  ]);
});
