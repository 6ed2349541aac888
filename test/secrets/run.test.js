import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";

test("a password from .env reaches no log of setup or a check, and no prompt", async () => {
  const prompts = [];
  const repo = project({
    files: { ".gitignore": ".env\n", "a.txt": "a\n" },
    config: { checks: ["cat .env"], setup: "cat .env" },
    roles: {
      worker: ({ write, prompt }) => {
        prompts.push(prompt);
        return write({ "a.txt": "b\n" });
      },
    },
  });
  repo.write({ ".env": "DB_PASSWORD=sunflower\n" });
  await repo.runPlan([{ id: "a", goal: "Log in with sunflower", files: ["a.txt"] }]);
  expect(prompts).toEqual([expect.stringContaining("Log in with [secret]")]);
  const holders = (text) => spawnSync("grep", ["-rl", text, join(repo.dir, ".gaffer")], { encoding: "utf8" }).stdout;
  expect(holders("=sunflower")).toBe("");
  expect(holders("DB_PASSWORD=.secret")).toContain("setup-");
});
