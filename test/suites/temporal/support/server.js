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
export async function startServer(home) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: home };
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "never"];
  const child = spawn("temporal", ["server", "start-dev", ...flags], { env, stdio: "ignore" });
  await once(child, "spawn");
  const cli = async (...args) =>
    (await promisify(execFile)("temporal", [...args, "--address", address], { env })).stdout;
  const isUp = () => cli("operator", "namespace", "describe", "--namespace", "default").catch(() => false);
  while (!(await isUp())) {
    if (child.exitCode !== null) throw new Error(`the Temporal server exited with ${child.exitCode}`);
    await sleep(300);
  }
  return { address, cli, child, stop: () => child.kill("SIGKILL") };
}
