import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { refuseInsideRun } from "../app/inside-run.js";
import { codeOf, messageOf, UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import { newSecret } from "./guard.js";
import { type Access, routes } from "./routes.js";

const HOST = "127.0.0.1";
const USUAL_PORT = 4233;

/** Serves the dashboard of the repo that holds `cwd` for as long as this process lives, and returns its address. */
export async function serveDashboard(cwd: string, access: Access, port?: number): Promise<string> {
  refuseInsideRun(cwd);
  const token = newSecret();
  const app = routes(await openRepo(cwd), token, access);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    const taken = await listen(server, port ?? USUAL_PORT).catch((error) => {
      if (port !== undefined) throw error;
      return listen(server, 0);
    });
    return `http://${HOST}:${taken}/?token=${token}`;
  } catch (error) {
    const why = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new UsageError(`The dashboard cannot listen on port ${port ?? 0}: ${why}.`, "--port 0 takes a free one.");
  }
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, HOST), "listening");
  const address = server.address();
  return typeof address === "object" && address ? address.port : port;
}
