import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { isAlive, isIdentity, type ProcessIdentity } from "./identity.js";
import { endLeftovers } from "./registry.js";

const toldSchema = z.tuple([z.custom<ProcessIdentity>(isIdentity)], z.string());

/** The reaper's own work, on what it was told. */
export async function reap(): Promise<void> {
  const [owner, ...registries] = toldSchema.parse(JSON.parse(`[${(await text(process.stdin)).replace(/,\s*$/, "")}]`));
  // A dying process closes its files a moment before it is gone.
  while (isAlive(owner)) await sleep(20);
  await Promise.allSettled(registries.map(endLeftovers));
}
