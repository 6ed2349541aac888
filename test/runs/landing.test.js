import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { writeFiles } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";

describe("while the next task is being prepared", () => {
  const TASKS = [addTask("one"), addTask("two", { needs: ["one"] })];
  /** A project in which the user does something to the run's branch during the first task. */
  function meddled(meddle) {
    const worker = (call) => {
      if (call.task === "one") meddle(repo, repo.git("branch", "--list", "--format=%(refname:short)", "gaffer/*"));
      return writes("right")(call);
    };
    const repo = project({ files: WORDS, roles: { worker } });
    return repo;
  }

  test("a branch that may not move stops the run before another call is paid for", async () => {
    const repo = meddled(({ git }, branch) => git("switch", "-q", branch));
    expect((await repo.runPlan(TASKS)).report.blocker.detail).toMatch(/is checked out in/);
    expect(repo.calls()).toHaveLength(1);
  });

  test.each([1, 2])("a move that git refuses blocks a run of %i, and a resume makes it", async (count) => {
    let lock;
    const repo = meddled(({ dir }, branch) => {
      lock = join(dir, ".git/logs/refs/heads", branch);
      rmSync(lock);
      writeFiles(lock, { "in-the-way": "" });
    });
    const { report } = await repo.runPlan(TASKS.slice(0, count));
    expect([report.status, repo.git("rev-parse", report.branch)]).toEqual(["BLOCKED", repo.base]);
    expect(report.blocker.detail).toContain("git update-ref failed");
    expect(repo.calls("reviewer")).toEqual([]);

    rmSync(lock, { recursive: true });
    const resumed = await repo.gaffer("resume", "--json");
    expect([resumed.code, repo.changed(resumed.report).length]).toEqual([0, count]);
  });
});

test("an import with no file, which no check loads, is a concern unless a later task brings the file", async () => {
  const worker = (call) =>
    call.write({ [`lib/${call.task}.js`]: call.task === "one" ? 'import "./two.js"; // right\n' : "// right\n" });
  const run = async (...tasks) => (await project({ files: WORDS, roles: { worker } }).runPlan(tasks)).report;
  const broken = await run(addTask("one"));
  expect([broken.status, broken.concerns.map(({ concern }) => concern)]).toEqual([
    "DONE_WITH_CONCERNS",
    ["lib/one.js imports `./two.js`, and there is no such file."],
  ]);
  expect((await run(addTask("one"), addTask("two", { needs: ["one"] }))).status).toBe("DONE");
});
