import { expect, test } from "vitest";
import { renderPlan } from "../../src/plan/file/index.js";
import { planFrom, refusal } from "../support/user-files.js";

const plan = { goal: "Go", tasks: [{ id: "1", goal: "Do", files: ["src\\new\\a.js"], checks: ["true"] }] };
const JSON_TEXT = String.raw`// mine
{ "goal": "Go", "tasks": [{ "id": 1, "goal": "Do", "files": "src\new\a.js", "checks": ["true"], "needs": null },] }`;
const YAML_TEXT = String.raw`# mine
goal: Go
tasks:
  - id: 1
    goal: Do
    files: "src\new\a.js"
    checks: [true]
    needs:
`;

test.each([
  ["plan.JSON", JSON_TEXT],
  ["plan", JSON_TEXT],
  ["plan.yml", YAML_TEXT],
  ["plan.txt", YAML_TEXT],
  ["plan.yaml", `\`\`\`yaml\n${YAML_TEXT.replace("goal: Go", "goal:\u00a0Go")}\`\`\`\n`],
  ["plan.txt", renderPlan(plan)],
])("%s is read by its extension or its content", (name, text) => expect(planFrom(name, text)).toStrictEqual(plan));

test("YAML keeps ids as typed, and follows anchors however many tasks share them", () => {
  const others = Array.from({ length: 300 }, (_, n) => `- { <<: *first, id: t${n}, needs: 1.10 }`);
  const { tasks } = planFrom(
    "p.yaml",
    ["goal: Go", "tasks:", "- &first { id: 1.10, goal: Do, files: [a] }", ...others].join("\n"),
  );
  expect([tasks[0].id, tasks[300]]).toEqual(["1.10", { id: "t299", goal: "Do", files: ["a"], needs: ["1.10"] }]);
});

const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join("\n");

test.each([
  [
    "p.json",
    JSON_TEXT.replace("checks", "chekcs"),
    /p\.json, line 2: Unknown key "chekcs" in tasks\[0\][\s\S]*"checks"/,
  ],
  ["p.yaml", YAML_TEXT.replace("checks", "check"), /line 7: Unknown key "check"[\s\S]*"checks"/],
  ["p.yaml", `${YAML_TEXT}checks: [make]`, /line 9[\s\S]*inside "tasks"/],
  ["p.yaml", `${YAML_TEXT}    checks: []`, /line 9: .*twice, here and on line 7/],
  ["p.yaml", YAML_TEXT.replace("[true]", "! grep TODO a.js"), /line 7: .*tag[\s\S]*quotes/],
  ["p.yaml", YAML_TEXT.replace("[true]", "[*.js]"), /line 7: .*alias[\s\S]*quotes/],
  ["p.yaml", YAML_TEXT.replace("    goal: Do\n", ""), /line 4: "tasks\[0\]\.goal" is missing/],
  ["p.yaml", `${YAML_TEXT}---\ngoal: More`, /second YAML document/],
  ["p.yaml", `a0: &a0 x\n${bomb}`, /aliases expand/],
  ["p.yaml", "tasks: &self [*self]", /alias/],
  ["p.yaml", `tasks: ${"[".repeat(20_000)}`, /line 1/],
  ["p.json", '{ "goal": "Go", "tasks": "Do" }', /"tasks" must be a list[\s\S]*For example/],
  ["p.md", " \n", /is empty/],
])("a faulty %s is refused (%#)", (name, text, message) =>
  expect(refusal(() => planFrom(name, text))).toMatch(message),
);
