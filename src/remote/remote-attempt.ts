import type { CallChannel } from "../engine/calls/types.js";
import type { Run } from "../engine/run.js";
import { UsageError } from "../system/errors.js";
import type { GitRemote } from "../system/git/remote.js";
import { oneLine, plural } from "../system/text.js";
import { type Reply, refOf, replySchema, steeringRefOf } from "./documents.js";
import { seal, unseal } from "./envelope.js";
import { Ledger, reaches } from "./ledger.js";
import { persistently } from "./retry.js";
import { HURRIED_MS, type Job } from "./temporal/client.js";
import type { Amount, Pulse, Ticket } from "./temporal/protocol.js";
import { requireOwnWork } from "./vetting.js";

const LOOK_EVERY_MS = 300;
const RENEWALS_PER_LEASE = 6;
/** After a lease has run out, for a worker to stop its agent and push its reply. */
const WIND_DOWN_MS = 10_000;

export interface RemoteAttemptParts {
  run: Run;
  remote: GitRemote;
  job: Job;
  ticket: Pick<Ticket, "run" | "name" | "leaseMs">;
  base: string;
  call: number | null;
  link: CallChannel;
  /** Throws where waiting for a worker has become hopeless. */
  requireWorkers(): Promise<unknown>;
  /** Takes its call where a reply may lie on the remote, and cannot be fetched. */
  stranded: Set<number>;
  /** Aborted when the user stops the run: what does not answer soon is then left for a resume. */
  hurry: AbortSignal;
}

/** Follows one attempt on a worker: lets it begin, keeps its lease, and enters what it reports. */
export class RemoteAttempt {
  /** The last that was heard. */
  pulse: Pulse | null = null;
  reply: Reply | null = null;
  private readonly ledger: Ledger;
  private announced: string | null = null;
  private heardAt = performance.now();
  private lease = { serial: 0, at: 0, share: null as Amount | null };
  private readonly steers: string[] = [];
  private steering = { count: 0, id: null as string | null };
  private isCancelled = false;
  private isLeft = false;
  private wake = () => {};

  constructor(private readonly parts: RemoteAttemptParts) {
    this.ledger = new Ledger(parts.run, parts.call, parts.link.report);
  }

  private get hasBegun(): boolean {
    const { run, call } = this.parts;
    return this.lease.serial > 0 || (call !== null && run.state.calls.has(call));
  }

  /** Returns when the worker has given its last reply, or will give none. */
  async follow(): Promise<void> {
    const { run, job, link, call, stranded } = this.parts;
    const over = new AbortController();
    void job.closed(over.signal).then(() => this.wake());
    const stopListening = link.onSteer((text) => this.steers.push(run.services.secrets.mask(text)));
    try {
      const outage = await this.watch();
      if (this.isLeft) return;
      if (this.hasBegun && !this.reply?.outcome) await this.collect();
      if (outage && !this.reply?.outcome) throw outage;
    } finally {
      if (!this.reply?.outcome && !this.isLeft) await job.drop().catch(() => {});
      over.abort();
      stopListening();
      if (call === null || !stranded.has(call)) this.ledger.close();
    }
  }

  /** Returns the error that it last met, if that is why it gave up. */
  private async watch(): Promise<UsageError | null> {
    const { link, ticket, requireWorkers, hurry } = this.parts;
    for (;;) {
      let outage: UsageError | null = null;
      try {
        if (await this.look()) return null;
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        outage = error;
      }
      const announced = this.pulse?.reply ?? null;
      if (announced !== this.announced) {
        this.announced = announced;
        await this.collect();
        if (this.reply?.outcome || this.isLeft) return null;
      }
      if (link.signal.aborted && !this.hasBegun) return null;
      const silence = performance.now() - this.heardAt;
      if (hurry.aborted && (outage || (this.isCancelled && silence > HURRIED_MS))) {
        this.leave();
        return null;
      }
      if (silence > ticket.leaseMs + WIND_DOWN_MS) {
        if (this.pulse || this.hasBegun || outage) return outage;
        await requireWorkers();
        link.report({ type: "activity", text: "waiting for a free worker" });
        this.heardAt = performance.now();
      }
      await new Promise<void>((wake) => {
        this.wake = wake;
        setTimeout(wake, LOOK_EVERY_MS);
      });
    }
  }

  private leave(): void {
    const { run, call, stranded } = this.parts;
    this.isLeft = true;
    if (call === null) return;
    stranded.add(call);
    run.show("remote", `Call ${call} cannot be reached. It ends with its lease, and a resume collects its work.`, true);
  }

  /** True when Temporal is through with it. */
  private async look(): Promise<boolean> {
    const { job, link } = this.parts;
    const { pulse, isOver } = await job.look();
    if (pulse) this.hear(pulse);
    if (isOver) return true;
    if (!link.signal.aborted) await this.renew();
    else if (!this.isCancelled) {
      await job.cancel();
      this.isCancelled = true;
    }
    return false;
  }

  private hear(pulse: Pulse): void {
    const { phase, steps, steered, worker, beat } = pulse;
    const before = this.pulse;
    this.pulse = pulse;
    if (beat !== before?.beat) this.heardAt = performance.now();
    this.ledger.meter(pulse.spend);
    if (steered > (before?.steered ?? 0)) this.parts.link.report({ type: "steered", count: steered });
    if (phase === before?.phase && steps === before.steps) return;
    const far = phase === "working" ? `, ${plural(steps, "step")} in` : "";
    this.parts.link.report({ type: "activity", text: `${phase} on ${oneLine(worker)}${far}` });
  }

  private async renew(): Promise<void> {
    const { run, remote, job, ticket } = this.parts;
    const { lease, ledger, steers } = this;
    if (this.pulse === null || this.pulse.phase === "fetching") return;
    const isSteered = steers.length > this.steering.count;
    const isDue = performance.now() - lease.at > ticket.leaseMs / RENEWALS_PER_LEASE;
    if (lease.share && !isDue && !isSteered && !reaches(ledger.spent, lease.share)) return;

    if (isSteered) {
      const count = steers.length;
      const id = await remote.pack(seal(steers, run.services.files.logs, run.services.secrets), []);
      // What cannot be delivered now reaches the next call in its prompt.
      this.steering = await remote.push(new Map([[steeringRefOf(ticket), id]])).then(
        () => ({ count, id }),
        () => ({ ...this.steering, count }),
      );
    }
    ledger.open();
    const allowance = ledger.allowance();
    await job.renew({ serial: ++lease.serial, ...allowance, steering: this.steering.id });
    Object.assign(lease, { at: performance.now(), share: allowance.share });
  }

  private async collect(): Promise<void> {
    const { run, remote, ticket, base, call, stranded, hurry } = this.parts;
    const parcel = await persistently(ticket.leaseMs, () => remote.fetch(refOf(ticket)), hurry).catch((error) => {
      if (hurry.aborted) return this.leave();
      if (call !== null) stranded.add(call);
      throw error;
    });
    const reply = parcel && unseal(parcel.text, replySchema, run.services.files.logs, [`call-${call}.jsonl`]);
    // Until the worker has replied, the ref holds the order.
    if (!parcel || !reply) return;
    await requireOwnWork(run.services, reply, parcel, base);
    this.reply = reply;
    this.ledger.take(reply);
  }
}
