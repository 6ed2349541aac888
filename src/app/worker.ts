import { hostname } from "node:os";
import { join } from "node:path";
import { listed, unique } from "../core/text.js";
import { type Station, workShift } from "../engine/remote/shift.js";
import { Sites } from "../engine/remote/sites.js";
import { probeAgent, resolveAgent } from "../ports/agents/index.js";
import { remoteUrl } from "../ports/git/remote.js";
import { gafferHome } from "../ports/locations.js";
import { startReaper } from "../ports/process/reaper.js";
import { queueFor } from "../ports/temporal/protocol.js";
import { poll } from "../ports/temporal/worker.js";
import { loadConfig } from "../ports/user-files/config.js";
import { refuseInsideRun } from "./start.js";

export interface WorkerRequest {
  cwd: string;
  address: string;
  /** The only remotes that it serves. None: any. */
  remotes: readonly string[];
  slots: number;
  agent?: string;
  model?: string;
  log(text: string): void;
  /** When this settles, it stops its attempts, sends their work back, and returns. */
  until: Promise<unknown>;
}

/** Carries out attempts for the runs that come through this Temporal server. */
export async function serveAsWorker(request: WorkerRequest): Promise<void> {
  const { cwd, address, slots, agent, model, log, until } = request;
  refuseInsideRun(cwd);
  const config = loadConfig(cwd);
  const remotes = unique(await Promise.all(request.remotes.map((given) => remoteUrl(cwd, given))));
  // A worker with no agent would only take attempts to fail them.
  await probeAgent(resolveAgent(config, agent));

  const folder = join(gafferHome(), "worker");
  const sites = new Sites(folder, cwd, config);
  const station: Station = { name: `${process.pid}@${hostname()}`, sites, remotes, casting: { agent, model }, log };
  await sites.endLeftovers();
  await startReaper(sites.processes);
  try {
    await poll({
      address,
      queues: remotes.length > 0 ? remotes.map((url) => queueFor(url)) : [queueFor()],
      slots,
      identity: station.name,
      cache: folder,
      carryOut: (assignment) => workShift(station, assignment),
      onReady: () => log(`Worker ${station.name} is ready at ${address}, for ${listed(remotes) || "any remote"}.`),
      until,
    });
  } finally {
    await sites.closeAll();
  }
}
