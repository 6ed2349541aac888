import { expect, test } from "vitest";
import { measurePlan } from "../../src/plan/quality.js";
import { snapshotOf } from "../support/snapshot.js";

const files = snapshotOf({
  "src/math.js": "a\nb\nc\nd\ne\nf\n",
  "src/cafe\u0301.js": "a",
  "app/(shop)/[id].tsx": "a\nb",
});
const option = (name) => ({ name, pros: ["short"], cons: ["new"] });
const deliberation = { principles: ["a", "b", "c"], drivers: ["x", "y", "z"], options: [option("A"), option("B")] };
const sound = {
  goal: "Extend the maths helpers",
  tasks: [{ id: "third", goal: "Add third(n)", files: ["src/third.js", "lib/**"] }],
  criteria: [{ text: "third(9) is 3" }],
  claims: [{ text: "Scaling lives here", cite: "src/math.js:4" }],
  risks: [{ risk: "Fractions", mitigation: "Return them" }],
  deliberation,
  adr: { decision: "A", drivers: ["x"], alternatives: ["B"], why: "Short", consequences: ["A file"], followUps: [] },
};
const measure = (changes, mode = "consensus") => measurePlan({ ...sound, ...changes }, { mode, files });
const finds = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const times = (count, item) => Array.from({ length: count }, () => item);

test.each(["plain", "consensus", "review"])("a sound plan has no findings in %s mode", async (mode) => {
  expect(await measure({}, mode)).toEqual([]);
});

test.each([
  ...["src/math.js", "src/math.js:6", "./src\\math.js:2-5", "src/math.js#L3", "src/math.js:3:80", "`src/math.js:1`"],
  ...["src", "src/third.js:12", "src/café.js:1", "app/(shop)/[id].tsx:2", "src/math.js:1, src/math.js:2, 3"],
])("the citation %s holds", async (cite) => {
  expect(await measure({ claims: [{ text: "So", cite }] })).toEqual([]);
});

test.each(["src/math.js:400", "src/math.js:7", "src/math.js:0", "src/math.js:2-9", "src/no.js", "lib/x.js:1", "../x"])(
  "the citation %s is quoted as wrong",
  async (cite) => {
    expect(await measure({ claims: [{ text: "So", cite }] })).toEqual([expect.stringContaining(`\`${cite}\``)]);
  },
);

test("citations in prose are checked, and addresses are not citations", async () => {
  const background = "See (src/math.js:90) and `src/gone.js:1`, served at example.com:8080 or http://a.io/b.js:3.";
  expect(await measure({ background })).toEqual(finds(/math\.js:90/, /gone\.js:1/));
});

test("80% of claims cite, and 90% of criteria can be tested", async () => {
  const claims = (cited) => [...times(cited, sound.claims[0]), { text: "Trust me" }];
  expect(await measure({ claims: claims(4) })).toEqual([]);
  expect(await measure({ claims: claims(3) })).toEqual(finds(/Trust me.*3 of 4/));
  const criteria = (checked) => [
    ...times(checked, { text: "It runs", check: "make" }),
    { text: "It reads utf8 from S3" },
  ];
  expect(await measure({ criteria: criteria(9) })).toEqual([]);
  expect(await measure({ criteria: criteria(8) })).toEqual(finds(/utf8.*8 of 9/));
});

test.each([
  ["Search is FAST", 1],
  ["The e2e flow is user-friendly", 1],
  ["La búsqueda es rápida", 1],
  ["Search is fast: under 200ms", 0],
  ["It fails fast on a clean checkout", 0],
  ['`fast` mode prints "good"', 0],
  ["Breakfast is listed", 0],
  ["half(8) is fast", 1],
  ["half(8) is fast (under 5 ms)", 0],
])("the criterion %s has %i vague words", async (text, count) => {
  expect(await measure({ criteria: [{ text, check: "make" }] })).toEqual(finds(...times(count, /no metric/)));
});

test.each(["", " - ", "TBD.", "n/a"])("%j is no mitigation", async (mitigation) => {
  expect(await measure({ risks: [{ risk: "Two\nlines", mitigation }] }, "plain")).toEqual(finds(/"Two lines"/));
});

test("each mode asks for its own sections", async () => {
  const bare = { criteria: undefined, risks: undefined, deliberation: undefined, adr: undefined };
  expect(await measure(bare, "plain")).toEqual([]);
  expect(await measure(bare, "review")).toEqual(finds(/criteria/, /risks/));
  expect(await measure(bare)).toEqual(finds(/criteria/, /risks/, /principles/, /drivers/, /options/, /ADR/));
  expect(await measure({}, "deliberate")).toEqual(finds(/pre-mortem/, /unit, integration, e2e, observability/));
  const testPlan = { unit: "u", integration: "i", e2e: "e", observability: "o" };
  const deliberate = (premortem) => measure({ deliberation: { ...deliberation, premortem, testPlan } }, "deliberate");
  expect(await deliberate(["a", "b", "c"])).toEqual([]);
  expect(await deliberate(["a", "a", ""])).toEqual(finds(/pre-mortem/));
});

test("one option needs a reason, and every option its pros and cons", async () => {
  const weigh = (options, invalidation) => measure({ deliberation: { ...deliberation, options, invalidation } });
  expect(await weigh([option("A")])).toEqual(finds(/two or more options/));
  expect(await weigh([option("A")], "B needs a server")).toEqual([]);
  expect(await weigh([option("A"), { ...option("B"), cons: [] }])).toEqual(finds(/"B" both pros and cons/));
});

test("a clean-up needs regression tests or a stated gap, one pass per smell, and quality gates", async () => {
  const review = (task, more) =>
    measure({ goal: "Clean up the helpers", tasks: [{ ...sound.tasks[0], ...task }], ...more }, "review");
  expect(await review({ goal: "Remove dead code and merge the duplicates" })).toEqual(
    finds(/regression tests/, /one pass per smell.*dead code, duplication/, /quality gates/),
  );
  expect(await review({ goal: "Remove unused duplicates", checks: ["pytest", "ruff ."] })).toEqual([]);
  expect(await review({ checks: ["go vet ./..."] }, { assumptions: ["This module has no unit tests"] })).toEqual([]);
  expect(await review({}, { goal: "Add a cleanup job for old uploads" })).toEqual([]);
});

test("a plain run's findings say what is so, and state no rule that the gate does not enforce", async () => {
  const criteria = [...times(2, { text: "It runs", check: "make" }), { text: "It is documented" }];
  expect(await measure({ criteria, claims: [{ text: "Trust me" }] }, "plain")).toEqual([
    'The claim "Trust me" cites no file.',
    'No command proves the criterion "It is documented", so an architect will judge it.',
  ]);
});
