// What the dashboard costs on a made-up run of many tasks: node bench/dashboard.mjs [TASKS]
// It reports processor time of each main thread, which other work on the machine disturbs least. Linux only.
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { longRun } from "../test/web/long-run.js";

const TASKS = Number(process.argv[2] ?? 1000);
const UPDATES = 10;
const IDLE_SECONDS = 10;

const root = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
execFileSync("git", ["init", "-q", root]);
const { journal, rest } = longRun(root, "long", TASKS, 0.95);
const { bin } = JSON.parse(readFileSync("package.json", "utf8"));
const server = spawn(process.execPath, [resolve(bin.gaffer), "ui", "--port", "0", "--json"], { cwd: root });
let browser;
try {
  const { url } = JSON.parse(await once(server.stdout, "data"));
  browser = await chromium.launch({ executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  await page.goto(new URL("/icon.svg", url).href);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });

  const spent = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return {
      server: Number(readFileSync(`/proc/${server.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6,
      page: metrics.find(({ name }) => name === "ThreadTime").value * 1000,
    };
  };
  async function measure(name, times, work) {
    const before = await spent();
    for (let round = 0; round < times; round++) await work();
    const after = await spent();
    const each = (side) => `${side} ${Math.round((after[side] - before[side]) / times)} ms`;
    console.log(`${name.padEnd(28)} ${each("server").padEnd(16)} ${each("page")}`);
  }
  const tasksDone = () => document.querySelector(".gauge strong")?.textContent;

  await measure(`open ${TASKS} tasks`, 1, async () => {
    await page.goto(url);
    await page.waitForFunction(tasksDone, null, { polling: 200 });
  });
  await measure("show that a task has landed", UPDATES, async () => {
    const before = await page.evaluate(tasksDone);
    appendFileSync(journal, rest.splice(0, rest.findIndex((line) => line.includes("task.landed")) + 1).join(""));
    while ((await page.evaluate(tasksDone)) === before) await sleep(200);
  });
  await measure("a second with no change", IDLE_SECONDS, () => sleep(1000));
} finally {
  await browser?.close();
  server.kill();
  rmSync(root, { recursive: true, force: true });
}
