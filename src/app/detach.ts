import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../engine/run.js";
import { JournalReader } from "../run/journal/reader.js";
import { namedRun } from "../run/journal/store.js";
import type { Report } from "../run/views/report.js";
import { UsageError } from "../system/errors.js";
import { packagePath } from "../system/locations.js";
import { spawnDetached } from "../system/process/quick.js";
import { reportOf } from "./select.js";

const START_WITHIN_MS = 60_000;

/** Hands a run to a process of its own, which outlives this one. Returns once that process has taken it up. */
export async function detach(run: Run): Promise<Report> {
  const { repo, files } = run.services;
  const logFile = join(files.logs, "detached.log");
  const handedOverAt = run.state.seq;
  run.close();
  if (run.state.stop?.kind === "done") return reportOf(namedRun(repo.root, run.id));
  spawnDetached([process.execPath, packagePath("dist", "gaffer.cjs"), "resume", "--run", run.id], {
    cwd: repo.root,
    logFile,
  });

  const journal = new JournalReader(files.journal);
  for (const deadline = Date.now() + START_WITHIN_MS; journal.catchUp().state?.seq === handedOverAt; await sleep(25)) {
    if (Date.now() > deadline)
      throw new UsageError(
        `Run ${run.id} did not start in the background. See ${logFile}.`,
        "Run it here instead: gaffer resume",
      );
  }
  return reportOf(namedRun(repo.root, run.id));
}
