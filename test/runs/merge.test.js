import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";

const testOf = (name, value) =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { ${name} } from "../src/${name}.mjs";\n` +
  `test("${name}", () => assert.equal(${name}, ${value}));\n`;
const source = (name, value) => ({ [`src/${name}.mjs`]: `export const ${name} = ${value};\n` });
const WORK = {
  ...source("fee", 5),
  "docs/new/fee.txt": "fee\n",
  "a.txt": "theirs\n",
  "test/rate.test.mjs": testOf("rate", 1),
};

async function finished() {
  const files = { ...source("rate", 1), "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" };
  const box = project({ files, config: { checks: ["node --test"] }, roles: { worker: (call) => call.write(WORK) } });
  const { report } = await box.runPlan([{ id: "fee", goal: "Add a fee", files: Object.keys(WORK) }]);
  expect(report.status).toMatch(/^DONE/);
  return { ...box, tip: report.commit };
}

test("a branch that has not moved is fast-forwarded past unrelated edits, once", async () => {
  const { gaffer, write, read, git, tip } = await finished();
  write({ "b.txt": "mine\n" });
  expect((await gaffer("merge", "--json")).report).toMatchObject({ commit: tip, fastForward: true, checks: [] });
  expect((await gaffer("merge", "--json")).report.already).toBe(true);
  expect([git("rev-parse", "HEAD"), read("a.txt"), read("b.txt")]).toEqual([tip, "theirs\n", "mine\n"]);
});

test("a red combination is refused, and a failure that the user's branch has by itself is not", async () => {
  const { gaffer, commit, git, tip } = await finished();
  const red = commit(source("rate", 2));
  const refused = await gaffer("merge");
  expect([refused.code, git("rev-parse", "HEAD")]).toEqual([1, red]);
  expect(refused.stdout).toContain("test/rate.test.mjs > rate");

  const mine = commit({ ...source("rate", 1), ...source("tax", 1), "test/tax.test.mjs": testOf("tax", 2) });
  git("config", "merge.ff", "only");
  const { code, report } = await gaffer("merge", "--json");
  expect([code, report.checks, git("log", "-1", "--format=%P")]).toEqual([0, ["node --test"], `${mine} ${tip}`]);
  expect(git("status", "--porcelain")).toBe("");
});

test("checks that the user has added since count too", async () => {
  const { gaffer, commit, read } = await finished();
  const config = { ...JSON.parse(read(".gaffer/config.json")), checks: ["node --test", "test ! -e src/fee.mjs"] };
  commit({ ".gaffer/config.json": JSON.stringify(config) });
  expect((await gaffer("merge")).code).toBe(1);
});

test("the user's hooks may refuse a merge, and their post-merge hook runs once, in their checkout", async () => {
  const { gaffer, commit, git, dir, read } = await finished();
  const hook = (name, body) => writeFileSync(join(dir, ".git/hooks", name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const head = commit({ "b.txt": "mine\n" });
  hook("post-merge", `pwd >> "${dir}/.git/merged"`);
  hook("pre-merge-commit", "echo not today; exit 1");
  expect([(await gaffer("merge")).stderr, git("rev-parse", "HEAD")]).toEqual([
    expect.stringContaining("not today"),
    head,
  ]);
  hook("pre-merge-commit", "true");
  expect([(await gaffer("merge")).code, read(".git/merged"), read("a.txt")]).toEqual([0, `${dir}\n`, "theirs\n"]);
  expect(git("log", "-1", "--format=%B")).toMatch(/^Merge branch 'gaffer\/\S+'$/);
});

describe("no byte that is only in the checkout is lost", () => {
  test("whatever stands in the way", async () => {
    const { gaffer, write, read, git, commit } = await finished();
    const head = commit({ ".gitignore": "src/fee.mjs\ndocs\n" });
    for (const [path, named] of [
      ["src/fee.mjs", "src/fee.mjs"],
      ["docs", "docs"],
      ["docs/new/fee.txt/inside", "docs/new/fee.txt/inside"],
    ]) {
      write({ [path]: "mine\n" });
      const { code, stderr } = await gaffer("merge");
      expect([code, read(path), git("rev-parse", "HEAD")]).toEqual([2, "mine\n", head]);
      expect(stderr).toContain(`only in your checkout: ${named}.`);
      write({ [path.startsWith("docs") ? "docs" : path]: null });
    }
    for (const flag of ["assume-unchanged", "skip-worktree"]) {
      git("update-index", `--${flag}`, "a.txt");
      write({ "a.txt": "overlooked\n" });
      expect([(await gaffer("merge")).code, read("a.txt")]).toEqual([2, "overlooked\n"]);
      git("update-index", `--no-${flag}`, "a.txt");
    }
    expect([(await gaffer("merge")).code, read("a.txt")]).toEqual([2, "overlooked\n"]);
    git("checkout", "-q", "--detach");
    expect((await gaffer("merge")).stderr).toContain("no branch");
  });

  test("on a conflict", async () => {
    const { gaffer, write, read, git, commit } = await finished();
    const head = commit({ ".gitignore": "src/fee.mjs\n", "a.txt": "mine\n" });
    const own = { "src/fee.mjs": "ignored\n", "b.txt": "unsaved\n", "c.txt": "overlooked\n" };
    git("update-index", "--assume-unchanged", "c.txt");
    write(own);
    const { code, stderr } = await gaffer("merge");
    expect(stderr).toContain("conflicts with your branch in a.txt");
    expect([code, git("rev-parse", "HEAD"), ...Object.keys(own).map(read)]).toEqual([2, head, ...Object.values(own)]);
  });
});
