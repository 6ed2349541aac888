import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { probeAgent } from "../../../src/agents/index.js";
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

test("a 401 in mid-call still tells the tokens so far", async () => {
  const { outcome, total } = await run("claude", inOrder({ shell: "true" }, { status: 401 }), { retries: true });
  expect(outcome.kind).toBe("auth");
  expect(total("inputTokens")).toBe(1200);
});

test("a stopped call tells its tokens, and which were cached", async () => {
  const call = await begin("claude", ({ turn }) =>
    turn === 0 ? { shell: "true" } : call.session.stop().then(() => done),
  );
  await call.session.done;
  expect(call.of("usage")[0]).toMatchObject({ inputTokens: 1200, cachedInputTokens: 200 });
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

test("a worker may change the project's own dotfiles, and none of git's or outside", async () => {
  const files = [".husky/pre-commit", ".vscode/settings.json", ".cargo/config.toml", ".mvn/jvm.config", ".npmrc"];
  const outside = join(scratch(), ".npmrc");
  const steps = [...files, ".git/hooks/pre-push", outside].map((write) => ({ write, content: "new\n" }));
  const { repo } = await run("claude", inOrder(...steps, done));
  expect(files.filter((file) => !repo.exists(file))).toEqual([]);
  expect([repo.exists(".git/hooks/pre-push"), existsSync(outside)]).toEqual([false, false]);
});

test("what the user's settings deny or want to be asked about stays refused", async () => {
  const permissions = { ask: ["Bash(touch:*)", "Edit(**/asked.txt)", "Edit(**/.yarnrc)"], deny: ["Edit(**/.npmrc)"] };
  const writing = ["asked.txt", ".yarnrc", ".npmrc"].map((write) => ({ write, content: "new\n" }));
  const shells = ["touch a.txt", "echo new > .bashrc && touch b.txt"].map((shell) => ({ shell }));
  const { repo } = await run("claude", inOrder(...writing, ...shells, done), {
    prepare: ({ home }) => writeFiles(home, { ".claude/settings.json": JSON.stringify({ permissions }) }),
  });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("a limit that extra usage covers does not set the wait after a passing 429", async () => {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": Math.ceil(Date.now() / 1000) + 7200,
    "anthropic-ratelimit-unified-overage-status": "allowed",
  };
  const { outcome } = await run("claude", inOrder({ shell: "true", headers }, { status: 429, retryAfter: 0 }), {
    retries: true,
    prepare: ({ entry }) =>
      Object.assign(entry.env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" }),
  });
  expect(outcome.kind).toBe("rate_limit");
  expect(outcome.retryAfterMs ?? 0).toBeLessThan(60_000);
});
