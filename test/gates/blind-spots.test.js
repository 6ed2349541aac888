import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { unplannedBreaking } from "../../src/gates/api.js";
import { locate } from "../../src/stages/citations.js";
import { project } from "../support/project.js";
import { diffOf } from "../support/snapshot.js";
import { gatedProject } from "../support/trial.js";
import { NO_LADDER } from "../support/words.js";

const SOURCE = "exports.half = (n) => n / 2;\n";
const BROKEN = SOURCE.replace("2", "4");
const HEAD =
  'const { it } = require("node:test");\nconst { equal } = require("node:assert");\nconst math = require("../lib/math.js");\n';
const HALVES = 'it("halves", () => equal(math.half(8), 4));\n';
const WEAKENED = HALVES.replace("4", "2");

async function gated(file, tests) {
  const repo = await gatedProject({ "lib/math.js": SOURCE, [file]: HEAD + tests }, { checks: [`node --test ${file}`] });
  onTestFinished(repo.close);
  return repo;
}

test("a file that the runner finds tests in is part of the harness, whatever its name", async () => {
  const { judge } = await gated("lib/math.unit.js", HALVES);
  const { verdict } = await judge([{ "lib/math.js": BROKEN, "lib/math.unit.js": HEAD + WEAKENED }]);
  expect(verdict.rejection).toMatchObject({ gate: "tamper", detail: expect.stringContaining("halves") });
});

test("code may not skip a test that was written first into an old file", async () => {
  const { judge } = await gated("test/math.test.js", HALVES);
  const tester = { "test/math.test.js": `${HEAD}${HALVES}it("thirds", (t) => equal(math.third(9, t), 3));\n` };
  const third = (body) => judge([{ "lib/math.js": `${SOURCE}exports.third = (n, t) => ${body};\n` }], { tester });
  expect((await third("(t.skip(), 3)")).verdict.rejection?.detail).toContain("thirds is now skipped");
  expect((await third("n / 3")).verdict.kind).toBe("accepted");
});

test("a tester that writes over the old tests is sent back, before they are frozen", async () => {
  const { judge } = await gated("test/math.test.js", HALVES + HALVES.replace("halves", "divides"));
  const tester = { "test/math.test.js": `${HEAD}it("thirds", () => equal(math.third(9), 3));\n` };
  await expect(judge([{ "lib/math.js": BROKEN }], { tester })).rejects.toThrow(/removed or skipped existing tests/);
});

const rewriting = (files, changes) => {
  const repo = project({
    files: { "lib/math.js": SOURCE, ...files },
    config: { checks: [], limits: { ...NO_LADDER, iterations: 1 } },
    roles: { worker: ({ write }) => write(changes) },
  });
  const task = { id: "math", goal: "Rework it", files: Object.keys(changes), checks: ["test -f lib/math.js"] };
  return async (...args) => (await repo.runPlan([task], ...args)).report;
};

test("a weakened test does not satisfy --check", async () => {
  const run = rewriting(
    { "e2e/math.test.js": HEAD + HALVES },
    { "lib/math.js": BROKEN, "e2e/math.test.js": HEAD + WEAKENED },
  );
  const report = await run("--check", "node --test e2e/math.test.js");
  expect(report.status).toBe("BLOCKED");
  expect(JSON.stringify(report)).toContain("halves fails as it was written");
});

test("taking a guard out is reviewed, however small the change", async () => {
  const guarded = SOURCE.replace("n / 2", "{\n  if (!user.permissions.half) throw new Error();\n  return n / 2;\n}");
  const { reviews } = await rewriting({ "lib/math.js": guarded }, { "lib/math.js": SOURCE })();
  expect(reviews).toHaveLength(3);
});

test.each([
  ["b/lib/math.js", "lib/math.js"],
  ["math.js", "lib/math.js"],
  ["index.js", null],
  ["src/math.js", null],
])("a finding in %s is placed at %s", async (cited, path) => {
  const { before } = diffOf({ "lib/math.js": SOURCE, "lib/index.js": "1", "web/index.js": "1" }, {});
  expect(await locate(before, cited, 1)).toBe(path);
});

test("declaring that an export goes does not also approve a change of schema", () => {
  const changes = {
    breaking: [{ file: "lib/math.js", name: "half", before: "half(n)", after: null, isPublic: true, usedBy: [] }],
    sensitive: [{ kind: "schema", file: "db/002.sql", what: "drops users" }],
  };
  const asked = (...breaking) => unplannedBreaking({ breaking, files: [] }, changes, []).map(({ key }) => key);
  expect(asked("Removes half")).toEqual(["rfc:schema:db/002.sql"]);
  expect(asked("Removes half", "Drops the users table")).toEqual([]);
});

test.each([
  ["half", null, "Removes half", true],
  ["half", null, "`half` is no more", true],
  ["half", null, "half", true],
  ["half", "half(n, m)", "half takes a second argument", true],
  ["Cart.total", "total(tax)", "cart.total() needs the tax", true],
  ["Cart.total", null, "Drops Cart::total", true],
  ["Cart.constructor", "constructor(id)", "Cart needs an id", true],
  ["status", "status(a, b)", "res.status takes two arguments", true],
  ["default", "function math(a, b)", "lib/math.js takes two arguments", true],
  ["half", null, "Removes third", false],
  ["half", null, "Reworks the maths API", false],
  ["half", null, "Sums are rounded half up", false],
  ["math", "math(a)", "Reworks lib/math.js", false],
  ["default", null, "Removes the default currency", false],
  ["Cart.clear", null, "Removes Cart.total", false],
  ["Cart.clear", null, "Cart now rounds", false],
  ["Cart", null, "Removes Cart.total", false],
  ["Order.total", null, "Removes Cart.total", false],
])("that %s becomes %s is covered by the declaration %j: %s", (name, after, declared, isCovered) => {
  const breaking = [{ file: "lib/math.js", name, before: `${name}(n)`, after, isPublic: true, usedBy: [] }];
  const asked = unplannedBreaking({ breaking: [declared], files: [] }, { breaking, sensitive: [] }, []);
  expect(asked.map(({ key }) => key)).toEqual(isCovered ? [] : [`rfc:export:lib/math.js:${name}:${after ?? ""}`]);
});

test("a declaration in words does not cover a change of schema", () => {
  const changes = { breaking: [], sensitive: [{ kind: "schema", file: "db/002.sql", what: "drops users" }] };
  expect(unplannedBreaking({ breaking: ["Sums are rounded"], files: [] }, changes, [])).toHaveLength(1);
});

test.each([
  ["Renames the author field", 1],
  ["Stops assigning owners", 1],
  ["Changes authorization", 0],
  ["Needs a new sign-in", 0],
])("the declaration %j leaves %i changes of the login flow to ask about", (declared, count) => {
  const changes = { breaking: [], sensitive: [{ kind: "auth", file: "src/guard.js", what: "drops a check" }] };
  expect(unplannedBreaking({ breaking: [declared] }, changes, [])).toHaveLength(count);
});

test("a hook's output is masked before it is cut", async () => {
  const { folder, judge, close } = await gatedProject({ "lib/math.js": SOURCE }, { checks: [] });
  onTestFinished(close);
  const secret = "Zq8Lm3Xv7Rt1Kp9Wn4Yc6Df2Hj5Bs0Ae3GuT";
  const hooks = join(folder, "repo/.git/hooks");
  mkdirSync(hooks, { recursive: true });
  writeFileSync(
    join(hooks, "pre-commit"),
    `#!/bin/sh\ntest -f .git/gaffer-worktree || exit 0\ngit diff --cached --quiet && exit\necho ghp_${secret} ${".".repeat(1445)}\nexit 1\n`,
    {
      mode: 0o755,
    },
  );
  const { detail } = (await judge([{ "lib/math.js": BROKEN }])).verdict.rejection;
  expect(detail).toContain("hooks");
  expect(detail).not.toContain(secret.slice(-12));
});
