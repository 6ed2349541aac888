import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((closed) => probe.close(closed));
  return port;
}

/** Temporal's real server, in memory and on loopback. `cli` runs its command line against it. */
export async function startServer(home, tries = 4) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: home };
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "error"];
  const child = spawn("temporal", ["server", "start-dev", ...flags], { env });
  await once(child, "spawn");
  let printed = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (printed = (printed + text).slice(-4000)));
  while (!/Server: +\S+:\d+/.test(printed)) {
    if (child.exitCode === null && child.signalCode === null) await sleep(100);
    // On a busy machine it can miss its own deadline for starting.
    else if (tries > 1) return startServer(home, tries - 1);
    else throw new Error(`the Temporal server did not start:\n${printed}`);
  }
  child.on("exit", (code) => child.killed || console.error(`the Temporal server exited with ${code}:\n${printed}`));
  const cli = async (...args) =>
    (await promisify(execFile)("temporal", [...args, "--address", address], { env })).stdout;
  return { address, cli, stop: () => child.kill("SIGKILL") };
}
