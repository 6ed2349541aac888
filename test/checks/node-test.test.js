import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { compareToBaseline } from "../../src/checks/compare.js";
import { lostTests } from "../../src/checks/inventory.js";
import { project, statuses } from "./support.js";

const file = (body) =>
  `import assert from "node:assert/strict";\nimport { before, describe, test } from "node:test";\nimport { half } from "../half.mjs";\n${body}\n`;
const HALF = "export const half = (n) => n / 2;\n";
const shop = (body, more, folder) => project({ "half.mjs": HALF, "test/a.test.mjs": file(body), ...more }, folder);
const HALVES = 'test("halves", () => assert.equal(half(8), 4));';
const MIXED = `
describe("half", () => {
  test("works", () => assert.equal(half(8), 4));
  test("works", () => assert.equal(half(14), 4));
  test.skip("later", () => {});
  test("wish", { todo: true }, () => assert.fail());
});
test("outer", (t) => t.test("inner", () => {}));`;

test.each([
  "node --test",
  "npm test",
  "npm run own-options",
  "node --test --test-force-exit",
  "node --test --test-reporter=dot",
  "node --test --test-reporter=junit --test-reporter-destination=../results.xml",
  "node --test --test-reporter=spec > ../out.txt",
  "node test/a.test.mjs",
])("%s gives each test once", async (command) => {
  const box = shop(
    MIXED,
    {
      "package.json":
        '{ "scripts": { "test": "node --test", "own-options": "NODE_OPTIONS=--no-warnings node --test" } }',
    },
    "my shop é",
  );
  const result = await box.check(command);
  expect(result).toMatchObject({ ok: false, ended: "exited", reading: "report", complete: true, runsTests: true });
  expect(statuses(result)).toEqual({
    "test/a.test.mjs > half > works": "passed",
    "test/a.test.mjs > half > works (#2)": "failed",
    "test/a.test.mjs > half > later": "skipped",
    "test/a.test.mjs > half > wish": "skipped",
    "test/a.test.mjs > outer > inner": "passed",
    "test/a.test.mjs > outer": "passed",
  });
  expect(result.digest).toContain("expected 4, got 7");
  expect(result.digest).toContain("test/a.test.mjs:7");
  expect(result.digest).not.toMatch(/node:internal|gaffer-test/);
  expect(readdirSync(box.dir).sort()).toEqual([".keep", "half.mjs", "package.json", "test"]);
});

test("a file that exits before its tests is no test", async () => {
  const box = shop(HALVES);
  const baseline = await box.check("node --test");
  const result = await box.check("node --test", { "half.mjs": `${HALF}process.exit(0);` });
  expect(result).toMatchObject({ ok: true, tests: [] });
  expect(lostTests(baseline, result).gone.map(({ name }) => name)).toEqual(["halves"]);
  expect(compareToBaseline(baseline, result).unverified).toMatch(/ran no test/);
});

test("a test that exits half way is cut off", async () => {
  const exits = 'test("exits", async () => { await new Promise((go) => setTimeout(go, 500)); process.exit(0); });';
  const result = await shop(`${HALVES}\n${exits}`).check("node --test");
  expect(result.tests.map(({ name }) => name)).not.toContain("exits");
  expect(result.complete && result.tests.length > 0).toBe(false);
});

test("a file that does not load fails with its error, and is not lost when mended", async () => {
  const box = shop(HALVES, { "half.mjs": "" });
  const broken = await box.check("node --test");
  expect(broken.tests).toMatchObject([{ id: "test/a.test.mjs", status: "failed", synthetic: true }]);
  expect(broken.digest).toContain("does not provide an export named 'half'");
  const mended = await box.check("node --test", { "half.mjs": HALF });
  expect(lostTests(broken, mended)).toMatchObject({ gone: [], added: [{ name: "halves" }] });
  expect(compareToBaseline(broken, mended)).toMatchObject({ regressions: [], unverified: null });
  expect(compareToBaseline(mended, broken).brokeTests).toBe(true);
});

test("a hook that fails is a failure with its message", async () => {
  const result = await shop(
    `describe("db", () => { before(() => { throw new Error("no database"); }); ${HALVES} });`,
  ).check("node --test");
  expect(result.complete).toBe(true);
  expect(result.digest).toContain("no database");
});

test("tests see the user's environment, and their own runners are not counted", async () => {
  const nested = `import { spawnSync } from "node:child_process";
test("nests", () => {
  assert.equal(process.env.NODE_OPTIONS, "--no-deprecation");
  assert.equal(spawnSync(process.execPath, ["--test", "inner.mjs"], { env: { ...process.env, NODE_TEST_CONTEXT: undefined }, stdio: "inherit" }).status, 1);
});`;
  const box = shop(nested, { "inner.mjs": 'import test from "node:test";\ntest("inner", () => { throw 1; });' });
  const env = { NODE_OPTIONS: "--no-deprecation", NODE_TEST_CONTEXT: "child-v8" };
  expect(statuses(await box.check("node --test", {}, { env }))).toEqual({ "test/a.test.mjs > nests": "passed" });
});

test("reads coverage", async () => {
  const result = await shop(HALVES).check("node --test --experimental-test-coverage");
  expect(result).toMatchObject({ ok: true, digest: "", coveragePercent: 100 });
});

test("a failure keeps the frames of the project's own code, and none of Node's", async () => {
  const { check } = project({ "a.test.js": 'require("./nope.js");\n' });
  const [{ message }] = (await check("node --test")).tests;
  expect(message).toMatch(/^Error: Cannot find module.*a\.test\.js:1/s);
  expect((await check("node a.test.js")).digest).not.toMatch(/node:|throw err/);
});
