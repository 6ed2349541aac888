import { answerRun, resumeRun } from "../../app/resume.js";
import type { Run } from "../../engine/run.js";
import { isHostsShell } from "../host-shell.js";
import { tellOfWait } from "../output.js";
import { type BudgetFlags, formFrom, limitsFrom } from "./flags.js";

type ResumeFlags = BudgetFlags & { run?: string; commitMessage?: string };

const request = (words: string[], flags: ResumeFlags) => ({
  cwd: process.cwd(),
  run: flags.run,
  text: words.join(" "),
  limits: limitsFrom(flags),
  byHost: isHostsShell(),
  commitMessage: formFrom(flags),
  onWait: tellOfWait,
});

/** What attends a run is loaded while git is asked about the repo. */
async function attendWhenOpen(opening: Promise<Run>, flags: ResumeFlags): Promise<void> {
  const [run, { attend }] = await Promise.all([opening, import("./attend.js")]);
  await attend(run, flags);
}

export const resume = (words: string[], flags: ResumeFlags): Promise<void> =>
  attendWhenOpen(resumeRun(request(words, flags)), flags);

export const answer = (words: string[], flags: ResumeFlags): Promise<void> =>
  attendWhenOpen(answerRun(request(words, flags)), flags);
