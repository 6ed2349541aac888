// A lock is a folder with one file in it, which has a unique name and holds its owner's identity. The folder comes
// into place by a rename, which fails while the old one has a file in it. A dead owner's file is removed by its own
// name, so a racer who comes late cannot remove the winner's.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../errors.js";
import { failpoint } from "../failpoints.js";
import { fateOf, isIdentity, ownIdentity, type ProcessIdentity } from "./identity.js";
import { WINDOWS } from "./table.js";

export interface Lock {
  release(): void;
}

// Only an owner that cannot be seen from here, as in another container, is judged by its pulse.
const PULSE_MS = 5_000;
const SILENCE_MS = 60_000;
const TAKEN = new Set(["ENOTEMPTY", "EEXIST", ...(WINDOWS ? ["EPERM", "EACCES"] : [])]);

function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

const claimsIn = (path: string): string[] =>
  (unlessMissing(() => fs.readdirSync(path)) ?? []).map((name) => join(path, name));

function livingOwner(claim: string): ProcessIdentity | null {
  const text = unlessMissing(() => fs.readFileSync(claim, "utf8"));
  let owner: unknown;
  try {
    owner = JSON.parse(text ?? "");
  } catch {
    return null; // Released just now, or torn by a power cut.
  }
  if (!isIdentity(owner)) return null;
  const fate = fateOf(owner);
  if (fate !== "unknown") return fate === "alive" ? owner : null;
  const pulse = unlessMissing(() => fs.statSync(claim).mtimeMs) ?? 0;
  return Date.now() - pulse < SILENCE_MS ? owner : null;
}

function vacate(path: string, claims: readonly string[]): void {
  for (const claim of claims) fs.rmSync(claim, { force: true });
  try {
    fs.rmdirSync(path);
  } catch {
    // Someone else has removed it or moved in.
  }
}

function hold(path: string, claim: string): Lock {
  const pulse = setInterval(() => fs.utimes(claim, new Date(), new Date(), () => {}), PULSE_MS).unref();
  return {
    release() {
      clearInterval(pulse);
      fs.rmSync(claim, { force: true });
      // An empty folder is a free lock, and removing one can take milliseconds. It fails if someone has moved in.
      fs.rmdir(path, () => {});
    },
  };
}

export const lockHolder = (path: string): ProcessIdentity | null =>
  claimsIn(path).map(livingOwner).find(Boolean) ?? null;

/** Takes the lock unless a living process, this one included, holds it. */
export function tryLock(path: string): Lock | null {
  const name = randomUUID();
  const draft = `${path}.${name}`;
  for (let round = 0; round < 5; round++) {
    const claims = claimsIn(path);
    if (claims.some(livingOwner)) return null;
    vacate(path, claims);
    try {
      fs.mkdirSync(draft, { recursive: true });
      fs.writeFileSync(join(draft, name), JSON.stringify(ownIdentity()));
      fs.renameSync(draft, path);
      failpoint("lock taken");
      return hold(path, join(path, name));
    } catch (error) {
      const drafted = fs.existsSync(draft);
      fs.rmSync(draft, { recursive: true, force: true });
      if (!drafted || !TAKEN.has(codeOf(error) ?? "")) throw error;
    }
  }
  return null;
}

/** Waits its turn, for short shared edits. Not re-entrant. */
export async function withLock<T>(path: string, work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let pause = 2; ; pause = Math.min(pause * 2, 50)) {
    signal?.throwIfAborted();
    const lock = tryLock(path);
    if (lock) {
      try {
        return await work();
      } finally {
        lock.release();
      }
    }
    await sleep(pause * (0.5 + Math.random()));
  }
}
