// How other commands reach a live run: a file for each message, and a file for its reply.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lockHolder } from "../../system/process/lock.js";
import { writeWhole } from "../../system/project-files.js";
import type { RunFiles } from "./store.js";

const POLL_MS = 25;

/** Sends a message and waits for the reply. Null where the run's process ended without giving one. */
export async function sendMessage(files: RunFiles, text: string): Promise<string | null> {
  const name = join(files.inbox, `${Date.now()}-${process.pid}-${randomUUID()}`);
  writeWhole(`${name}.message`, text, { durable: false });
  try {
    for (;;) {
      const isLive = lockHolder(files.lock) !== null;
      if (existsSync(`${name}.reply`)) return readFileSync(`${name}.reply`, "utf8");
      if (!isLive) return null;
      await sleep(POLL_MS);
    }
  } finally {
    for (const ending of ["message", "reply"]) rmSync(`${name}.${ending}`, { force: true });
  }
}

export interface Message {
  text: string;
  reply(text: string): void;
}

/** Takes the messages that have arrived, oldest first. */
export function takeMessages({ inbox }: RunFiles): Message[] {
  mkdirSync(inbox, { recursive: true });
  return readdirSync(inbox)
    .filter((name) => name.endsWith(".message"))
    .sort()
    .map((name) => {
      const path = join(inbox, name);
      const text = readFileSync(path, "utf8");
      rmSync(path, { force: true });
      return { text, reply: (reply) => writeWhole(path.replace(/message$/, "reply"), reply, { durable: false }) };
    });
}

/** The messages that have arrived, which stay where they are. */
export function waitingMessages({ inbox }: RunFiles): string[] {
  try {
    const names = readdirSync(inbox).filter((name) => name.endsWith(".message"));
    return names.map((name) => readFileSync(join(inbox, name), "utf8"));
  } catch {
    // None has come yet, or its sender has just taken it back.
    return [];
  }
}

/** A message that an earlier process never read must not stop this one. Called before the lock is taken. */
export function dropStaleMessages({ inbox }: RunFiles): void {
  for (const name of existsSync(inbox) ? readdirSync(inbox) : []) {
    if (name.endsWith(".message")) rmSync(join(inbox, name), { force: true });
  }
}
