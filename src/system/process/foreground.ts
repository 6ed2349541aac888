import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** False for a job that the shell has put in the background, which would be stopped if it touched the keyboard. */
export function isForeground(): boolean {
  try {
    const [group, terminalGroup] = process.platform === "linux" ? groupsFromProc() : groupsFromPs();
    return group === terminalGroup || terminalGroup === "-1";
  } catch {
    return true;
  }
}

function groupsFromProc(): (string | undefined)[] {
  const stat = readFileSync("/proc/self/stat", "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [fields[2], fields[5]];
}

const groupsFromPs = (): string[] =>
  execFileSync("ps", ["-o", "pgid=,tpgid=", "-p", String(process.pid)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
  })
    .trim()
    .split(/\s+/);
