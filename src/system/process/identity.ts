import { hostname } from "node:os";
import { codeOf } from "../errors.js";
import { LINUX, listProcessesSync, procLink, procText, readProcess } from "./table.js";

/** Names one process for all time: a pid alone is given out again. */
export interface ProcessIdentity {
  pid: number;
  /** When it started, in the system's own unit; 0 where the system would not say. */
  start: number;
  host?: string;
  boot?: string;
  namespace?: string;
}

const ROOT_NAMESPACE = "pid:[4026531836]";

let own: ProcessIdentity | undefined;

const place = (): Omit<ProcessIdentity, "pid" | "start"> => ({
  host: hostname(),
  ...(LINUX && { boot: procText("sys/kernel/random/boot_id")?.trim(), namespace: procLink("self/ns/pid") }),
});

export function ownIdentity(): ProcessIdentity {
  own ??= { pid: process.pid, start: attempt(() => readProcess(process.pid)?.start) ?? 0, ...place() };
  return { ...own };
}

export function isIdentity(value: unknown): value is ProcessIdentity {
  if (typeof value !== "object" || value === null || !("pid" in value) || !("start" in value)) return false;
  return typeof value.pid === "number" && typeof value.start === "number";
}

/** "unknown" is for a process that cannot be seen from here: on another machine, or in another container. */
export function fateOf(identity: ProcessIdentity): "alive" | "dead" | "unknown" {
  if (!Number.isInteger(identity.pid) || identity.pid <= 0 || identity.pid >= 2 ** 31) return "dead";
  const here = place();
  // Host names count only beside a boot id, since a Mac changes its name with the network.
  if (identity.boot && identity.boot !== here.boot) return identity.host === here.host ? "dead" : "unknown";
  if (identity.namespace && identity.namespace !== here.namespace) {
    if (attempt(() => visibleInOtherNamespace(identity))) return "alive";
    return here.namespace === ROOT_NAMESPACE && process.getuid?.() === 0 ? "dead" : "unknown";
  }
  if (!pidInUse(identity.pid)) return "dead";
  const entry = attempt(() => readProcess(identity.pid));
  if (!entry) return pidInUse(identity.pid) ? "unknown" : "dead";
  if (entry.zombie) return "dead";
  if (identity.start === 0) return "unknown";
  return entry.start === identity.start ? "alive" : "dead";
}

/** False for a zombie and for a reused pid. A process that cannot be seen from here counts as alive. */
export const isAlive = (identity: ProcessIdentity): boolean => fateOf(identity) !== "dead";

const visibleInOtherNamespace = ({ start, namespace }: ProcessIdentity): boolean =>
  listProcessesSync().some(
    (entry) => entry.start === start && !entry.zombie && procLink(`${entry.pid}/ns/pid`) === namespace,
  );

function pidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
