import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { createDetector } from "../../src/system/secrets/detector.js";
import { until } from "../support/repo.js";
import { project, statuses } from "./support.js";

const printing = (text, code = 0) =>
  project({ "print.js": `console.log(${JSON.stringify(text)}); process.exitCode = ${code};` }).check("node print.js");
const JUNIT =
  '<testsuite><testcase classname="Cart" name="adds"/><testcase classname="Cart" name="sums"><failure message="expected 4, got 7"/></testcase></testsuite>';

test("a command that says nothing gives its exit code", async () => {
  const box = project({});
  expect(await box.check("exit 0")).toMatchObject({
    ok: true,
    ended: "exited",
    reading: "exit-code",
    runsTests: false,
    complete: true,
    digest: "",
  });
  expect(await box.check("exit 3")).toMatchObject({ ok: false, ended: "exited", digest: expect.stringContaining("3") });
});

test("the digest of unread output keeps the first error and the end", async () => {
  const noise = "compiling\n".repeat(500);
  const { digest } = await printing(`${noise}Error: expected 4, got 7\n${noise}gave up`, 1);
  expect(digest).toMatch(/expected 4, got 7.*gave up$/s);
  expect(digest.length).toBeLessThanOrEqual(1500);
});

test.each(["no-such-program --now", "npm run absent", "npm test", "./absent.sh"])(
  "`%s` cannot start",
  async (command) => {
    const result = await project({ "package.json": '{ "scripts": { "test": "no-such-runner" } }' }).check(command);
    expect(result).toMatchObject({ ended: "unstartable", ok: false, digest: expect.stringMatching(/absent|no-such/) });
  },
);

test("a test that cannot find a program has failed, not the check's start", async () => {
  const box = project({
    "a.test.js": 'require("node:test")("shells out", () => require("node:child_process").execSync("no-such-program"));',
  });
  expect(await box.check("node --test")).toMatchObject({ ended: "exited", counts: { failed: 1 } });
});

test("a check that hangs is ended, and one that is aborted rejects", async () => {
  const box = project({ "hang.js": 'require("node:fs").writeFileSync("started", ""); setInterval(() => {}, 1000);' });
  const stop = new AbortController();
  const aborted = box.check("node hang.js", {}, { signal: stop.signal });
  await until(() => statSync(`${box.dir}/started`, { throwIfNoEntry: false }), "the check to start");
  stop.abort(new Error("paused"));
  await expect(aborted).rejects.toThrow("paused");
  expect(await box.check("node hang.js", {}, { timeoutMs: 200 })).toMatchObject({
    ended: "timeout",
    ok: false,
    complete: false,
  });
});

test("the log keeps the head and the tail of a flood", async () => {
  const flood =
    'const { writeFileSync: put } = require("node:fs"); const say = (text) => new Promise((go) => process.stdout.write(text, go));';
  const box = project({
    "flood.js": `${flood} (async () => { await say("first\\n"); for (let n = 0; n < 8; n++) await say(("word ".repeat(200) + "\\n").repeat(1000)); await say("last\\n"); })();`,
  });
  expect((await box.check("node flood.js")).ok).toBe(true);
  const log = readFileSync(box.log, "utf8");
  expect(log.length).toBeLessThan(2_200_000);
  expect(log).toMatch(/^first\n.*bytes left out.*\nlast\n$/s);
});

test("a secret reaches neither the log nor the result", async () => {
  const secret = "q8Zr2-Lm5Xw9-Tk3Vb7";
  const box = project({
    "a.test.js": `require("node:test")("uses ${secret}", () => { console.log("${secret}"); throw new Error("bad ${secret}"); });`,
  });
  const result = await box.check("node --test", {}, { secrets: createDetector([["API_TOKEN", secret]]) });
  expect(result.digest).toContain("bad ");
  expect(JSON.stringify(result) + readFileSync(box.log, "utf8")).not.toContain(secret);
});

test("JUnit XML counts only when this run wrote it", async () => {
  const box = project({
    "out/junit.xml": JUNIT,
    "write.js": `require("node:fs").writeFileSync("out/junit.xml", process.argv[2] ? '<testsuite><testcase name="a"/>' : '${JUNIT}');`,
  });
  expect(await box.check("exit 0")).toMatchObject({ reading: "exit-code", tests: [] });
  const fresh = await box.check("node write.js");
  expect(statuses(fresh)).toEqual({ "Cart > adds": "passed", "Cart > sums": "failed" });
  expect(fresh).toMatchObject({
    ok: true,
    runsTests: true,
    complete: true,
    digest: expect.stringContaining("expected 4, got 7"),
  });
  expect((await box.check("node write.js cut")).complete).toBe(false);
});

test("TAP is read from any runner", async () => {
  const result = await printing("1..3\nok 1 - adds\nnot ok 2 - sums\n# expected 4, got 7\nok 3 - later # SKIP", 1);
  expect(statuses(result)).toEqual({ adds: "passed", sums: "failed", later: "skipped" });
  expect(result.digest).toContain("expected 4, got 7");
});

test.each([
  ["12 examples, 2 failures, 1 pending", [9, 2, 1]],
  ["Tests:       1 failed, 2 skipped, 4 passed, 7 total", [4, 1, 2]],
  ["web:test:       Tests  1 failed | 4 passed (5)", [4, 1, 0]],
  ["===== 1 failed, 3 passed, 1 skipped, 2 warnings in 0.12s =====", [3, 1, 1]],
  ["Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=1, expected failures=1)", [2, 1, 2]],
  ["  3 passing (8ms)\n  1 pending\n  2 failing", [3, 2, 1]],
  ["Failed!  - Failed:     1, Passed:     6, Skipped:     0, Total:     7, Duration: 9 ms", [6, 1, 0]],
])("reads the counts of %j", async (text, [passed, failed, skipped]) => {
  expect(await printing(text, 1)).toMatchObject({
    reading: "counts",
    runsTests: true,
    counts: { passed, failed, skipped },
  });
});

test("`file:line: message` counts only for a file that is there", async () => {
  const result = await printing("print.js:3: tabs are not allowed\nexample.com:8080: connection refused", 1);
  expect(result.diagnostics).toEqual([{ file: "print.js", line: 3, message: "tabs are not allowed" }]);
});

test("a Maven build that left modules out is not complete", async () => {
  const result = await printing("[INFO] core ......... FAILURE [  1.2 s]\n[INFO] web .......... SKIPPED", 1);
  expect(result.complete).toBe(false);
});

test("a suite of 120,000 tests is read whole, and its next result shares the tests that did not change", async () => {
  const box = project({});
  const command = `echo 1..120000; echo "$(cat first) 1 - first"; seq 2 120000 | sed 's/.*/ok & - case &/'`;
  const before = await box.check(command, { first: "ok" });
  const after = await box.check(command, { first: "not ok" });
  expect([before.complete, before.counts.passed, after.counts.failed]).toEqual([true, 120_000, 1]);
  expect(after.tests.filter((each, at) => each !== before.tests[at])).toMatchObject([{ id: "first" }]);
});
