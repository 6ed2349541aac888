import { expect, test } from "vitest";
import { pointsFor, pointsOf } from "../../src/plan/points.js";
import { fitting, pointsText } from "../../src/run/views/points.js";

const task = (id, goal, extra) => ({ id, goal, files: [`src/${id}.js`], ...extra });
const told = (plan, id) =>
  pointsFor(
    plan,
    plan.tasks.filter((each) => each.id === id),
  ).map(({ text }) => text.split("\n")[0]);

test("a task hears of what names it and of what is about the whole job, and not of what names another", () => {
  const plan = {
    goal: "Maths",
    tasks: [task("half", "Add half(n)"), task("twice", "Add twice(n)"), task("tidy", "Format", { files: ["src"] })],
    criteria: [{ text: "No function prints" }, { text: "half(-8) is -4" }, { text: "twice(2) is 4" }],
    risks: [{ risk: "src/twice.js may overflow.", mitigation: "Let it" }],
    assumptions: ["Input is finite"],
  };
  expect(told(plan, "half")).toEqual(["half(-8) is -4", "No function prints", "Input is finite"]);
  expect(told(plan, "twice")).toEqual([
    "twice(2) is 4",
    "src/twice.js may overflow.",
    "No function prints",
    "Input is finite",
  ]);
  expect(told(plan, "tidy")).toContain("src/twice.js may overflow.");
});

test("a criterion reaches the task that builds it, though another task writes its check or calls it", () => {
  const plan = {
    goal: "Export",
    tasks: [
      task("store", "Keep rows"),
      task("route", "Serve them", { needs: ["store"] }),
      task("suite", "Cover it", { files: ["test/all.js"] }),
    ],
    criteria: [{ text: "Order is kept", check: "node test/all.js" }, { text: "The route pages by 50" }],
  };
  expect(told(plan, "store")).toEqual(["Order is kept", "The route pages by 50"]);
});

test("what a task hears does not grow with the plan, even where its points name no task", () => {
  const planOf = (count) => {
    const names = Array.from({ length: count }, (_, n) => `report${n}x`);
    return {
      goal: "Reports",
      tasks: names.map((name, n) => task(`t${n}`, `Print the ${name} totals`)),
      criteria: [...names.map((name) => ({ text: `The ${name} totals add up` })), { text: "Nothing is rounded" }],
    };
  };
  for (const count of [30, 3000])
    expect(told(planOf(count), "t17")).toEqual(["The report17x totals add up", "Nothing is rounded"]);
});

test("a long list of one kind neither passes the limit nor crowds out the others", () => {
  const criteria = Array.from({ length: 500 }, (_, n) => ({ text: `Rule ${n} holds for every input` }));
  const text = pointsText(fitting(pointsOf({ criteria, risks: [{ risk: "Zero", mitigation: "Allow it" }] }), 1000));
  expect(text.length).toBeLessThan(1100);
  expect(text).toMatch(/Rule 0 [\s\S]*Zero\n +Mitigation: Allow it/);
});
