import { expect, test } from "vitest";
import { renderPlan } from "../../src/plan/file/index.js";
import { planFrom, refusal } from "../support/user-files.js";

const half = {
  id: "half",
  goal: "Add half(n) to the helpers",
  files: ["src/half.js", "src/{a,b}.js"],
  checks: ["npm test", "make x"],
};
const third = {
  id: "third",
  goal: "Add third(n)",
  files: ["my docs/read me.md"],
  needs: ["half"],
  constraints: ["Pure", "Short"],
};
const plan = {
  goal: "Extend the maths helpers",
  tasks: [half, third],
  criteria: [{ text: "half(8) is 4", check: "node check.js" }],
  risks: [{ risk: "Odd numbers.", mitigation: "Return the fraction" }],
  adr: {
    decision: "New",
    drivers: [],
    alternatives: ["Extend math.js"],
    why: "Small",
    consequences: [],
    followUps: [],
  },
};
const TEXT = renderPlan(plan, [{ title: "Roster", body: "## Steps\n- one worker\n```" }]);
const read = (text) => planFrom("plan.md", text);
const swap = (from, to) => TEXT.replace(from, to);
const before = (heading, added) => swap(heading, `${added}\n\n${heading}`);

test("each fact stands once, under headings that a reader expects", () => {
  for (const fact of [plan.goal, half.goal, "npm test", "node check.js"]) expect(TEXT.split(fact)).toHaveLength(2);
  expect(TEXT).toMatch(/Requirements summary.*Acceptance criteria.*Steps.*Risks.*Verification.*ADR.*Alternatives/s);
});

test.each(
  Object.entries({
    stars: swap(/^( *)- /gm, "$1* "),
    "word-processor bullets": swap(/^( *)- /gm, "$1•\t"),
    numbers: swap(/^( *)- /gm, "$11. "),
    checkboxes: swap(/^- /gm, "- [x] "),
    tabs: swap(/^ {2}/gm, "\t"),
    "trailing spaces": swap(/$/gm, "  "),
    "no blank lines": swap(/\n\n/g, "\n"),
    "twice the blank lines": swap(/\n/g, "\n\n"),
    "capital headings": swap(/^## .*/gm, (heading) => `${heading.toUpperCase()}:`),
    "an underlined heading": swap("## Risks", "Risks\n-----"),
    "no backticks or bold": swap(/`|\*\*/g, ""),
    "no bullets on fields": swap(/^- \*\*/gm, "**"),
    "wrapped lines": swap(/ (the |is |`src\/\{)/g, "\n  $1").replace("`npm test`", "`npm\n    test`"),
    "a check that is not indented": swap("  - **Check:**", "- check:"),
    "a mitigation on the risk's line": swap("\n  - **Mitigation:**", " Mitigation:"),
    "a comment and a rule": before("## Risks", "<!--\n### Step 3: later\n-->\n\n---"),
    "colour codes": swap("## Risks", "\u001b[32m## Risks\u001b[0m"),
    "the goal as the title": swap(/# Plan[\s\S]*?helpers/, `# Plan: ${plan.goal}`),
  }),
)("a plan with %s reads the same", (_, text) => {
  expect(text).not.toBe(TEXT);
  expect(read(text)).toStrictEqual(plan);
});

test("steps can be reordered and added, without renumbering", () => {
  const reordered = swap(/(### Step 1[\s\S]*)(### Step 2[\s\S]*?)(## Risks)/, "$2$1$3");
  expect(read(reordered).tasks).toEqual([third, half]);
  const added =
    "### Write the docs\nFiles: a.md b.md\nChecks:\n- make docs\n\n### 9. lint: Lint it\n- file: c\n\nTwice.";
  expect(read(before("## Risks", added)).tasks.slice(2)).toEqual([
    { id: "write-the-docs", goal: "Write the docs", files: ["a.md", "b.md"], checks: ["make docs"] },
    { id: "lint", goal: "Lint it\n\nTwice.", files: ["c"] },
  ]);
});

test("what is added under Verification, or after gaffer's notes, counts", () => {
  const added = "- Run `make a`\n- Check: make b\n- Check: make c\n- Look at it\n\n```sh\nmake d\n```";
  const checks = read(before("## ADR", added)).criteria.map(({ check }) => check);
  expect(checks).toEqual(["node check.js", "make a", "make b", "make c", undefined, "make d"]);
  expect(read(`${TEXT}\n## Constraints\n- No new packages\n`).constraints).toEqual(["No new packages"]);
});

test.each([
  [swap("**Checks:**", "Chekcs:"), "Chekcs", /Did you mean "Checks"/],
  [before("### Step 2", "Chekcs: make y"), "Chekcs", /Did you mean "Checks"/],
  [swap("  - **Check:**", "- Chekc:"), "Chekc", /Did you mean "Check"/],
  [swap("## Risks", "## Riks"), "Riks", /Did you mean "Risks"/],
  [before("## ADR", "## risks"), "## risks", /twice/],
  [before("### Step 2", "- also handle NaN"), "also handle", /Start it with/],
  [before("### Step 2", "`make y`"), "make y", /Indent it/],
  [before("## Risks", "- Checks:\n\nmake y"), "- Checks:", /no value/],
  [before("## Risks", "  - Checks: make y"), "make y", /Line it up/],
  [before("## Risks", "- Checks:\n  make y\n  make z"), "- Checks:", /backticks/],
  [before("## Risks", "- Checks:\n  ```\n  make y\n  make z\n  ```"), "  ```", /bullet of its own/],
  [swap("`make x`", "`make x` if there is time"), "if there is", /no remark/],
  [before("## Risks", "### docs\nWrite them"), "### docs", /names no files/],
  [before("## Requirements", "Remember the docs"), "Remember", /Move it into a section/],
  [before("## Risks", "~~~"), "~~~", /never closed/],
  [`${TEXT}\n### Step 3: late\n`, "Step 3", /under "## Steps"/],
  [`${TEXT}\nAnd the docs\n`, "And the docs", /Move it into a section/],
])("an edit that is not understood is reported with its line (%#)", (text, culprit, cure) => {
  const line = text.split("\n").findIndex((line) => line.includes(culprit)) + 1;
  const message = refusal(() => read(text));
  expect(message).toContain(`plan.md, line ${line}:`);
  expect(message).toMatch(cure);
});
