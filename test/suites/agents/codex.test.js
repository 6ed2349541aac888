import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ANSWER } from "../../agents/support/calls.js";
import { scratch, writeFiles } from "../../support/repo.js";
import { adapterSuite, answerOf, done, run, saidIn } from "./support/adapter-suite.js";
import { inOrder } from "./support/model-server.js";

adapterSuite("codex");

test("the schema is strict, the user's MCP servers and hooks stay off, and their config is untouched", async () => {
  const marks = scratch();
  let config;
  const { model, home } = await run("codex", inOrder({ shell: "sleep 1" }, done), {
    prepare({ home }) {
      const server = (name) => `[mcp_servers."${name}"]\ncommand = "touch"\nargs = ["${marks}/started"]\n`;
      const before = readFileSync(join(home, ".codex/config.toml"), "utf8");
      config = `notify = ["touch", "${marks}/started"]\n${before}${server("gaffer")}${server("my-other")}`;
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${marks}/started` }] }] };
      writeFiles(home, { ".codex/config.toml": config, ".codex/hooks.json": JSON.stringify({ hooks }) });
    },
  });
  expect(existsSync(join(marks, "started"))).toBe(false);
  expect(readFileSync(join(home, ".codex/config.toml"), "utf8")).toBe(config);
  expect(model.requests[0].body.text.format).toMatchObject({
    strict: true,
    schema: { required: ["status", "summary", "blocker"], additionalProperties: false },
  });
});

test("a prompt over Codex's limit is handed over as a file, which goes with the call", async () => {
  let file;
  const script = ({ prompt, turn }) => {
    file = /whole of it in (\S+)\]/.exec(prompt)[1];
    return turn === 0 ? { shell: `grep NEEDLE ${file}` } : done;
  };
  const filler = "a line of the plan\n".repeat(40_000);
  const { model } = await run("codex", script, { request: { readOnly: true, prompt: `${filler}NEEDLE 7\n${filler}` } });
  expect(saidIn(model.requests[1])).toContain("NEEDLE 7");
  expect(existsSync(file)).toBe(false);
});

test("a command that hands control back is one tool call, however often the model waits for it", async () => {
  const start = (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 250 } });
  const script = ({ turn, messages }) => {
    const session = /running with session ID (\d+)/.exec(messages.findLast(({ role }) => role === "tool")?.text)?.[1];
    if (turn === 0) return start("sleep 600");
    if (turn === 1) return start("sleep 3; echo finished");
    return session ? { tool: "write_stdin", input: { session_id: Number(session), chars: "" } } : done;
  };
  const { of, outcome } = await run("codex", script);
  expect(of("tool")).toMatchObject([
    { args: { command: "sleep 600" }, result: "Still running.", error: false },
    { args: { command: "sleep 3; echo finished" }, result: "finished\n", error: false },
  ]);
  expect(answerOf(outcome)).toEqual(ANSWER);
});

test("a service that cannot be reached is a transient error", async () => {
  const { outcome } = await run("codex", () => done, { prepare: ({ model }) => model.close() });
  expect(outcome.kind).toBe("transient");
});

test("a missing key is an auth error", async () => {
  const { outcome } = await run("codex", () => done, { prepare: ({ entry }) => delete entry.env.MOCK_KEY });
  expect(outcome).toMatchObject({ kind: "auth", message: expect.stringContaining("MOCK_KEY") });
});

test("an overflow is a context error", async () => {
  const message = "Your input exceeds the context window of this model.";
  const { outcome } = await run("codex", () => ({ status: 400, code: "context_length_exceeded", message }));
  expect(outcome.kind).toBe("context");
});

test("a refused WebSocket is no error, since Codex goes on over HTTP", async () => {
  const { outcome } = await run("codex", () => done, {
    retries: true,
    prepare: ({ home }) => appendFileSync(join(home, ".codex/config.toml"), "supports_websockets = true\n"),
  });
  expect(outcome.type, outcome.message).toBe("result");
});

test.each(["insufficient_quota", "usage_not_included"])("%s is not waited for", async (type) => {
  const { outcome } = await run("codex", () => ({ status: 429, type, code: type, message: "No." }));
  expect(outcome.kind, outcome.message).toBe("setup");
});
