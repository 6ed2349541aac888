import { fstatSync } from "node:fs";
import { serveDashboard } from "../../web/server.js";
import { isHostsShell } from "../host-shell.js";
import type { OutputFlags } from "../output.js";

export async function dashboard({ port, json }: OutputFlags & { port?: number }, cwd = process.cwd()): Promise<void> {
  const watchOnly = fstatSync(process.stdout.fd).isFile();
  const url = await serveDashboard(cwd, { watchOnly, byHost: isHostsShell() }, port);
  const who = watchOnly
    ? "It only shows runs, since agents can read this file."
    : "The first browser to open that link can steer this repo's runs.";
  process.stdout.write(
    json
      ? `${JSON.stringify({ url })}\n`
      : `The dashboard is at ${url}\n${who} Ctrl-C ends the dashboard, and no run.\n`,
  );
}
