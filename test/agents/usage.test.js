import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { addTask, WORDS, writes } from "../support/words.js";
import { ANSWER, call, program } from "./support/calls.js";

const json = JSON.stringify;
const UNREADABLE = { type: "error", kind: "setup", message: expect.stringContaining("usage that cannot be read") };

/** For each protocol, an agent that reports these figures and then answers. */
const AGENTS = {
  jsonl: ({ input, output, cost }) =>
    `hear(() => { say(${json({ type: "usage", inputTokens: input, outputTokens: output, costUsd: cost })},
      ${json({ type: "result", value: ANSWER })}); process.stdin.destroy(); })`,
  pi({ input, output, cost }) {
    const message = { role: "assistant", content: "Done", usage: { input, output, cost: { total: cost } } };
    return `hear(({ id }) => id === "prompt" ? say(${json({ type: "message_end", message })}, { type: "agent_settled" })
      : say({ type: "response", id, success: true }))`;
  },
  claude({ input, output, cost }) {
    const modelUsage = { big: { inputTokens: input, outputTokens: output } };
    const result = { type: "result", result: "Done", total_cost_usd: cost, modelUsage };
    return `hear(({ type, request_id }) => type === "user" ? say({ type: "user", isReplay: true }, ${json(result)})
      : say({ type: "control_response", response: { request_id } }))`;
  },
  codex({ input, output }) {
    const tokenUsage = { total: { inputTokens: input, outputTokens: output } };
    const stream = [
      { method: "thread/tokenUsage/updated", params: { threadId: "t", tokenUsage } },
      { method: "turn/completed", params: { threadId: "t", turn: { status: "completed" } } },
    ];
    return `hear(({ id, method }) => {
      if (id) say({ id, result: { thread: { id: "t" }, turn: { id: "u" } } });
      if (method === "turn/start") say(...${json(stream)});
    })`;
  },
  acp({ input, output, cost }) {
    const update = { sessionUpdate: "usage_update", cost: { amount: cost } };
    const end = { stopReason: "end_turn", usage: { inputTokens: input, outputTokens: output } };
    return `hear(({ id, method }) => method === "session/prompt"
      ? say(${json({ method: "session/update", params: { update } })}, { id, result: ${json(end)} })
      : id && say({ id, result: { protocolVersion: 1, sessionId: "s" } }))`;
  },
};

describe.each(Object.keys(AGENTS))("%s", (protocol) => {
  const reporting = (figures) => call(program(protocol, AGENTS[protocol](figures)));
  const hasCost = protocol !== "codex";

  test("quoted figures count, and a missing one does not hide the others", async () => {
    const { total, outcomes } = await reporting({ input: "1200", cost: "30.5" });
    expect(["inputTokens", "outputTokens", "costUsd"].map(total)).toEqual([1200, 0, hasCost ? 30.5 : 0]);
    expect(outcomes()).toMatchObject([{ type: "result" }]);
  });

  test("tokens that cannot be read fail the call, and the rest is counted", async () => {
    const { total, outcomes } = await reporting({ input: "1.2k", output: 50, cost: 2 });
    expect(["outputTokens", "costUsd"].map(total)).toEqual([50, hasCost ? 2 : 0]);
    expect(outcomes()).toEqual([UNREADABLE]);
  });

  if (hasCost)
    test("a cost counts without tokens, and fails the call if it cannot be read", async () => {
      expect((await reporting({ cost: 30 })).total("costUsd")).toBe(30);
      expect((await reporting({ input: 1, output: 1, cost: "$30" })).outcomes()).toEqual([UNREADABLE]);
    });
});

test.each([
  '{"type":"usage","inputTokens":1,"outputTokens":1,"costUsd":-30}',
  '{"type":"usage","inputTokens":1,"outputTokens":1,"costUsd":NaN}',
  '{"type":"usage","inputTokens":1,"outputTokens":1,"cost_usd":30}',
  '{"type":"usage","input_tokens":1,"output_tokens":1}',
  '{"type":"usage","usage":{"inputTokens":1}}',
])("%s fails the call", async (line) => {
  const { outcomes } = await call(program("jsonl", `hear(() => console.log(${json(line)}))`));
  expect(outcomes()).toEqual([UNREADABLE]);
});

describe("in a run", () => {
  const runWith = async (worker) => {
    const repo = project({ files: WORDS, config: { checks: [] }, roles: { worker } });
    const { report } = await repo.runPlan([addTask("one")], "--max-cost", "25");
    return { report, calls: repo.calls().length };
  };

  test("a quoted cost with no tokens meets the cap", async () => {
    const { report } = await runWith((agent) => {
      agent.emit({ type: "usage", costUsd: "30" });
      return agent.ended;
    });
    expect([report.blocker.reason, report.usage.costUsd]).toEqual(["budget", 30]);
  });

  test("unreadable usage blocks the run with no further call, even when it follows the answer", async () => {
    const { report, calls } = await runWith((agent) => {
      writes("right")(agent);
      agent.emit({ type: "result", value: ANSWER });
      agent.emit({ type: "usage", costUsd: "thirty" });
      return null;
    });
    expect([report.blocker.detail, calls]).toEqual([expect.stringContaining("usage that cannot be read"), 1]);
  });
});
