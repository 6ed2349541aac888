import { answerRun, resumeRun } from "../../app/resume.js";
import { isHostsShell } from "../host-shell.js";
import { tellOfWait } from "../output.js";
import { attend } from "./attend.js";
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

export async function resume(words: string[], flags: ResumeFlags): Promise<void> {
  await attend(await resumeRun(request(words, flags)), flags);
}

export async function answer(words: string[], flags: ResumeFlags): Promise<void> {
  await attend(await answerRun(request(words, flags)), flags);
}
