import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { probeAgent } from "../../../src/ports/agents/index.js";
import { ANSWER } from "../../agents/support/calls.js";
import { scratch, writeFiles } from "../../support/repo.js";
import { adapterSuite, begin, done, run } from "./support/adapter-suite.js";
import { inOrder, startModel } from "./support/model-server.js";
import { realAgent } from "./support/real-agents.js";

adapterSuite("claude");

test("a key in the user's settings works, and their hooks and MCP servers stay off", async () => {
  const mark = join(scratch(), "started");
  const { outcome } = await run("claude", inOrder({ shell: "sleep 1" }, done), {
    prepare({ home, entry }) {
      delete entry.env.ANTHROPIC_API_KEY;
      const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${mark}` }] }] };
      writeFiles(home, {
        ".claude/settings.json": JSON.stringify({ hooks, env: { ANTHROPIC_API_KEY: "dummy" } }),
        ".claude.json": JSON.stringify({ mcpServers: { gaffer: { command: "touch", args: [mark] } } }),
      });
    },
  });
  expect(outcome).toEqual({ type: "result", value: ANSWER });
  expect(existsSync(mark)).toBe(false);
});

test("it stops itself at the spending cap, and tells what it spent", async () => {
  const { outcome, total } = await run("claude", () => ({ shell: "true" }), { request: { maxCostUsd: 0.012 } });
  expect(outcome.kind).toBe("budget");
  expect(total("costUsd")).toBeGreaterThanOrEqual(0.012);
});

test("an answer that it keeps refusing is handed on, for gaffer to say what is wrong", async () => {
  const { outcome } = await run("claude", () => ({ answer: { status: "MAYBE" } }));
  expect(outcome).toEqual({ type: "result", value: { status: "MAYBE" } });
});

// The cost must come in the moment before the agent is ended, which a loaded machine can miss.
const RACY = { retry: 2 };

test("a 401 in mid-call still tells the cost so far", RACY, async () => {
  const { outcome, total } = await run("claude", inOrder({ shell: "true" }, { status: 401 }), { retries: true });
  expect(outcome.kind).toBe("auth");
  expect(total("costUsd")).toBeGreaterThan(0);
});

test("a stopped call tells its cost", RACY, async () => {
  const call = await begin("claude", ({ turn }) =>
    turn === 0 ? { shell: "true" } : call.session.stop().then(() => done),
  );
  await call.session.done;
  expect(call.total("costUsd")).toBeGreaterThan(0);
});

test("being signed out is an auth error", async () => {
  const { outcome } = await run("claude", () => done, { prepare: ({ entry }) => delete entry.env.ANTHROPIC_API_KEY });
  expect(outcome).toMatchObject({ kind: "auth", message: expect.stringContaining("claude auth login") });
});

test("an overflow is a context error", async () => {
  const message = "prompt is too long: 1200000 tokens > 1000000 maximum";
  expect((await run("claude", () => ({ status: 400, message }))).outcome.kind).toBe("context");
});

test("a flag that it rejects is found by the probe", async () => {
  const { entry } = realAgent("claude", (await startModel(() => done)).url);
  const agent = { name: "claude", ...entry, command: [...entry.command, "--from-the-future"] };
  await expect(probeAgent(agent)).rejects.toMatchObject({
    problem: expect.stringMatching(/rejects gaffer's flags.*--from-the-future/),
    cure: expect.stringContaining("npm install -g"),
  });
});
