import { randomUUID } from "node:crypto";
import { addAbortListener, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Sdk from "@temporalio/client";
import { UsageError } from "../../system/errors.js";
import { type Lease, type Pulse, pulseSchema, type Ticket } from "./protocol.js";
import { findSdk, loadSdk, type Server, serverAt, unreachable } from "./sdk.js";

const ANSWER_WITHIN_MS = 25_000;
/** How long the server or a worker is waited for once the user has stopped the run. */
export const HURRIED_MS = 4000;
const PING_WITHIN_MS = 60_000;
/** Workers that were started together with the run get this many seconds to come up. */
const POLLER_LOOKS = 5;
const WORKFLOW_QUEUE = 1;

export interface Sighting {
  pulse: Pulse | null;
  isOver: boolean;
}

/** One attempt in Temporal, as its coordinator sees it. Any call may throw a UsageError: the server is away. */
export interface Job {
  look(): Promise<Sighting>;
  /** Settles as soon as it is over, or when the signal is aborted. */
  closed(signal: AbortSignal): Promise<void>;
  renew(lease: Lease): Promise<void>;
  /** Asks the worker to stop and reply. */
  cancel(): Promise<void>;
  /** Ends it with no reply. */
  drop(): Promise<void>;
}

/** The coordinator's connection. */
export class Temporal {
  private readonly hurried = new AbortController();

  private constructor(
    private readonly sdk: typeof Sdk,
    private readonly server: Server,
    private readonly client: Sdk.Client,
  ) {
    setMaxListeners(0, this.hurried.signal);
  }

  /** Aborting the signal gives up, with its reason. */
  static async connect(address: string, signal: AbortSignal): Promise<Temporal> {
    const server = serverAt(address);
    const sdk = loadSdk<typeof Sdk>(findSdk("client"));
    const connection = sdk.Connection.lazy({ ...server.connection, connectTimeout: ANSWER_WITHIN_MS });
    try {
      await unlessAborted(connection.ensureConnected(), signal);
      return new Temporal(sdk, server, new sdk.Client({ connection, namespace: server.namespace }));
    } catch (error) {
      await connection.close();
      signal.throwIfAborted();
      throw unreachable(server, error);
    }
  }

  /** From now on no request takes long, also of those under way. */
  hurry(): void {
    this.hurried.abort();
  }

  /** The first of these queues on which a worker answers. */
  async liveQueue(gitUrl: string, queues: readonly string[], signal?: AbortSignal): Promise<string> {
    for (let looks = 0, isPolled = false; looks < POLLER_LOOKS && !isPolled; looks++) {
      if (looks > 0) await sleep(1000);
      for (const queue of queues) {
        signal?.throwIfAborted();
        if (!(await this.hasPollers(queue))) continue;
        isPolled = true;
        if (await this.answersPing(queue, signal)) return queue;
      }
    }
    signal?.throwIfAborted();
    const { address } = this.server.connection;
    throw new UsageError(
      `No gaffer worker at ${address} serves ${gitUrl}.`,
      `Start one with this version of gaffer: gaffer worker --temporal ${address} --remote ${gitUrl}`,
    );
  }

  /** May be called again after a failure: an attempt that has started on this order is left to go on. */
  async start(taskQueue: string, ticket: Ticket): Promise<Job> {
    const { workflow } = this.client;
    const id = workflowId(ticket);
    const memo = { order: ticket.order };
    const begin = () =>
      workflow.start("attempt", {
        taskQueue,
        workflowId: id,
        args: [ticket],
        memo,
        workflowExecutionTimeout: "7 days",
      });
    await this.ask(() =>
      begin().catch(async (error) => {
        if (!(error instanceof this.sdk.WorkflowExecutionAlreadyStartedError)) throw error;
        const running = await workflow.getHandle(id).describe();
        if (running.memo?.order === ticket.order) return;
        // A name comes with another order only where a killed coordinator had not yet let that attempt begin.
        await workflow.getHandle(id, running.runId).terminate();
        await begin();
      }),
    );
    return this.job(ticket);
  }

  job(ticket: Pick<Ticket, "run" | "name">): Job {
    const { client, sdk } = this;
    const handle = client.workflow.getHandle(workflowId(ticket));
    const unlessGone = <T>(call: () => Promise<T>) =>
      this.ask(() =>
        call().catch((error) => (error instanceof sdk.WorkflowNotFoundError ? undefined : Promise.reject(error))),
      );
    const pulseIn = (value: unknown) => pulseSchema.safeParse(value).data ?? null;
    return {
      async look() {
        const described = await unlessGone(() => handle.describe());
        if (described?.status.name === "COMPLETED")
          return { pulse: pulseIn(await unlessGone(() => handle.result())), isOver: true };
        const payload = described?.raw.pendingActivities?.[0]?.heartbeatDetails?.payloads?.[0];
        return {
          pulse: payload ? pulseIn(sdk.defaultPayloadConverter.fromPayload(payload)) : null,
          isOver: described?.status.name !== "RUNNING",
        };
      },
      closed: (signal) => client.withAbortSignal(signal, () => handle.result()).catch(() => {}),
      renew: (lease) => unlessGone(() => handle.signal("renew", lease)),
      cancel: async () => void (await unlessGone(() => handle.cancel())),
      drop: async () => void (await unlessGone(() => handle.terminate())),
    };
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }

  private async hasPollers(name: string): Promise<boolean> {
    // Of workflow tasks, for which a worker polls even while all its slots are taken.
    const request = { namespace: this.server.namespace, taskQueue: { name }, taskQueueType: WORKFLOW_QUEUE };
    const { pollers } = await this.ask(() => this.client.workflowService.describeTaskQueue(request));
    return pollers.length > 0;
  }

  private answersPing(taskQueue: string, signal?: AbortSignal): Promise<boolean> {
    const options = { taskQueue, workflowId: `gaffer-ping-${randomUUID()}`, workflowExecutionTimeout: PING_WITHIN_MS };
    const patience = AbortSignal.any([AbortSignal.timeout(PING_WITHIN_MS), ...(signal ? [signal] : [])]);
    return this.client
      .withAbortSignal(patience, () => this.client.workflow.execute("ping", options))
      .then(
        () => true,
        () => false,
      );
  }

  private async ask<T>(call: () => Promise<T>): Promise<T> {
    const { client } = this;
    const late = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const countDown = addAbortListener(this.hurried.signal, () => {
      timer = setTimeout(() => late.abort(new Error("it did not answer in time")), HURRIED_MS).unref();
    });
    try {
      const answer = client.withAbortSignal(late.signal, () =>
        client.withDeadline(Date.now() + ANSWER_WITHIN_MS, call),
      );
      return await unlessAborted(answer, late.signal);
    } catch (error) {
      throw unreachable(this.server, error);
    } finally {
      countDown[Symbol.dispose]();
      clearTimeout(timer);
    }
  }
}

/** The SDK looks at no signal while it connects, or waits between two tries. */
const unlessAborted = <T>(work: Promise<T>, signal: AbortSignal): Promise<T> =>
  new Promise((resolve, reject) => {
    addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject);
  });

const workflowId = ({ run, name }: Pick<Ticket, "run" | "name">): string => `gaffer-${run}-${name}`;
