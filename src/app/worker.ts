import { hostname } from "node:os";
import { join } from "node:path";
import { probeAgent, resolveAgent } from "../agents/index.js";
import { loadConfig } from "../config/load.js";
import { Sites } from "../remote/sites.js";
import { queueFor } from "../remote/temporal/protocol.js";
import { poll } from "../remote/temporal/worker.js";
import { runWorkerAttempt, type Station } from "../remote/worker-attempt.js";
import { remoteUrl } from "../system/git/remote.js";
import { gafferHome } from "../system/locations.js";
import { listed, unique } from "../system/text.js";
import { refuseInsideRun } from "./inside-run.js";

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
  const station: Station = { name: `${process.pid}@${hostname()}`, sites, remotes, choice: { agent, model }, log };
  await sites.endLeftovers();
  try {
    await poll({
      address,
      queues: remotes.length > 0 ? remotes.map((url) => queueFor(url)) : [queueFor()],
      slots,
      identity: station.name,
      cache: folder,
      carryOut: (assignment) => runWorkerAttempt(station, assignment),
      onReady: () => log(`Worker ${station.name} is ready at ${address}, for ${listed(remotes) || "any remote"}.`),
      until,
    });
  } finally {
    await sites.closeAll();
  }
}
