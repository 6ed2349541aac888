// Runs the steps of action.yml as GitHub's runner would, in a clone like that of actions/checkout.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { scratch } from "../support/repo.js";
import { HARMLESS, HIDDEN_BREAK, wordsProject } from "./support.js";

const ACTION = parse(readFileSync("action.yml", "utf8"));
const NONE = "0".repeat(40);

/** `main` has moved on since `feature` left it, and GitHub has merged the two. */
function forge(change = HARMLESS) {
  const app = wordsProject();
  const fork = app.commit({ "a.txt": "1" });
  app.git("switch", "-qc", "feature");
  const [first, tip] = [app.commit(change), app.commit({ "b.txt": "1" })];
  app.git("switch", "-q", "main");
  const main = app.commit({ "a.txt": "2" });
  app.git("switch", "-q", "--detach");
  app.git("merge", "-q", "--no-edit", "feature");
  app.git("update-ref", "refs/pull/1/merge", "HEAD");
  return { ...app, fork, first, tip, main };
}

/** Leaves out the build, since the tests have built already. */
async function play(app, name, ref, { event, inputs, checkout = ref, steps = ["base", "check"] } = {}) {
  const temp = scratch();
  const dir = join(temp, "work");
  mkdirSync(dir);
  const git = (...args) => execFileSync("git", args, { cwd: dir, encoding: "utf8", stdio: "pipe" }).trim();
  git("init", "-q");
  git("remote", "add", "origin", pathToFileURL(app.dir).href);
  git(
    "fetch",
    "-q",
    "--depth=1",
    "origin",
    `${checkout}:${checkout.replace(/^refs\/(heads)?/, "refs/remotes/origin/").replace("//", "/")}`,
  );
  git("checkout", "-q", "--detach", "FETCH_HEAD");
  const defaults = Object.fromEntries(Object.entries(ACTION.inputs).map(([key, input]) => [key, input.default]));
  const context = {
    inputs: { ...defaults, ...inputs },
    github: { event: { repository: { default_branch: "main" }, ...event } },
    steps: {},
  };
  const filled = (text) =>
    text.replace(/\$\{\{ (\S+) \}\}/g, (_, path) => path.split(".").reduce((at, key) => at?.[key], context) ?? "");
  const env = {
    ...app.env,
    GITHUB_EVENT_NAME: name,
    GITHUB_REF: ref,
    GITHUB_SHA: app.git("rev-parse", ref),
    GITHUB_ACTION_PATH: resolve("."),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    GITHUB_OUTPUT: join(temp, "output"),
    RUNNER_TEMP: temp,
  };
  let result;
  for (const step of ACTION.runs.steps.filter(({ id }) => steps.includes(id))) {
    writeFileSync(env.GITHUB_OUTPUT, "");
    const own = Object.fromEntries(Object.entries(step.env).map(([key, value]) => [key, filled(value)]));
    result = await promisify(execFile)("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
      cwd: join(dir, filled(step["working-directory"])),
      env: { ...env, ...own },
    }).catch((error) => error);
    const lines = readFileSync(env.GITHUB_OUTPUT, "utf8").split("\n").filter(Boolean);
    context.steps[step.id] = { outputs: Object.fromEntries(lines.map((line) => line.split("="))) };
    if (result.code) break;
  }
  return {
    code: result.code ?? 0,
    log: result.stdout + result.stderr,
    base: context.steps.base.outputs.commit,
    verdict: filled(ACTION.outputs.verdict.value),
    read: (path) => readFileSync(join(dir, path), "utf8"),
    git,
  };
}

test("no script has an expression in it", () => {
  for (const { run } of ACTION.runs.steps) expect(run).not.toContain("${{");
});

test("a pull request that hides a failure fails, with a summary and SARIF, and fetches only its target", async () => {
  const app = forge(HIDDEN_BREAK);
  const event = { pull_request: { base: { sha: app.fork } } };
  const job = await play(app, "pull_request", "refs/pull/1/merge", { event });
  expect(job).toMatchObject({ code: 1, verdict: "BLOCK", base: app.main });
  expect(job.log).toMatch(/^::stop-commands::(\S+)\n[\s\S]*Skipped test[\s\S]*\n::\1::\n/);
  expect(job.read("../summary")).toContain(`3 files changed since ${app.main.slice(0, 7)}.`);
  expect(JSON.parse(job.read("gaffer.sarif")).runs[0].results[0].ruleId).toBe("tamper/skipped");
  expect(job.git("rev-parse", "--is-shallow-repository")).toBe("true");
});

test("a pushed branch is judged from its fork, and inputs stay text", async () => {
  const app = forge();
  const inputs = {
    checks: "test -f 'b.txt'\n\necho \"$HOME\" 'a  b'\n",
    sarif: "$(touch x) `y`.sarif",
    strict: "true",
  };
  const job = await play(app, "push", "refs/heads/feature", { event: { before: app.first }, inputs });
  expect(job).toMatchObject({ code: 0, verdict: "PASS" });
  expect(job.log).toContain("✓ test -f 'b.txt'");
  expect(job.log).toContain('✓ echo "$HOME"');
  expect(JSON.parse(job.read(inputs.sarif)).runs[0].properties.base).toBe(app.fork);
});

test("each event finds its base in a shallow clone", async () => {
  const app = forge();
  app.git("tag", "v1", app.base);
  const forkOf = async (name, ref, options) => {
    const job = await play(app, name, ref, { ...options, steps: ["base"] });
    expect(job.code, job.log).toBe(0);
    const isParent = job.git("cat-file", "commit", "HEAD").includes(`parent ${job.base}`);
    return isParent ? job.base : job.git("merge-base", "HEAD", job.base);
  };
  const [merge, main, feature] = ["refs/pull/1/merge", "refs/heads/main", "refs/heads/feature"];
  const pull = { pull_request: { base: { sha: app.main } } };
  expect(await forkOf("pull_request", merge, { event: pull, checkout: feature })).toBe(app.fork);
  expect(await forkOf("merge_group", merge, { event: { merge_group: { base_sha: app.main } } })).toBe(app.main);
  expect(await forkOf("push", main, { event: { before: app.base } })).toBe(app.base);
  expect(await forkOf("push", main, { event: { before: app.tip } })).toBe(app.fork);
  expect(await forkOf("push", feature, { event: { before: NONE } })).toBe(app.fork);
  expect(await forkOf("workflow_dispatch", feature, { inputs: { base: "v1" } })).toBe(app.base);
  expect(await forkOf("workflow_dispatch", feature, { inputs: { base: "origin/main" } })).toBe(app.fork);
  expect(await forkOf("workflow_dispatch", feature, { inputs: { base: "HEAD~1" } })).toBe(app.first);
  const firstPush = await play(app, "push", main, { event: { before: NONE } });
  expect(firstPush).toMatchObject({ code: 0, log: expect.stringContaining("2 of 2 tests passed") });
});

test("what cannot be judged fails, and says why", async () => {
  const app = forge();
  for (const [name, inputs, why] of [
    ["pull_request_target", {}, "Use pull_request."],
    ["push", { base: "relase" }, "could not be fetched"],
    ["push", { base: "--help" }, "Set the input 'base'"],
    ["push", { strict: "yes" }, "Set the input 'strict'"],
    ["push", { sarif: "nowhere/a.sarif" }, "cannot be written"],
  ]) {
    const job = await play(app, name, "refs/heads/feature", { inputs });
    expect(job).toMatchObject({ code: 2, verdict: "", log: expect.stringContaining(why) });
  }
});
