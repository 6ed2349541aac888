import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { isAlive, ownIdentity } from "../../src/system/process/identity.js";
import { lockHolder, tryLock, withLock } from "../../src/system/process/lock.js";
import { readProcess } from "../../src/system/process/table.js";
import { bundled, eventually, scratch, start } from "./support.js";

const racer = [process.execPath, bundled("racer")];
const freshPath = () => join(scratch(), "run", "lock");

function race(child, path, at = 0) {
  child.stdin.write(`${JSON.stringify({ path, at })}\n`);
  return child.next();
}

function plant(path, text, time = new Date()) {
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, "claim"), text);
  utimesSync(join(path, "claim"), time, time);
  return path;
}

test("an identity is alive only with its own pid, start time and boot", () => {
  const me = JSON.parse(JSON.stringify(ownIdentity()));
  expect(isAlive(me)).toBe(true);
  for (const change of [{ start: me.start + 1 }, { boot: "earlier" }, { pid: 0 }, { pid: -1 }, { pid: 2 ** 30 }]) {
    expect(isAlive({ ...me, ...change }), JSON.stringify(change)).toBe(false);
  }
});

test("a zombie is dead", async () => {
  const parent = start(["/bin/sh", "-c", "sleep 170 & echo $!; exec sleep 170"]);
  const pid = await parent.next();
  const identity = { ...ownIdentity(), pid, start: readProcess(pid).start };
  expect(isAlive(identity)).toBe(true);
  process.kill(pid, "SIGKILL");
  await eventually(() => isAlive(identity)).toBe(false);
});

test("a lock is held once, even within one process, and leaves nothing behind", async () => {
  const path = freshPath();
  expect(lockHolder(path)).toBeNull();
  const first = tryLock(path);
  expect(lockHolder(path)).toEqual(ownIdentity());
  expect(tryLock(path)).toBeNull();
  first.release();
  const second = tryLock(path);
  first.release();
  expect(tryLock(path)).toBeNull();
  second.release();
  expect(lockHolder(path)).toBeNull();
  await eventually(() => readdirSync(dirname(path))).toEqual([]);
});

test("a sleeping holder keeps the lock however old it is, and a dead one loses it at once", async () => {
  const path = freshPath();
  const holder = start(racer);
  expect(await race(holder, path)).toBe(true);
  holder.kill("SIGSTOP");
  utimesSync(join(path, readdirSync(path)[0]), 0, 0);
  expect(tryLock(path)).toBeNull();
  expect(lockHolder(path).pid).toBe(holder.pid);
  holder.kill("SIGKILL");
  await holder.gone;
  expect(lockHolder(path)).toBeNull();
  expect(tryLock(path)).not.toBeNull();
});

test.each(["", '{"pid":', "null"])("a claim torn to %j holds nothing", (text) => {
  expect(tryLock(plant(freshPath(), text))).not.toBeNull();
});

test("a holder on another machine keeps the lock while its pulse lasts", () => {
  const stranger = JSON.stringify({ pid: 1, start: 1, host: "elsewhere", boot: "other" });
  expect(tryLock(plant(freshPath(), stranger))).toBeNull();
  expect(tryLock(plant(freshPath(), stranger, new Date(0)))).not.toBeNull();
});

test("of many racers for a dead holder's lock, exactly one wins", async () => {
  const racers = Array.from({ length: 5 }, () => start(racer));
  const dead = JSON.stringify({ ...ownIdentity(), start: 1 });
  for (let round = 0; round < 150; round++) {
    const path = plant(freshPath(), dead);
    const at = Date.now() + 3;
    const results = await Promise.all(racers.map((child) => race(child, path, at)));
    expect(results.filter(Boolean)).toHaveLength(1);
  }
});

test("withLock takes turns, lets go after a failure, and stops waiting when aborted", async () => {
  const path = freshPath();
  let total = 0;
  const add = async () => {
    const before = total;
    await sleep(1);
    total = before + 1;
  };
  await Promise.all(Array.from({ length: 20 }, () => withLock(path, add)));
  expect(total).toBe(20);
  await expect(withLock(path, () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  expect(tryLock(path)).not.toBeNull();
  await expect(withLock(path, add, AbortSignal.timeout(20))).rejects.toMatchObject({ name: "TimeoutError" });
  expect(total).toBe(20);
});
