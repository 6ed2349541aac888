import { execFile, execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../errors.js";

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The session on Linux, the process group on macOS, 0 on Windows. */
  group: number;
  /** Clock ticks since boot on Linux, epoch milliseconds elsewhere. */
  start: number;
  zombie: boolean;
  /** Command line and environment, where `ps` gives them. */
  description?: string;
}

export const LINUX = process.platform === "linux";
export const WINDOWS = process.platform === "win32";
export const windowsTool = (path: string): string => join(process.env.SystemRoot ?? "C:\\Windows", "System32", path);

const OUT_OF_SIGHT = new Set(["ENOENT", "ESRCH", "EACCES", "EPERM"]);
const statBuffer = Buffer.alloc(2048);

export function readStat(pid: number): ProcessEntry | null {
  let file: number | undefined;
  try {
    file = openSync(`/proc/${pid}/stat`, "r");
    const text = statBuffer.toString("latin1", 0, readSync(file, statBuffer));
    // The program's name comes first and may hold spaces and brackets.
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ", 20);
    if (fields.length < 20) return null;
    const zombie = (fields[0] === "Z" || fields[0] === "X") && Number(fields[17]) <= 1;
    return { pid, parent: Number(fields[1]), group: Number(fields[3]), start: Number(fields[19]), zombie };
  } catch (error) {
    if (OUT_OF_SIGHT.has(codeOf(error) ?? "")) return null;
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export function scanProc(lowestPid = 1): ProcessEntry[] {
  const entries: ProcessEntry[] = [];
  const seen = new Set<string>();
  // A daemon that forks and exits during one pass shows up in the next.
  for (let pass = 0; pass < 4; pass++) {
    const fresh = readdirSync("/proc").filter((name) => Number(name) >= lowestPid && !seen.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) {
      seen.add(name);
      const entry = readStat(Number(name));
      if (entry) entries.push(entry);
    }
  }
  return entries;
}

function listingCommand(pid?: number): [string, string[]] {
  if (WINDOWS) {
    const filter = pid === undefined ? "" : `-Filter 'ProcessId=${pid}'`;
    const row = "'{0} {1} 0 R {2}' -f $_.ProcessId,$_.ParentProcessId,$_.CreationDate.ToUniversalTime().ToString('o')";
    const script = `Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate | ForEach-Object { ${row} }`;
    return [windowsTool("WindowsPowerShell\\v1.0\\powershell.exe"), ["-NoProfile", "-NonInteractive", "-c", script]];
  }
  const columns = ["pid", "ppid", "pgid", "state", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
  const all = process.platform === "darwin" ? ["-axwwE"] : ["axwwe"];
  return ["/bin/ps", [...(pid === undefined ? all : ["-p", String(pid)]), ...columns]];
}

const listingOptions = () =>
  ({
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C", TZ: "UTC" },
    maxBuffer: 256 * 1024 * 1024,
    timeout: 20_000,
    windowsHide: true,
  }) as const;

const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(?:(\d{4}-\S+)|(\w{3} \w{3} +\d+ [\d:]{8} \d{4}))(.*)/s;

function parseListing(text: string): ProcessEntry[] {
  return text.split("\n").flatMap((line) => {
    const [, pid, parent, group, state, isoDate, psDate, description] = ROW.exec(line) ?? [];
    if (!state) return [];
    const start = Date.parse(isoDate ?? `${psDate} UTC`);
    const zombie = state.startsWith("Z");
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), start, zombie, description }];
  });
}

const listSync = (pid?: number): ProcessEntry[] =>
  parseListing(execFileSync(...listingCommand(pid), { ...listingOptions(), stdio: ["ignore", "pipe", "ignore"] }));

/** Every process in sight. Like the two below, it throws when the system will not say. */
export const listProcessesSync = (): ProcessEntry[] => (LINUX ? scanProc() : listSync());

export async function listProcesses(): Promise<ProcessEntry[]> {
  if (LINUX) return scanProc();
  return new Promise((resolve, reject) => {
    execFile(...listingCommand(), listingOptions(), (error, text) =>
      error ? reject(error) : resolve(parseListing(text)),
    );
  });
}

export const readProcess = (pid: number): ProcessEntry | null => (LINUX ? readStat(pid) : (listSync(pid)[0] ?? null));

/** A file under /proc, or undefined where it is missing or not ours to read. */
export function procText(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return undefined;
  }
}

export function procLink(path: string): string | undefined {
  try {
    return readlinkSync(`/proc/${path}`);
  } catch {
    return undefined;
  }
}
