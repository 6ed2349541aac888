// gaffer's own peak memory while an agent or a check floods it, a worker writes a huge file, or a check
// has very many tests. Linux only.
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

const TASKS = ["a", "b", "c"];
/** Three tasks under a check with 120,000 tests in 1,200 files, reported as gaffer's reporters do it or as JUnit XML. */
const suite = (format) => ({
  plan: TASKS.map((id) => task(id)),
  rules: TASKS.map((id) => writes(id, "right")),
  config: { checks: ["node suite.cjs"] },
  files: {
    ".gitignore": "results.xml\n",
    "suite.cjs": String.raw`const { openSync, writeSync } = require("node:fs");
const isXml = ${format === "xml"};
const file = openSync(isXml ? "results.xml" : process.env.GAFFER_REPORTS + "/suite.jsonl", "w");
const write = (xml, event) => writeSync(file, (isXml ? xml : JSON.stringify(event)) + "\n");
write("<testsuite>", { type: "begin" });
for (let n = 0; n < 120000; n++) {
  const [part, name] = [Math.floor(n / 100), "gives the right total for order " + n];
  const test = { titles: ["the cart", name], name, file: process.cwd() + "/test/cart/part" + part + ".test.js" };
  write('<testcase classname="shop.cart.Part' + part + 'Test" name="' + name + '"/>', { type: "test", ...test, status: "passed" });
}
write("</testsuite>", { type: "end", tests: 120000, whole: true });`,
  },
});

const CASES = {
  "agent-line": agent(oneLine),
  "agent-lines": agent(manyLines),
  "check-line": check(oneLine),
  "check-lines": check(manyLines),
  "file-line": agent(`${oneLine} > lib/huge.txt`),
  "file-lines": agent(`${manyLines} > lib/huge.txt`),
  tests: suite("events"),
  "tests-xml": suite("xml"),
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
