import { afterEach, expect, test, vi } from "vitest";
import { loadConfig, parseLimits } from "../../src/config/load.js";
import { configSchema } from "../../src/config/schema.js";
import { nearest } from "../../src/system/nearest.js";
import { scratch, writeFiles } from "../support/repo.js";
import { refusal } from "../support/user-files.js";

// The real folder depends on the platform and on the home of whoever runs the tests.
vi.mock("../../src/system/locations.js", () => ({ userConfigDir: () => process.env.TEST_CONFIG_DIR }));
afterEach(() => vi.unstubAllEnvs());

function load(project, { user = null, flags } = {}) {
  const root = scratch();
  const text = (config) => (config === null || typeof config === "string" ? config : JSON.stringify(config));
  writeFiles(root, { ".gaffer/config.json": text(project), "user/config.json": text(user) });
  vi.stubEnv("TEST_CONFIG_DIR", `${root}/user`);
  return loadConfig(root, flags);
}

test.each([null, "", "// nothing yet\n", '{ "$schema": "x", /* a */ "checks": null, }', "```json\n{}\n```\n"])(
  "%j gives the defaults",
  (text) => expect(load(text)).toEqual(configSchema.parse({})),
);

test("flags go over the repo's file, and that over the user's, key by key", () => {
  const config = load(
    {
      workers: 4,
      checks: [],
      limits: { fixes: 5 },
      agents: { b: { command: ["b"] } },
      roles: { scout: { agent: "b" } },
    },
    {
      user: {
        workers: 9,
        checks: ["make"],
        hud: { preset: "full" },
        limits: { repairs: 7, fixes: 1, costUsd: 3 },
        agents: { a: { command: ["a"] } },
        roles: { critic: { agent: "a" } },
      },
      flags: { workers: undefined, limits: { costUsd: 8, repairs: undefined } },
    },
  );
  expect(config).toMatchObject({ workers: 4, checks: [], hud: { preset: "full" } });
  expect(config.limits).toMatchObject({ repairs: 7, fixes: 5, costUsd: 8, pivots: 1 });
  expect([Object.keys(config.agents), Object.keys(config.roles).sort()]).toEqual([
    ["a", "b"],
    ["critic", "scout"],
  ]);
});

test("a model stays with the agent that it was chosen for", () => {
  const chosen = { agent: "codex", model: "big" };
  expect(load(chosen, { flags: { agent: "claude" } }).model).toBeUndefined();
  expect(load(chosen, { flags: { agent: "codex" } }).model).toBe("big");
});

test("Windows paths work however their backslashes are typed, and real escapes stay escapes", () => {
  const config = load(String.raw`{
    "protected": ["src\new\a.js", "src\tests\run.js", "docs\\old", ".\users\caf\u00e9", "dist\"],
    "packPaths": "C:\team\new",
    "checks": ["node scripts\test.js", "cd a\ntest -f b.txt", "printf \"a\tb\""],
    "agents": { "a": { "command": ["C:\tools\node.exe", "bin\new.mjs", "a()\nb.c()"], "env": { "PORT": 80 } } }
  }`);
  expect(config.protected).toEqual(["src/new/a.js", "src/tests/run.js", "docs/old", "users/café", "dist"]);
  expect(config.packPaths).toEqual(["C:/team/new"]);
  expect(config.checks).toEqual(["node scripts\\test.js", "cd a\ntest -f b.txt", 'printf "a\tb"']);
  expect(config.agents.a).toMatchObject({
    command: ["C:\\tools\\node.exe", "bin\\new.mjs", "a()\nb.c()"],
    env: { PORT: "80" },
  });
});

test("what can mean only one thing is taken so", () => {
  const config = load('{\n\u00a0\u00a0"checks":\u00a0"npm\u00a0test", "workers": "3", "onFailure": "Ask" }');
  expect(config).toMatchObject({ checks: ["npm test"], workers: 3, onFailure: "ask" });
});

test.each([
  ['{\n"chekcs": []}', /config\.json, line 2: Unknown key "chekcs"\.\nDid you mean "checks"/],
  ['{"limits": {\n\n"cost_usd": 1}}', /line 3: Unknown key "cost_usd" in limits[\s\S]*"costUsd"/],
  ['{"roles": {"reveiwer": {}}}', /reveiwer[\s\S]*"reviewer"/],
  ['{"agents": {"a": {"comand": []}}}', /"comand" in agents\.a[\s\S]*"command"/],
  ['{"repairs": 1}', /Move it inside "limits"/],
  ['{"__proto__": {}}', /Unknown key "__proto__"/],
  ['{"checks": ["a"],\n"checks": []}', /line 2: The key "checks" is given twice, here and on line 1/],
  ['{"workers": "many"}', /must be a whole number from 1 to 256, not "many"\.\nFor example: "workers": 2/],
  ['{"limits": {"costUsd": 0}}', /"limits\.costUsd" must be a number above 0/],
  ['{"checks": [\ntrue]}', /line 2: "checks\[0\]" must be text[\s\S]*\["npm test"\]/],
  ['{"agents": {"a": {"command": "node a.js"}}}', /must be a list[\s\S]*\["node", "agent\.mjs"\]/],
  ['{"hud": {"preset": "ful"}}', /one of minimal, focused, full[\s\S]*Did you mean "full"/],
  ['{"carry": ["a",\n"a/../../b"]}', /line 2: .* leaves the repo/],
  [String.raw`{"protected": ["C:\temp"]}`, /leaves the repo/],
  ['{"agent": "a"\n"model": "b"}', /line 2: This is not valid JSON[\s\S]*comma/],
  ["[]", /The file must be an object/],
  ["[".repeat(99), /nested/],
])("%j is refused", (text, message) => expect(refusal(() => load(text))).toMatch(message));

test("a bad flag is refused too", () => {
  expect(refusal(() => load(null, { flags: { workers: Number.NaN } }))).toMatch(/options.*"workers".*not NaN/);
});

test("--limit gives only the limits that it names", () => {
  expect(parseLimits(["repairs=0", "cost-usd = 2.5", "tokens=1e6"])).toEqual({ repairs: 0, costUsd: 2.5, tokens: 1e6 });
  expect(refusal(() => parseLimits(["repiars=1"]))).toMatch(/repiars[\s\S]*"repairs"/);
  for (const pair of ["repairs", "repairs=", "repairs=-1", "repairs=1.5", "costUsd=1,5", "minutes=0", "tokens=1e999"]) {
    expect(refusal(() => parseLimits([pair]))).toMatch(/For example: --limit \w+=\d/);
  }
});

test("nearest suggests only what is close", () => {
  const known = ["checks", "costUsd", "carry"];
  expect(["CHEKCS", "cost", "zebra", ""].map((word) => nearest(word, known))).toEqual([
    "checks",
    "costUsd",
    undefined,
    undefined,
  ]);
});
