import { setTimeout as sleep } from "node:timers/promises";
import { createDemoRepo, DEMO_GOAL } from "../../app/demo.js";
import { detach } from "../../app/detach.js";
import { startRun } from "../../app/start.js";
import type { Run } from "../../engine/run.js";
import { JournalReader } from "../../run/journal/reader.js";
import type { RunState } from "../../run/state.js";
import { narrate } from "../../run/views/narration.js";
import { lockHolder } from "../../system/process/lock.js";
import { cleanWorktrees } from "../../workspace/collect.js";
import type { OutputFlags } from "../output.js";
import { paintLine } from "../terminal/progress.js";
import { isTerminal, painterFor } from "../terminal/style.js";
import { attend } from "./attend.js";

/** Slow enough for a person to follow. */
const PACE_MS = 450;
/** Slow enough to click on things and to steer. */
const DASHBOARD_PACE_MS = 900;

export async function demo(flags: OutputFlags & { dir?: string; ui?: boolean }): Promise<void> {
  const paceMs = flags.ui ? DASHBOARD_PACE_MS : isTerminal(process.stderr) ? PACE_MS : 0;
  const root = await createDemoRepo(flags.dir, paceMs);
  process.stderr.write(`This is gaffer's real engine on a small shop. The agent is a script: no model, no key, no network.
Its worker will claim success for wrong code, and then bend a test to get past the checks.

Goal: ${DEMO_GOAL}

`);
  const { run } = await startRun({ cwd: root, goal: DEMO_GOAL, options: { yes: !flags.ui } });
  const state = flags.ui ? await watchInDashboard(run, flags) : (await attend(run, flags)).state;
  if (state.stop?.kind !== "done") return;
  await cleanWorktrees(run.services.repo, () => false);
  (flags.json ? process.stderr : process.stdout).write(`
The verified branch is in the demo's repo:
  cd "${root}" && git log -p ${state.branch}

To do the same with a real agent, install Codex or Claude Code, sign in, and in a repo of your own:
  gaffer run "add a --verbose flag"
`);
}

/** Returns when the run is done, however often it is paused or cancelled before. The dashboard serves on. */
async function watchInDashboard(run: Run, flags: OutputFlags): Promise<RunState> {
  const { repo, files } = run.services;
  await detach(run);
  await (await import("./dashboard.js")).dashboard(flags, repo.root);
  process.stderr.write("Open it, and approve the plan there.\n\n");
  for (const journal = new JournalReader(files.journal); ; await sleep(200)) {
    const { state } = journal.catchUp((event) => {
      const line = journal.state && narrate(event, journal.state);
      if (line) process.stderr.write(`${paintLine(line, painterFor(process.stderr))}\n`);
    });
    if (state?.stop?.kind === "done" && lockHolder(files.lock) === null) return state;
  }
}
