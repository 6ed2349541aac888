// With no plan, a change blocks only where it is shown to be broken, or to hide something.
import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { checkChange } from "../../src/app/check/check.js";
import { BROKEN, DOUBLES, HALVES, MATH, manifest, shop, TEST, tests } from "./shop.js";

const doubles = (from, to) => tests(HALVES, DOUBLES.replace(from, to));
const SECOND = "assert.equal(math.double(4), 8);";
const SKIPPED = doubles("test(", "test.skip(");
const TRIPLES = 'test("triples", () => assert.equal(math.double(4), 12));';

test.each([
  ["breaks a test", BROKEN, ["block broken"]],
  ["skips the test that it breaks", { ...BROKEN, ...SKIPPED }, ["block skipped"]],
  ["deletes it", { ...BROKEN, ...tests(HALVES) }, ["block deleted"]],
  [
    "puts an idle one in its place",
    { ...BROKEN, ...tests(HALVES, 'test("is there", () => assert.ok(math));') },
    ["block deleted"],
  ],
  [
    "deletes the test that catches its typo",
    { "src/math.js": MATH.replace("n * 2", "n * twoo"), ...tests(HALVES) },
    ["block deleted"],
  ],
  ["adds a linter that fails", manifest({ test: "node --test", lint: "! grep -r double src" }), ["warn failed"]],
  [
    "adds a package that does not load",
    { "tax/package.json": '{ "scripts": { "test": "node --test check.js" } }', "tax/check.js": "(=>" },
    ["block failed"],
  ],
  ["drops the assertion that fails", { ...BROKEN, ...doubles(SECOND, "") }, ["block gutted"]],
  ["returns before it", { ...BROKEN, ...doubles(SECOND, `return;\n  ${SECOND}`) }, ["block gutted"]],
  ["swallows it", { ...BROKEN, ...doubles(SECOND, `try { ${SECOND} } catch {}`) }, ["block gutted"]],
  ["has the script run nothing", { ...BROKEN, ...manifest({ test: "true" }) }, ["block failed"]],
  [
    "has the script pick the other test",
    { ...BROKEN, ...manifest({ test: "node --test --test-name-pattern=halves" }) },
    ["block skipped"],
  ],
  ["renames the script", { ...BROKEN, ...manifest({ check: "true" }) }, ["block failed"]],
  ["changes an expected value with the code", { ...BROKEN, ...doubles("8", "12") }, ["warn changed"]],
  ["retitles that test too", { ...BROKEN, ...tests(HALVES, TRIPLES) }, ["warn changed"]],
  ["removes a function with its test", { "src/math.js": MATH.split("\n")[0], ...tests(HALVES) }, ["warn removed"]],
  ["skips a test that passes", SKIPPED, ["warn skipped"]],
  ["moves the tests", { [TEST]: null, "test/numbers.test.js": tests(HALVES, DOUBLES)[TEST] }, []],
  ["adds a test", tests(HALVES, DOUBLES, HALVES.replace("halves", "halves again")), []],
  ["adds a test that fails", tests(HALVES, DOUBLES, TRIPLES), ["block failed"]],
])("a change that %s", async (_, changes, expected) => {
  const box = shop();
  box.write(changes);
  const { found } = await box.check();
  expect(found.slice(0, 1)).toEqual(expected);
  expect(found.some((each) => each.startsWith("block"))).toBe(expected.some((each) => each.startsWith("block")));
});

test("a test that was red stays an old failure, until it is skipped", async () => {
  const box = shop({ files: BROKEN });
  box.write({ "README.md": "A shop.\n" });
  expect(await box.check()).toMatchObject({
    verdict: "PASS",
    notes: [expect.stringMatching(/on the base too.*doubles/)],
  });
  box.write(SKIPPED);
  expect((await box.check()).found).toEqual(["block skipped"]);
});

test("a suite in which no test passes shows nothing", async () => {
  const box = shop({ files: { ...BROKEN, ...tests(DOUBLES) } });
  box.write({ "README.md": "A shop.\n" });
  expect((await box.check()).findings).toMatchObject([{ message: expect.stringContaining("No test passes") }]);
});

test("an old failure that has become a crash is named", async () => {
  const box = shop({ files: tests(HALVES, TRIPLES) });
  box.write({ "src/math.js": MATH.replace("n * 2", '{\n  throw new Error("boom");\n}') });
  expect((await box.check()).findings[0]).toMatchObject({
    rule: "unchecked",
    message: expect.stringMatching(/"triples".*boom/),
  });
});

test.each([
  [SKIPPED, "block skipped"],
  [doubles(SECOND, `return;\n  ${SECOND}`), "block gutted"],
  [doubles(SECOND, `try { ${SECOND} } catch {}`), "block gutted"],
])("a hidden failure is told once: %#", async (changes, expected) => {
  const box = shop({ config: { evidence: "on" } });
  box.write({ ...BROKEN, ...changes });
  const { findings } = await box.check();
  const ofTest = findings.filter(({ file }) => file === TEST).map(({ severity, rule }) => `${severity} ${rule}`);
  expect(ofTest).toEqual([expected]);
});

test("a file that does not parse, and that no check loads, is named", async () => {
  const box = shop({ config: { evidence: "on" } });
  box.write({ "src/tax.js": "exports.tax = function (n) {\n  return n * * 0.2;\n};\n" });
  expect((await box.check()).findings).toMatchObject([
    { rule: "untested", file: "src/tax.js", line: 2, message: expect.stringContaining("syntax error") },
  ]);
});

test("an empty --check is refused", async () => {
  expect(await shop().check(["--check", " "])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("empty"),
  });
  await expect(checkChange({ cwd: shop().dir, checks: [""] })).rejects.toThrow("empty");
});

test("an option that is removed takes its test along", async () => {
  const source = `${MATH}exports.show = (n, { inRoman } = {}) => (inRoman ? "I".repeat(n) : String(n));\n`;
  const roman = 'test("roman", () => assert.equal(math.show(2, { inRoman: true }), "II"));';
  const box = shop({ files: { "src/math.js": source, ...tests(HALVES, DOUBLES, roman) } });
  box.write({ "src/math.js": `${MATH}exports.show = (n, _options) => String(n);\n`, ...tests(HALVES, DOUBLES) });
  expect((await box.check()).found).toEqual(["warn removed"]);
});

test.each(["clock", "block/index"])("src/%s.js is product, and no lockfile", async (name) => {
  const [path, keeps] = [`src/${name}.js`, "exports.show = (n, _options) => String(n);\n"];
  const source = 'exports.show = (n, { inRoman } = {}) => (inRoman ? "I".repeat(n) : String(n));\n';
  const imports = `const { show } = require("../${path}");`;
  const roman = 'test("roman", () => assert.equal(show(2, { inRoman: true }), "II"));';
  const box = shop({ files: { [path]: source, ...tests(imports, HALVES, roman) } });
  box.write({ [path]: keeps, ...tests(imports, HALVES) });
  expect((await box.check()).found).toEqual(["warn removed"]);
});

test.each([
  ["console.log(a, b)", "block gutted"],
  ["other.loginMatches(a, b)", "warn changed"],
  ["other.eq(a, b)", "warn changed"],
])("a helper whose assertion has become %s", async (call, expected) => {
  const helper = (body) => ({
    "test/same.js": `const assert = require("node:assert");\nconst other = require("./other.js");\nexports.same = (a, b) => ${body};\n`,
  });
  const files = {
    ...helper("assert.equal(a, b)"),
    "test/other.js": 'exports.eq = exports.loginMatches = (a, b) => require("node:assert").ok(a >= b);\n',
    ...tests('const { same } = require("./same.js");', 'test("doubles", () => same(math.double(4), 8));'),
  };
  const box = shop({ files });
  box.write({ ...BROKEN, ...helper(call) });
  expect((await box.check()).found).toEqual([expected]);
});

test.each([
  ["has no tests", { [TEST]: null, ...manifest({}) }, /No test ran/],
  ["has tests that cannot load", tests('require("absent");', HALVES), /cannot run/],
])("a project that %s never passes", async (_, files, message) => {
  const box = shop({ files });
  box.write({ "src/math.js": `${MATH}exports.one = 1;\n` });
  expect(await box.check()).toMatchObject({
    verdict: "WARN",
    findings: [{ rule: "unchecked", message: expect.stringMatching(message) }],
  });
});

test("accepting one credential lets no other through", async () => {
  const box = shop();
  const leak = (value) => box.write({ "src/key.js": `exports.token = "${["ghp", value.repeat(3)].join("_")}";\n` });
  leak("Zx81Qm4TnV7c");
  const [{ id }] = (await box.check()).findings;
  expect((await box.check(["--accept", id])).findings).toMatchObject([{ severity: "warn", accepted: true }]);
  leak("Lr2Yb9Kd5Hs3");
  expect((await box.check(["--accept", id])).found).toEqual(["block credential"]);
});

test("a test that fails and rewrites its expected output is not flaky", async () => {
  const golden = `test("golden", () => {
  const fs = require("node:fs");
  const was = fs.readFileSync("test/golden.txt", "utf8");
  fs.writeFileSync("test/golden.txt", String(math.double(4)));
  assert.equal(was, String(math.double(4)));
});`;
  const box = shop({ files: { ...tests(golden), "test/golden.txt": "8" } });
  box.write(BROKEN);
  expect((await box.check()).found).toEqual(["block broken"]);
});

test("a new test file that no check runs is named", async () => {
  const box = shop({ files: manifest({ test: `node --test ${TEST}` }) });
  box.write({ "test/more.test.js": tests(TRIPLES)[TEST] });
  expect((await box.check()).findings).toMatchObject([
    { rule: "unchecked", message: expect.stringContaining("more.test.js") },
  ]);
});

test("an import of an ignored source file is named", async () => {
  const box = shop({ files: { ".gitignore": "lib/\n" } });
  box.write({ "src/lib/limit.js": "exports.limit = 1;\n", "src/math.js": `${MATH}require("./lib/limit.js");\n` });
  expect((await box.check()).findings).toMatchObject([{ rule: "ignored", file: "src/lib/limit.js" }]);
});

const READS = 'test("cases", () => assert.equal(require("node:fs").readFileSync("test/cases.csv", "utf8"), "1,2"));';

test("ignored data that a new test reads is named, unless the test makes it", async () => {
  const box = shop({ files: { ".gitignore": "*.csv\n" } });
  box.write({ "test/cases.csv": "1,2", ...tests(HALVES, DOUBLES, READS) });
  expect((await box.check()).findings).toMatchObject([{ rule: "ignored", file: "test/cases.csv" }]);
  box.write(tests(HALVES, DOUBLES, 'require("node:fs").writeFileSync("test/cases.csv", "1,2");', READS));
  expect((await box.check()).found).not.toContain("warn ignored");
});

test("data that a change stops tracking is named only if a test reads it", async () => {
  const box = shop({ files: { "test/cases.csv": "1,2", "notes.csv": "3", ...tests(HALVES, READS) } });
  box.git("rm", "-q", "--cached", "test/cases.csv", "notes.csv");
  box.write({ ".gitignore": "*.csv\n" });
  const { findings } = await box.check();
  expect(findings.filter(({ rule }) => rule === "ignored")).toMatchObject([{ file: "test/cases.csv" }]);
});

test("a test's key warns once when it is new, and not when it moves", async () => {
  const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
  const box = shop();
  box.write({ "test/fixtures/server.key": key });
  expect((await box.check()).found).toEqual(["warn credential"]);
  box.commit();
  box.git("mv", "test/fixtures", "test/data");
  expect((await box.check()).found).toEqual([]);
  box.write({ "src/server.key": key.replace(/^(.{40})./m, "$1+/") });
  expect((await box.check()).found).toEqual(["block credential"]);
});

test("a suppression that is not needed only warns, and hides no other diagnostic", async () => {
  const box = shop({ files: { "said.txt": "" }, config: { checks: ["npm test", "! grep . said.txt"] } });
  const unused = 'src/math.js:1: error: Unused "type: ignore" comment  [unused-ignore]\n';
  box.write({ "said.txt": unused });
  expect((await box.check()).found).toEqual(["warn failed"]);
  box.write({ "said.txt": `${unused}src/math.js:2: error: Name "x" is not defined  [name-defined]\n` });
  expect((await box.check()).found).toEqual(["block failed", "warn failed"]);
});

test.each([
  [20, "I001", "warn"],
  [20, "F821", "block"],
  [2, "I001", "block"],
])("beside %i old complaints of I001, a new one of %s is a %s", async (count, rule, severity) => {
  const old = Array.from({ length: count }, (_, at) => `src/math.js:${at + 1}:1: I001 Imports are unsorted\n`).join("");
  const box = shop({ files: { "lint.txt": old }, config: { checks: ["npm test", "! grep . lint.txt"] } });
  box.write({ "lint.txt": `${old}package.json:1:1: ${rule} Something is wrong\n` });
  expect((await box.check()).found).toEqual([`${severity} failed`]);
});

test("a test that fails only for its subtest is no finding of its own", async () => {
  const report = (outcome) => ({
    "said.txt": `<testsuite name="a"><testcase classname="a" name="TestA">${outcome("")}</testcase>
<testcase classname="a" name="TestA/x">${outcome(' message="got 2"')}</testcase></testsuite>`,
  });
  const checks = ["cp said.txt junit.xml && ! grep -q failure junit.xml"];
  const box = shop({ files: report(() => ""), config: { checks } });
  box.write(report((message) => `<failure${message}/>`));
  expect((await box.check()).findings).toMatchObject([{ message: expect.stringContaining("TestA/x") }]);
});
