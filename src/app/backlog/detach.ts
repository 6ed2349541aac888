import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../system/errors.js";
import { textOf } from "../../system/files.js";
import { openRepo } from "../../system/git/repo.js";
import { packagePath } from "../../system/locations.js";
import { spawnDetached } from "../../system/process/quick.js";
import { ensureGafferDir, writeWhole } from "../../system/project-files.js";
import { refuseInsideRun } from "../inside-run.js";
import { type Backlog, isBacklogRunning, listBacklog } from "./backlog.js";

const START_WITHIN_MS = 60_000;

/** Has a process of its own run `gaffer backlog run` with these flags. Returns once it has begun a job, or has ended. */
export async function detachBacklog(cwd: string, flags: readonly string[]): Promise<Backlog> {
  refuseInsideRun(cwd);
  const { root } = await openRepo(cwd);
  const backlog = await listBacklog({ cwd });
  if (isBacklogRunning(root) || !backlog.items.some(({ state }) => state === "pending")) return backlog;
  const logFile = join(ensureGafferDir(root), "backlog.log");
  writeWhole(logFile, "", { durable: false });
  spawnDetached([process.execPath, packagePath("dist", "gaffer.cjs"), "backlog", "run", ...flags], {
    cwd: root,
    logFile,
  });
  for (const deadline = Date.now() + START_WITHIN_MS; Date.now() < deadline; await sleep(25)) {
    const said = textOf(logFile) ?? "";
    if (said.startsWith("gaffer: ")) throw new UsageError(said.slice("gaffer: ".length).trim(), "No job was started.");
    if (said !== "") return listBacklog({ cwd });
  }
  throw new UsageError(
    `The backlog did not start in the background. See ${logFile}.`,
    "Run it here: gaffer backlog run",
  );
}
