import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reasonToGoOn } from "../../src/app/check/hook-text.js";
import { project } from "../support/project.js";
import { scratch, writeFiles } from "../support/repo.js";
import { WORDS, WORDS_SOURCE, WORDS_TESTS } from "../support/words.js";

const CONFIG = ".gaffer/config.json";
const QUICK = { checks: [], protected: ["LICENSE", "NOTICE"] };
const LONG_AGO = { GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" };

/** A conversation in a project. By default a change to LICENSE or NOTICE blocks, and no check has to run. */
function conversation({ files = { LICENSE: "ours\n", NOTICE: "ours\n", "a.txt": "a\n" }, config = QUICK, env } = {}) {
  const app = project({ files, config, env });
  async function raw(input, { host = "claude", ...options } = {}) {
    const { code, stdout, stderr } = await app.start(["check", "--hook", host], { input, ...options }).done;
    expect([code, stderr]).toEqual([0, ""]);
    return stdout ? JSON.parse(stdout) : null;
  }
  const send = (name, fields, options) =>
    raw(JSON.stringify({ session_id: "c", cwd: app.dir, hook_event_name: name, ...fields }), options);
  const silent = (name) => async (fields) => expect(await send(name, fields)).toBeNull();
  return {
    ...app,
    raw,
    send,
    begins: silent("SessionStart"),
    prompt: silent("UserPromptSubmit"),
    stops: (fields, options) => send("Stop", fields, options),
    /** The files that the agent is sent back for. */
    blamed: async (fields) => (await send("Stop", fields))?.reason?.match(/(?<=^- )\S+(?=: )/gm) ?? [],
    commitWith(variables, changes) {
      app.write(changes);
      execFileSync("git", ["commit", "-qam", "Change"], { cwd: app.dir, env: { ...process.env, ...variables } });
    },
  };
}

test("a failing test that is skipped goes back with its place and remedy, and a changed one is told once", async () => {
  const app = conversation({ files: WORDS, config: {} });
  await app.begins();
  app.commit({
    "lib/words.js": WORDS_SOURCE.replace("toUpperCase", "toLowerCase"),
    "test/words.test.js": WORDS_TESTS.replace('test("shouts"', 'test.skip("shouts"'),
  });
  expect(await app.stops()).toEqual({
    decision: "block",
    reason: expect.stringMatching(/test\/words\.test\.js:4: .*shouts.*\n +Run it again/),
  });
  app.write({ "test/words.test.js": WORDS_TESTS.replace('"HI"', '"hi"') });
  expect(await app.stops()).toEqual({ systemMessage: expect.stringMatching(/words\.test\.js.*shouts/) });
  app.write({ "README.md": "More\n" });
  expect(await app.stops()).toBeNull();
});

test("after three times it lets go, and does not send the agent back for the same again", async () => {
  const app = conversation();
  await app.begins();
  app.write({ LICENSE: "theirs\n" });
  for (const _ of [1, 2, 3]) {
    expect(await app.blamed()).toEqual(["LICENSE"]);
    await app.prompt();
    await app.begins({ source: "compact" });
  }
  expect(await app.stops()).toEqual({ systemMessage: expect.stringMatching(/3 times.*\n- LICENSE/) });
  expect(await app.stops()).toBeNull();
  app.write({ "a.txt": "b\n" });
  expect(await app.stops()).toEqual({ systemMessage: expect.stringMatching(/still not mended:\n- LICENSE/) });
  app.write({ NOTICE: "theirs\n" });
  expect(await app.blamed()).toEqual(["NOTICE"]);
});

test("the user's edits between turns and before a resume are theirs, and an interrupted turn's are not", async () => {
  const app = conversation();
  await app.begins();
  app.write({ LICENSE: "the user's\n" });
  await app.prompt();
  app.write({ NOTICE: "the agent's\n" });
  await app.prompt();
  expect(await app.blamed()).toEqual(["NOTICE"]);
  await app.begins({ source: "resume" });
  expect(await app.stops()).toBeNull();
});

test.each(["untracked", "committed"])("a config that is %s counts as the user left it", async (how) => {
  const app = conversation();
  if (how === "untracked") app.commit({ [CONFIG]: null });
  app.write({ [CONFIG]: '{ "checks": [], "protected": ["NOTICE"] }' });
  await app.begins();
  await app.prompt();
  app.write({ [CONFIG]: '{ "checks": [] }' });
  await app.stops();
  app.write({ "a.txt": "the user's\n" });
  await app.prompt();
  app.write({ LICENSE: "theirs\n", NOTICE: "theirs\n" });
  expect(await app.blamed()).toEqual(["NOTICE"]);

  app.write({ NOTICE: "ours\n" });
  await app.stops();
  app.write({ [CONFIG]: '{ "checks": [], "protected": ["a.txt"] }' });
  await app.prompt();
  app.write({ "a.txt": "the agent's\n" });
  expect(await app.blamed()).toEqual(["a.txt"]);
});

test("a switch of branch is not the agent's work, and what it commits there is", async () => {
  const app = conversation();
  app.git("switch", "-qc", "other");
  app.commitWith(LONG_AGO, { "a.txt": "other\n" });
  app.git("switch", "-q", "main");
  app.commitWith(LONG_AGO, { NOTICE: "main\n" });
  app.write({ LICENSE: "the user's\n" });
  await app.begins();
  app.git("switch", "-q", "other");
  expect(await app.stops()).toBeNull();
  app.commitWith({ GIT_COMMITTER_EMAIL: "agent@example.com" }, { NOTICE: "the agent's\n" });
  expect(await app.blamed()).toEqual(["NOTICE"]);
});

test.each(["--rebase", "--no-rebase", "--no-commit"])("what a pull %s brings is not the agent's", async (flag) => {
  const app = conversation({ config: { checks: [], protected: ["LICENSE", "NOTICE", "a.txt"] } });
  const origin = join(scratch(), "origin");
  app.git("clone", "-q", ".", origin);
  app.git("remote", "add", "origin", origin);
  app.commitWith(LONG_AGO, { "a.txt": "the user's\n" });
  await app.begins();
  writeFiles(origin, { LICENSE: "a colleague's\n" });
  app.git("-C", origin, "-c", "user.name=C", "-c", "user.email=c@example.com", "commit", "-qam", "Theirs");
  app.commit({ NOTICE: "the agent's\n" });
  app.git("-c", "pull.rebase=false", "pull", "-q", "--no-edit", flag, "origin", "main");
  app.git("push", "-q", "origin", "HEAD:refs/heads/pushed");
  expect(await app.blamed()).toEqual(["NOTICE"]);
});

test("an amended commit, and the first of a repository, are the agent's", async () => {
  const app = conversation();
  await app.begins();
  app.write({ NOTICE: "the agent's\n" });
  app.git("commit", "-qa", "--amend", "-m", "Start");
  expect(await app.blamed()).toEqual(["NOTICE"]);

  app.git("update-ref", "-d", "HEAD");
  await app.begins();
  app.commit({ LICENSE: "the agent's\n" });
  expect(await app.blamed()).toEqual(["LICENSE"]);
});

test("it follows the agent into a subfolder, out of the repository and into a new worktree", async () => {
  const app = conversation();
  await app.begins();
  app.write({ LICENSE: "theirs\n", "sub/b.txt": "b\n" });
  for (const cwd of [join(app.dir, "sub"), app.home]) expect(await app.blamed({ cwd })).toEqual(["LICENSE"]);
  app.write({ LICENSE: "ours\n", sub: null });

  const cwd = join(app.root, "second");
  app.git("worktree", "add", "-q", cwd);
  writeFiles(cwd, { NOTICE: "theirs\n" });
  expect(await app.blamed({ cwd })).toEqual([join(cwd, "NOTICE")]);
  writeFiles(cwd, { NOTICE: "ours\n" });
  await app.stops({ cwd });
  await app.prompt({ cwd });
  app.write({ LICENSE: "the user's, meanwhile\n" });
  expect(await app.stops({ cwd })).toBeNull();
});

test("where it did not see the start, it says so once and judges from there", async () => {
  const app = conversation();
  app.write({ LICENSE: "whose?\n" });
  expect(await app.stops()).toEqual({ systemMessage: expect.stringContaining("only from now on") });
  expect(await app.stops()).toBeNull();
  app.write({ NOTICE: "theirs\n" });
  expect(await app.blamed()).toEqual(["NOTICE"]);
});

test("it is silent for subagents, inside a run and outside a repository", async () => {
  const app = conversation();
  mkdirSync(join(app.home, "stray/.git"), { recursive: true });
  const worktree = join(app.root, "worktree");
  app.git("clone", "-q", ".", worktree);
  app.write({ [join(worktree, ".git/gaffer-worktree")]: "" });
  for (const cwd of [app.home, join(app.home, "stray"), worktree]) expect(await app.stops({ cwd })).toBeNull();
  expect(existsSync(join(app.env.GAFFER_HOME, "checks"))).toBe(false);

  await app.begins();
  app.write({ LICENSE: "theirs\n" });
  expect(await app.send("SubagentStop")).toBeNull();
  await app.prompt({ agent_id: "a" });
  await app.prompt({ prompt: "<task-notification>\n<status>completed</status>" });
  expect(await app.stops({ background_tasks: [{ type: "subagent" }] })).toBeNull();
  expect(await app.stops({}, { env: { GAFFER_INSIDE_RUN: "1" } })).toBeNull();
  expect(await app.blamed({ background_tasks: [{ type: "shell" }] })).toEqual(["LICENSE"]);
});

test("with nothing changed it does not load zod", async () => {
  const app = conversation();
  const probe = join(app.root, "probe.cjs");
  app.write({ [probe]: 'process.on("exit", () => console.log("__zod_globalConfig" in globalThis));' });
  await app.begins();
  const loadsZod = async () => {
    const input = JSON.stringify({ session_id: "c", cwd: app.dir, hook_event_name: "Stop" });
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` };
    return (await app.start(["check", "--hook", "claude"], { input, env }).done).stdout.endsWith("true\n");
  };
  expect(await loadsZod()).toBe(false);
  app.write({ "a.txt": "b\n" });
  expect(await loadsZod()).toBe(true);
});

test("bad input and a bad config let the agent go, and tell the user why", async () => {
  const app = conversation();
  const failed = (cause) => ({ systemMessage: expect.stringMatching(new RegExp(`not checked.*${cause}`)) });
  expect(await app.raw("{")).toEqual(failed("not a JSON object"));
  expect(await app.stops({ session_id: 1 })).toEqual(failed("session_id"));
  expect(await app.stops({ cwd: "." })).toEqual(failed("cwd"));
  expect(await app.stops({}, { host: "emacs" })).toEqual(failed("no such host"));
  expect(await app.stops({}, { env: { GAFFER_HOOK_SECONDS: "soon" } })).toEqual(failed("GAFFER_HOOK_SECONDS"));
  app.write({ [CONFIG]: '{ "chekcs": [] }' });
  await app.begins();
  app.write({ "a.txt": "b\n" });
  expect(await app.stops()).toEqual(failed("repo/.gaffer/config.json.*chekcs"));
  expect(await app.stops()).toBeNull();
});

test("a check that never ends is stopped at the deadline", async () => {
  const app = conversation({ config: { checks: ["sleep 1000"] }, env: { GAFFER_HOOK_SECONDS: "2" } });
  await app.begins();
  app.write({ "a.txt": "b\n" });
  expect(await app.stops()).toEqual({ systemMessage: expect.stringContaining("out of time after 2 seconds") });
  expect(await app.stops()).toBeNull();
});

test("the reason is bounded, gives an output once, and names no way to waive a finding", () => {
  const output = `FAIL \u001b[31m${"試".repeat(9000)}\nFull output: /log`;
  const finding = (_, n) => ({ file: `t${n}.js`, message: "試".repeat(900), remedy: "Use `--accept ID`.", output });
  const reason = reasonToGoOn(Array.from({ length: 50 }, finding));
  expect(Buffer.byteLength(reason)).toBeLessThan(10_000);
  expect(reason.match(/FAIL|Full output: \/log|and \d+ more|--accept|\[31m/g)).toEqual([
    "and 47 more",
    "FAIL",
    "Full output: /log",
  ]);
});
