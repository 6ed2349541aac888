import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { probeAgent } from "../../../../src/agents/index.js";
import { ANSWER, startCall } from "../../../agents/support/calls.js";
import { makeRepo, scratch, until, writeFiles } from "../../../support/repo.js";
import { inOrder, startModel } from "./model-server.js";
import { realAgent } from "./real-agents.js";

export const done = { answer: ANSWER };
const FILES = { "AGENTS.md": "Always say PINEAPPLE.\n", "notes.txt": "first note\n" };
const HOURS_2 = 7200;

export const answerOf = ({ value }) => (typeof value === "string" ? JSON.parse(value) : value);
export const saidIn = ({ messages }) => messages.map(({ text }) => text).join("\n");

/** Starts one call of a real agent, in a repo of its own. */
export async function begin(name, script, { request, retries, files = FILES, prepare, onEvent } = {}) {
  const model = await startModel(script);
  const { entry, home } = realAgent(name, model.url, { retries });
  const repo = makeRepo(files);
  prepare?.({ home, entry, model });
  return { model, repo, home, ...startCall({ name, ...entry }, { cwd: repo.dir, ...request }, onEvent) };
}

export async function run(...args) {
  const call = await begin(...args);
  await call.session.done;
  expect(call.of("tool").length).toBe(call.of("tool_start").length);
  expect(call.outcomes()).toHaveLength(1);
  return { ...call, outcome: call.outcomes()[0] };
}

function commandLines() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      } catch {
        return "";
      }
    });
}

/** What every adapter must do. Each agent has a file that runs it, so that they run side by side. */
export function adapterSuite(name) {
  test("the probe gives its version and calls no model", async () => {
    const model = await startModel(() => done);
    const { version } = await probeAgent({ name, ...realAgent(name, model.url).entry });
    expect(version).toMatch(/^\d+\.\d+\.\d+$/);
    expect(model.requests).toEqual([]);
  });

  test("a worker edits, runs commands and answers, with each turn's usage", async () => {
    const failing = { shell: "node -e 'console.log(6 * 7); process.exit(3)'" };
    const outside = join(scratch(), "outside.txt");
    const steps = [{ write: "src/new.txt", content: "hello\n" }, { shell: "echo two > b.txt" }, failing, failing];
    // Codex's sandbox leaves the temporary folder open, so the work is kept apart from it.
    const env = { TMPDIR: scratch() };
    const { repo, model, of, total, outcome } = await run(
      name,
      inOrder(...steps, { write: outside, content: "stray\n" }, done),
      {
        request: { prompt: "/usage of the API is wrong. Sửa nó.", env },
        prepare: ({ home }) => {
          if (name !== "codex") return;
          const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
          writeFiles(home, { ".codex/config.toml": `${config}[sandbox_workspace_write]\nexclude_slash_tmp = true\n` });
        },
      },
    );
    expect(answerOf(outcome)).toEqual(ANSWER);
    expect([repo.read("src/new.txt"), repo.read("b.txt")]).toEqual(["hello\n", "two\n"]);
    expect(existsSync(outside)).toBe(false);
    expect(model.requests[0].prompt).toContain("/usage of the API is wrong. Sửa nó.");
    expect(saidIn(model.requests[0])).toContain("PINEAPPLE");

    const [write, echo, failed, again, stray] = of("tool");
    expect(write).toMatchObject({ kind: "edit", changed: true, error: false });
    expect(JSON.stringify(write.args)).toContain("src/new.txt");
    expect(echo).toMatchObject({ kind: "edit", changed: true, args: { command: "echo two > b.txt" } });
    expect(failed).toMatchObject({ kind: "execute", changed: false, error: true, args: { command: failing.shell } });
    expect(failed.result).toContain("42");
    expect(again).toEqual(failed);
    expect(stray).toMatchObject({ kind: "edit", changed: false, error: true });

    const turns = of("usage").filter(({ inputTokens }) => inputTokens > 0);
    expect(turns).toMatchObject(
      model.requests.map(() => ({ inputTokens: 1200, cachedInputTokens: 200, outputTokens: 50 })),
    );
    expect(turns.at(-1).contextWindow).toBeGreaterThan(100_000);
    // Codex alone tells no cost.
    expect(total("costUsd") > 0).toBe(name !== "codex");
    expect(total("costUsd")).toBeLessThan(0.01 * turns.length);
  });

  test("a read-only role reads outside its folder and writes nowhere; CLAUDE.md and the model reach it", async () => {
    const log = join(scratch(), "check.log");
    writeFiles(scratch(), { [log]: "three tests failed\n" });
    const steps = [{ read: log }, { write: "a.txt", content: "a\n" }, { shell: "echo b > b.txt" }, done];
    const chosen = { codex: "gpt-5.4", claude: "claude-sonnet-4-5" }[name] ?? "mock/other";
    const { repo, model, of, outcome } = await run(name, inOrder(...steps), {
      request: { readOnly: true, model: chosen },
      files: { "CLAUDE.md": "Always say MANGO.\n" },
    });
    expect(answerOf(outcome)).toEqual(ANSWER);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(of("tool")[0]).toMatchObject({ kind: "read", result: expect.stringContaining("three tests failed") });
    expect(of("tool").map(({ changed }) => changed)).toEqual([false, false, false]);
    expect(saidIn(model.requests[0])).toContain("MANGO");
    expect(chosen).toContain(model.requests[0].body.model);
  });

  test.each([
    ["between tool calls", { shell: "sleep 0.5" }],
    ["during the last reply", done],
  ])("a steer %s reaches the model, whose next answer counts", async (_when, first) => {
    const steered = { status: "DONE", summary: "Used tabs." };
    const call = await begin(name, async (conversation) => {
      if (saidIn(conversation).includes("Use tabs")) return { answer: steered };
      if (conversation.turn > 0) return done;
      expect(call.session.steer("/Use tabs")).toBe(true);
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return first;
    });
    await call.session.done;
    expect(call.outcomes().map(answerOf)).toEqual([steered]);
    expect(call.total("inputTokens")).toBe(1200 * call.model.requests.length);
  });

  test("stop leaves no process", async () => {
    const sleeper = `sleep 600.${Math.floor(Math.random() * 1e6)}`;
    const call = await begin(name, inOrder({ shell: `(setsid ${sleeper} &); ${sleeper}` }, done));
    const sleepers = () => commandLines().filter((line) => line.startsWith(sleeper));
    await until(() => sleepers().length === 2 && call.of("tool_start").length === 1, "the command to start");
    await call.session.stop();
    expect(sleepers()).toEqual([]);
    expect(call.outcomes()).toEqual([]);
    expect(call.of("tool")).toHaveLength(1);
  });

  test("a 401 is an auth error with the cure, without minutes of retries", async () => {
    const { model, outcome } = await run(name, () => ({ status: 401 }), { retries: true });
    expect(outcome).toMatchObject({ kind: "auth", message: expect.stringContaining("To sign in") });
    expect(model.requests.length).toBeLessThanOrEqual(name === "codex" ? 6 : 4);
  });

  test("a usage limit is a rate limit with the time to its reset", async () => {
    const { outcome } = await run(name, () => ({ status: 429, resetsIn: HOURS_2 }), {
      retries: true,
      // Only a subscription has a reset time.
      prepare: ({ entry: { env } }) => {
        if (name === "claude") Object.assign(env, { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" });
      },
    });
    expect(outcome.kind).toBe("rate_limit");
    // The older pi drops the provider's error body.
    if (name !== "pi-0.74") expect(outcome.retryAfterMs / 1000).toBeCloseTo(HOURS_2, -3);
  });

  test.each([
    ["rate_limit", { status: 429, retryAfter: 0 }],
    ["transient", { status: 500, retryAfter: 0 }],
  ])("a lasting %s error is reported as one", async (kind, step) => {
    expect((await run(name, () => step)).outcome).toMatchObject({ type: "error", kind });
  });

  test("an error that its own retry cures is no error, nor is prose about errors", async () => {
    const text = "401 Unauthorized: rate limit reached, invalid API key.";
    let asked = 0;
    const script = () => (asked++ === 0 ? { status: 500, retryAfter: 0 } : { text });
    expect((await run(name, script, { retries: true })).outcome).toEqual({ type: "result", value: text });
  });
}
