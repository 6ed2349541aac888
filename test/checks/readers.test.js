import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { eventReader } from "../../src/checks/readers/events.js";
import { junitReader } from "../../src/checks/readers/junit.js";
import { Output } from "../../src/checks/readers/output.js";
import { tapReader } from "../../src/checks/readers/tap.js";
import { goJsonReader, goVerboseReader } from "../../src/languages/go/readers.js";
import { Report } from "../../src/languages/report.js";
import { cargoReader } from "../../src/languages/rust/reader.js";

const RUNS = { seed: 7, numRuns: 100 };
const json = (events) => events.map((event) => JSON.stringify(event));
const pick = (status, passed, failed, skipped) => ({ passed, failed, skipped })[status];
const count = (tests, wanted) => tests.filter(({ status }) => status === wanted).length;
const lines = (text) => text.split("\n");
const chunks = (text) => text.match(/[\s\S]{1,7}/g) ?? [];

const FORMATS = {
  events: [
    eventReader,
    lines,
    (tests) =>
      json([
        { type: "begin" },
        ...tests.map((each) => ({ type: "test", titles: [each.name], ...each })),
        { type: "end", tests: tests.length, whole: true },
      ]),
  ],
  tap: [
    tapReader,
    lines,
    (tests) => [
      "TAP version 13",
      ...tests.map(
        ({ name, status }, at) =>
          `${status === "failed" ? "not " : ""}ok ${at + 1} - ${name}${status === "skipped" ? " # SKIP" : ""}\n  ---\n  note: |\n    ok 9 - quoted\n  ...`,
      ),
      `1..${tests.length}`,
    ],
  ],
  junit: [
    junitReader,
    chunks,
    (tests) => [
      '<?xml version="1.0"?><!-- <testcase name="no"/> -->',
      "<testsuites><testsuite name='a > b'>",
      ...tests.map(
        ({ name, status }) =>
          `<testcase name="${name}">${pick(status, "<system-out><![CDATA[<failure/>]]></system-out>", '<failure message="1 &lt; 2"/>', "<skipped/>")}</testcase>`,
      ),
      "</testsuite></testsuites>",
    ],
  ],
  "go -json": [
    goJsonReader,
    lines,
    (tests) =>
      json([
        ...tests.flatMap(({ name, status }) =>
          ["run", pick(status, "pass", "fail", "skip")].map((Action) => ({ Action, Package: "shop", Test: name })),
        ),
        { Action: count(tests, "failed") ? "fail" : "pass", Package: "shop" },
      ]),
  ],
  "go -v": [
    goVerboseReader,
    lines,
    (tests) => [
      ...tests.map(
        ({ name, status }) =>
          `=== RUN   ${name}\nno newline--- ${pick(status, "PASS", "FAIL", "SKIP")}: ${name} (0.00s)`,
      ),
      `${count(tests, "failed") ? "FAIL" : "ok  "}\tshop\t0.1s`,
    ],
  ],
  cargo: [
    cargoReader,
    lines,
    (tests) => [
      "     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)",
      `running ${tests.length} tests`,
      ...tests.map(({ name, status }) => `test ${name} ... ${pick(status, "ok", "FAILED", "ignored")}`),
      `test result: ok. ${count(tests, "passed")} passed; ${count(tests, "failed")} failed; ${count(tests, "skipped")} ignored; 0 measured; 0 filtered out`,
    ],
  ],
};

const someTests = fc.array(
  fc.record({ name: fc.stringMatching(/^[a-z]\w{0,8}$/), status: fc.constantFrom("passed", "failed", "skipped") }),
  { minLength: 1, maxLength: 12 },
);
const plain = (tests) => tests.map(({ name, status }) => ({ name, status }));

describe.each(Object.entries(FORMATS))("%s", (_, [makeReader, split, write]) => {
  const read = (text) => {
    const report = new Report();
    const reader = makeReader(report);
    for (const piece of split(text)) reader.read(piece);
    reader.end();
    return report;
  };

  test("gives back what was written", () => {
    fc.assert(
      fc.property(someTests, (tests) => {
        const report = read(write(tests).join("\n"));
        expect([plain(report.tests), report.complete]).toEqual([plain(tests), true]);
      }),
      RUNS,
    );
  });

  test("cut anywhere, it is incomplete or has lost nothing", () => {
    fc.assert(
      fc.property(someTests, (tests) => {
        const text = write(tests).join("\n");
        for (let length = 0; length < text.length; length++) {
          const report = read(text.slice(0, length));
          if (report.begun && report.complete) expect(plain(report.tests)).toEqual(plain(tests));
        }
      }),
      { ...RUNS, numRuns: 10 },
    );
  });

  test("with garbage put anywhere, a failure never reads as a complete pass", () => {
    fc.assert(
      fc.property(someTests, fc.nat(), fc.string({ unit: "binary" }), (tests, at, garbage) => {
        const failing = [...tests, { name: "a", status: "failed" }, { name: "b", status: "failed" }];
        const text = write(failing).join("\n");
        const report = read(text.slice(0, at % text.length) + garbage + text.slice(at % text.length));
        expect(report.begun && report.complete && count(report.tests, "failed") === 0).toBe(false);
      }),
      RUNS,
    );
  });

  test("garbage alone is no complete report", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary", size: "medium" }), (garbage) => {
        const report = read(garbage);
        expect(report.begun && report.complete).toBe(false);
      }),
      RUNS,
    );
  });
});

test("lines of every format, shuffled and cut, never throw", () => {
  const samples = Object.values(FORMATS).flatMap(([, , write]) =>
    lines(write([{ name: "a", status: "failed" }]).join("\n")),
  );
  const line = fc.tuple(
    fc.constantFrom(...samples, "    ok 1 - deep", " --> a.rs:1:1", "  1:1  error  x", "&#x110000;&#999999;"),
    fc.nat(200),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: "max" }), (pieces) => {
      const readers = [new Output(), junitReader(new Report()), eventReader(new Report())];
      expect(() => {
        for (const reader of readers) {
          for (const [text, length] of pieces) reader.read(text.slice(0, length));
          reader.end();
        }
      }).not.toThrow();
    }),
    RUNS,
  );
});

describe("JUnit XML", () => {
  const read = (text) => {
    const report = new Report();
    const reader = junitReader(report);
    for (let at = 0; at < text.length; at += 65_536) reader.read(text.slice(at, at + 65_536));
    return report;
  };
  const suite = (inner) => `<testsuite><testcase name="a">${inner}</testcase></testsuite>`;

  test.each([
    ['<failure message="a & b &#27; &lt;"/>', /^a & b .+ <$/],
    [`<failure message="${"x".repeat(200_000)}"/>`, /^x{100}/],
    [`<failure>boom</failure><system-out><![CDATA[${"log\n".repeat(2_000_000)}]]></system-out>`, /^boom$/],
  ])("is whole with stray entities, long messages and much output: %#", (inner, message) =>
    expect(read(`\ufeff${suite(inner)}`)).toMatchObject({
      complete: true,
      tests: [{ status: "failed", message: expect.stringMatching(message) }],
    }),
  );

  test.each([
    suite("<failure>"),
    suite("</other>"),
    suite("") + suite(""),
    suite("<a>".repeat(200) + "</a>".repeat(200)),
  ])("is incomplete where its tags do not fit: %#", (text) => expect(read(text).complete).toBe(false));

  test("is not seen in other XML, however broken", () =>
    expect(read("<coverage><testsuite></oops>")).toMatchObject({ begun: false, complete: true }));
});

test("TAP subtests take their parents' titles, and a bail-out is a cut", () => {
  const output = new Output();
  for (const line of lines(
    "TAP version 14\n# Subtest: cart\n    ok 1 - adds \\# one\n    1..1\nok 1 - cart # time=3ms\nok 2 - /work/a.test.js\n1..2",
  ))
    output.read(line);
  expect(output.tap.tests.map(({ titles }) => titles)).toEqual([["cart", "adds # one"], ["cart"]]);
  output.read("Bail out! no database");
  output.end();
  expect(output.tap.complete).toBe(false);
});

test("TAP subtests in braces take their parents' titles, and need the closing brace", () => {
  const text = "TAP version 13\n1..1\nnot ok 1 - a.test.js # time=3ms {\n    1..1\n    not ok 1 - adds # time=1ms\n}";
  const read = (upTo) => {
    const output = new Output();
    for (const line of lines(text.slice(0, upTo))) output.read(line);
    output.end();
    return output.tap;
  };
  expect(read()).toMatchObject({ complete: true, tests: [{ titles: ["a.test.js", "adds"], status: "failed" }] });
  expect(read(-1).complete).toBe(false);
});

test("a failure in a second TAP stream counts", () => {
  const output = new Output();
  for (const line of lines("TAP version 13\nok 1 - a\n1..1\nTAP version 13\nnot ok 1 - b\n1..1")) output.read(line);
  output.end();
  expect(output.tap).toMatchObject({ complete: true, tests: [{ status: "passed" }, { name: "b", status: "failed" }] });
});

test("uvu's totals are read from their three lines, and add up over its runs", () => {
  const output = new Output();
  const totals = (total, passed, skipped) => `  Total:     ${total}\n  Passed:    ${passed}\n  Skipped:   ${skipped}\n`;
  for (const line of lines(`  Total:     9\n${totals(5, 3, 1)}  Skipped:   7\n${totals(2, 0, 0)}`)) output.read(line);
  expect(output.summary.counts).toEqual({ passed: 3, failed: 4, skipped: 1 });
});
