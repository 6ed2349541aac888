import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { renderPlan } from "../../src/plan/file/index.js";
import { NOTES_END, NOTES_HEADING, VERIFICATION } from "../../src/plan/file/layout.js";
import { scratch } from "../support/repo.js";
import { planFrom } from "../support/user-files.js";

const AWKWARD = [
  ..."\n\r\t\0 `#>-*+_~\\\"',;:[]{}()<|$!=•é\u00a0\u001a\u001b\u0085\u2028\u202e\ufeff\ud800😀",
  ...["\n\n", "```", "``", "~~~", "```escaped", "## Steps", "### Step 1", "- ", "1. ", "[x] ", "---", "===", "    "],
  ...[
    "none",
    "None.",
    "Files: ",
    "**Check:** ",
    " Mitigation: ",
    "Chekcs:",
    "Chekc: ",
    "Pros:",
    " and ",
    "<!--",
    "-->",
    " #",
  ],
  ...["word", "a.js", "$(rm x) && y", NOTES_END, `## ${NOTES_HEADING}`, VERIFICATION],
];
const text = fc.oneof(
  { weight: 6, arbitrary: fc.array(fc.constantFrom(...AWKWARD), { maxLength: 5 }).map((parts) => parts.join("")) },
  fc.string({ unit: "binary" }),
  fc.string(),
  fc.lorem(),
);
const list = (item) => fc.array(item, { maxLength: 3 });
const texts = list(text);
const record = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });

const task = record(
  { id: text, goal: text, files: texts },
  {
    needs: texts,
    checks: texts,
    tests: texts,
    changesTests: texts,
    breaking: texts,
    background: text,
    constraints: texts,
    signatures: texts,
  },
);
const plans = record(
  { goal: text, tasks: list(task) },
  {
    background: text,
    constraints: texts,
    criteria: list(record({ text }, { check: text })),
    claims: list(record({ text }, { cite: text })),
    risks: list(record({ risk: text, mitigation: text })),
    assumptions: texts,
    deliberation: record(
      { principles: texts, drivers: texts, options: list(record({ name: text, pros: texts, cons: texts })) },
      {
        invalidation: text,
        premortem: texts,
        testPlan: record({ unit: text, integration: text, e2e: text, observability: text }),
      },
    ),
    adr: record({
      decision: text,
      drivers: texts,
      alternatives: texts,
      why: text,
      consequences: texts,
      followUps: texts,
    }),
    improvements: texts,
  },
);

test("any plan comes back from its Markdown unchanged, with any notes and either line end", () => {
  const folder = scratch();
  const notes = list(record({ title: text, body: text }));
  fc.assert(
    fc.property(plans, notes, fc.constantFrom("\n", "\r\n"), (plan, notes, newline) => {
      expect(planFrom("plan.md", renderPlan(plan, notes).replaceAll("\n", newline), folder)).toStrictEqual(plan);
    }),
    { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) },
  );
});

const large = (count, goal = "Many") => ({
  goal,
  tasks: Array.from({ length: count }, (_, n) => ({
    id: `t${n}`,
    goal: `Do ${n}`,
    files: [`f${n}`],
    checks: ["true"],
  })),
});

for (const [name, write] of Object.entries({ "p.md": renderPlan, "p.json": JSON.stringify, "p.yaml": stringify })) {
  test(`${name} holds 10,000 tasks and a goal of 1 MB, and not 10,001 tasks`, () => {
    const plan = large(10_000, `${"A long goal. ".repeat(80_000)}End.`);
    expect(planFrom(name, write(plan))).toEqual(plan);
    expect(() => planFrom(name, write(large(10_001)))).toThrow(/limit of 10,000 tasks/);
  });
}

test.each(
  [
    ["p.md", `# Many\n## Constraints\n${"- a\n".repeat(250_000)}`, 200_001],
    ["p.json", `{"goal": "Many",\n"risks": [${"{},".repeat(250_000)}{}]}`, 2],
    ["p.yaml", `goal: Many\nconstraints: [${"a,".repeat(300_000)}a]`, 2],
  ].map(([name, content, line]) => ({ name, content, line })),
)("$name of countless small entries is refused at its line", ({ name, content, line }) => {
  expect(() => planFrom(name, content)).toThrow(`line ${line}: By here the file has more entries`);
});
