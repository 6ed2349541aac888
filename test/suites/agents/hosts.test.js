// The real Codex and Claude Code, in a scratch home, take up what `gaffer setup` wrote.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { pathWith } from "../../support/path.js";
import { project } from "../../support/project.js";
import { until, writeFiles } from "../../support/repo.js";
import { addTask, WORDS, writes } from "../../support/words.js";
import { startModel } from "./support/model-server.js";
import { realAgent } from "./support/real-agents.js";

const PATIENCE = 150;

/** gaffer is not on this PATH, and no agent is. */
function projectFor(agent, config = {}) {
  return project({
    files: WORDS,
    config: { checks: [], ...config },
    roles: { planner: () => ({ plan: { goal: "Add a", tasks: [addTask("a")] } }), worker: writes("right") },
    env: { ...agent.env, PATH: pathWith("git", "node", "sh", "bash", "grep", "cat") },
  });
}

async function setUp(name, script) {
  const model = await startModel(script);
  const agent = realAgent(name, model.url);
  const app = projectFor(agent);
  expect((await app.gaffer("setup", `--${name}`)).code).toBe(0);
  await app.gaffer("note", "--priority", "FIRST-NOTE");

  /** Starts the host, and talks to it in JSON lines. */
  function start(args, onMessage = () => {}) {
    const options = { cwd: app.dir, env: app.env, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn(agent.entry.command[0], args, options);
    const seen = [];
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    createInterface({ input: child.stdout }).on("line", (line) => {
      seen.push(JSON.parse(line));
      onMessage(seen.at(-1), send);
    });
    const closed = once(child, "exit");
    const close = () => child.stdin.end() && closed;
    onTestFinished(close);
    async function after(message, isReply) {
      const from = seen.length;
      send(message);
      await until(() => seen.slice(from).some(isReply), JSON.stringify(message), PATIENCE);
      return seen.slice(from).find(isReply);
    }
    return { send, after, close };
  }
  const heard = () => JSON.stringify(model.requests.at(-1).body);
  const reaches = async (state) =>
    until(() => app.gaffer("status", "--json").then(({ report }) => report?.state === state), state, PATIENCE);
  return { app, agent, start, heard, reaches };
}

test("Claude Code gets the notepad and the skills, starts a run, and puts its plan to the user", async () => {
  const steps = [];
  const { app, start, heard, reaches } = await setUp("claude", () => steps.shift() ?? { text: "Fine." });
  const forms = [];
  const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const host = start(["-p", ...streams, "--allowedTools", "mcp__gaffer"], ({ request, request_id }, send) => {
    if (request?.subtype !== "elicitation") return;
    forms.push(request.message);
    const response = { action: "accept", content: { decision: "approve" } };
    send({ type: "control_response", response: { subtype: "success", request_id, response } });
  });
  const says = (content) =>
    host.after({ type: "user", message: { role: "user", content } }, ({ type }) => type === "result");

  await says("Hello");
  expect(heard()).toContain("FIRST-NOTE");
  expect(heard()).toContain("Hand a coding job to gaffer");
  await app.gaffer("note", "SECOND-NOTE");
  await says("/compact");
  steps.push({ tool: "mcp__gaffer__run", input: { goal: "Add a" } });
  await says("Have gaffer add a");
  expect(heard()).toContain("SECOND-NOTE");

  await reaches("waiting");
  steps.push({ tool: "mcp__gaffer__answer", input: {} });
  await says("Go on");
  expect(forms).toEqual([expect.stringContaining("lib/a.js")]);
  await host.close();
  await reaches("finished");
  expect(app.calls("worker")).toHaveLength(1);
}, 400_000);

test("Codex takes the status line, the skills and the hook, starts a run, and puts its plan to the user", async () => {
  const { app, agent, start, heard, reaches } = await setUp("codex", () => ({ text: "Fine." }));
  const forms = [];
  const host = start(["app-server"], ({ id, method, params }, send) => {
    if (method !== "mcpServer/elicitation/request") return;
    forms.push(params.message);
    send({ id, result: { action: "accept", content: { decision: "approve" } } });
  });
  let lastId = 0;
  async function ask(method, params = {}) {
    const id = ++lastId;
    const { result, error } = await host.after({ id, method, params }, (reply) => reply.id === id && !reply.method);
    expect(error).toBeUndefined();
    return result;
  }
  await ask("initialize", { clientInfo: { name: "test", version: "0" } });
  host.send({ method: "initialized" });
  expect((await ask("config/read")).config.tui.status_line).toContain("context-remaining");
  const skills = (await ask("skills/list")).data[0].skills.map(({ name }) => name);
  expect(skills).toEqual(expect.arrayContaining(["gaffer", "gaffer-plan"]));

  // What Codex saves when the user says that they trust the hook.
  const config = join(agent.home, ".codex/config.toml");
  const { hooks } = (await ask("hooks/list")).data[0];
  const { key, currentHash } = hooks.find(({ command }) => command.endsWith("note --hook"));
  appendFileSync(config, `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
  const threadId = (await ask("thread/start", { approvalPolicy: "on-request" })).thread.id;
  const turn = (method, params) =>
    host.after({ id: ++lastId, method, params: { threadId, ...params } }, (reply) => reply.method === "turn/completed");
  const says = (text) => turn("turn/start", { input: [{ type: "text", text }] });
  await says("Hello");
  expect(heard()).toContain("FIRST-NOTE");
  await app.gaffer("note", "SECOND-NOTE");
  await turn("thread/compact/start");
  await says("Again");
  expect(heard()).toContain("SECOND-NOTE");

  const tool = (name, input) =>
    ask("mcpServer/tool/call", { threadId, server: "gaffer", tool: name, arguments: input });
  await tool("run", { goal: "Add a" });
  await reaches("waiting");
  await tool("answer", {});
  expect(forms).toEqual([expect.stringContaining("lib/a.js")]);
  await host.close();
  await reaches("finished");
  expect(app.calls("worker")[0].cwd).toContain(app.env.GAFFER_HOME);

  await app.gaffer("setup", "--undo");
  expect(readFileSync(config, "utf8")).not.toMatch(/mcp_servers|status_line/);
  expect(readFileSync(config, "utf8")).toContain("trusted_hash");
}, 400_000);

test("doctor tells whom each real agent would bill, calls no model and prints no key", async () => {
  const model = await startModel(() => ({ text: "Fine." }));
  const [codex, signedOut, claude, pi] = ["codex", "codex", "claude", "pi"].map((name) => realAgent(name, model.url));
  writeFiles(signedOut.home, { ".codex/config.toml": "" });
  const login = { accessToken: "dummy", refreshToken: "dummy", expiresAt: 9e12, scopes: ["user:inference"] };
  writeFiles(claude.home, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: login }) });
  const agents = { codex: codex.entry, out: signedOut.entry, claude: claude.entry, pi: pi.entry };
  const { code, report, stdout } = await projectFor({}, { agent: "codex", fallback: "out", agents }).gaffer(
    "doctor",
    "--json",
  );
  const of = (name) => report.findings.find(({ area }) => area === name);
  expect(of("codex")).toMatchObject({ level: "ok", text: expect.stringMatching(/^\d+\.\d+.*the key in MOCK_KEY/s) });
  expect(of("out")).toMatchObject({ level: "problem", cure: expect.stringContaining("codex login") });
  expect(of("claude")).toMatchObject({ level: "warning", cure: expect.stringContaining("unset ANTHROPIC_API_KEY") });
  expect(of("pi").text).toContain('the provider "mock"');
  expect([code, model.requests.length, stdout.includes("dummy")]).toEqual([2, 0, false]);
}, 400_000);
