import { constants } from "node:os";
import { type ReportPaths, requireWritable, writeReports } from "../../app/check/formats/files.js";
import { checkIn } from "../../app/check/in-repo.js";
import type { CheckOptions, CheckReport } from "../../app/check/types.js";
import { openRepo } from "../../system/git/repo.js";
import type { Repo } from "../../system/git/types.js";
import { type OutputFlags, output, tellOfWait } from "../output.js";
import { checkText } from "../terminal/check-report.js";
import { layoutFor } from "../terminal/layout.js";
import { showSteps } from "../terminal/steps.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface CheckFlags extends OutputFlags, ReportPaths, Omit<CheckOptions, "checks"> {
  check?: string[];
  strict?: boolean;
}

export async function check(flags: CheckFlags): Promise<void> {
  const repo = await openRepo(process.cwd());
  await requireWritable(repo, flags);
  const report = await untilStopped(repo, { ...flags, checks: flags.check });
  if (!report) return tellOfWait("The check was stopped, and has no verdict.");
  const text = flags.json ? "" : await checkText(repo, report, flags, await layoutFor(process.stdout));
  output(flags, report, () => text);
  if (report.verdict === "BLOCK" || (flags.strict && report.findings.some(({ accepted }) => !accepted)))
    process.exitCode = 1;
  await writeReports(repo, report, flags);
}

/** Null where a signal came first. The same signal again ends the process at once. */
async function untilStopped(repo: Repo, options: CheckOptions): Promise<CheckReport | null> {
  const steps = await showSteps("Reading the change");
  const interrupt = new AbortController();
  const { signal } = interrupt;
  const stop = (name: (typeof STOP_SIGNALS)[number]) => {
    process.exitCode = 128 + constants.signals[name];
    interrupt.abort();
  };
  for (const name of STOP_SIGNALS) process.once(name, stop);
  try {
    const report = await checkIn(repo, { ...options, signal, onProgress: steps.next });
    return signal.aborted ? null : report;
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop);
    steps.close();
  }
}
