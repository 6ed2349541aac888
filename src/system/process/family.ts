import { setTimeout as sleep } from "node:timers/promises";
import { sendSignal } from "./launch.js";
import { LINUX, listProcesses, type ProcessEntry, procLink, procText, scanProc } from "./table.js";

/** Lists the trees that a process belongs to: more than one when gaffer runs under gaffer. */
export const MARKER = "GAFFER_TREES";

const POLITE_MS = 700;
const GIVE_UP_MS = 5_000;
/** Too few for pids to go all the way round. */
const FEW_FORKS = 10_000;

/** All that is known about which processes descend from one root. */
export interface Family {
  id: string;
  /** No member started before this. */
  since: number;
  /** The start time of each member seen so far, by pid. */
  members: Map<number, number>;
  /** How /proc names the root's ends of its output pipes. */
  pipes: string[];
  /** Only for a tree that we watch ourselves, since a pid says nothing long after its process has gone. */
  root?: { pid: number; forksBefore?: number; exitedAt?: number };
  /** A root that only waits for the command, and ends with it. Ended first, it would leave nobody to collect that. */
  waiter?: number;
}

interface Sighting {
  living: ProcessEntry[];
  /** Some process was in the middle of an exec or an exit, when its environment cannot be read. */
  blurred: boolean;
}

function fromRoot({ root }: Family, table: readonly ProcessEntry[]): (entry: ProcessEntry) => boolean {
  if (!root) return () => false;
  const { pid, exitedAt } = root;
  if (exitedAt === undefined) return (entry) => entry.pid === pid;
  const reused = table.some((entry) => entry.pid === pid && (LINUX || entry.start > exitedAt));
  // Windows goes on naming a dead parent.
  return (entry) => !reused && (entry.group === pid || (entry.parent === pid && entry.start <= exitedAt));
}

function ownLineage(table: readonly ProcessEntry[]): Set<number> {
  const lineage = new Set<number>();
  let entry = table.find(({ pid }) => pid === process.pid);
  while (entry && !lineage.has(entry.pid)) {
    const { pid, parent, start } = entry;
    lineage.add(pid);
    entry = table.find((other) => other.pid === parent && other.start <= start);
  }
  return lineage;
}

/** Finds the family's members in a process table, and remembers them. */
export function findMembers(family: Family, table: readonly ProcessEntry[]): Sighting {
  const lineage = ownLineage(table);
  const isCandidate = (entry: ProcessEntry) => entry.start >= family.since && !lineage.has(entry.pid);
  const candidates = table.filter(isCandidate);
  // A group with an older process in it is someone else's, even if one of ours has turned up there.
  const foreignGroups = new Set([0, ...table.filter((entry) => !isCandidate(entry)).map((entry) => entry.group)]);
  const found = new Map<number, ProcessEntry>();
  const groups = new Set<number>();

  function claim(belongs: (entry: ProcessEntry) => boolean): void {
    const before = found.size;
    for (const entry of candidates) {
      if (found.has(entry.pid) || !belongs(entry)) continue;
      found.set(entry.pid, entry);
      if (!foreignGroups.has(entry.group)) groups.add(entry.group);
    }
    if (found.size > before) claim(isRelated);
  }
  const isRelated = (entry: ProcessEntry) =>
    groups.has(entry.group) || (found.get(entry.parent)?.start ?? Number.POSITIVE_INFINITY) <= entry.start;

  const isRooted = fromRoot(family, table);
  claim((entry) => family.members.get(entry.pid) === entry.start || isRooted(entry));

  let blurred = false;
  const marked = new RegExp(`${MARKER}=[\\w,-]*${family.id}`);
  claim((entry) => {
    if (!LINUX) return marked.test(entry.description ?? "");
    if (entry.zombie) return false;
    const environment = procText(`${entry.pid}/environ`);
    if (environment === "" || (environment === undefined && !procText(`${entry.pid}/stat`))) blurred = true;
    if (marked.test(environment ?? "")) return true;
    return outputPipes(entry.pid).some((pipe) => family.pipes.includes(pipe));
  });

  const living = [...found.values()].filter((entry) => !entry.zombie);
  family.members = new Map(living.map((entry) => [entry.pid, entry.start]));
  return { living, blurred };
}

export const outputPipes = (pid: number): string[] =>
  [1, 2].flatMap((descriptor) => procLink(`${pid}/fd/${descriptor}`)?.match(/^socket:.*/) ?? []);

/** How many processes and threads Linux has started since boot. */
export const forkCount = (): number => Number(LINUX && /^processes (\d+)/m.exec(procText("stat") ?? "")?.[1]);

/** The common case, cheaply: until pids wrap around, every descendant has a higher pid than the root. */
function leftNothing(family: Family): boolean {
  if (family.root?.exitedAt === undefined || !family.root.forksBefore) return false;
  const { pid, forksBefore } = family.root;
  const { living, blurred } = findMembers({ ...family }, scanProc(pid));
  const forks = forkCount() - forksBefore;
  const unwrapped = forks > 0 && forks < FEW_FORKS && Number(procText("sys/kernel/ns_last_pid")) >= pid;
  return unwrapped && living.length === 0 && !blurred;
}

/** Ends every member, politely and then by force. Says whether there was any. */
export async function endFamily(family: Family): Promise<boolean> {
  if (leftNothing(family)) return false;
  const began = performance.now();
  const asked = new Set<number>();
  const untouchable = new Set<number>();
  let secondLooks = 2;
  let forced = 0;
  for (let pause = 2; ; pause = Math.min(pause * 2, 50)) {
    const { living, blurred } = findMembers(family, await listProcesses());
    const targets = living.filter(({ pid }) => !untouchable.has(pid));
    if (targets.length === 0 && !(blurred && secondLooks-- > 0)) return asked.size > 0;
    const elapsed = performance.now() - began;
    const force = elapsed > POLITE_MS;
    for (const { pid } of targets) {
      if (pid === family.waiter && (!force || (targets.length > 1 && forced === 0))) continue;
      if ((force || !asked.has(pid)) && !sendSignal(pid, force ? "SIGKILL" : "SIGTERM")) untouchable.add(pid);
      asked.add(pid);
    }
    // What outlasts SIGKILL is stuck in the kernel, and dies when it comes out.
    if (force && ++forced > 3 && elapsed > GIVE_UP_MS) return true;
    await sleep(pause);
  }
}
