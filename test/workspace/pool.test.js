import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { cleanWorktrees } from "../../src/workspace/collect.js";
import { scratch, until } from "../support/repo.js";
import { inside, project, signal } from "../support/workspace.js";

const HOLDER = `
import { openRepo } from "./src/system/git/repo.js";
import { openSandbox } from "./src/workspace/sandbox.js";
import { openWorkspace } from "./src/workspace/workspace.js";
const [cwd, owner] = process.argv.slice(2);
const repo = await openRepo(cwd);
const base = await repo.head();
const workspace = openWorkspace(repo, { owner, base, timeoutMs: 1000, logDir: cwd, sandbox: await openSandbox(repo, "auto") });
console.log((await workspace.acquire(base, "work", new AbortController().signal)).path);
process.stdin.resume();
`;

/** Other processes, each of which holds a worktree until it is killed. */
function holders(user, owners) {
  const outfile = join(scratch(), "holder.mjs");
  const js = 'import { createRequire as r } from "node:module"; const require = r(import.meta.url), __filename = "";';
  const stdin = { contents: HOLDER, resolveDir: join(import.meta.dirname, "../..") };
  buildSync({
    stdin,
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    format: "esm",
    banner: { js },
  });
  return Promise.all(
    owners.map(async (owner) => {
      const child = spawn(process.execPath, [outfile, user.dir, owner], { stdio: ["pipe", "pipe", "inherit"] });
      onTestFinished(() => child.kill("SIGKILL"));
      const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
      expect(child.exitCode).toBeNull();
      return { path: String(line).trim(), kill: () => child.kill("SIGKILL") && once(child, "exit") };
    }),
  );
}

const registered = (user) => user.git("worktree", "list", "--porcelain").match(/^worktree /gm).length - 1;

test("calls and processes at once get a worktree each, and only a few stay", async () => {
  const { user, open, acquire } = await project();
  const workspace = open();
  const [theirs, ...ours] = await Promise.all([
    holders(user, ["a", "b"]),
    ...Array.from({ length: 5 }, async () => (await acquire(workspace)).tree),
  ]);
  expect(new Set([...theirs, ...ours].map(({ path }) => path)).size).toBe(7);
  await workspace.releaseAll();
  expect(registered(user)).toBe(2 + 3);
  await expect(ours[0].checkout("HEAD")).rejects.toThrow("after its release");
});

test("a killed run's work waits for that run", async () => {
  const { user, repo, base, open, acquire, changed } = await project({ ".gitignore": ".env\n" });
  user.write({ ".env": "KEY=1" });
  const [killed] = await holders(user, ["killed"]);
  inside(killed).write({ "work.txt": "x", ".gitignore": "" });
  expect(await cleanWorktrees(repo, () => false)).toEqual({ removed: 0 });
  await killed.kill();
  expect(await cleanWorktrees(repo, (owner) => owner === "killed")).toEqual({ removed: 0 });

  const [other, resumed] = [open(), open({ owner: "killed" })];
  expect((await acquire(other)).tree.path).not.toBe(killed.path);
  expect((await acquire(resumed)).tree.path).not.toBe(killed.path);
  expect(await other.salvage(killed.path, base)).toBeNull();
  expect(await resumed.salvage(user.dir, base)).toBeNull();
  for (const workspace of [open({ owner: "killed" }), resumed]) {
    expect(await changed(await workspace.salvage(killed.path, base))).toEqual([".gitignore", "work.txt"]);
  }
  const again = await acquire(resumed);
  expect([again.tree.path, again.exists("work.txt")]).toEqual([killed.path, false]);

  await Promise.all([other.releaseAll(), resumed.releaseAll()]);
  expect(await cleanWorktrees(repo, () => true)).toEqual({ removed: 3 });
  expect([registered(user), existsSync(killed.path)]).toEqual([0, false]);
});

test("releaseAll frees what a killed process left, and a deleted worktree salvages as null", async () => {
  const { user, base, open, acquire } = await project();
  const [kept, deleted] = await holders(user, ["run", "run"]);
  inside(kept).sh("echo x > work.txt; git add -A; git commit -qm unaccepted");
  await Promise.all([kept.kill(), deleted.kill()]);
  rmSync(deleted.path, { recursive: true });
  const resumed = open({ owner: "run" });
  expect(await resumed.salvage(deleted.path, base)).toBeNull();
  await resumed.releaseAll();
  expect([inside(kept).exists("work.txt"), user.git("log", "--all", "--format=%H")]).toEqual([false, base]);
  const next = [await acquire(), await acquire()];
  expect(next.map(({ tree }) => tree.path).sort()).toEqual([kept.path, deleted.path].sort());
});

test("a released worktree shows no unaccepted work, and a reader's leavings are gone", async () => {
  const { user, base, open, acquire } = await project({ ".gitignore": "cache\n" });
  const workspace = open();
  const { tree, write } = await acquire(workspace, "read");
  write({ "work.txt": "x", cache: "x" });
  await tree.checkout(await tree.capture(base, "unaccepted"));
  await tree.release();
  expect(user.git("log", "--all", "--reflog", "--format=%H")).toBe(base);
  const next = await acquire(workspace, "read");
  expect([next.tree.path, next.exists("work.txt"), next.exists("cache")]).toEqual([tree.path, false, false]);
});

test.each([
  ["deleted", 'rm -rf "$PWD"'],
  ["deleted with the whole home", 'rm -rf "$GAFFER_HOME"'],
  ["pruned", 'rm -rf "$(git rev-parse --git-dir)"'],
  ["left without its git folder", "rm -r .git a.txt"],
  ["left with damaged indexes", 'for f in "$(git rev-parse --git-dir)"/*index; do echo x > "$f"; done'],
  ["left with a damaged record", 'echo "{" > "$(dirname "$PWD").json"'],
])("a worktree that was %s is mended", async (_, damage) => {
  const { user, open, acquire } = await project({ ".gitignore": ".env\n", "a.txt": "a\n" });
  user.write({ ".env": "x" });
  const workspace = open();
  const first = await acquire(workspace);
  await first.tree.release();
  first.sh(damage);
  const { read, git } = await acquire(workspace);
  expect([read("a.txt"), read(".env"), git("status", "--porcelain"), registered(user)]).toEqual(["a\n", "x", "", 1]);
});

test("a worktree deleted in use is no change that removes every file", async () => {
  const { base, acquire, changed } = await project();
  const { tree, sh, read } = await acquire();
  sh('rm -rf "$PWD"');
  expect([await tree.capture(base, "work"), read("a.txt")]).toEqual([base, "a\n"]);
  sh('rm -rf "$PWD"; mkdir "$PWD"; echo x > "$PWD/late.txt"');
  expect(await changed(await tree.capture(base, "work"))).toEqual(["late.txt"]);
});

test("an acquire that is cancelled in mid-copy leaves a worktree that the next one finishes", async () => {
  const { user, base, open, acquire } = await project({ ".gitignore": "node_modules\n" });
  user.write(Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`node_modules/${index}`, "x"])));
  const empty = await open({ carry: [] }).acquire(base, "work", signal);
  await empty.release();
  const cancel = new AbortController();
  const acquiring = open().acquire(base, "work", cancel.signal);
  const refused = expect(acquiring).rejects.toThrow("cancelled");
  await until(() => existsSync(join(empty.path, "node_modules")), "the copy to start");
  cancel.abort(new Error("cancelled"));
  await refused;
  const { tree, sh } = await acquire();
  expect([tree.path, sh("ls node_modules | wc -l")]).toEqual([empty.path, "3000"]);
});
