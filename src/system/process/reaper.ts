// A process that ends what another leaves behind. It learns of the other's death by the end of its standard input,
// which comes even after SIGKILL.
import { Socket } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { packagePath } from "../locations.js";
import { isAlive, isIdentity, ownIdentity } from "./identity.js";
import { launch } from "./launch.js";
import { endLeftovers } from "./registry.js";

/** Sees to it that the trees which this process records in `registry` do not outlive it. */
export async function startReaper(registry: string): Promise<void> {
  const command = [process.execPath, packagePath("dist", "gaffer.cjs"), "reap", registry];
  const { child, exit } = launch(command, {
    cwd: packagePath(),
    stdio: ["pipe", "ignore", "ignore"],
    outlivesUs: true,
  });
  if (!child) throw new Error((await exit).startError);
  child.stdin?.write(JSON.stringify(ownIdentity()));
  if (child.stdin instanceof Socket) child.stdin.unref();
  child.unref();
}

/** The reaper's own work. */
export async function reap(registry: string): Promise<void> {
  const owner = await json(process.stdin);
  // A dying process closes its files a moment before it is gone.
  while (isIdentity(owner) && isAlive(owner)) await sleep(20);
  await endLeftovers(registry);
}
