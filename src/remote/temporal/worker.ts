import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Activity from "@temporalio/activity";
import { packagePath } from "../../system/locations.js";
import { writeWhole } from "../../system/project-files.js";
import { fingerprint } from "../../system/text.js";
import { type Lease, leaseSchema, type Pulse, type Ticket, ticketSchema } from "./protocol.js";
import { findSdk, loadSdk, serverAt, unreachable } from "./sdk.js";

const ANSWER_WITHIN_MS = 10_000;

/** The part of @temporalio/worker that is used. With its native core it is too large to install for its types. */
interface WorkerSdk {
  Runtime: { install(options: object): unknown };
  DefaultLogger: new (level: "ERROR") => object;
  NativeConnection: { connect(options: object): Promise<{ close(): Promise<void> }> };
  Worker: { create(options: object): Promise<{ runUntil(work: Promise<unknown>): Promise<unknown> }> };
  bundleWorkflowCode(options: {
    workflowsPath: string;
    logger: object;
    webpackConfigHook(config: { resolve: { modules: string[] } }): object;
  }): Promise<{ code: string }>;
}

/** One attempt in Temporal, as its worker sees it. */
export interface Assignment {
  ticket: Ticket;
  /** Aborted when the run cancels it, Temporal has given it up, or this worker shuts down. */
  signal: AbortSignal;
  beat(pulse: Pulse): void;
  /** Null before the first, and while the server is away. */
  lease(): Promise<Lease | null>;
}

export interface Polling {
  address: string;
  queues: readonly string[];
  /** How many attempts it takes at once from each queue. */
  slots: number;
  identity: string;
  /** Where the bundled workflow code is kept between starts. */
  cache: string;
  carryOut(assignment: Assignment): Promise<Pulse>;
  onReady(): void;
  /** Once this settles, it takes no more, cancels what it has, and returns when that has replied. */
  until: Promise<unknown>;
}

export async function poll(polling: Polling): Promise<void> {
  const server = serverAt(polling.address);
  const entry = findSdk("worker");
  const sdk = loadSdk<WorkerSdk>(entry);
  // The worker's own copy, whatever other one is installed.
  const { Context } = loadSdk<typeof Activity>(createRequire(entry).resolve("@temporalio/activity"));
  const logger = new sdk.DefaultLogger("ERROR");
  sdk.Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: { core: "ERROR" } } } });

  const refuse = (error: unknown) => Promise.reject(unreachable(server, error));
  const connection = await sdk.NativeConnection.connect(server.connection).catch(refuse);
  const options = {
    connection,
    namespace: server.namespace,
    identity: polling.identity,
    workflowBundle: { code: await workflowCode(sdk, entry, polling.cache, logger) },
    activities: { carryOut: (ticket: unknown) => polling.carryOut(assignmentOf(Context.current(), ticket)) },
    maxConcurrentActivityTaskExecutions: polling.slots,
    // A cancel comes in the answer to a heartbeat, and spend goes out in one.
    maxHeartbeatThrottleInterval: 200,
    // A workflow whose worker has died moves to another after this long.
    stickyQueueScheduleToStartTimeout: 1000,
    maxCachedWorkflows: 300,
    shutdownGraceTime: 0,
  };
  const workers = await Promise.all(
    polling.queues.map((taskQueue) => sdk.Worker.create({ ...options, taskQueue }).catch(refuse)),
  );
  const running = workers.map((worker) => worker.runUntil(polling.until));
  polling.onReady();
  await Promise.all(running);
  await connection.close();
}

function assignmentOf(context: Activity.Context, ticket: unknown): Assignment {
  const { client, info } = context;
  const { workflowId = "", runId } = info.workflowExecution ?? {};
  const handle = client.workflow.getHandle(workflowId, runId);
  return {
    ticket: ticketSchema.parse(ticket),
    signal: context.cancellationSignal,
    beat: (pulse) => context.heartbeat(pulse),
    lease: () =>
      client
        .withDeadline(Date.now() + ANSWER_WITHIN_MS, () => handle.describe())
        .then(
          ({ memo }) => leaseSchema.safeParse(memo?.lease).data ?? null,
          () => null,
        ),
  };
}

/** The SDK bundles workflows with its own runtime, which takes seconds: so once for each version of either. */
async function workflowCode(sdk: WorkerSdk, entry: string, cache: string, logger: object): Promise<string> {
  const workflowsPath = packagePath("dist", "workflows.js");
  const runtime = createRequire(entry).resolve("@temporalio/workflow");
  const sources = [workflowsPath, join(entry, "../../package.json")].map((path) => readFileSync(path, "utf8"));
  const kept = join(cache, `workflows-${fingerprint(sources.join())}.js`);
  if (existsSync(kept)) return readFileSync(kept, "utf8");
  const modules = join(dirname(runtime), "../../..");
  const { code } = await sdk.bundleWorkflowCode({
    workflowsPath,
    logger,
    webpackConfigHook(config) {
      config.resolve.modules.splice(-1, 0, modules);
      return config;
    },
  });
  writeWhole(kept, code);
  return code;
}
