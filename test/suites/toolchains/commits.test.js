import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { commitMessages } from "../../../src/run/commit-message.js";
import { also, words } from "../../commits/support.js";
import { addTask, NO_LADDER } from "../../support/words.js";

test("in an unlocked git-crypt repo, the worker sees plain text and no git object holds any", async () => {
  const repo = words({
    config: { limits: NO_LADDER },
    worker: also("git status; grep hush old.private; echo hush again >> old.private; echo hush too > new.private"),
  });
  execFileSync("git-crypt", ["init"], { cwd: repo.dir, stdio: "pipe" });
  repo.commit({ ".gitattributes": "*.private filter=git-crypt diff=git-crypt\n", "old.private": "hush\n" });
  const { report } = await repo.runPlan([addTask("one", { files: ["lib/one.js", "*.private"] })]);

  expect(report.status).toBe("DONE");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("hush");
  expect((await repo.gaffer("merge")).code).toBe(0);
  expect([repo.read("old.private"), repo.read("new.private")]).toEqual(["hush\nhush again\n", "hush too\n"]);
});

test("what a hook makes of a Git LFS file reaches the user", async () => {
  const repo = words({ config: { limits: NO_LADDER }, worker: also("echo large > a.bin") });
  repo.git("lfs", "install", "--local");
  repo.commit({ ".gitattributes": "*.bin filter=lfs -text\n" });
  repo.hook("pre-commit", "! test -f a.bin || { echo smaller > a.bin; git add a.bin; }");
  const { report } = await repo.runPlan([addTask("one", { files: ["lib/one.js", "a.bin"] })]);
  expect([report.status, (await repo.gaffer("merge")).code, repo.read("a.bin")]).toEqual(["DONE", 0, "smaller\n"]);
});

test("husky and lint-staged mend a commit, and leave the user's stash and config alone", async () => {
  const repo = words({
    files: { ".lintstagedrc.json": '{ "lib/one.js": "sed -i s/const/let/" }', ".husky/pre-commit": "lint-staged\n" },
  });
  execFileSync("husky", { cwd: repo.dir });
  repo.write({ "lib/words.js": "// unfinished\n" });
  repo.git("stash");
  const state = () => [repo.git("stash", "list"), repo.read(".git/config")];
  const before = state();
  const { report } = await repo.runPlan([addTask("one")]);
  expect([report.status, state()]).toEqual(["DONE", before]);
  expect(repo.git("show", `${report.branch}:lib/one.js`)).toContain("export let one");
});

test.each([
  ["Add a flag.", "Added the flag, and changed a good many other things on the way there. ".repeat(8)],
  ["API for sums...", `See https://example.com/${"long/".repeat(40)} and ${"word ".repeat(12)}BREAKING CHANGE: none`],
  ["HttpClient Should Retry", `${"word ".repeat(14)}Fixes #12 and more`],
  ["fix(parser): Keep sum(): Its ".repeat(3), "語😀".repeat(200)],
  ["Über alles", ""],
  ["...", "Done."],
])("the default message for %j passes commitlint's conventional config", (goal, summary) => {
  const [input] = commitMessages({ goal, proposed: [], summary, run: "20260101-abcd", task: "t".repeat(200) });
  const { status, stdout } = spawnSync("commitlint", ["--extends", "@commitlint/config-conventional"], {
    input,
    encoding: "utf8",
    // Its config is found from the folder that it is installed in.
    cwd: `${execFileSync("sh", ["-c", 'dirname "$(command -v commitlint)"'], { encoding: "utf8" }).trim()}/../..`,
  });
  expect(status, stdout).toBe(0);
});
