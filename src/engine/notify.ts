import { join } from "node:path";
import type { Report } from "../run/views/report.js";
import { messageOf } from "../system/errors.js";
import { runProcess, shell } from "../system/process/supervisor.js";
import { writeWhole } from "../system/project-files.js";
import { oneLine } from "../system/text.js";
import type { Run } from "./run.js";

const TIME_LIMIT_SECONDS = 30;

/** Runs the config's `notify` command for a run that has ended or needs the user. Never throws. */
export async function notifyUser(run: Run, report: Report): Promise<void> {
  const { config, repo, files, secrets } = run.services;
  // A pause has no status, and is the user's own doing.
  if (!config.notify || report.status === null) return;
  const complain = (how: string) =>
    run.show("notify", `The notify command ${how}. That changes nothing in the run.`, true);
  try {
    const { code, signal, timedOut, tail, startError } = await runProcess(shell(config.notify), {
      cwd: repo.root,
      input: `${JSON.stringify(report)}\n`,
      timeoutMs: TIME_LIMIT_SECONDS * 1000,
      // Agents' words travel on standard input alone, since some shells read a variable's value as code.
      env: {
        GAFFER_RUN: report.run,
        GAFFER_STATE: report.state,
        GAFFER_STATUS: report.status,
        GAFFER_REASON: report.question?.kind ?? report.blocker?.reason ?? "",
        GAFFER_BRANCH: report.branch ?? "",
        GAFFER_REPORT: join(files.folder, "report.md"),
      },
    });
    if (code === 0) return;
    const log = join(files.logs, "notify.log");
    writeWhole(log, secrets.mask(startError ?? tail), { durable: false });
    complain(`${timedOut ? `was ended after ${TIME_LIMIT_SECONDS} s` : `failed (${code ?? signal})`}; see ${log}`);
  } catch (error) {
    complain(`failed: ${oneLine(messageOf(error))}`);
  }
}
