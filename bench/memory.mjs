// gaffer's own peak memory while an agent or a check floods it, or a worker writes a huge file. Linux only.
// Usage: npm run bundle && node bench/memory.mjs [MEGABYTES] [CASE...]
import { readFileSync } from "node:fs";
import { task, writes } from "../test/crash/scenarios.js";
import { Site } from "../test/crash/site.js";

const [megabytes = 2048, ...named] = process.argv.slice(2);
const oneLine = `head -c ${megabytes}M /dev/zero | tr '\\0' x`;
const manyLines = `yes "$(printf 'word %.0s' $(seq 200))" | head -c ${megabytes}M`;
const agent = (sh) => ({
  plan: [task("a", { files: ["lib/*"] })],
  rules: [writes("a", "right", { sh: [sh, "echo"] })],
});
const check = (sh) => ({
  plan: [task("a")],
  rules: [writes("a", "right")],
  files: { "flood.sh": sh },
  flags: ["--check", "sh flood.sh"],
});

const CASES = {
  "agent-line": agent(oneLine),
  "agent-lines": agent(manyLines),
  "check-line": check(oneLine),
  "check-lines": check(manyLines),
  "file-line": agent(`${oneLine} > lib/huge.txt`),
  "file-lines": agent(`${manyLines} > lib/huge.txt`),
};

function peakKb(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

for (const name of named.length > 0 ? named : Object.keys(CASES)) {
  const site = new Site(CASES[name]);
  const { child, done } = site.run();
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, peakKb(child.pid));
  }, 50);
  const { report, stderr } = await done;
  clearInterval(sampler);
  site.remove();
  const end = report ? `${report.status} ${report.blocker?.detail ?? ""}` : stderr;
  console.log(`${name.padEnd(12)}${String(Math.round(peak / 1024)).padStart(5)} MB  ${end}`);
}
