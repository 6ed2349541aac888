import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createLoopDetector } from "../../src/agents/loops/detector.js";
import { normaliseOutput } from "../../src/system/normalise.js";

const run = { name: "bash", kind: "execute", args: "npm test", result: "1 failed" };
const edit = { name: "edit", kind: "edit", args: "a.js", result: "ok", changed: true };
const times = (count, step) => Array.from({ length: count }, (_, index) => step(index));
function verdicts(steps, options) {
  const detector = createLoopDetector(options);
  return steps.map((step) => detector.observe(step));
}
const alarms = (steps, options) =>
  verdicts(steps, options).flatMap((verdict, index) => (verdict === "ok" ? [] : `${verdict}@${index + 1}`));

describe("the loop detector", () => {
  test("warns at the third repeat, stops at the fifth and says why", () => {
    const detector = createLoopDetector();
    expect(times(5, () => detector.observe(run))).toEqual(["ok", "ok", "warn", "ok", "stop"]);
    expect(detector.reason).toMatch(/same bash call 5 times/);
  });

  test("sees a repeat through other steps, but not through a change", () => {
    expect(alarms(times(5, (n) => [run, { ...run, args: `ls ${n}` }]).flat())).toEqual(["warn@5", "stop@9"]);
    expect(alarms(times(30, () => [edit, { ...run, error: true }]).flat())).toEqual([]);
  });

  test("takes another result or another file for progress, and noise for none", () => {
    expect(alarms(times(9, (n) => ({ ...run, result: `${n} failed` })))).toEqual([]);
    expect(alarms(times(9, (n) => ({ ...run, args: `cat /tmp/work/src/${n}.js` })))).toEqual([]);
    const noisy = (n) => ({ ...run, result: { text: `1 failed in 0.${n}s`, pid: 40 + n, durationMs: n } });
    expect(alarms(times(5, noisy))).toEqual(["warn@3", "stop@5"]);
  });

  test("gives one warning for each weaker sign, and never stops for it", () => {
    const reads = times(60, (n) => ({ name: "read", kind: n % 2 ? "read" : "search", args: n }));
    const refused = times(9, (n) => [
      { ...edit, args: n, result: "no match", error: true, changed: false },
      { ...run, args: n },
    ]);
    expect(alarms(times(30, (n) => ({ ...run, args: n, error: true })))).toEqual(["warn@6"]);
    expect(alarms(refused.flat())).toEqual(["warn@7"]);
    expect(alarms(reads)).toEqual(["warn@20"]);
    expect(alarms(reads, { shouldWrite: false })).toEqual([]);
  });

  test("ignores the order of keys in arguments of any shape", () => {
    const reversed = (value) => {
      if (Array.isArray(value)) return value.map(reversed);
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(
        Object.entries(value)
          .map(([key, item]) => [key, reversed(item)])
          .reverse(),
      );
    };
    const stops = (args) => verdicts(times(5, (n) => ({ ...run, args: n % 2 ? args : reversed(args) })))[4] === "stop";
    fc.assert(fc.property(fc.jsonValue(), stops), { seed: 4 });
  });

  test("copes with very deep arguments, and with a loop late in a long call", () => {
    const args = JSON.parse(`${"[".repeat(20_000)}${"]".repeat(20_000)}`);
    const steps = [...times(6000, (n) => ({ ...run, args: n })), ...times(5, () => ({ ...run, args }))];
    expect(alarms(steps)).toEqual(["warn@6003", "stop@6005"]);
  });
});

describe("normaliseOutput", () => {
  test.each([
    ["2026-01-02T03:04:05.678Z failed", "2026-01-03T13:14:15.001Z failed"],
    ["Start at 9:04:05 AM", "Start at 11:14:15 PM"],
    ["done in 950ms", "done in 1m 2.5s"],
    ["ok pkg 0.012s", "ok pkg 1.3s"],
    ["duration_ms: 1.52", "duration_ms: 20.1"],
    ["(node:123) pid=7 PID 8", "(node:45) pid=99 PID 100"],
    ["<A object at 0x7f3a2c001d90> Foo@1b6d3586", "<A object at 0x7f11aa00ff10> Foo@4554617c"],
    ["ECONNREFUSED 127.0.0.1:41231", "ECONNREFUSED 127.0.0.1:53001"],
    ["/tmp/pytest-of-me/pytest-3/a.txt /tmp/tmpab_cd.py", "/tmp/pytest-of-me/pytest-14/a.txt /tmp/tmpzzqq.py"],
    ["/var/folders/ab/c_d/T/run-Xy/a.js", "/private/var/folders/ab/c_d/T/run-Qr/a.js"],
    ["C:\\Users\\me\\AppData\\Local\\Temp\\x1\\a.js", "C:\\Users\\me\\AppData\\Local\\Temp\\y2\\a.js"],
    ["\u001b[31mfailed\u001b[0m\r\n", "failed\n"],
  ])("%j is %j", (a, b) => expect(normaliseOutput(a)).toBe(normaliseOutput(b)));

  test.each([
    ["3 failed, 2 skipped", "2 failed, 3 skipped"],
    ["a.js:10:15", "a.js:11:15"],
    ["expected 0xff00ff", "expected 0xff00aa"],
    ["/tmp/w/src/a.js", "/tmp/w/src/b.js"],
    ["src/tmp/a1.js", "src/tmp/a2.js"],
    ["expected 2026-01-02", "expected 2026-01-03"],
  ])("%j is not %j", (a, b) => expect(normaliseOutput(a)).not.toBe(normaliseOutput(b)));

  test.each(["1", "1:", "Aa", "/a", " "])("leaves half a megabyte of %j as it is", (piece) => {
    const text = piece.repeat(500_000 / piece.length);
    expect(normaliseOutput(text) === text).toBe(true);
  });
});
