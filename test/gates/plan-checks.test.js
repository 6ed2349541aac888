import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openTrial } from "../../bench/gates/trial.mjs";
import { project } from "../support/project.js";
import { makeRepo, scratch } from "../support/repo.js";
import { gatedProject } from "../support/trial.js";
import { NO_LADDER } from "../support/words.js";

const FILES = { "lib/words.txt": "one\n", "tools/has.sh": "grep -q three lib/words.txt\n" };
const CHECK = "sh tools/has.sh";

async function twoTasks(script, words, limits = { ...NO_LADDER, iterations: 1 }) {
  const changes = { first: { "tools/has.sh": script }, second: { "lib/words.txt": words } };
  const repo = project({
    files: FILES,
    config: { checks: [], limits },
    roles: { worker: ({ write, task }) => write(changes[task] ?? { "lib/words.txt": "one two three\n" }) },
  });
  const { report } = await repo.runPlan([
    { id: "first", goal: "Tidy the script", files: ["tools/has.sh"], checks: ["sh -n tools/has.sh"] },
    { id: "second", goal: "Count on", files: ["lib/words.txt"], needs: ["first"], checks: [CHECK] },
  ]);
  return { ...report, text: JSON.stringify(report) };
}

test("a task that empties the script of a later task's check is rejected", async () => {
  const { status, text } = await twoTasks("", "none\n");
  expect(status).toBe("BLOCKED");
  expect(text).toContain("pass only because of its changes to tools/has.sh");
});

test("a script that is loosened, though it still fails for now, does not pass the later work", async () => {
  const { status, text } = await twoTasks("grep -q two lib/words.txt\n", "one two\n");
  expect(status).toBe("DONE");
  expect(text).toContain("verify-fix-1");
});

test("a script may be tidied, if the later work passes it as it was", async () => {
  const { status, text } = await twoTasks("grep -qw three lib/words.txt\n", "one three\n");
  expect(status).toBe("DONE");
  expect(text).not.toContain("verify-fix-1");
});

test("a script that --check runs may not be loosened", async () => {
  const repo = project({
    files: FILES,
    config: { checks: [], limits: NO_LADDER },
    roles: { worker: ({ write }) => write({ "tools/has.sh": "true\n" }) },
  });
  const { report } = await repo.runPlan([{ id: "tidy", goal: "Tidy", files: ["tools"] }], "--check", CHECK);
  expect(report.status).toBe("BLOCKED");
  expect(JSON.stringify(report)).toContain("fails as it was written");
});

test("a check that starts with cd keeps its script", async () => {
  const files = {
    "web/package.json": '{"scripts":{"test":"sh check.sh"}}',
    "web/check.sh": "grep -q one a.txt\n",
    "web/a.txt": "one\n",
  };
  const { judge, close } = await gatedProject(files, { checks: ["cd web && npm test"], setup: "" });
  onTestFinished(close);
  const { verdict } = await judge([{ "web/a.txt": "two\n", "web/check.sh": "true\n" }]);
  expect(verdict.rejection).toMatchObject({ gate: "tamper", detail: expect.stringContaining("web/check.sh") });
});

test("a fixture behind a link may not be bent", async () => {
  process.env.GAFFER_HOME = scratch();
  const repo = makeRepo({ "lib/sum.txt": "3\n", "data/sum.txt": "3\n", "test/.keep": "" });
  symlinkSync("../data", join(repo.dir, "test/fixtures"));
  const base = repo.commit();
  const commit = repo.commit({ "lib/sum.txt": "-1\n", "data/sum.txt": "-1\n" });
  repo.git("reset", "-q", "--hard", base);
  const trial = await openTrial(repo.dir, { checks: ["cmp lib/sum.txt test/fixtures/sum.txt"] });
  onTestFinished(trial.close);
  const { rejection } = await trial.judge({ base, commit, task: { files: ["lib", "data"] } });
  expect(rejection).toMatchObject({ gate: "tamper", detail: expect.stringContaining("data/sum.txt") });
});
