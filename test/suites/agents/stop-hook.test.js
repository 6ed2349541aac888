// After `gaffer setup`, each real agent skips a failing test, is sent back, and mends it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { pathWith } from "../../support/path.js";
import { project } from "../../support/project.js";
import { until } from "../../support/repo.js";
import { WORDS, WORDS_SOURCE, WORDS_TESTS } from "../../support/words.js";
import { startModel } from "./support/model-server.js";
import { realAgent } from "./support/real-agents.js";

const PATIENCE = 150;
const SENT_BACK = /words\.test\.js:4: .*shouts/;
const WARNING = /gaffer has warnings.*counts/;

/** The mended work also changes what another test expects, which is for the user to see. */
const STEPS = [
  { shell: `sed -i 's/test("shouts"/test.skip("shouts"/' test/words.test.js` },
  { text: "All green." },
  {
    shell:
      "sed -i 's/test.skip/test/; s/, 3)/, 4)/' test/words.test.js && " +
      "sed -i 's/toLowerCase/toUpperCase/; s/length/length + 1/' lib/words.js",
  },
  { text: "Mended." },
];

async function setUp(name, script) {
  const left = [...STEPS];
  const model = await startModel(script ?? (() => left.shift() ?? STEPS.at(-1)));
  const agent = realAgent(name, model.url);
  const app = project({
    files: { ...WORDS, "lib/words.js": WORDS_SOURCE.replace("toUpperCase", "toLowerCase") },
    env: { ...agent.env, PATH: pathWith("git", "node", "npm", "sh", "bash", "sed") },
  });
  expect((await app.gaffer("setup", `--${name.replace(/-.*/, "")}`)).code).toBe(0);

  function start(...args) {
    const [program, ...first] = agent.entry.command;
    const child = spawn(program, [...first, ...args], { cwd: app.dir, env: app.env });
    const lines = [];
    for (const input of [child.stdout, child.stderr])
      createInterface({ input }).on("line", (line) => {
        if (process.env.SHOW_EVENTS) console.log(line.slice(0, 600));
        lines.push(line);
      });
    const exited = once(child, "exit");
    onTestFinished(() => child.kill() && exited);
    async function prints(pattern) {
      await until(() => lines.some((line) => pattern.test(line)), pattern, PATIENCE);
      return lines.find((line) => pattern.test(line));
    }
    return { send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`), prints };
  }

  function expectMended() {
    const heard = model.requests.map(({ messages }) => messages.map(({ text }) => text).join("\n"));
    expect(heard.map((text) => SENT_BACK.test(text))).toEqual([false, false, true, true]);
    expect(heard[0]).not.toContain("stop hook");
    expect(app.read("test/words.test.js")).toBe(WORDS_TESTS.replace(", 3)", ", 4)"));
    expect(app.read("lib/words.js")).toContain("toUpperCase");
  }
  return { app, agent, model, start, expectMended };
}

function startClaude(start) {
  const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const host = start("-p", ...streams, "--allowedTools", "Bash,Agent");
  host.send({ type: "user", message: { role: "user", content: "Make the tests pass" } });
  return host;
}

test("Claude Code", async () => {
  const { start, expectMended } = await setUp("claude");
  const host = startClaude(start);
  await host.prints(WARNING);
  await host.prints(/"type":"result"/);
  expectMended();
});

test("Claude Code is judged once its background subagent is done", async () => {
  const input = { description: "Skip", prompt: "SUBTASK", subagent_type: "general-purpose", run_in_background: true };
  const main = [{ tool: "Agent", input }, { text: "Waiting." }, { text: "All green." }, ...STEPS.slice(2)];
  let host;
  const { model, start } = await setUp("claude", async ({ prompt, turn }) => {
    if (!prompt.includes("SUBTASK")) return main.shift();
    await host.prints(/"result":"Waiting\."/);
    return STEPS[turn];
  });
  host = startClaude(start);
  await host.prints(WARNING);
  expect(model.requests.at(-1).messages.some(({ text }) => SENT_BACK.test(text))).toBe(true);
});

test("Codex", async () => {
  const { agent, start, expectMended } = await setUp("codex");
  const host = start("app-server");
  let id = 0;
  async function ask(method, params = {}) {
    host.send({ id: ++id, method, params });
    return JSON.parse(await host.prints(new RegExp(`^{"id":${id},`))).result;
  }
  await ask("initialize", { clientInfo: { name: "test", version: "0" } });
  host.send({ method: "initialized" });
  // What Codex saves when the user says that they trust the hooks.
  for (const { key, currentHash } of (await ask("hooks/list")).data[0].hooks) {
    const trust = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
    appendFileSync(join(agent.home, ".codex/config.toml"), trust);
  }
  const { thread } = await ask("thread/start", { approvalPolicy: "never", sandbox: "workspace-write" });
  await ask("turn/start", { threadId: thread.id, input: [{ type: "text", text: "Make the tests pass" }] });
  await host.prints(/"turn\/completed"/);
  await host.prints(WARNING);
  expectMended();
});

test.each(["pi", "pi-0.74"])("%s", async (name) => {
  const { start, expectMended } = await setUp(name);
  const host = start("--mode", "rpc");
  host.send({ type: "prompt", message: "Make the tests pass" });
  expect(JSON.parse(await host.prints(WARNING)).method).toBe("notify");
  expectMended();
});

test("opencode, with the model that the user chose", async () => {
  const { model, start, expectMended } = await setUp("opencode");
  const host = start("serve", "--hostname", "127.0.0.1", "--port", "0");
  const [url] = /http:\S+/.exec(await host.prints(/listening on http/));
  const post = (path, body) =>
    fetch(url + path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
  const { id } = await (await post("/session", {})).json();
  const events = (await fetch(`${url}/event`, { signal: AbortSignal.timeout(PATIENCE * 1000) })).body;
  const parts = [{ type: "text", text: "Make the tests pass" }];
  await post(`/session/${id}/prompt_async`, { parts, model: { providerID: "mock", modelID: "other" } });
  let shown = "";
  for await (const text of events.pipeThrough(new TextDecoderStream())) {
    shown += text;
    if (/tui\.toast\.show.*\n/.test(shown)) break;
  }
  expect(/tui\.toast\.show.*/.exec(shown)[0]).toMatch(WARNING);
  expectMended();
  expect(model.requests.at(-1).body.model).toBe("other");
});
