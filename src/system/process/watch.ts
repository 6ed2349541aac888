import type { ChildProcess } from "node:child_process";
import { type Family, findMembers } from "./family.js";
import { sendSignal, signalGroup } from "./launch.js";
import type { TreeRecord } from "./registry.js";
import { LINUX, listProcesses, listProcessesSync, WINDOWS } from "./table.js";

interface Watched {
  child: ChildProcess;
  family: Family;
  record?: TreeRecord;
}

// Reading /proc is cheap, `ps` less so, and PowerShell is slow.
const SAMPLE_MS = LINUX ? 250 : WINDOWS ? 5_000 : 1_000;
const FATAL_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const watched = new Set<Watched>();
let scheduled = false;

/** Notes who descends from whom while the parents still live. */
async function sample(): Promise<void> {
  const trees = [...watched];
  const began = performance.now();
  const table = await listProcesses().catch(() => null);
  for (const tree of trees) {
    if (!table || !watched.has(tree) || tree.family.root?.exitedAt !== undefined) continue;
    findMembers(tree.family, table);
    tree.record?.update();
  }
  scheduled = false;
  // On a crowded machine a sample takes longer, so they come less often.
  if (watched.size > 0) schedule(Math.min(10_000, Math.max(SAMPLE_MS, (performance.now() - began) * 20)));
}

function schedule(delay: number): void {
  if (!scheduled) setTimeout(sample, delay).unref();
  scheduled = true;
}

function killAll(): void {
  try {
    const killed = new Set<number>();
    for (let round = 0; round < 10; round++) {
      const table = listProcessesSync();
      const members = [...watched].flatMap(({ family }) => findMembers(family, table).living);
      const fresh = members.filter(({ pid }) => !killed.has(pid));
      if (fresh.length === 0) break;
      for (const { pid } of fresh) {
        sendSignal(pid, "SIGKILL");
        killed.add(pid);
      }
    }
    for (const { record } of watched) record?.remove();
  } catch {
    for (const { child } of watched) signalGroup(child, "SIGKILL");
  }
}

/** A signal that nobody handles ends Node without an `exit` event, and our children are out of its reach. */
function onFatalSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  killAll();
  process.off(signal, onFatalSignal);
  process.kill(process.pid, WINDOWS ? "SIGTERM" : signal);
}

/** Samples the tree, and kills it should this process exit, until the returned function is called. */
export function watch(tree: Watched): () => void {
  if (watched.size === 0) {
    process.on("exit", killAll);
    for (const signal of FATAL_SIGNALS) process.prependListener(signal, onFatalSignal);
  }
  watched.add(tree);
  schedule(SAMPLE_MS);
  return () => {
    watched.delete(tree);
    if (watched.size > 0) return;
    process.off("exit", killAll);
    for (const signal of FATAL_SIGNALS) process.off(signal, onFatalSignal);
  };
}
