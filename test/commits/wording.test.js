import { describe, expect, test } from "vitest";
import { commitMessages } from "../../src/run/commit-message.js";
import { addTask, NO_LADDER, writes } from "../support/words.js";
import { words } from "./support.js";

test("after a repair, the commit and the next worker hear of the task", async () => {
  const repo = words({
    worker: (call) =>
      call.task === "one" && call.nth === 0
        ? writes("wrong", { commitSubject: "feat: add one", summary: "Added the word one." })(call)
        : writes("right", { commitSubject: "fix: spell it", summary: "Mended the spelling." })(call),
  });
  const { report } = await repo.runPlan([addTask("one"), addTask("two", { needs: ["one"] })]);
  const summary = "Added the word one. After a repair: Mended the spelling.";
  expect(repo.message({ branch: `${report.branch}~` })).toContain(`feat: add one\n\n${summary}\n`);
  expect(repo.calls("worker")[2].prompt).toContain(summary);
  expect(repo.message(report)).toContain("fix: spell it\n\nMended the spelling.\n");
});

test("a long summary is wrapped, and no line of it begins like a trailer or a comment", () => {
  const summary = `${"word ".repeat(14)}Signed-off-by: me ${"word ".repeat(8)}and more #12 ${"語".repeat(250)}`;
  const [message] = commitMessages({ goal: "API for sums.", proposed: [], summary, run: "r", task: "t" });
  const lines = message.split("\n");
  expect(lines[0]).toBe("feat: `API` for sums");
  expect(lines.filter((line) => line.length > 100 || /^(#|Signed)/.test(line))).toEqual([]);
  expect(message.replace(/\s/g, "")).toContain(summary.replace(/\s/g, ""));
});

describe("a worker that changes nothing", () => {
  const asks = () => ({ summary: "Which rounding do you want?" });

  test.each([
    ["at first", [asks, writes("right")], 1],
    ["in a repair", [writes("wrong"), asks, writes("right")], 2],
  ])("and asks %s is heard, with no further call until the answer", async (_, worker, calls) => {
    const repo = words({ worker });
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, report.question.text]).toEqual(["NEEDS_CONTEXT", "Which rounding do you want?"]);
    expect(repo.calls()).toHaveLength(calls);
    expect((await repo.gaffer("answer", "half up")).code).toBe(0);
    expect(repo.calls("worker").at(-1).prompt).toContain("half up");
  });

  test("is quoted", async () => {
    const repo = words({ config: { limits: NO_LADDER }, worker: () => ({ summary: "`a ? b : c` needs a rate." }) });
    const { report } = await repo.runPlan([addTask("one")]);
    expect(report.blocker.detail).toContain('empty: It said "`a ? b : c` needs a rate."');
  });
});
