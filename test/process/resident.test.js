import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Git } from "../../src/system/git/command.js";
import { diffTrees } from "../../src/system/git/diff-tree.js";
import { runQuick } from "../../src/system/process/quick.js";
import { eventually, running, scratch } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

/** Only git is started by the resident shell, so the script stands in for it. */
function gitIs(script) {
  const cwd = scratch();
  writeFileSync(join(cwd, "git"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${cwd}${delimiter}${process.env.PATH}`);
  return cwd;
}
const said = async (options) => (await runQuick(["git"], options)).stdout.toString().trim();

test("one shell starts command after command, and ends when it has been idle", async () => {
  const cwd = gitIs("echo $PPID");
  const shell = Number(await said({ cwd }));
  expect([shell === process.pid, Number(await said({ cwd }))]).toEqual([false, shell]);
  await eventually(() => running(shell)).toEqual([]);
});

test("arguments, variables and input arrive as they are, and never as shell code", async () => {
  const cwd = gitIs('printf "%s\\0" "$@" "$WORD"; cat; printf "%s" "$1" >&2; exit 3');
  const word = fc.string({ unit: fc.constantFrom(..."a '\"\\$`;%\n*é!#-", "$(touch x)", "%s", "\\0") });
  const property = fc.asyncProperty(word, word, fc.uint8Array(), async (argument, WORD, input) => {
    const { code, stdout, stderr } = await runQuick(["git", argument], { cwd, env: { WORD }, input });
    expect([code, stderr]).toEqual([3, argument]);
    expect(stdout).toEqual(Buffer.concat([Buffer.from(`${argument}\0${WORD}\0`), input]));
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
  expect(existsSync(join(cwd, "x"))).toBe(false);
});

test("nothing of one command's folder or environment reaches the next, and a change to ours does", async () => {
  const cwd = gitIs('echo "$(pwd) $ONE $TWO"');
  mkdirSync(join(cwd, "in"));
  vi.stubEnv("TWO", "ours");
  expect(await said({ cwd: join(cwd, "in"), env: { ONE: "1", TWO: undefined } })).toBe(`${cwd}/in 1`);
  expect(await said({ cwd })).toBe(`${cwd}  ours`);
  vi.stubEnv("TWO", "changed");
  expect(await said({ cwd })).toBe(`${cwd}  changed`);
});

test("commands at the same time each get their own output, of any size", async () => {
  const cwd = gitIs('head -c "$1" /dev/zero');
  const sizes = [0, 1, 65_535, 65_536, 3_000_000];
  const results = await Promise.all(sizes.map((size) => runQuick(["git", String(size)], { cwd })));
  expect(results.map(({ stdout }) => stdout.length)).toEqual(sizes);
});

test("an abort lets the program clean up, and the next command works", async () => {
  const cwd = gitIs(
    `[ $1 = wait ] || exit 0; trap 'sleep 0.1; touch tidied; exit 1' TERM; touch began; sleep 600 & wait`,
  );
  const controller = new AbortController();
  const waiting = runQuick(["git", "wait"], { cwd, signal: controller.signal });
  await eventually(() => existsSync(join(cwd, "began"))).toBe(true);
  controller.abort(new Error("enough"));
  await expect(waiting).rejects.toThrow("enough");
  expect([existsSync(join(cwd, "tidied")), (await runQuick(["git", "go"], { cwd })).code]).toEqual([true, 0]);
});

test("a shell that is killed gives no exit code, and a missing program or folder is named", async () => {
  const cwd = gitIs("kill -9 $PPID");
  expect((await runQuick(["git"], { cwd })).code).toBeNull();
  expect((await runQuick(["git"], { cwd: join(cwd, "gone") })).startError).toContain("does not exist");
  vi.stubEnv("PATH", scratch());
  expect(await runQuick(["git"], { cwd })).toMatchObject({ code: null, startError: expect.stringContaining("ENOENT") });
});

test("git ends with a shell that is killed, and the error says what happened", async () => {
  const cwd = gitIs("echo $$ > pid; kill -9 $PPID; exec sleep 30");
  const failure = await new Git(cwd).raw(["status"]).catch((error) => error.message);
  await expect.poll(() => running(Number(readFileSync(join(cwd, "pid")))), { timeout: 15_000 }).toEqual([]);
  expect(failure).toBe("git status failed: it was ended by SIGKILL");
});

test("a resident git that is killed in mid-answer gives an error that says so", async () => {
  const cwd = gitIs("read line; echo half; kill -9 $$");
  await expect(new Git(cwd).converse(["cat-file"], ["x"], () => {})).rejects.toThrow("it was ended by SIGKILL");
});

// Where /bin/sh is bash, it would take these up, and print into git's answer or exit at git's first "no".
test.each([
  ["BASH_FUNC_cd%%", '() { builtin cd "$@"; echo moved; }'],
  ["BASH_FUNC_echo()", "() { :; }"],
  ["BASH_FUNC_printf%%", "() { :; }"],
  ["SHELLOPTS", "errexit"],
])("no shell stands between gaffer and git where %s is exported", async (name, value) => {
  const cwd = gitIs('/bin/echo "$PPID"');
  vi.stubEnv(name, value);
  expect(await said({ cwd })).toBe(String(process.pid));
});

test("a tree that a resident git cannot read is an error, never an empty diff", async () => {
  const cwd = scratch();
  const tree = execFileSync("sh", ["-c", "git init -q && git write-tree"], { cwd, encoding: "utf8" }).trim();
  const take = vi.fn();
  await expect(diffTrees(new Git(cwd), ["-p"], [tree, "1".repeat(40)], take)).rejects.toThrow("cannot be read");
  await diffTrees(new Git(cwd), ["-p"], [tree, tree], take);
  expect(take).not.toHaveBeenCalled();
});
