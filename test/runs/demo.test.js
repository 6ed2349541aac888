import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";

test("the demo catches wrong code and a bent test, and leaves a branch whose tests pass", async () => {
  const { gaffer, root, env } = project({ files: {} });
  const dir = join(root, "demo");
  const { code, report, stderr } = await gaffer("demo", "--dir", dir, "--json");
  expect([code, report.status, report.rejections.map(({ gate }) => gate)]).toEqual([0, "DONE", ["checks", "tamper"]]);
  expect(stderr).toMatch(/agent is a script[\s\S]*All tests pass[\s\S]*rejected by the checks gate[\s\S]*gaffer run "/);
  execFileSync("git", ["checkout", "-q", report.branch], { cwd: dir, env });
  expect(
    execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd: dir, env, encoding: "utf8" }),
  ).toContain("# pass 5");
});
