// The SDK is large and optional, so it is found and loaded only here, and only when it is used.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { TLSConfig } from "@temporalio/client";
import { messageOf, UsageError } from "../../system/errors.js";
import { packagePath } from "../../system/locations.js";
import { oneLine } from "../../system/text.js";

/** The entry file of one of the SDK's packages: beside gaffer, in the user's project, or on NODE_PATH. */
export function findSdk(name: "client" | "worker"): string {
  const wanted = `@temporalio/${name}`;
  for (const folder of [packagePath(), process.cwd()]) {
    try {
      return createRequire(join(folder, "package.json")).resolve(wanted);
    } catch {
      // It may be in the next place.
    }
  }
  throw new UsageError(
    `--temporal needs Temporal's SDK, and ${wanted} is not installed.`,
    `Install it beside gaffer (npm install -g ${wanted}@1), or in this folder (npm install --no-save ${wanted}@1).`,
  );
}

export function loadSdk<Module>(file: string): Module {
  try {
    return createRequire(file)(file);
  } catch (error) {
    throw new UsageError(
      `Temporal's SDK does not load from ${file}: ${oneLine(messageOf(error), 400)}`,
      "Install it again on this machine. A worker needs Node 20.5 or later, and on Linux glibc.",
    );
  }
}

export interface Server {
  namespace: string;
  connection: { address: string; apiKey?: string; tls?: TLSConfig };
}

/** How to reach the server, from the variables that Temporal's own tools read. */
export function serverAt(address: string): Server {
  if (!/^(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i.test(address))
    throw new UsageError(`"${oneLine(address)}" is not a Temporal address.`, "Give HOST:PORT, such as localhost:7233.");
  const { TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS = "" } = process.env;
  const [ca, crt, key] = ["SERVER_CA_CERT", "CLIENT_CERT", "CLIENT_KEY"].map((part) =>
    fileNamedBy(`TEMPORAL_TLS_${part}_PATH`),
  );
  const isSecure = Boolean(ca || crt || TEMPORAL_API_KEY) || /^(?:1|true)$/i.test(TEMPORAL_TLS);
  const tls = { serverRootCACertificate: ca, clientCertPair: crt && key && { crt, key } };
  return {
    namespace: TEMPORAL_NAMESPACE || "default",
    connection: { address, apiKey: TEMPORAL_API_KEY || undefined, tls: isSecure ? tls : undefined },
  };
}

function fileNamedBy(variable: string): Buffer | undefined {
  const path = process.env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new UsageError(`${variable} cannot be read: ${messageOf(error)}`, "Correct that path.");
  }
}

export function unreachable({ connection, namespace }: Server, error: unknown): UsageError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return new UsageError(
    `Temporal cannot be reached at ${connection.address} (namespace ${namespace}): ${oneLine(messageOf(cause), 300)}`,
    "Start the server (to try it out: temporal server start-dev), or correct --temporal and the TEMPORAL_* variables.",
  );
}
