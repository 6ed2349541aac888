import { createDemoRepo, DEMO_GOAL } from "../../app/demo.js";
import { startRun } from "../../app/start.js";
import { cleanWorktrees } from "../../ports/workspace/workspace.js";
import type { OutputFlags } from "../output.js";
import { isTerminal } from "../terminal/style.js";
import { attend } from "./attend.js";

/** Slow enough for a person to follow. */
const PACE_MS = 450;

export async function demo(flags: OutputFlags & { dir?: string }): Promise<void> {
  const root = await createDemoRepo(flags.dir, isTerminal(process.stderr) ? PACE_MS : 0);
  process.stderr.write(`This is gaffer's real engine on a small shop. The agent is a script: no model, no key, no network.
Its worker will claim success for wrong code, and then bend a test to get past the checks.

Goal: ${DEMO_GOAL}

`);
  const { run } = await startRun({ cwd: root, goal: DEMO_GOAL, options: { yes: true } });
  const { state, bench } = await attend(run, flags);
  if (state.stop?.kind !== "done") return;
  await cleanWorktrees(bench.repo, () => false);
  (flags.json ? process.stderr : process.stdout).write(`
The verified branch is in the demo's repo:
  cd "${root}" && git log -p ${state.branch}

To do the same with a real agent, install Codex or Claude Code, sign in, and in a repo of your own:
  gaffer run "add a --verbose flag"
`);
}
