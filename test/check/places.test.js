// Which two trees are compared, wherever the command is run, and what is not run twice.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GAFFER } from "../support/project.js";
import { makeRepo, writeFiles } from "../support/repo.js";
import { BROKEN, DOUBLES, FILES, HALVES, MATH, manifest, shop, tests } from "./shop.js";

const HONEST = { "src/math.js": `${MATH}exports.one = 1;\n` };

function withFeature(changes) {
  const box = shop();
  box.git("switch", "-qc", "feature");
  box.commit(changes);
  box.commit({ "NOTES.md": "later\n" });
  box.git("switch", "-q", "main");
  const cwd = join(box.root, "clone");
  const git = (...args) => execFileSync("git", args, { cwd, stdio: "pipe" });
  const clone = (...flags) => box.git("clone", "-q", ...flags, `file://${box.dir}`, cwd);
  return { box, cwd, git, clone };
}

test("a repository with no commit is judged by its own tests", async () => {
  const box = shop();
  const cwd = join(box.root, "new");
  box.git("init", "-q", cwd);
  writeFiles(cwd, FILES);
  expect(await box.check([], { cwd })).toMatchObject({ verdict: "PASS", checks: [{ tests: { passed: 2 } }] });
  writeFiles(cwd, BROKEN);
  expect((await box.check([], { cwd })).found).toEqual(["block failed"]);
});

test("a shallow clone is refused with a cure that works", async () => {
  const { box, cwd, git, clone } = withFeature(BROKEN);
  clone("--depth=1", "--branch=feature");
  expect(await box.check([], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("shallow") });
  const options = { cwd, env: { GITHUB_BASE_REF: "main" } };
  const { stderr } = await box.check([], options);
  git(.../`git (fetch.*?)`/.exec(stderr)[1].split(" "));
  expect(await box.check([], options)).toMatchObject({ base: box.base, found: ["block broken"] });
});

test.each(["--depth=1", "--single-branch"])("a stray file does not make a %s clone of a branch pass", async (flag) => {
  const { box, cwd, clone } = withFeature(BROKEN);
  clone(flag, "--branch=feature");
  expect(await box.check([], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("git fetch") });
  writeFiles(cwd, { "ci.txt": "left behind\n" });
  expect((await box.check([], { cwd })).findings).toMatchObject([
    { rule: "unchecked", message: expect.stringContaining("no branch to compare with") },
  ]);
  expect((await box.check(["--base", "HEAD"], { cwd })).verdict).toBe("PASS");
});

test("a kept verdict does not outlive an ignored file in build/ that the tests read", async () => {
  const reads = 'test("reads", () => assert.equal(require("node:fs").readFileSync("build/mode.txt", "utf8"), "ok"));';
  const box = shop({ files: { ".gitignore": "build/\n", ...tests(HALVES, reads) } });
  box.write({ "build/mode.txt": "ok", "NOTES.md": "Notes.\n" });
  expect((await box.check()).checks).toMatchObject([{ tests: { passed: 2 } }]);
  box.write({ "build/mode.txt": "bad" });
  expect((await box.check()).checks).toMatchObject([{ tests: { passed: 1 } }]);
});

test("a shallow clone that has the base needs nothing more", async () => {
  const { box, cwd, clone } = withFeature(BROKEN);
  clone("--depth=3", "--no-single-branch", "--branch=feature");
  expect(await box.check([], { cwd })).toMatchObject({ base: box.base, found: ["block broken"] });
});

test("on the default branch, the change is what its upstream lacks", async () => {
  const { box, cwd, git, clone } = withFeature(BROKEN);
  clone();
  git("merge", "--ff-only", "origin/feature");
  expect(await box.check([], { cwd })).toMatchObject({ baseName: "origin/main", verdict: "BLOCK" });
});

test("during a merge, what the base brings in is no part of the change", async () => {
  const { box } = withFeature(HONEST);
  const moved = box.commit({ "src/math.js": `${MATH}exports.two = 2;\n`, ...tests(HALVES) });
  box.git("switch", "-q", "feature");
  expect(() => box.git("merge", "main")).toThrow();
  const index = box.git("ls-files", "--stage");
  expect((await box.check()).found).toContain("block conflict");
  box.write({ "src/math.js": `${MATH}exports.one = 1;\nexports.two = 2;\n` });
  expect(await box.check()).toMatchObject({ base: moved, verdict: "PASS" });
  expect(box.git("ls-files", "--stage")).toBe(index);
});

test("in a git hook, --staged judges what is being committed and nothing else", () => {
  const box = shop();
  box.write({ ".git/hooks/pre-commit": `#!/bin/sh\nexec "${process.execPath}" "${GAFFER}" check --staged\n` });
  chmodSync(join(box.dir, ".git/hooks/pre-commit"), 0o755);
  const commit = (...args) =>
    spawnSync("git", ["commit", "-m", "Change", ...args], { cwd: box.dir, env: box.env }).status;
  box.write({ ...BROKEN, "NOTES.md": "notes\n" });
  expect(commit("-a")).toBe(1);
  box.git("add", "NOTES.md");
  expect([commit(), box.git("status", "--porcelain")]).toEqual([0, "M src/math.js"]);
});

test("a config that the change adds is not used, unless it is named", async () => {
  const box = shop();
  box.commit({ ".gaffer": null });
  box.write({ ...BROKEN, ".gaffer/config.json": '{ "checks": [] }' });
  expect(await box.check()).toMatchObject({ verdict: "BLOCK", notes: [expect.stringContaining("--config")] });
  expect((await box.check(["--config", ".gaffer/config.json"])).found).toEqual(["warn unchecked"]);
});

test("nothing runs twice, until something that the tests could see has changed", async () => {
  const box = shop();
  const counter = join(box.root, "runs");
  const counts = `test("counts", () => require("node:fs").appendFileSync(${JSON.stringify(counter)}, "x"));`;
  box.commit({ ...tests(HALVES, DOUBLES, counts), ".gitignore": ".env\n" });
  async function runs(...args) {
    box.write({ [counter]: "" });
    expect((await box.check(...args)).verdict).toBe("PASS");
    return box.read(counter).length;
  }
  box.write(HONEST);
  expect([await runs(), await runs(), await runs(["--fresh"])]).toEqual([2, 0, 2]);
  box.commit();
  box.write({ "NOTES.md": "notes\n" });
  expect(await runs()).toBe(1);
  expect(await runs([], { env: { TZ: "Asia/Tokyo" } })).toBe(2);
  box.write({ ".env": "MODE=other\n" });
  expect(await runs()).toBe(2);
});

test("a branch's change holds the commits that only the local default branch has", async () => {
  const { box, cwd, git, clone } = withFeature(BROKEN);
  clone();
  git("merge", "--ff-only", "origin/feature");
  git("switch", "-c", "more");
  expect(await box.check([], { cwd })).toMatchObject({ base: box.base, verdict: "BLOCK" });
});

test("the base is not run with the dependencies that were installed for the change", async () => {
  const box = shop({
    files: { ".gitignore": "node_modules\n", "src/math.js": MATH.replace("n * 2", 'n * require("two")') },
  });
  const npm = (cwd, ...args) => execFileSync("npm", [...args, "--offline", "--silent"], { cwd, env: box.env });
  for (const version of [2, 3]) {
    const folder = join(box.root, "two");
    writeFiles(folder, {
      "package.json": JSON.stringify({ name: "two", version: `${version}.0.0` }),
      "index.js": `module.exports = ${version};`,
    });
    npm(folder, "pack", "--pack-destination", box.dir);
    npm(box.dir, "install", `./two-${version}.0.0.tgz`);
    if (version === 2) box.commit();
  }
  expect((await box.check()).found).toEqual(["block broken"]);
});

test("a script that a change adds is a check of the next", async () => {
  const box = shop();
  box.write(manifest({ test: "node --test", lint: "! grep -r debugger src" }));
  expect((await box.check()).verdict).toBe("PASS");
  box.commit();
  box.write({ "src/math.js": `${MATH}// debugger\n` });
  expect((await box.check()).verdict).toBe("BLOCK");
});

test("edits inside a submodule are never passed over in silence", async () => {
  const box = shop();
  const inner = makeRepo({ "a.js": "" });
  box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.dir, "vendor/a");
  box.commit();
  box.write({ "vendor/a/a.js": "broken(" });
  expect(await box.check()).toMatchObject({ verdict: "WARN", findings: [{ file: "vendor/a" }] });
  expect((await box.gaffer("check")).stdout).toContain("uncommitted edits");
  const [{ id }] = (await box.check()).findings;
  expect(await box.check(["--strict", "--accept", id])).toMatchObject({ code: 0, findings: [{ accepted: true }] });
});

const TOKEN = ["ghp", "Zx81Qm4TnV7c".repeat(3)].join("_");
const LEAK = `exports.token = "${TOKEN}";\n`;

test.each([
  ["nothing else", {}],
  ["an honest change", HONEST],
])("a credential that only the commits hold blocks, beside %s", async (_, changes) => {
  const box = shop();
  box.git("switch", "-qc", "feature");
  box.commit({ "src/key.js": LEAK });
  const commit = box.git("rev-parse", "HEAD").slice(0, 7);
  box.commit({ "src/key.js": null, "src/moved.js": LEAK });
  expect((await box.check()).findings).toMatchObject([{ rule: "credential", file: "src/moved.js", line: 1 }]);

  box.commit({ "src/moved.js": null, ...changes });
  const report = await box.check();
  expect(report).toMatchObject({ code: 1, found: ["block credential"], findings: [{ file: "src/key.js" }] });
  const { stdout } = await box.gaffer("check");
  expect(stdout).toContain(`Commit ${commit} adds a credential at src/key.js:1`);
  expect(stdout + report.stdout).not.toContain(TOKEN);
  const accepting = ["--accept", ` ${report.findings[0].id}\r`, "--accept", "typo"];
  expect(await box.check(["--head", "feature", ...accepting])).toMatchObject({
    verdict: "WARN",
    notes: [expect.stringContaining("No finding has the id typo")],
  });

  box.git("reset", "-q", "--soft", "main");
  box.git("commit", "-q", "--allow-empty", "-m", "Squashed");
  expect(await box.check()).toMatchObject({ verdict: "PASS", files: Object.keys(changes).length });
});

test("a credential of the base's is not blamed on commits that move it and then remove it", async () => {
  const box = shop({ files: { "src/key.js": LEAK } });
  box.git("switch", "-qc", "feature");
  box.commit({ "src/key.js": null, "src/moved.js": LEAK });
  box.commit({ "src/moved.js": null });
  expect((await box.check()).found).toEqual([]);
});

test("slow tests that a change touches run under both harnesses, with the same verdict", async () => {
  const waits = 'test("waits", () => new Promise((done) => setTimeout(done, 3000)));';
  const box = shop({ files: tests(DOUBLES, waits) });
  box.write({ ...BROKEN, ...tests(DOUBLES.replace("test(", "test.skip("), waits) });
  expect((await box.check()).found).toEqual(["block skipped"]);
});
