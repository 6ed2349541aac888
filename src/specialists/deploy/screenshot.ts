import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Run } from "../../engine/run.js";
import { runProcess } from "../../system/process/supervisor.js";
import { findProgram } from "../../system/process/which.js";

const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--window-size=1280,800",
  "--timeout=15000",
];
/** The first lets the page's scripts draw it, but never ends on a page that keeps a request open. */
const WAYS = [
  { flags: ["--virtual-time-budget=5000"], timeoutMs: 20_000 },
  { flags: [], timeoutMs: 120_000 },
];

/** The picture's path, or null with a note that says why there is none. The browser gets an empty profile. */
export async function takeScreenshot(run: Run, url: string): Promise<string | null> {
  const browser = BROWSERS.map((name) => findProgram(name)).find(Boolean);
  if (!browser) {
    run.note("There is no screenshot, since no Chromium, Chrome or Edge is installed.");
    return null;
  }
  const { files } = run.services;
  const picture = join(files.folder, "screenshot.png");
  // Chromium refuses to start its sandbox as root.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  for (const { flags, timeoutMs } of WAYS) {
    const profile = mkdtempSync(join(tmpdir(), "gaffer-browser-"));
    const command = [
      browser,
      ...FLAGS,
      ...flags,
      ...sandbox,
      `--user-data-dir=${profile}`,
      `--screenshot=${picture}`,
      url,
    ];
    try {
      await runProcess(command, { cwd: profile, signal: run.signal, timeoutMs, registry: files.processes });
    } finally {
      rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    }
    if (existsSync(picture)) return picture;
    run.signal.throwIfAborted();
  }
  run.note(`There is no screenshot, since ${browser} made none.`);
  return null;
}
