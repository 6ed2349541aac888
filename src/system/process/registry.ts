// One file for each living tree. Its first line is written before the root starts, so the marker in the environment
// finds the tree whenever we die. Each later line adds what has been learnt since.

import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { codeOf } from "../errors.js";
import { parsedJson } from "../json.js";
import { endFamily, type Family } from "./family.js";
import { fateOf, isIdentity, ownIdentity, type ProcessIdentity } from "./identity.js";
import { reapAfterDeath } from "./reaper.js";

const RECORD_NAME = /^([0-9a-f-]{36})\.tree$/;
const TORN_AFTER_MS = 60_000;

const Line = z.object({
  owner: z.custom<ProcessIdentity>(isIdentity).optional(),
  since: z.number(),
  pipes: z.array(z.string()),
  members: z.array(z.tuple([z.int().min(2), z.number()])),
});

export interface TreeRecord {
  update(): void;
  remove(): void;
}

/** Throws when the record cannot be written: a tree that could be lost is not started. */
export function recordTree(registry: string, family: Family): TreeRecord {
  const path = join(registry, `${family.id}.tree`);
  const line = (members: [number, number][], owner?: ProcessIdentity) =>
    `${JSON.stringify({ owner, since: family.since, pipes: family.pipes, members })}\n`;
  mkdirSync(registry, { recursive: true });
  reapAfterDeath(registry);
  writeFileSync(path, line([], ownIdentity()));
  let written = new Map<number, number>();
  return {
    update() {
      const fresh = [...family.members].filter(([pid, start]) => written.get(pid) !== start);
      try {
        if (fresh.length > 0) appendFileSync(path, line(fresh));
        written = new Map(family.members);
      } catch {
        // The marker still finds the tree, and the next sample tries again.
      }
    },
    remove() {
      try {
        rmSync(path, { force: true });
      } catch {
        // The record of an ended tree matches nothing.
      }
    },
  };
}

const parseLine = (text: string) => Line.safeParse(parsedJson(text)).data ?? [];

async function endRecorded(path: string, id: string): Promise<boolean> {
  const lines = readFileSync(path, "utf8").split("\n").flatMap(parseLine);
  const owner = lines[0]?.owner;
  if (!owner) {
    // No root starts before the first line is whole, but its writer may be at work right now.
    if (Date.now() - statSync(path).mtimeMs > TORN_AFTER_MS) rmSync(path, { force: true });
    return false;
  }
  if (fateOf(owner) !== "dead") return false;
  const here = ownIdentity();
  const { since = 0, pipes = [] } = lines.at(-1) ?? {};
  // Pids and start times mean nothing after a reboot or in another namespace.
  const comparable = owner.boot === here.boot && owner.namespace === here.namespace;
  const members = new Map(lines.flatMap((line) => line.members));
  const ended = comparable && (await endFamily({ id, since, pipes, members }));
  rmSync(path, { force: true });
  return ended;
}

function ifMissing<T>(error: unknown, fallback: T): T {
  if (codeOf(error) === "ENOENT") return fallback;
  throw error;
}

/** Ends the trees that a dead process recorded in `registry`, and counts those that still had a process. */
export async function endLeftovers(registry: string): Promise<number> {
  try {
    const endings = readdirSync(registry).map((name) => {
      const id = RECORD_NAME.exec(name)?.[1];
      return id !== undefined && endRecorded(join(registry, name), id).catch((error) => ifMissing(error, false));
    });
    return (await Promise.all(endings)).filter(Boolean).length;
  } catch (error) {
    return ifMissing(error, 0);
  }
}
