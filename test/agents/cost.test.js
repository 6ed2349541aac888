import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Bill } from "../../src/agents/cost/bill.js";
import { tariffFor } from "../../src/agents/cost/prices.js";
import { addCharge, countEstimate } from "../../src/run/spend.js";
import { noSpend } from "../../src/run/state.js";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";
import { program, startCall } from "./support/calls.js";

const json = JSON.stringify;
const tokens = (inputTokens, cachedInputTokens = 0, cacheWriteTokens = 0, outputTokens = 0) => ({
  ...{ inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens },
});
const priced = (model, used, prices = {}, tier = undefined) => {
  const { basis, costOf } = tariffFor(prices, "mine", model, tier);
  return [basis, Number(costOf(used).toFixed(9))];
};

describe("prices", () => {
  // $3 in, $0.30 read from the cache, $3.75 written to it, $15 out.
  const MIXED = tokens(100_000, 60_000, 20_000, 1000);

  test.each([
    "claude-sonnet-4-5",
    "Claude-Sonnet-4-5-20250929",
    "anthropic/claude-sonnet-4-5",
    "my-proxy/claude-sonnet-4-5",
    "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  ])("%s is priced by kind of token", (model) => expect(priced(model, MIXED)).toEqual(["listed", 0.168]));

  test("a long context and a faster service cost more", () => {
    expect(priced("gpt-5.5", tokens(100_000))).toEqual(["listed", 0.5]);
    expect(priced("gpt-5.5", tokens(300_000))).toEqual(["listed", 3]);
    expect(priced("gpt-5.5", tokens(100_000), {}, "priority")[1]).toBeGreaterThan(0.5);
  });

  test("a model that is newer than the table costs what its family's newest does", () => {
    const [basis, cost] = priced("claude-opus-99-1", MIXED);
    expect(basis).toBe("family");
    expect(cost).toBeGreaterThan(0);
    expect(cost).toBeLessThan(priced("claude-opus-4-1", MIXED)[1]);
  });

  test.each(["homemade", "ollama/homemade:7b", "constructor", "/", undefined])("%s gets the flat rate", (model) =>
    expect(priced(model, MIXED)).toEqual(["flat", 0.56]),
  );

  test("the user's prices come first, by model and then by agent", () => {
    const prices = { "gpt-5.5": { input: 1, output: 2, cachedInput: 0.5 }, mine: { input: 0, output: 0 } };
    expect(priced("proxy/gpt-5.5", MIXED, prices)).toEqual(["listed", 0.072]);
    expect(priced("claude-sonnet-4-5", MIXED, prices)).toEqual(["listed", 0]);
  });

  test("the table is a file apart, with its licence and no way to the network", () => {
    expect(readFileSync("dist/prices.cjs", "utf8")).not.toMatch(/\bfetch\(|\brequire\(|\bimport\(/);
    expect(readFileSync("dist/program.cjs", "utf8")).not.toContain("claude-sonnet-4-5");
    expect(readFileSync("dist/THIRD-PARTY-LICENCES.txt", "utf8")).toContain("@pydantic/genai-prices");
  });
});

describe("a call's bill", () => {
  // A thousand tokens in cost $1, or $0.10 from the cache, and output is free. The prompt is 500 tokens.
  const PRICES = { big: { input: 1000, cachedInput: 100, output: 0 } };

  /** What a call counts for once it has ended. It is stopped at the first text that the agent says. */
  async function spendOf(protocol, source) {
    const spend = noSpend();
    const bill = new Bill(PRICES, { agent: "mine", prompt: "x".repeat(2000) }, (charge) => addCharge(spend, charge));
    const { session } = startCall(program(protocol, source), {}, (event, live) => {
      bill.take(event);
      if (event.type === "text") live.stop();
    });
    await session.done;
    bill.close();
    spend.end = { kind: "stopped" };
    countEstimate(spend);
    return [spend.costUsd, spend.estimatedUsd];
  }

  const stream = (event) => ({ type: "stream_event", event });
  const usage = { input_tokens: 600, cache_read_input_tokens: 400 };
  const TURN = [stream({ type: "message_start", message: { model: "big", usage } }), stream({ type: "message_stop" })];
  const STOP = { type: "assistant", message: { content: [{ type: "text", text: "stop me" }] } };
  const TOOL_RESULT = { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1" }] } };
  const total = { type: "result", result: "{}", total_cost_usd: 0.9, modelUsage: { big: { inputTokens: 5000 } } };
  const claude = (said, onInterrupt = []) =>
    `hear(({ type, request_id }) => type === "user"
      ? say({ type: "system", subtype: "init", model: "big" }, { type: "user", isReplay: true }, ...${json(said)})
      : request_id === "interrupt" ? say(...${json(onInterrupt)}) : say({ type: "control_response", response: { request_id } }))`;

  test.each([
    ["its own figure replaces the estimate", claude([...TURN, TOOL_RESULT, ...TURN, total]), [0.9, 0]],
    ["also when it is stopped", claude([...TURN, STOP], [TOOL_RESULT, total]), [0.9, 0]],
    ["the estimate stands if it tells none", claude([...TURN, ...TURN, STOP]), [1.28, 1.28]],
    ["a turn in flight is added, from the last one's size", claude([...TURN, TOOL_RESULT, STOP]), [0.74, 0.74]],
    ["or from the prompt's", claude([STOP]), [0.5, 0.5]],
    ["a turn that has told its input counts once", claude([TURN[0], STOP]), [0.64, 0.64]],
  ])("Claude Code: %s", async (_, source, expected) => expect(await spendOf("claude", source)).toEqual(expected));

  const codex = (ending) => {
    const tokenUsage = { total: { inputTokens: 1000, cachedInputTokens: 400 } };
    return `hear(({ id, method }) => {
      if (id) say({ id, result: { thread: { id: "t" }, turn: { id: "u" }, model: "big" } });
      if (method !== "turn/start") return;
      say(${json({ method: "thread/tokenUsage/updated", params: { threadId: "t", tokenUsage } })});
      ${ending};
    })`;
  };
  const ends = (turn) => `say(${json({ method: "turn/completed", params: { threadId: "t", turn } })})`;

  test.each([
    ["that answers", ends({ status: "completed" }), 0.64],
    ["that is refused", ends({ status: "failed", error: { message: "no", codexErrorInfo: "unauthorized" } }), 0.64],
    ["that is killed", 'process.kill(process.pid, "SIGKILL")', 0.74],
  ])("a Codex call %s", async (_, ending, usd) => expect(await spendOf("codex", codex(ending))).toEqual([usd, usd]));

  const update = (fields) => ({ method: "session/update", params: { update: fields } });
  const tool = (toolCallId) => update({ sessionUpdate: "tool_call", toolCallId });
  const acp = (said, ending) => `hear(({ id, method }) => {
    if (method !== "session/prompt")
      return id && say({ id, result: { protocolVersion: 1, sessionId: "s", models: { currentModelId: "big" } } });
    say(...${json(said)});
    ${ending};
  })`;
  const ANSWERS = 'say({ id, result: { stopReason: "end_turn", usage: { inputTokens: 2000 } } })';

  test.each([
    ["tells only tokens", acp([], ANSWERS), [2, 2]],
    [
      "tells its cost before its tokens",
      acp([update({ sessionUpdate: "usage_update", cost: { amount: 3 } })], ANSWERS),
      [3, 0],
    ],
    ["dies with three requests untold", acp([tool("1"), tool("2")], "process.exit(1)"), [0.6, 0.6]],
  ])("an ACP agent that %s", async (_, source, expected) => expect(await spendOf("acp", source)).toEqual(expected));
});

describe("in a run", () => {
  const spending = (usage, config) =>
    project({
      files: WORDS,
      config: { checks: [], ...config },
      roles: {
        worker(agent) {
          agent.emit({ type: "usage", ...usage });
          return config ? writes("right")(agent) : agent.ended;
        },
      },
    });

  test("tokens alone meet the cap, and every view marks the estimate", async () => {
    const repo = spending({ inputTokens: 250_000, cachedInputTokens: 50_000, outputTokens: 1000, model: "gpt-5.5" });
    const { report } = await repo.runPlan([addTask("one")], "--max-cost", "1");
    expect(report.usage).toMatchObject({ costUsd: 1.055, estimatedUsd: 1.055 });
    expect(report.calls).toMatchObject([{ model: "gpt-5.5", costUsd: 1.055, estimatedUsd: 1.055 }]);
    expect(report.blocker.detail).toMatch(/spent an estimated \$1\.0\d of its \$1\.00/);
    expect((await repo.gaffer("status")).stdout).toMatch(/cost ~\$1\.0\d \(estimated\)/);
    expect((await repo.gaffer("hud")).stdout).toMatch(/\| ~\$1\.0\d \|/);
  });

  test("with no model the cost stays unknown, and the flat rate holds the cap", async () => {
    const { report } = await spending({ inputTokens: 200_000 }).runPlan([addTask("one")], "--max-cost", "1");
    expect(report.usage).toMatchObject({ costUsd: null, estimatedUsd: 2 });
    expect(report.notes).toEqual([expect.stringContaining("$10 a million tokens in and $50 out")]);
    expect(report.blocker.detail).toContain(report.notes[0]);
  });

  test("a model that the user prices at 0 is free", async () => {
    const repo = spending({ inputTokens: 9e6, model: "local" }, { prices: { local: { input: 0, output: 0 } } });
    const { report } = await repo.runPlan([addTask("one")], "--max-cost", "1");
    expect([report.status, report.calls[0].costUsd, report.usage.estimatedUsd]).toEqual(["DONE", 0, 0]);
  });

  test("after gaffer is killed, the turns so far and the one in flight count, once", async () => {
    const tokenUsage = { total: { inputTokens: 1000 } };
    const { name, ...mine } = program(
      "codex",
      `hear(({ id, method }) => {
        if (id) say({ id, result: { thread: { id: "t" }, turn: { id: "u" }, model: "big" } });
        if (method === "turn/start") say(${json({ method: "thread/tokenUsage/updated", params: { tokenUsage } })});
      })`,
    );
    const prices = { big: { input: 1000, output: 0 } };
    const repo = project({ files: WORDS, config: { checks: [], agent: name, agents: { mine }, prices } });
    const run = repo.startPlan([addTask("one")], "--max-cost", "1.5");
    await until(async () => (await repo.gaffer("hud")).stdout.includes("~$1.00"), "the first turn");
    run.child.kill("SIGKILL");
    await run.done;
    for (const _ of [1, 2]) {
      const { report } = await repo.gaffer("resume", "--json");
      expect([report.blocker.reason, report.usage]).toMatchObject([
        "budget",
        { calls: 1, costUsd: 2, estimatedUsd: 2 },
      ]);
    }
  });
});
