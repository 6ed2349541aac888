import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { limitsSchema } from "../../src/config/schema.js";
import { renderPlan } from "../../src/plan/file/index.js";
import { planFrom } from "../support/user-files.js";

const page = (name) => readFileSync(`docs/${name}.md`, "utf8").replaceAll("\r\n", "\n");
const example = (language) => page("plan-files").split(`\`\`\`${language}\n`)[1].split("```")[0];

test("the manual's YAML and Markdown are the same plan, as gaffer writes it", () => {
  const plan = planFrom("plan.yaml", example("yaml"));
  expect(planFrom("plan.md", example("markdown"))).toEqual(plan);
  expect(renderPlan(plan)).toContain(example("markdown"));
});

test("the manual gives each limit's default", () => {
  for (const [key, value] of Object.entries(limitsSchema.parse({}))) {
    expect(page("config").replaceAll(",0", "0")).toMatch(new RegExp(`\`${key}\`[^|]*\\| ${value}\\b`));
  }
});
