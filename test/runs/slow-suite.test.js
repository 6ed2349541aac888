// With `slowSeconds: 0` every suite counts as slow. Each test file writes down that it has run.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/project.js";
import { NO_LADDER, testSource } from "../support/words.js";

const NAMES = ["price", "tax", "label", "stock"];
const module = (name, value = 1) => `export const ${name} = () => ${value};\n`;
const task = (name, more) => ({ id: name, goal: `Rework ${name}`, files: [`lib/${name}.js`], ...more });
const writes = (files) => (call) => call.write(files);
/** `label` gets at the code of `price` without naming it, so that no reading can tell. */
const HIDDEN = 'const other = await import("../lib/" + "ecirp".split("").reverse().join("") + ".js");';

function shop(roles, { config, labelTest = "" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ran-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, "log");
  const tests = (name, more = "") =>
    testSource(
      'import { appendFileSync } from "node:fs";',
      `import { ${name} } from "../lib/${name}.js";`,
      `appendFileSync(${JSON.stringify(log)}, "${name} ");`,
      `test("${name}", () => assert.ok(${name}() > 0));`,
      more,
    );
  const files = { "package.json": '{ "type": "module" }' };
  for (const name of NAMES) {
    files[`lib/${name}.js`] = module(name);
    files[`test/${name}.test.js`] = tests(name, name === "label" ? labelTest : "");
  }
  const limits = { slowSeconds: 0, ...config?.limits };
  const box = project({ files, roles, config: { checks: ["node --test"], sandbox: "off", ...config, limits } });
  const runsOf = (name) => readFileSync(log, "utf8").split(name).length - 1;
  return { box, runsOf, tests };
}
const NEEDS_ONE = `${HIDDEN}\ntest("is one", () => assert.equal(Object.values(other)[0](), 1));`;

test("attempts meet the tests that they can affect, and the whole suite runs first and last", async () => {
  let calls = 0;
  const worker = (call) => call.write({ [`lib/${call.task}.js`]: module(call.task, calls++ === 0 ? 0 : 2) });
  const { box, runsOf } = shop({ worker });
  const { report } = await box.runPlan([task("price"), task("tax", { needs: ["price"] })]);
  expect(report).toMatchObject({ status: "DONE", rejections: [{ task: "price", gate: "checks" }] });
  expect(report.tests).toMatchObject({ passed: 4, total: 4 });
  expect([runsOf("stock"), runsOf("tax")]).toEqual([2, 3]);
});

test("a change to anything but code and tests meets the whole suite", async () => {
  const files = { "lib/price.js": module("price", 2), "lib/rates.json": "{}" };
  const { box, runsOf } = shop({ worker: writes(files) });
  const { report } = await box.runPlan([task("price", { files: Object.keys(files) })]);
  expect([report.status, runsOf("stock")]).toEqual(["DONE", 3]);
});

test("a failure found late is traced to its task and repaired, and is no later task's to answer for", async () => {
  const worker = (call) => {
    const name = call.task.startsWith("verify-fix") ? "price" : call.task;
    call.write({ [`lib/${name}.js`]: module(name, name === call.task ? 2 : "2 - 1") });
  };
  const { box } = shop({ worker }, { labelTest: NEEDS_ONE });
  const plan = [task("tax"), task("price", { needs: ["tax"] }), task("label", { needs: ["price"] })];
  const { report } = await box.runPlan(plan);
  expect(report).toMatchObject({ status: "DONE", rejections: [], tests: { passed: 5, total: 5 } });
  expect(box.calls("worker").at(-1).prompt).toMatch(/Task price broke .*is one.*lib\/price\.js/);
});

test("the whole suite runs while the reviewers read, and says nothing of what they then have changed", async () => {
  const guarded = (value) => `${module("price", value)}export const verifyPassword = (password) => password;\n`;
  const seen = [];
  const roles = {
    worker: (call) => call.write({ "lib/price.js": guarded(call.task === "price" ? 1 : 2) }),
    async reviewer(call) {
      if (call.purpose !== "review" || seen.length > 0) return { findings: [] };
      await vi.waitUntil(() => made.runsOf("stock") === 2, 20_000);
      seen.push(made.runsOf("stock"));
      return { findings: [{ severity: "critical", file: "lib/price.js", line: 1, message: "The price is 2." }] };
    },
  };
  const made = shop(roles, { labelTest: NEEDS_ONE, config: { evidence: "off", limits: { iterations: 0 } } });
  const { report } = await made.box.runPlan([task("price")]);
  expect([seen, report.status]).toEqual([[2], "BLOCKED"]);
  expect(JSON.stringify(report)).toMatch(/Task review-fix-1 broke/);
});

test("tests that are cut off unseen are never called done", async () => {
  const exits = `if (process.argv[1].includes("lab" + "el")) process.exit(0);\n${module("price", 2)}`;
  const config = { limits: { ...NO_LADDER, iterations: 0 } };
  const { box } = shop({ worker: writes({ "lib/price.js": exits }) }, { labelTest: NEEDS_ONE, config });
  const { report } = await box.runPlan([task("price")]);
  expect(report.status).toBe("BLOCKED");
  expect(JSON.stringify(report)).toMatch(/Task price broke.*no longer runs/);
});

test("a late failure does not pass for an old one where the kept results are lost", async () => {
  const worker = (call) =>
    call.task === "price"
      ? call.write({ "lib/price.js": module("price", 2) })
      : call.prompt.includes("carry on")
        ? call.write({ "lib/tax.js": module("tax", 2) })
        : { status: "NEEDS_CONTEXT", question: { unknown: "Which rate?" } };
  const { box } = shop({ worker }, { labelTest: NEEDS_ONE, config: { limits: { iterations: 0 } } });
  const { report: asked } = await box.runPlan([task("price"), task("tax", { needs: ["price"] })]);
  expect(asked.status).toBe("NEEDS_CONTEXT");
  rmSync(join(box.dir, ".gaffer/runs", asked.run, "logs"), { recursive: true });
  const { report } = await box.gaffer("answer", "carry on", "--json");
  expect(report.status).toBe("BLOCKED");
  expect(JSON.stringify(report)).toMatch(/Task price broke/);
});

test("a test that builds on a changed one, through another, meets the attempt", async () => {
  const made = shop({ worker: (call) => call.write({ "test/price.test.js": made.tests("price", "// Prices.") }) });
  made.box.commit({
    "test/tax.test.js": made.tests("tax", "// Takes its cases from price.test.js."),
    "test/label.test.js": made.tests("label", "// Takes its cases from tax.test.js."),
  });
  await made.box.runPlan([task("price", { files: ["test/price.test.js"] })]);
  expect(made.runsOf("label")).toBeGreaterThan(made.runsOf("stock"));
});

test("a rewritten golden file is no mere prose", async () => {
  const files = { "test/golden/price.md": "2\n" };
  const { box, runsOf } = shop({ worker: writes(files) });
  await box.runPlan([task("price", { files: Object.keys(files) })]);
  expect(runsOf("stock")).toBe(3);
});

test("a weakened test is rejected at once, and tests come first as ever", async () => {
  let made;
  const more = 'test("doubles", () => assert.equal(tax(), 2));';
  const roles = {
    tester: (call) => call.write({ "test/tax.test.js": made.tests("tax", more) }),
    worker: (call) =>
      call.task === "tax"
        ? call.write({ "lib/tax.js": module("tax", 2) })
        : call.write({
            "lib/price.js": module("price", 0),
            "test/price.test.js": made.tests("price").replace("> 0", ">= 0"),
          }),
  };
  made = shop(roles, { config: { limits: NO_LADDER } });
  const { report } = await made.box.runPlan([
    task("tax", { tests: ["test/tax.test.js"] }),
    task("price", { files: ["lib/price.js", "test/price.test.js"], needs: ["tax"] }),
  ]);
  expect(report.rejections).toMatchObject([{ task: "price", gate: "tamper" }]);
  expect([report.tasks[0].state, made.runsOf("stock")]).toEqual(["done", 1]);
});

test.each([
  ["attempts compete", false, ["--attempts", "2"]],
  ["the kept results are lost", true, []],
])("what one task mends and the next undoes unseen is found, where %s", async (_, isLost, flags) => {
  const worker = (call) => {
    if (call.task === "label") return call.write({ "lib/label.js": module("label", 2) });
    if (isLost && !call.prompt.includes("carry on")) return { status: "NEEDS_CONTEXT", question: { unknown: "Now?" } };
    return call.write({ "lib/price.js": module("price", 2) });
  };
  const labelTest = `${HIDDEN}\ntest("is one more", () => assert.equal(label(), Object.values(other)[0]() + 1));`;
  const { box, runsOf } = shop({ worker }, { labelTest, config: { evidence: "off", limits: { iterations: 0 } } });
  let { report } = await box.runPlan([task("label"), task("price", { needs: ["label"] })], ...flags);
  if (isLost) {
    rmSync(join(box.dir, ".gaffer/runs", report.run, "logs"), { recursive: true });
    ({ report } = await box.gaffer("answer", "carry on", "--json"));
  } else expect(runsOf("stock")).toBeLessThan(5);
  expect(report.blocker.detail).toContain("is one more");
  expect(JSON.stringify(report.concerns)).not.toContain("from before the run");
});

test("a pipeline with no final verification still meets the whole suite", async () => {
  const config = { pipeline: ["ralplan", "team-exec"], limits: { iterations: 0 } };
  const { box } = shop({ worker: writes({ "lib/price.js": module("price", 2) }) }, { labelTest: NEEDS_ONE, config });
  const { report } = await box.runPlan([task("price")]);
  expect(report.blocker.detail).toContain("Task price broke");
});

test("a change to a benchmark is one to code, and a survivor is told of for the tests that it met", async () => {
  const files = {
    "lib/price.js": "export const price = (count = 3) => {\n  return count > 1 ? 2 : 3;\n};\n",
    "benchmarks/prices.js": 'import { price } from "../lib/price.js";\nconsole.log(price());\n',
  };
  const stockRunsWith = async (evidence) => {
    const { box, runsOf } = shop({ worker: writes(files) }, { config: { evidence } });
    const { report } = await box.runPlan([task("price", { files: Object.keys(files) })]);
    return [runsOf("stock"), report.findings.find(({ rule }) => rule === "survivor").message];
  };
  expect(await stockRunsWith("on")).toEqual([2, expect.stringContaining("those tests still pass")]);
  expect(await stockRunsWith("strict")).toEqual([3, expect.stringContaining("every check still passes")]);
});
