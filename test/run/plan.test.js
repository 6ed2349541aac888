import fc from "fast-check";
import { expect, test } from "vitest";
import { planDrift } from "../../src/plan/bar.js";
import { findCycle, normaliseTask, taskFaults } from "../../src/plan/check.js";
import { curate } from "../../src/plan/curate.js";
import { splitProposal, targetText } from "../../src/run/views/large-files.js";
import { refreshedSignatures, resultsFor } from "../../src/run/views/results.js";
import { matcher } from "../../src/system/paths.js";
import { acceptance, memoryJournal, plainTask } from "../support/journal.js";

const faults = (...tasks) => taskFaults(tasks.map(normaliseTask), ["LICENSE"], new Set()).join("\n");

test.each([
  [[], /no tasks/],
  [[plainTask("a"), plainTask("a")], /same id/],
  [[plainTask("a", { needs: ["ghost"] })], /"ghost"/],
  [[plainTask("a", { needs: ["a"] })], /cycle: a/],
  [[plainTask("a", { goal: " " })], /no goal/],
  [[plainTask("a", { files: [] })], /no files/],
  [[plainTask("a", { checks: [" "] })], /empty check/],
  [[plainTask("a\nb")], /one line/],
  ...["..\\x", "src/../../x", "/etc/x", "C:\\x", "~/x"].map((path) => [
    [plainTask("a", { tests: [path] })],
    /outside the repo/,
  ]),
  [[plainTask("a", { files: [".git/hooks/pre-commit"] })], /git's own/],
  [[plainTask("a", { files: ["./LICENSE"] })], /protected/],
])("a faulty plan is named: %j", (tasks, fault) => expect(faults(...tasks)).toMatch(fault));

test("paths as people type them are sound, and match their files", () => {
  const { files } = normaliseTask(
    plainTask("a", { files: [".\\src\\cafe\u0301 menu.js", "app/(shop)/[id]/*.tsx", "docs/"] }),
  );
  expect(faults(plainTask("a", { files }))).toBe("");
  expect(
    ["src/café menu.js", "app/(shop)/[id]/page.tsx", "docs/a/b.md", "app/shop/i/page.tsx", "docs2/a"].map(
      matcher(files),
    ),
  ).toEqual([true, true, true, false, false]);
});

test("a cycle is found at the end of a chain of 10,000, and only its tasks are named", () => {
  const chain = Array.from({ length: 10_000 }, (_, n) =>
    plainTask(`t${n}`, { needs: [`t${n < 9999 ? n + 1 : 9998}`] }),
  );
  expect(findCycle(chain)).toEqual(["t9998", "t9999"]);
});

test("whatever the planner gave, a curated plan has no faults", () => {
  const id = fc.constantFrom("a", "b", "", "a-2");
  const task = fc.record({
    id,
    goal: fc.constantFrom("", "g"),
    files: fc.subarray(["x.js", "../y", "", "LICENSE"]),
    needs: fc.array(id, { maxLength: 2 }),
    checks: fc.subarray(["", "true"]),
  });
  const brief = { background: [], signatures: [], targets: [{ path: "z.js", why: "" }] };
  const unusable = { path: (path) => path === "LICENSE", check: () => false };
  fc.assert(
    fc.property(
      fc.array(task, { maxLength: 4 }),
      (tasks) =>
        expect(faults(...curate({ goal: "", tasks }, "The goal", brief, unusable).tasks)).toBe("") && undefined,
    ),
    { seed: 5, numRuns: 300 },
  );
  expect(curate(null, "The goal", { ...brief, targets: [] }, unusable)).toBeNull();
});

test("a new plan's wider scope and lower bar are told apart", () => {
  const old = [plainTask("a", { files: ["src/**"], checks: ["one"] })];
  const drift = (task) => planDrift(old, old, [plainTask("b", { files: ["src/x.js"], checks: ["one"], ...task })]);
  expect(drift({})).toEqual({ widens: [], lowers: [] });
  expect(drift({ files: ["lib/y.js"], checks: ["one", "two"] })).toEqual({
    widens: ["It adds files: lib/y.js", "It adds commands: two"],
    lowers: [],
  });
  expect(drift({ checks: [], changesTests: ["src/x.test.js"] }).lowers).toHaveLength(2);
});

test("a large target comes with its size and a pattern; a huge one with a proposal", () => {
  const source = (count) =>
    Array.from({ length: count }, (_, n) => `export function ${n === 100 ? "parseDate" : `f${n}`}() {}\n`).join("");
  expect(targetText("a.js", source(500), "Parse times")).toBe("a.js");
  const text = targetText("a.js", source(501), "Parse times");
  expect(text).toMatch(/501 lines.*from line 101:\n```\nexport function parseDate/);
  expect(text.match(/^export/gm)).toHaveLength(1);
  expect(splitProposal("a.js", source(2000))).toBeNull();
  expect(splitProposal("a.js", source(2001))).toMatch(/2001 lines/);
});

test("in a long plan a worker hears of its dependencies and of every break, and of nothing else", () => {
  const tasks = Array.from({ length: 80 }, (_, n) => plainTask(`t${n}`));
  const journal = memoryJournal({}, tasks);
  const gone = {
    file: "old.js",
    name: "legacy",
    before: "function legacy()",
    after: null,
    isPublic: false,
    usedBy: [],
  };
  for (const { id } of tasks) {
    journal.record({
      type: "attempt.accepted",
      task: id,
      acceptance: acceptance({ summary: `Did ${id}.`, breaking: id === "t0" ? [gone] : [] }),
    });
    journal.record({ type: "task.landed", task: id, commit: id });
  }
  const told = resultsFor(journal.state, plainTask("last", { needs: ["t40"] }));
  expect(told.match(/Did \w+/g)).toEqual(["Did t40"]);
  expect(told).toContain("function legacy() is gone from old.js");
  expect(refreshedSignatures(plainTask("x", { signatures: ["legacy()", "legacyish()"] }), [gone])).toEqual([
    "function legacy() is gone from old.js",
    "legacyish()",
  ]);
});
