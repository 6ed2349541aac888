import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../engine/attempt/attempt.js";
import type { AttemptSpec } from "../engine/attempt/types.js";
import type { CallChannel, Progress } from "../engine/calls/types.js";
import type { RunServices } from "../engine/services.js";
import type { AgentChoice } from "../run/policy/agent-choice.js";
import { addCharge } from "../run/spend.js";
import { noSpend } from "../run/state.js";
import { messageOf, RecoverableError, UsageError } from "../system/errors.js";
import { faultInUrl, GitRemote } from "../system/git/remote.js";
import { commitsInReply, type Order, orderSchema, type Reply, refOf } from "./documents.js";
import { seal, unseal } from "./envelope.js";
import { WorkerLease } from "./lease.js";
import { amountOf } from "./ledger.js";
import { persistently } from "./retry.js";
import type { Sites } from "./sites.js";
import { Steering } from "./steering.js";
import type { Pulse } from "./temporal/protocol.js";
import type { Assignment } from "./temporal/worker.js";

const BEAT_EVERY_MS = 500;
/** Gates that take longer than this run with the call's answer already safe on the remote. */
const SEND_ANSWER_AFTER_MS = 1000;

/** A worker, as its attempts know it. */
export interface Station {
  name: string;
  sites: Sites;
  /** The remotes that it serves. None: any. */
  remotes: readonly string[];
  /** In place of the agent or the model that the run names. */
  choice: Partial<AgentChoice>;
  log(text: string): void;
}

/** Carries out one attempt for a coordinator. Never rejects: the pulse and the reply say how it went. */
export async function runWorkerAttempt(station: Station, assignment: Assignment): Promise<Pulse> {
  const { ticket } = assignment;
  const pulse: Pulse = {
    beat: 0,
    worker: station.name,
    phase: "fetching",
    steps: 0,
    steered: 0,
    spend: noSpend(),
    reply: null,
    fault: null,
  };
  const isServed = station.remotes.length === 0 ? !faultInUrl(ticket.gitUrl) : station.remotes.includes(ticket.gitUrl);
  if (!isServed) return { ...pulse, fault: "unserved" };

  const job = new WorkerAttempt(station, assignment, pulse);
  const beating = setInterval(job.beat, BEAT_EVERY_MS);
  let logs: string | undefined;
  try {
    job.beat();
    logs = mkdtempSync(join(tmpdir(), "gaffer-attempt-"));
    station.log(`${ticket.run} ${ticket.name}: ${await job.work(logs)}`);
  } catch (error) {
    pulse.fault = pulse.phase === "fetching" ? "fetch" : "push";
    station.log(`${ticket.run} ${ticket.name}: ${messageOf(error)}`);
  } finally {
    clearInterval(beating);
    if (logs) rmSync(logs, { recursive: true, force: true });
  }
  return pulse;
}

class WorkerAttempt {
  private readonly reply: Reply;
  private sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly station: Station,
    private readonly assignment: Assignment,
    private readonly pulse: Pulse,
  ) {
    this.reply = { spend: pulse.spend, end: null, saved: null, outcome: null };
  }

  readonly beat = (): void => {
    this.pulse.beat++;
    this.assignment.beat(this.pulse);
  };

  /** Returns a word for the worker's log. */
  async work(logs: string): Promise<string> {
    const { ticket, signal } = this.assignment;
    const { sites } = this.station;
    await sites.endLeftovers();
    const repo = await sites.cloneOf(ticket);
    const remote = new GitRemote(repo, ticket.gitUrl);
    const parcel = await persistently(ticket.leaseMs / 4, () => remote.fetch(refOf(ticket), signal), signal);
    if (parcel?.id !== ticket.order) return "answered or withdrawn already";
    const order = unseal(parcel.text, orderSchema, logs);
    if (!order) throw new Error("its order cannot be read. Install the coordinator's version of gaffer here.");
    // Under a ref, the history is not fetched again for the next order.
    await repo.setRef("refs/gaffer/worker/base", order.spec.base).catch(() => {});

    this.pulse.phase = "preparing";
    this.beat();
    const steering = new Steering(remote, ticket, logs);
    const lease = new WorkerLease(this.assignment, (renewed) => steering.follow(renewed.steering));
    try {
      return await sites.lend(repo, ticket.run, order, logs, (services) =>
        this.carryOut(services, remote, order, lease, steering),
      );
    } finally {
      lease.cut("it is over");
    }
  }

  private async carryOut(
    services: RunServices,
    remote: GitRemote,
    order: Order,
    lease: WorkerLease,
    steering: Steering,
  ) {
    // With nothing spent there is nothing to report, and a reply would take the order from under another worker.
    if (!(await lease.granted)) return `not begun: ${messageOf(lease.signal.reason)}`;
    const { reply } = this;
    const send = () => this.send(services, remote, order.spec);
    let interim: NodeJS.Timeout | undefined;
    const link: CallChannel = {
      signal: lease.signal,
      onSteer: (listener) => steering.listen(listener),
      report: (progress) => {
        this.take(progress);
        if (progress.type === "usage") lease.spend(amountOf(reply.spend));
        if (progress.type === "saved") interim = setTimeout(() => void send().catch(() => {}), SEND_ANSWER_AFTER_MS);
      },
    };
    const stopped = () => ({ kind: "stopped", why: messageOf(lease.signal.reason) }) as const;
    try {
      const verdict = await attempt(services, this.recast(order.spec), link);
      reply.outcome = reply.end?.kind === "stopped" ? stopped() : { kind: "judged", verdict };
    } catch (error) {
      const problem = error instanceof UsageError ? error.problem : messageOf(error);
      // How to resume is for the coordinator to say.
      const cure = error instanceof UsageError && !(error instanceof RecoverableError) ? error.cure : "";
      reply.outcome = lease.signal.aborted
        ? stopped()
        : { kind: "failed", problem: services.secrets.mask(problem), cure };
    }
    clearTimeout(interim);
    await send();
    return reply.outcome.kind === "judged" ? reply.outcome.verdict.kind : reply.outcome.kind;
  }

  private recast(spec: AttemptSpec): AttemptSpec {
    if (!("call" in spec.work)) return spec;
    const { call } = spec.work;
    const { agent = call.agent, model = agent === call.agent ? call.model : undefined } = this.station.choice;
    return { ...spec, work: { call: { ...call, agent, model } } };
  }

  private take(progress: Progress): void {
    const { pulse, reply } = this;
    if (progress.type === "began") pulse.phase = "working";
    else if (progress.type === "usage") addCharge(pulse.spend, progress);
    else if (progress.type === "steered") pulse.steered = progress.count;
    else if (progress.type === "saved") reply.saved = progress.commit;
    else if (progress.type === "activity" && pulse.phase === "working") pulse.steps++;
    else pulse.phase = "checking";
    if (progress.type === "ended") {
      const { end } = progress;
      reply.end = end.kind === "service" ? { ...end, detail: `(on the worker ${pulse.worker}) ${end.detail}` } : end;
    }
    this.beat();
  }

  /** Replaces the order, or the reply before. That fails where the coordinator has withdrawn it. */
  private send({ files, secrets }: RunServices, remote: GitRemote, { work }: AttemptSpec): Promise<void> {
    const { pulse, reply } = this;
    const { ticket } = this.assignment;
    const ref = refOf(ticket);
    const text = seal(reply, files.logs, secrets, "call" in work ? [`call-${work.call.call}.jsonl`] : []);
    const commits = commitsInReply(reply);
    const sent = this.sending.then(async () => {
      const id = await remote.pack(text, commits);
      const isTaken = await persistently(ticket.leaseMs, () => remote.replace(ref, pulse.reply ?? ticket.order, id));
      if (!isTaken) throw new Error("its order was withdrawn or answered meanwhile");
      pulse.reply = id;
      this.beat();
    });
    this.sending = sent.catch(() => {});
    return sent;
  }
}
