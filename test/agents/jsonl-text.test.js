import { describe, expect, test } from "vitest";
import { until } from "../support/repo.js";
import { ANSWER, call, program, SCHEMA, startCall } from "./support/calls.js";

const RESULT = { type: "result", value: ANSWER };
const json = JSON.stringify;
const saying = (messages, then = "process.exit(0)") =>
  program("jsonl", `hear(() => { say(...${json(messages)}); process.stdout.write("", () => { ${then} }); })`);
const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

describe("jsonl", () => {
  const echo = program("jsonl", `hear((start) => { say({ type: "result", value: start }); process.exit(0); })`);

  test("the start message has the contract's fields and no others", async () => {
    const prompt = "Đổi tên\u2028\n/usage";
    const { outcomes } = await call(echo, { prompt, task: "t1", purpose: "fix", maxCostUsd: 3, webSearch: true });
    const start = {
      type: "start",
      role: "worker",
      purpose: "fix",
      task: "t1",
      prompt,
      schema: SCHEMA,
      readOnly: false,
    };
    expect(outcomes()).toEqual([{ type: "result", value: start }]);
    expect((await call(echo, { model: "big" })).outcomes()[0].value.model).toBe("big");
  });

  test("events pass through, and anything else is only logged", async () => {
    const tool = { type: "tool", name: "cat", kind: "read", args: { path: "a" }, result: "x" };
    const usage = { type: "usage", inputTokens: 5, outputTokens: 2 };
    const { events } = await call(saying([tool, "Rate limit!", { type: "new" }, { ...usage, costUsd: null }, RESULT]));
    expect(events).toEqual([
      tool,
      { type: "log", line: '"Rate limit!"' },
      { type: "log", line: '{"type":"new"}' },
      usage,
      RESULT,
    ]);
  });

  test("a steer arrives after the start, even if it is given at once", async () => {
    const source = `const got = []; hear((m) => got.push(m.text ?? m.type) === 2 && say({ type: "result", value: got }))`;
    const { session, outcomes } = startCall(program("jsonl", source));
    expect(session.steer("Use tabs")).toBe(true);
    await session.done;
    expect(outcomes()).toEqual([{ type: "result", value: ["start", "Use tabs"] }]);
    expect(session.steer("Too late")).toBe(false);
  });

  test("an agent that answers and stays is ended; its first answer and its late usage count", async () => {
    const late = [RESULT, { type: "result", value: "second" }, { type: "usage", inputTokens: 7, outputTokens: 1 }];
    const { outcomes, total } = await call(saying(late, "setInterval(() => {}, 1000)"));
    expect(outcomes()).toEqual([RESULT]);
    expect(total("inputTokens")).toBe(7);
  });

  const limited = { type: "error", kind: "rate_limit", message: "Slow down", retryAfterMs: 50 };
  test.each([
    ["exits", "process.exit(1)"],
    ["stays", "setInterval(() => {}, 1000)"],
  ])("an error ends the call when the agent %s", async (_how, then) => {
    expect((await call(saying([limited], then))).outcomes()).toEqual([limited]);
  });

  test("an error that a result follows is not the outcome", async () => {
    expect((await call(saying([limited, RESULT]))).outcomes()).toEqual([RESULT]);
  });

  test("an auth error says what to do", async () => {
    const { outcomes } = await call(saying([{ type: "error", kind: "auth", message: "Bad key" }]));
    expect(outcomes()).toMatchObject([{ kind: "auth", message: expect.stringMatching(/Bad key\nSign in to mine/) }]);
  });

  test("an exit with no answer gives the code and the end of stderr", async () => {
    const source = `console.error("noise\\n".repeat(5000) + "401 rate limit, out of cheese"); process.exitCode = 7`;
    const [error] = (await call(program("jsonl", source))).outcomes();
    expect(error).toMatchObject({ kind: "fatal", message: expect.stringMatching(/code 7.*out of cheese$/s) });
    expect(error.message.length).toBeLessThan(2000);
  });

  test("a program that cannot be started is a fault of the setup", async () => {
    const { outcomes } = await call({ name: "mine", protocol: "jsonl", command: ["./no-such-agent"] });
    expect(outcomes()).toMatchObject([{ kind: "setup", message: expect.stringContaining('"agents.mine"') }]);
  });

  test("stop ends an agent that ignores signals, with no outcome", async () => {
    const source = `process.on("SIGTERM", () => say(${json(RESULT)})); hear(() => say({ type: "text", text: "" + process.pid }))`;
    const { session, of, outcomes } = startCall(program("jsonl", source));
    await until(() => of("text").length > 0, "the agent to start");
    await session.stop();
    expect(isAlive(Number(of("text")[0].text))).toBe(false);
    expect(outcomes()).toEqual([]);
  });

  test("a call that is stopped at once starts nothing", async () => {
    const { session, events } = startCall(saying([{ type: "text", text: "ran" }]));
    await session.stop();
    expect(events).toEqual([]);
  });

  test("a listener that throws ends the call, not the program", async () => {
    const { outcomes } = await call(saying([{ type: "text", text: "hi" }], ""), {}, () => {
      throw new Error("disk full");
    });
    expect(outcomes()).toMatchObject([{ kind: "fatal", message: "mine: disk full" }]);
  });

  test("a huge line is cut and the answer after it counts", async () => {
    const { of, outcomes } = await call(program("jsonl", `console.log("x".repeat(40e6)); say(${json(RESULT)})`));
    expect(of("log").map(({ line }) => line.length)).toEqual([8000]);
    expect(outcomes()).toEqual([RESULT]);
  });
});

describe("text", () => {
  test("the prompt and the schema are its input, and its output is the answer", async () => {
    const { session, outcomes } = startCall(program("text", "process.stdin.pipe(process.stdout)"), {
      prompt: "Sửa lỗi",
    });
    expect(session.steer("Hello")).toBe(false);
    await session.done;
    expect(outcomes()[0].value).toMatch(/^Sửa lỗi\n.*"required":\["status","summary"\]/s);
  });

  test("only the last 16 MB are kept, and a prompt that is never read does no harm", async () => {
    const source = `for (let n = 0; n < 40; n++) console.log(String(n % 10).repeat(1e6)); say(${json(ANSWER)})`;
    const [{ value }] = (await call(program("text", source), { prompt: "p".repeat(2e6) })).outcomes();
    expect(value.length).toBe(16 * 1024 * 1024);
    expect(
      value
        .replace(/(\d)\1{999}/g, "$1")
        .replace(/(\d)\1+/g, "$1")
        .replaceAll("\n", ""),
    ).toBe(`34567890123456789${json(ANSWER)}`);
  });

  test.each([
    ["prints nothing", "", "error"],
    ["crashes", `say({ error: "boom" }); process.exitCode = 3`, "error"],
    ["answers and then fails", `say(${json(ANSWER)}); process.exitCode = 3`, "result"],
  ])("an agent that %s", async (_what, source, type) => {
    expect((await call(program("text", source))).outcomes()).toMatchObject([{ type }]);
  });
});
