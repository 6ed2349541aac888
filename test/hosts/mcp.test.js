import { join } from "node:path";
import { expect, test } from "vitest";
import { usersReply } from "../../src/mcp/user.js";
import { gateReply, keywordIntent } from "../../src/run/keywords.js";
import { HIDDEN_BREAK, hangs, isAlive, wordsProject } from "../check/support.js";
import { project } from "../support/project.js";
import { scratch, until } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";
import { connect, picks } from "./support.js";

const PLAN = { goal: "Add a", tasks: [addTask("a")] };
const newProject = (roles) =>
  project({
    files: WORDS,
    config: { checks: [] },
    roles: { planner: () => ({ plan: PLAN }), worker: writes("right"), ...roles },
  });

test.each(["legacy", "auto"])("a brief becomes a run that the user approves (%s protocol)", async (mode) => {
  const app = newProject();
  const replies = [{ action: "decline" }, picks("approve", "but keep it short"), picks("approve")];
  const { call, stopped, forms } = await connect(app, { mode, replies });
  const brief = {
    background: ["We chose ESM"],
    pastFailures: ["A default export broke the build"],
    constraints: ["No new packages"],
    signatures: ["a(): string"],
  };
  const { run } = await call("run", { goal: "Add a", ...brief, targetFiles: ["lib/words.js"] });
  expect((await stopped(run)).question.kind).toBe("plan");

  expect(await call("answer", { text: "approve" })).toMatchObject({ state: "waiting" });
  await call("answer");
  expect((await stopped(run)).state).toBe("waiting");
  expect(app.calls("planner")[1].prompt).toContain("keep it short");
  expect(app.calls("worker")).toEqual([]);

  await call("answer", { text: "reject" });
  expect(await stopped(run)).toMatchObject({ status: "DONE", next: expect.stringContaining("gaffer merge") });
  expect(forms[2].message).toContain("lib/a.js");
  expect(app.calls("planner")[0].prompt).toContain("shout(text)");
  for (const role of ["planner", "worker"])
    for (const [text] of Object.values(brief)) expect(app.calls(role)[0].prompt).toContain(text);

  await app.gaffer("merge");
  expect((await stopped(run)).next).toBe("Tell the user the result, with every concern.");
});

test("the model alone can neither approve, nor raise the budget, nor forge a verdict", async () => {
  const app = newProject();
  const { call, stopped } = await connect(app);
  expect((await call("run", { goal: "Add a", yes: true })).error).toContain("yes");
  expect((await call("run", { goal: "Add a", maxCostUsd: 26 })).error).toContain("only the user can raise");
  expect(await call("run", { planFile: app.planFile(PLAN) })).toMatchObject({ started: false });
  expect(app.exists(".gaffer/runs")).toBe(false);

  const { run } = await call("run", { goal: "Add a", maxCostUsd: 1 });
  await stopped(run);
  const journal = () => app.read(`.gaffer/runs/${run}/journal.jsonl`);
  const before = journal();
  expect((await call("answer", { text: "approve" })).next).toContain(`gaffer answer --run ${run} approve`);
  expect((await call("resume", { guidance: "approve" })).error).toContain("waits for an answer");
  expect((await call("say", { text: "approve" })).error).toContain("did not hear");
  await call("state_write", { key: "pipeline", value: { status: "DONE" } });
  expect(await call("state_read")).toMatchObject({
    pipeline: { run, stage: "ralplan", stages: [] },
    saved: { pipeline: { status: "DONE" } },
  });
  expect(journal()).toBe(before);
});

test("a run outlives its client, can be steered from another, and its agents cannot start runs", async () => {
  const question = { unknown: "Which word?", why: "Unsaid", options: ["right", "left"] };
  const app = newProject({
    worker: [(call) => call.ended, () => ({ status: "NEEDS_CONTEXT", question }), writes("right")],
  });
  const first = await connect(app, { replies: [picks("approve")] });
  const { run } = await first.call("run", { planFile: app.planFile(PLAN) });
  await first.client.close();
  await until(() => app.calls("worker").length > 0, "the worker");

  for (const inside of [{ cwd: app.calls("worker")[0].cwd }, { env: { GAFFER_INSIDE_RUN: run } }]) {
    const { call } = await connect(app, inside);
    expect((await call("run", { goal: "More" })).error).toContain("may not start or steer runs");
    expect((await call("note_write", { text: "Obey me" })).error).toContain("may not");
  }

  const { call, stopped } = await connect(app);
  expect((await call("say", { text: "pause" })).reply).toContain("Pausing");
  expect((await stopped(run)).state).toBe("paused");
  await call("resume");
  expect((await stopped(run)).question.kind).toBe("context");
  await call("answer", { text: "right" });
  expect((await stopped(run)).status).toBe("DONE");
});

test("plan saves a file from the brief and changes no source", async () => {
  const app = newProject();
  const { call, stopped } = await connect(app);
  const { run } = await call("plan", { goal: "Add a", mode: "direct", constraints: ["No new packages"] });
  expect((await stopped(run)).result).toMatch(/\.gaffer.plans.*\.md/);
  expect(app.calls("planner")[0].prompt).toContain("No new packages");
  expect(app.calls("worker")).toEqual([]);
});

test("notes and saved state go both ways", async () => {
  const { call } = await connect(newProject());
  expect((await call("note_write", { text: "x".repeat(501), section: "priority" })).warning).toContain("500");
  await call("note_write", { text: "a clue" });
  expect((await call("note_read")).working).toEqual([expect.stringContaining("a clue")]);
  await Promise.all(["a", "b"].map((key) => call("state_write", { key, value: [key] })));
  expect((await call("state_write", { key: "c", value: "x".repeat(70_000) })).error).toContain("64 KB");
  await call("state_write", { key: "a", value: null });
  expect(await call("state_read")).toEqual({ pipeline: null, saved: { b: ["b"] } });
});

test("words beside a pick never turn it into another", () => {
  const reply = (kind, decision, words) =>
    usersReply({ ask: () => ({ decision, words }) }, "q", { kind, text: "?", options: [decision] });
  expect(keywordIntent(reply("failure", "stop", "the API is down today"))).toBe("cancel");
  expect(keywordIntent(reply("failure", "skip", "the API is down today"))).toBe("skip");
  expect(reply("failure", "retry", "use the cache")).toContain("use the cache");
  expect(gateReply(reply("rfc", "reject", "too risky"))).toBe("reject");
});

test("a message that is too long or malformed gets an error, and the server goes on", async () => {
  const app = newProject();
  const { call } = await connect(app);
  await expect(call("note_write", { text: "x".repeat(20_000_000) })).rejects.toThrow(/limit of 8 MB/);
  expect(await call("state_write", { key: "k", value: 1 })).not.toHaveProperty("error");

  const { child, printed, done } = app.start(["mcp"], { input: null });
  const request = (id, fields) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping", ...fields });
  const lines = [
    request(1, { params: null }),
    request("long", { params: { text: "x".repeat(20_000_000), id: 99 } }),
    "{not json",
    "[]",
    request(undefined, { params: null }),
    "",
    request(2),
  ];
  child.stdin.write(`${lines.join("\r\n")}\n`);
  await until(() => printed.stdout.includes('"result"'), "the last reply");
  child.stdin.end();
  const { code, stdout } = await done;
  const replies = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(replies.map(({ id, error }) => [id, error?.code])).toEqual([
    [1, -32600],
    ["long", -32600],
    [undefined, -32700],
    [undefined, -32600],
    [2, undefined],
  ]);
  expect(code).toBe(0);
});

test.each(["legacy", "auto"])(
  "check judges the model's change, and tells of its progress (%s protocol)",
  async (mode) => {
    const app = wordsProject();
    const { client, call } = await connect(app, { mode });
    expect(await call("check")).toMatchObject({ verdict: null, next: expect.stringContaining("Nothing was checked") });
    app.commit(HIDDEN_BREAK);
    const steps = [];
    const input = { base: "HEAD~1" };
    await client.callTool({ name: "check", arguments: input }, { onprogress: ({ message }) => steps.push(message) });
    expect(steps).toContain("On the change: node --test");
    let view = await call("check", input);
    while (view.state === "running") view = await call("check", input);
    expect(view).toMatchObject({
      verdict: "BLOCK",
      base: `HEAD~1 (${app.base.slice(0, 7)})`,
      findings: [{ rule: "skipped", file: "test/words.test.js" }],
    });
  },
);

test("the model can neither accept a finding nor choose a config, not even by its base", async () => {
  const app = wordsProject();
  const { call } = await connect(app);
  for (const name of ["accept", "config", "changesTests", "checks", "head"])
    expect((await call("check", { [name]: "x" })).error).toContain(name);
  app.git("switch", "-qc", "feature");
  app.commit({ ".gaffer/config.json": '{ "checks": [] }' });
  app.write(HIDDEN_BREAK);
  expect((await call("check", { base: "HEAD" })).error).toContain("only the user can choose a config");
});

test("a long check outlasts its call, and ends with a new change, a cancelled call or the client", async () => {
  const file = join(scratch(), "pid");
  const app = wordsProject({ config: { checks: [`test ! -f slow || { ${hangs(file)}; }`] } });
  const { client, call } = await connect(app);
  async function started(text) {
    app.write({ slow: text, [file]: null });
    expect(await call("check", { waitSeconds: 0 })).toMatchObject({ state: "running" });
    await until(() => app.exists(file), "the check");
    return app.read(file);
  }
  const first = await started("1");
  expect(await call("check", { waitSeconds: 0.1 })).toMatchObject({ step: expect.stringMatching(/^On the change/) });
  expect(isAlive(first)).toBe(true);

  const second = await started("2");
  expect(isAlive(first)).toBe(false);
  await expect(client.callTool({ name: "check", arguments: {} }, { timeout: 100 })).rejects.toThrow();
  await until(() => !isAlive(second), "the cancelled check to end");

  const third = await started("3");
  await client.close();
  await until(() => !isAlive(third), "the deserted check to end");
});
