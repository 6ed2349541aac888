// Linux. Commands keep the machine's pids: two that each took itself for pid 2 would collide in /tmp and in caches.

import { namesIn, statOf } from "../files.js";
import { packagePath } from "../locations.js";
import { type Confinement, layersOf, type Place } from "./confinement.js";

/** What root keeps, much as in a container: enough to own files and change user, and nothing that undoes a mount. */
const ROOTS_POWERS =
  "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP SETFCAP NET_BIND_SERVICE NET_RAW SYS_CHROOT AUDIT_WRITE";
/** Beyond the basic devices, those that tests compute on. */
const ACCELERATORS = /^(dri|kfd|kvm|nvidia.*)$/;

function mount([path, access, standIn]: Place): string[] {
  if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", path, path];
  if (statOf(path)?.isDirectory()) return ["--tmpfs", path];
  // Programs that find such a file parse it, and fail on an empty one.
  const looksLike = standIn ?? (path.endsWith(".json") ? packagePath("assets", "empty.json") : undefined);
  return looksLike ? ["--ro-bind", looksLike, path] : ["--dev-bind", "/dev/null", path];
}

export function bubblewrapFlags(confinement: Confinement): string[] {
  const devices = namesIn("/dev").flatMap((name) => (ACCELERATORS.test(name) ? `/dev/${name}` : []));
  const powers = ROOTS_POWERS.split(" ").flatMap((name) => ["--cap-add", `CAP_${name}`]);
  return [
    ...mount(["/", confinement.elsewhere]),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...devices.flatMap((path) => ["--dev-bind", path, path]),
    ...layersOf(confinement).flatMap(mount),
    ...(confinement.hasNetwork ? [] : ["--unshare-net"]),
    ...(process.getuid?.() === 0 ? ["--cap-drop", "ALL", ...powers] : []),
  ];
}
