// macOS. Of the rules that fit an operation the last decides, and paths are matched as the kernel has resolved them.
import { type Access, type Confinement, layersOf } from "./confinement.js";

const RULES: Record<Access, (filter: string) => string> = {
  write: (filter) => `(allow file-read* file-write* ${filter})`,
  read: (filter) => `(allow file-read* ${filter}) (deny file-write* ${filter})`,
  none: (filter) => `(deny file-read* file-write* ${filter})`,
};

const DEVICES = `(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|stdout|stderr|ttys[0-9]+|fd/[0-9]+)$"))`;
/** Seatbelt has no private loopback, so the machine's own stays open. */
const ONLY_LOOPBACK = '(deny network-outbound (remote ip "*:*")) (allow network-outbound (remote ip "localhost:*"))';

/** Paths go in as parameters, so that none is ever read as a rule. */
export function seatbeltFlags(confinement: Confinement): string[] {
  const layers = layersOf(confinement);
  const profile = [
    "(version 1) (allow default)",
    ...(confinement.elsewhere === "read" ? ["(deny file-write*)", DEVICES] : []),
    ...layers.map(([, access], at) => RULES[access](`(subpath (param "P${at}"))`)),
    ...(confinement.hasNetwork ? [] : [ONLY_LOOPBACK]),
  ];
  return ["-p", profile.join("\n"), ...layers.map(([path], at) => `-DP${at}=${path}`)];
}
