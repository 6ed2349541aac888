import { project } from "../support/project.js";

export const MATH = "exports.half = (n) => n / 2;\nexports.double = (n) => n * 2;\n";
export const BROKEN = { "src/math.js": MATH.replace("n * 2", "n * 3") };
export const HALVES = 'test("halves", () => assert.equal(math.half(8), 4));';
export const DOUBLES =
  'test("doubles", () => {\n  assert.equal(math.double(0), 0);\n  assert.equal(math.double(4), 8);\n});';
export const TEST = "test/math.test.js";

export const tests = (...lines) => ({
  [TEST]: [
    'const { test } = require("node:test");',
    'const assert = require("node:assert");',
    'const math = require("../src/math.js");',
    ...lines,
    "",
  ].join("\n"),
});
export const manifest = (scripts) => ({ "package.json": JSON.stringify({ name: "shop", scripts }) });
export const FILES = { ...manifest({ test: "node --test" }), "src/math.js": MATH, ...tests(HALVES, DOUBLES) };

/** A small Node project. `check` gives the report, and each finding as "severity rule" under `found`. */
export function shop({ files, config } = {}) {
  const box = project({ files: { ...FILES, ...files }, config });
  async function check(args = [], options = {}) {
    const { report, ...result } = await box.start(["check", "--json", ...args], options).done;
    return { ...result, ...report, found: report?.findings.map(({ severity, rule }) => `${severity} ${rule}`) };
  }
  return { ...box, check };
}
