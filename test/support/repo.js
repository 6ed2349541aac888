import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "gaffer-test-")));
  onTestFinished(() =>
    process.env.KEEP ? console.log(folder) : rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  );
  return folder;
}

/** Writes files under a folder; null removes one. */
export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    const file = resolve(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (text === null) rmSync(file, { recursive: true, force: true });
    else writeFileSync(file, text);
  }
}

/** A real git repo with these files in its first commit. */
export function makeRepo(files, dir = join(scratch(), "repo")) {
  mkdirSync(dir, { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: dir, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (changes = {}, message = "Change") => {
    writeFiles(dir, changes);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message);
    return git("rev-parse", "HEAD");
  };
  git("init", "-q", "-b", "main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("config", "commit.gpgSign", "false");
  return {
    dir,
    git,
    commit,
    base: commit(files, "Start"),
    write: (changes) => writeFiles(dir, changes),
    read: (path) => readFileSync(resolve(dir, path), "utf8"),
    exists: (path) => existsSync(resolve(dir, path)),
  };
}

export async function until(condition, what, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}
