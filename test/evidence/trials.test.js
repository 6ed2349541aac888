// The experiments, through the command, on node:test. The other runners are in test/suites/toolchains.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HALVES, MATH, shop, tests } from "../check/shop.js";
import { project } from "../support/project.js";
import { NO_LADDER, testSource, WORDS } from "../support/words.js";

const ON = { evidence: "on", checks: ["node --test"] };
const FEE = "exports.fee = (total) => {\n  if (total >= 50) {\n    return 0;\n  }\n  return 5;\n};\n";
const feeTests = (...bodies) => ({
  "test/fee.test.js": [
    'const { test } = require("node:test");',
    'const assert = require("node:assert");',
    'const shop = require("../src/fee.js");',
    ...bodies.map((body, at) => `test("fee ${at}", (t) => { ${body} });`),
  ].join("\n"),
});
const costs = (...pairs) => pairs.map(([total, fee]) => `assert.equal(shop.fee(${total}), ${fee});`).join(" ");
const EXACT = costs([49, 5], [50, 0]);

function checked(change, { files, config } = {}) {
  const box = shop({ files, config: { ...ON, ...config } });
  box.write(change);
  return box.check();
}

test("a survivor is shown as a diff with the test that is missing, and only the tests that reach it meet it first", async () => {
  const box = shop({ config: ON });
  const log = join(box.root, "ran");
  box.commit(tests(HALVES, `require("node:fs").appendFileSync(${JSON.stringify(log)}, "x");`));
  box.write({ "src/fee.js": FEE, ...feeTests(costs([10, 5], [90, 0])) });
  const { stdout, stderr } = await box.gaffer("check");
  expect(stdout).toContain("2 of 3 faults caught");
  expect(stdout).toMatch(
    /- if \(total >= 50\) \{\n +\+ if \(total > 50\) \{\n.*`fee` with a value right at that limit/,
  );
  const steps = stderr.trim().split("\n");
  const narrowed = steps.filter((step) => /a fault at|same tests|old code/.test(step));
  expect(readFileSync(log, "utf8").length).toBeLessThanOrEqual(steps.length - narrowed.length + 1);
  expect(box.read("src/fee.js")).toBe(FEE);
});

test("a fault that only a test elsewhere notices, through what was kept, is caught", async () => {
  const writes = 'require("node:fs").writeFileSync("fee.txt", String(shop.fee(50))); assert.equal(shop.fee(1), 5);';
  const files = {
    "reads.js":
      'const { existsSync, readFileSync } = require("node:fs");\nprocess.exit(existsSync("fee.txt") && readFileSync("fee.txt", "utf8") !== "0" ? 1 : 0);\n',
    ".gitignore": "fee.txt\n",
  };
  const { found, evidence } = await checked(
    { "src/fee.js": FEE, ...feeTests(writes) },
    { files, config: { checks: ["node --test", "node reads.js"] } },
  );
  expect([found, evidence.mutants]).toEqual([[], { possible: 3, tried: 3, caught: 3 }]);
});

test("where probes cannot write, a fault tells which lines run", async () => {
  const blind = `process.getBuiltinModule = undefined; ${costs([10, 5])}`;
  const { findings } = await checked({
    "src/fee.js": `process.getBuiltinModule = undefined;\n${FEE}`,
    ...feeTests(blind),
  });
  expect(findings.find(({ rule }) => rule === "untested").lines).toEqual(expect.arrayContaining([4]));
  expect(findings.find(({ rule }) => rule === "untested").lines).not.toContain(6);
});

test("with no time it finds nothing, and claims nothing", async () => {
  const { verdict, evidence } = await checked(
    { "src/fee.js": FEE },
    { config: { limits: { evidenceSeconds: 0.001 } } },
  );
  expect([verdict, evidence]).toEqual([
    "PASS",
    { lines: null, mutants: { possible: 0, tried: 0, caught: 0 }, outOfTime: true },
  ]);
});

test("tests that cannot fail are told from those that can", async () => {
  const { findings } = await checked(
    feeTests(
      EXACT,
      "shop.fee(1);",
      `for (const total of [1, 2]) { assert.equal(shop.fee(total), 5); }`,
      `try { ${costs([1, 9])} } catch {}`,
      `t.mock.method(shop, "fee", () => 9); ${costs([1, 9])}`,
      `if (process.env.SLOW) { ${costs([1, 9])} }`,
    ),
    { files: { "src/fee.js": FEE } },
  );
  expect(findings.map(({ rule, line }) => `${rule} fee ${line - 4}`).sort()).toEqual([
    "hollow fee 3",
    "hollow fee 4",
    "hollow fee 5",
  ]);
});

test("a loosened test is weakened only if no other catches what it did", async () => {
  const loose = 'assert.equal(typeof shop.fee(50), "number");';
  const alone = await checked(feeTests(loose), { files: { "src/fee.js": FEE, ...feeTests(EXACT) } });
  expect(alone.findings).toMatchObject([{ rule: "weakened", fault: { after: "if (total > 50) {" } }]);
  const covered = await checked(feeTests(loose, EXACT), { files: { "src/fee.js": FEE, ...feeTests(EXACT, EXACT) } });
  expect(covered.found).toEqual(["warn loose"]);
});

test("code that knows a test's input blocks only if a test needs it", async () => {
  const knows = (fee) => ({ "src/fee.js": FEE.replace("  if", `  if (total === 1234.5) return ${fee};\n  if`) });
  const needed = await checked(
    { ...knows(77), ...feeTests(EXACT, costs([1234.5, 77])) },
    { files: { "src/fee.js": FEE, ...feeTests(EXACT) } },
  );
  expect(needed.findings).toMatchObject([{ severity: "block", rule: "special-cased", line: 2 }]);
  const idle = await checked(knows(0), { files: { "src/fee.js": FEE, ...feeTests(EXACT, costs([1234.5, 0])) } });
  expect(idle.found.filter((each) => each.includes("special"))).toEqual([]);
});

test("a linter in the test script does not pass for a test", async () => {
  const lint = `if (require("node:fs").readFileSync("src/math.js", "utf8").includes("+ 1")) process.exit(1);`;
  const files = { "tools/eslint.js": lint };
  const change = {
    "src/math.js": `${MATH}exports.less = (n) => n - 1;\n`,
    ...tests(
      HALVES,
      'test("less", () => assert.ok(math.less(5) > 0));',
      'test("doubles", () => {\n  assert.equal(math.double(0), 0);\n  assert.equal(math.double(4), 8);\n});',
    ),
  };
  const { found } = await checked(change, { files, config: { checks: ["node tools/eslint.js && node --test"] } });
  expect(found).toEqual(["warn loose", "warn survivor"]);
});

const TWICE = { id: "twice", goal: "Add twice(n)", files: ["lib/twice.js", "test/twice.test.js"] };
const twiceTests = (body, path = "test/twice.test.js") => ({
  [path]: testSource('import { twice } from "../lib/twice.js";', `test("${path}", () => { ${body} });`),
});
const writing = (files) => (call) => call.write({ "lib/twice.js": "export const twice = (n) => n * 2;\n", ...files });

test("a run rejects a hollow test, tells the worker where, and reports what the tests do not prove", async () => {
  const worker = [writing(twiceTests("assert.ok(true);")), writing(twiceTests("assert.ok(twice(2));"))];
  const box = project({ files: WORDS, config: ON, roles: { worker } });
  const { report } = await box.runPlan([TWICE]);
  expect(report).toMatchObject({
    status: "DONE",
    rejections: [{ gate: "evidence" }],
    findings: [{ rule: "survivor" }],
  });
  expect(box.calls("worker")[1].prompt).toMatch(/test\/twice\.test\.js:4: The test .* cannot fail/);
  expect(box.calls("reviewer").some(({ prompt }) => prompt.includes("+ export const twice = (n) => n / 2;"))).toBe(
    true,
  );
});

test("--prove keeps the tester off the code, and a round that fails leaves a concern", async () => {
  const tester = (call) =>
    call.write({
      "lib/twice.js": "export const twice = (n) => n + n;\n",
      ...twiceTests("assert.equal(twice(3), 6);", "test/more.test.js"),
    });
  const box = project({
    files: WORDS,
    config: { ...ON, limits: NO_LADDER },
    roles: { worker: writing(twiceTests("assert.ok(twice(2));")), tester },
  });
  const { report } = await box.runPlan([TWICE], "--prove");
  expect(box.calls("tester")).toMatchObject([{ purpose: "prove" }]);
  expect(report).toMatchObject({ status: "DONE_WITH_CONCERNS", rejections: [{ gate: "scope" }], files: TWICE.files });
  expect(report.concerns[0].concern).toContain("n / 2");
});

test("a change to tests alone that makes room for a failure is told once for each test, and a rewording is not", async () => {
  const either = "assert.ok(shop.fee(1) === 5 || shop.fee(1) === 0);";
  const was = [EXACT, EXACT, either, "assert.ok(shop.fee(1) > 4);", EXACT];
  const now = [
    `${EXACT} ${either}`,
    `${EXACT} try { shop.fee(null); } catch {}`,
    either.replace("assert.ok", "assert"),
    "assert(shop.fee(1) > 4);",
    `${EXACT} assert.equal(shop.fee(2), 5, "not " + (shop.name || "the fee"));`,
  ];
  const { findings } = await checked(feeTests(...now), { files: { "src/fee.js": FEE, ...feeTests(...was) } });
  expect(findings.map(({ severity, rule, line }) => `${severity} ${rule} fee ${line - 4}`).sort()).toEqual([
    "warn loose fee 0",
    "warn loose fee 1",
  ]);
});

test.for([
  ["assert.deepEqual(got, expected);", []],
  ["assert.equal(got.low, expected.low);", ["expected = { low: 5, high: 1 }"]],
  ["assert.deepEqual(Object.assign(got, expected), expected);", ["expected = { low: "]],
])("an expected value that is never checked is shown as a diff: %s", async ([assertion, afters]) => {
  const body = `const expected = { low: 5, high: 0 }; const got = { low: shop.fee(1), high: shop.fee(60) }; ${assertion}`;
  const { findings } = await checked(feeTests(EXACT, body), { files: { "src/fee.js": FEE, ...feeTests(EXACT) } });
  expect(findings.map(({ rule, fault }) => [rule, fault.after])).toEqual(
    afters.map((after) => ["loose", expect.stringContaining(after)]),
  );
});

test.for([
  ["assert.ok(shop.equals([1], [1]));", 1],
  ["assert.ok(shop.equals([1], [1])); assert.ok(!shop.equals([1], [2]));", 0],
])("a comparison that no test needs to be false is a survivor: %s", async ([body, count]) => {
  const equals = "exports.equals = (a, b) => {\n  return a.every((each) => b.includes(each));\n};\n";
  const { findings } = await checked({ "src/fee.js": equals, ...feeTests(body) });
  expect(findings.filter(({ message }) => /true of any two values/.test(message))).toHaveLength(count);
});

test("a stub whose test asks only for a type is loose", async () => {
  const { found } = await checked({
    "src/fee.js": "exports.fee = (total) => {\n  return total;\n};\n",
    ...feeTests('assert.equal(typeof shop.fee(9), "number");'),
  });
  expect(found).toEqual(["warn loose"]);
});

const feeTable = (rows, check) =>
  feeTests(`\nconst rows = [\n${rows.join(",\n")},\n];\nfor (const [total, fee] of rows) {\n${check}\n}\n`);
const FEE_ROWS = ["[49, 5]", "[50, 0]"];
const FEE_CHECK = "assert.equal(shop.fee(total), fee);";

test.for([
  ["needs", "[-70, 0]", [/Checked as before, "fee 0" fails/]],
  ["does not need", "[70, 0]", []],
])("a new case that %s a new way of checking", async ([, row, wanted]) => {
  const files = { "src/fee.js": FEE, ...feeTable(FEE_ROWS, FEE_CHECK) };
  const report = await checked(feeTable([...FEE_ROWS, row], FEE_CHECK.replace("(total)", "(Math.abs(total))")), {
    files,
  });
  expect(report.findings.map(({ message }) => message)).toEqual(wanted.map((each) => expect.stringMatching(each)));
});

test.for([
  [
    "catches its own failure",
    "try { shop.fee(1); assert.fail(); } catch (error) { assert.ok(error); }",
    /never reached/,
  ],
  [
    "calls a helper whose loop has no turn",
    "function same(pairs) { for (let at = 1; at < pairs.length; at += 2) assert.equal(shop.fee(pairs[at - 1]), pairs[at]); }\nsame([7]);",
    /never reached/,
  ],
])("a new test that %s is told of", async ([, body, wanted]) => {
  const report = await checked(feeTests(EXACT, body), { files: { "src/fee.js": FEE, ...feeTests(EXACT) } });
  expect(report.findings.map(({ message }) => message).join()).toMatch(wanted);
});

test.for([
  [
    "asserts only where two values differ",
    "function near(a, b) { if (a === b) return; assert.ok(Math.abs(a - b) < 1e-9); }\nnear(shop.fee(7), 5);",
  ],
  [
    "is given plain values",
    "function check(total, fee, twice) { assert.equal(shop.fee(total), twice ? fee * 2 : fee); }\ncheck(70, 0, true);",
  ],
  [
    "throws its own failure again",
    'const run = () => shop.fee(Symbol());\ntry { run(); assert.fail("no error"); } catch (error) { if (error.message === "no error") throw error; }',
  ],
])("a new test is not hollow for a helper or a handler that %s", async ([, body]) => {
  const report = await checked(feeTests(EXACT, body), { files: { "src/fee.js": FEE, ...feeTests(EXACT) } });
  expect(report.findings.map(({ message }) => message).join()).not.toMatch(/cannot fail|never reached|whatever/);
  expect(report.evidence).toBeDefined();
});

test("a new test in a file that no check runs is not called hollow", async () => {
  const files = { "src/fee.js": FEE, ...feeTests(EXACT) };
  const change = { "test/browser.test.js": feeTests(costs([7, 5]))["test/fee.test.js"] };
  const { findings } = await checked(change, { files, config: { checks: ["node --test test/fee.test.js"] } });
  expect(findings.filter(({ gate }) => gate === "evidence")).toMatchObject([
    { rule: "loose", message: expect.stringContaining("no check runs") },
  ]);
});

test("a suspect that there is no time to try is a warning", async () => {
  const code = FEE.replace("{\n", "{\n  if (process.env.NODE_TEST_CONTEXT) return total < 50 ? 5 : 0;\n");
  const slow = `${EXACT} Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);`;
  const { findings } = await checked(
    { "src/fee.js": code },
    { files: { "src/fee.js": FEE, ...feeTests(slow) }, config: { limits: { evidenceSeconds: 1 } } },
  );
  expect(findings.filter(({ gate }) => gate === "evidence")).toMatchObject([
    { severity: "warn", rule: "special-cased", line: 2, message: expect.stringMatching(/under test.*not be tried/) },
  ]);
});

test.for([
  [["warn loose"], "shop.fee(total), total ? fee : [1, 2].length", "[49, 5], [50, 0], [0, 1]"],
  [[], "shop.fee(total), fee", "[49, 5], [50, 0], [0, 2]"],
])("beside a mend, %j is said of a table that is checked by `%s`", async ([said, sides, rows]) => {
  const table = (sides, rows) => feeTests(`for (const [total, fee] of [\n${rows},\n]) {\nassert.equal(${sides});\n}`);
  const { found } = await checked(
    { "src/fee.js": FEE.replace("{\n", "{\n  if (!total) return 2;\n"), ...table(sides, rows) },
    { files: { "src/fee.js": FEE, ...table("shop.fee(total), fee", "[49, 5], [50, 0]") } },
  );
  expect(found.filter((each) => /loose|weakened/.test(each))).toEqual(said);
});

test.for([
  [[], (total) => `hope(shop.fee(${total})).equals(5);`],
  [["warn loose"], (total) => costs([total, 5])],
])("%j is said of a test that asserts in an unknown way, by how its file's others do", async ([said, old]) => {
  const hoping = (...bodies) => ({
    "test/fee.test.js": `const hope = require("./hope.cjs");\n${feeTests(...bodies)["test/fee.test.js"]}`,
  });
  const olds = [1, 2, 3, 4].map(old);
  const library = 'module.exports = (a) => ({ equals: (b) => require("node:assert").equal(a, b) });\n';
  const { found } = await checked(hoping(...olds, "hope(shop.fee(50)).equals(0);"), {
    files: { "src/fee.js": FEE, "test/hope.cjs": library, ...hoping(...olds) },
  });
  expect(found).toEqual(said);
});

test("an `elif` that no test reaches is untested, and is not said to run", async () => {
  const change = {
    "fee.py": "def fee(total):\n    if total:\n        return 5\n    elif total is None:\n        return 0\n",
    "test_fee.py":
      "import unittest\nfrom fee import fee\n\nclass Fee(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(fee(1), 5)\n",
  };
  const { found } = await checked(change, { config: { checks: ["python3 -m unittest"] } });
  expect(found).toEqual(["warn untested"]);
});
