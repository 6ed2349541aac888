import { startPlanning } from "../../app/planning.js";
import type { ModeFlags } from "../../stages/planning/mode.js";
import { isHostsShell } from "../host-shell.js";
import { attend } from "./attend.js";
import { type AgentFlags, configFrom } from "./flags.js";

export async function plan(words: string[], flags: AgentFlags & ModeFlags & { review?: string }): Promise<void> {
  const { run, notices } = await startPlanning({
    cwd: process.cwd(),
    goal: words.join(" "),
    review: flags.review,
    flags,
    byHost: isHostsShell(),
    config: configFrom(flags),
  });
  await attend(run, flags, notices);
}
