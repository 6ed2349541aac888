import { addAbortListener } from "node:events";
import type { AttemptSpec, Executor, RemoteExecutor, Verdict } from "../engine/attempt/types.js";
import type { CallChannel, Progress } from "../engine/calls/types.js";
import { allFinished, blocked } from "../engine/halt.js";
import type { Run } from "../engine/run.js";
import { type CallState, withContenders } from "../run/state.js";
import { RecoverableError } from "../system/errors.js";
import { oneLine } from "../system/text.js";
import type { RemoteConnection } from "./connection.js";
import { commitsInOrder, type Order, refOf, remoteRefsOf } from "./documents.js";
import { seal } from "./envelope.js";
import { RemoteAttempt, type RemoteAttemptParts } from "./remote-attempt.js";
import { persistently } from "./retry.js";
import type { Pulse } from "./temporal/protocol.js";
import { Vetting } from "./vetting.js";

/** How many workers one task may lose before the user must look. */
const MOST_LOSSES = 3;

const nameOfCall = (call: number): string => `call-${call}`;

/** Hands a run's attempts to workers on other machines. */
export class Coordinator implements RemoteExecutor {
  readonly stranded = new Set<number>();
  /** Refs that are done with. They go with the next order, which their commits make smaller. */
  private readonly spent = new Set<string>();
  private search: Promise<string> | null = null;
  private judged = 0;
  private readonly vetting: Vetting;
  private readonly hurry = new AbortController();

  constructor(
    private readonly run: Run,
    private readonly reach: RemoteConnection,
  ) {
    this.vetting = new Vetting(run.services, reach.policy);
    addAbortListener(run.signal, () => {
      if (!run.state.stopRequested) return;
      this.hurry.abort();
      reach.temporal.hurry();
    });
  }

  private get leaseMs(): number {
    return this.run.services.limits.leaseSeconds * 1000;
  }

  readonly execute: Executor = async (spec, link) => {
    const { run, leaseMs } = this;
    const { temporal, remote, queue } = this.reach;
    const call = "call" in spec.work ? spec.work.call.call : null;
    // Competing attempts at one task may be judged at the same moment.
    const name = call === null ? `judge-${run.state.seq}-${++this.judged}` : nameOfCall(call);
    const ref = refOf({ run: run.id, name });
    const order = await this.send(ref, this.orderFor(spec), link.signal);
    const ticket = { gitUrl: remote.url, run: run.id, name, order, leaseMs };
    const job = await persistently(leaseMs, () => temporal.start(queue, ticket), link.signal);
    const remoteAttempt = this.remoteAttempt({ job, ticket, base: spec.base, call, link });
    await remoteAttempt.follow();
    this.spent.add(ref);
    return this.verdictOf(spec, link, remoteAttempt);
  };

  async recall(): Promise<void> {
    const { calls } = this.run.state;
    const unsaved = new Set(withContenders(this.run.state).flatMap(({ open }) => open?.unsaved ?? []));
    const abroad = [...calls.values()].filter(
      ({ start: { workplace }, end }) => workplace && (end === null || unsaved.has(workplace)),
    );
    await allFinished([this.withdrawOrders(), ...abroad.map((call) => this.recallCall(call))]);
  }

  async tidy(): Promise<void> {
    const { run } = this;
    const { remote } = this.reach;
    // A reply that has not been entered is paid work.
    if (run.state.liveCalls.size > 0 || this.stranded.size > 0) return;
    try {
      const refs = await remote.refsUnder(remoteRefsOf(run.id));
      if (refs.length > 0) await remote.push(new Map(refs.map((ref) => [ref, null])));
    } catch {
      run.show("remote", `${remoteRefsOf(run.id)}* could not be removed from ${remote.url}`, true);
    }
  }

  disconnect(): void {
    this.reach.temporal.close().catch(() => {});
  }

  /** The run's rules, and none of this machine's agents or credentials. */
  private orderFor(spec: AttemptSpec): Order {
    const { config, limits, secrets } = this.run.services;
    const { id, goal, files, checks, tests, changesTests, breaking } = spec.task;
    const { work, baseline } = spec;
    return {
      spec: {
        ...spec,
        task: { id, goal: secrets.mask(goal), files, checks, tests, changesTests, breaking },
        work: "call" in work ? { call: { ...work.call, prompt: secrets.mask(work.call.prompt) } } : work,
        baseline: baseline.map((result) => ({ ...result, log: "" })),
      },
      protected: config.protected,
      evidence: config.evidence,
      limits,
      prices: config.prices,
      setup: config.setup,
      carry: config.carry,
    };
  }

  private async send(ref: string, order: Order, signal: AbortSignal): Promise<string> {
    const { files, secrets } = this.run.services;
    const { remote } = this.reach;
    const id = await remote.pack(seal(order, files.logs, secrets), commitsInOrder(order));
    const refs = new Map<string, string | null>([...this.spent].map((each) => [each, null])).set(ref, id);
    this.spent.clear();
    await remote.push(refs, signal).catch(() => {
      // The order matters, and what cannot be removed now does not.
      return persistently(this.leaseMs, () => remote.push(new Map([[ref, id]]), signal), signal);
    });
    return id;
  }

  private remoteAttempt(
    parts: Omit<RemoteAttemptParts, "run" | "remote" | "requireWorkers" | "stranded" | "hurry">,
  ): RemoteAttempt {
    const { run, reach } = this;
    const requireWorkers = () => {
      this.search ??= reach.temporal.liveQueue(reach.remote.url, [reach.queue], run.signal).finally(() => {
        this.search = null;
      });
      return this.search;
    };
    return new RemoteAttempt({
      ...parts,
      run,
      remote: reach.remote,
      requireWorkers,
      stranded: this.stranded,
      hurry: this.hurry.signal,
    });
  }

  private async verdictOf(spec: AttemptSpec, link: CallChannel, { reply, pulse }: RemoteAttempt): Promise<Verdict> {
    const { reach } = this;
    const outcome = reply?.outcome;
    const worker = `The worker ${oneLine(pulse?.worker ?? "that had it")}`;
    if (outcome?.kind === "judged") return this.vetting.of(spec, outcome.verdict, link.signal);
    link.signal.throwIfAborted();
    if (outcome?.kind === "failed")
      throw new RecoverableError(`${worker} failed: ${outcome.problem}\n${outcome.cure}`.trim());
    if (pulse?.fault) {
      throw new RecoverableError(
        `${worker} ${FAULTS[pulse.fault]} ${reach.remote.url}.`,
        "Its own output says why. When that is mended",
      );
    }
    this.countLoss(spec.task.id, `${worker} ${outcome ? `stopped: ${oneLine(outcome.why)}` : "went silent"}.`);
    return { kind: "interrupted" };
  }

  /** A lost worker costs no repair, but a task that kills every worker must not go round them all. */
  private countLoss(task: string, what: string): void {
    const { run } = this;
    if (run.state.tasks.get(task)?.open?.unsaved) run.record({ type: "work.saved", task, commit: null });
    let losses = 1;
    while (run.state.steps.has(`lost:${losses}:${task}`)) losses++;
    run.record({ type: "step.recorded", key: `lost:${losses}:${task}`, value: what });
    run.note(`Task ${task} lost its worker. ${what}`);
    if (losses % MOST_LOSSES > 0) return;
    throw blocked("environment", `Task ${task} has lost ${losses} workers, and may be what brings them down. ${what}`, {
      advice: "See their output and their memory, then",
    });
  }

  /** Ends an earlier coordinator's attempts that have spent nothing. Each would hold a worker for a whole lease. */
  private async withdrawOrders(): Promise<void> {
    const { id, state } = this.run;
    const { leftRefs, temporal } = this.reach;
    const begun = new Set([...state.calls.keys()].map(nameOfCall));
    const names = leftRefs.map((ref) => ref.slice(remoteRefsOf(id).length)).filter((name) => !begun.has(name));
    // One that cannot be ended now only waits out its lease.
    await Promise.allSettled(names.map((name) => temporal.job({ run: id, name }).drop()));
  }

  /** Stops a call that an earlier coordinator left on a worker, and enters its spend, its end and its work. */
  private recallCall({ start: { call, task, workplace } }: CallState): Promise<void> {
    const { run, leaseMs } = this;
    const report = (progress: Progress) => {
      if (progress.type === "usage") run.record({ ...progress, type: "call.metered", call });
      if (progress.type === "ended") run.record({ type: "call.finished", call, end: progress.end });
      if (
        progress.type === "saved" &&
        task !== undefined &&
        withContenders(run.state).some(({ open }) => open?.unsaved === workplace)
      )
        run.record({ type: "work.saved", task, commit: progress.commit });
    };
    const ticket = { run: run.id, name: nameOfCall(call), leaseMs };
    const link = { signal: AbortSignal.abort(), report, onSteer: () => () => {} };
    return this.remoteAttempt({
      job: this.reach.temporal.job(ticket),
      ticket,
      base: workplace?.base ?? "",
      call,
      link,
    }).follow();
  }
}

const FAULTS: Record<NonNullable<Pulse["fault"]>, string> = {
  fetch: "could not get its order from",
  push: "could not push its reply to",
  unserved: "does not serve",
};
