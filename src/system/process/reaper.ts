// Ends what gaffer leaves behind when it dies. The reaper learns of that by the end of its standard input, which comes
// even after SIGKILL.
import { Socket } from "node:net";
import { packagePath } from "../locations.js";
import { ownIdentity } from "./identity.js";
import { type Child, launch, signalGroup } from "./launch.js";
import { WINDOWS } from "./table.js";

/** A shell does the waiting, so that Node starts only after a death, and `killall node` leaves the reaper alive. */
const WAITING = WINDOWS
  ? []
  : ["/bin/sh", "-c", 'while read -r line; do told="$told$line"; done; printf %s "$told" | "$@"', "reaper"];

const told = new Set<string>();
let reaper: Child | undefined;

/** Sees to it that the trees which this process records in `registry` do not outlive it. */
export function reapAfterDeath(registry: string): void {
  if (!reaper) start();
  if (!reaper || told.has(registry)) return;
  told.add(registry);
  reaper.stdin?.write(`${JSON.stringify(registry)},\n`);
}

function start(): void {
  const command = [...WAITING, process.execPath, packagePath("dist", "gaffer.cjs"), "reap"];
  const { child, exit } = launch(command, {
    cwd: packagePath(),
    stdio: ["pipe", "ignore", "ignore"],
    outlivesUs: true,
  });
  if (!child) return;
  const dismiss = () => signalGroup(child, "SIGKILL");
  process.once("exit", dismiss);
  void exit.then(() => {
    process.off("exit", dismiss);
    reaper = undefined;
  });
  // The items of a JSON array: who we are, and then each registry.
  child.stdin?.write([ownIdentity(), ...told].map((item) => `${JSON.stringify(item)},\n`).join(""));
  if (child.stdin instanceof Socket) child.stdin.unref();
  child.unref();
  reaper = child;
}
