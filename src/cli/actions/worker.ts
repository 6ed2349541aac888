import { serveAsWorker } from "../../app/worker.js";
import { printable } from "../../system/text.js";

interface WorkerFlags {
  temporal: string;
  remote?: string[];
  slots: number;
  agent?: string;
  model?: string;
}

export async function worker({ temporal, remote = [], ...flags }: WorkerFlags): Promise<void> {
  const log = (text: string) => process.stderr.write(`${new Date().toISOString()} ${printable(text)}\n`);
  let isStopping = false;
  const until = new Promise<void>((stop) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        if (isStopping) process.exit(130);
        isStopping = true;
        log("Stopping. Work in progress goes back to its runs first; a second signal does not wait.");
        stop();
      });
    }
  });
  await serveAsWorker({ cwd: process.cwd(), address: temporal, remotes: remote, ...flags, log, until });
}
