import { serveDashboard } from "../../web/server.js";
import type { OutputFlags } from "../output.js";

export async function dashboard({ port, json }: OutputFlags & { port?: number }, cwd = process.cwd()): Promise<void> {
  const url = await serveDashboard(cwd, port);
  process.stdout.write(
    json
      ? `${JSON.stringify({ url })}\n`
      : `The dashboard is at ${url}\nWhoever has that link can steer this repo's runs. Ctrl-C ends the dashboard, and no run.\n`,
  );
}
