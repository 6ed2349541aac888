import { setMaxListeners } from "node:events";
import * as z from "zod";
import type { JournalEvent, RunEvent } from "../run/events.js";
import { evolve } from "../run/evolve.js";
import type { JournalWriter } from "../run/journal/writer.js";
import { exhaustedBudget } from "../run/policy/budget.js";
import type { Blocker, Question, Stop } from "../run/records.js";
import type { RunState } from "../run/state.js";
import type { Concern } from "../system/concern.js";
import type { RemoteExecutor } from "./attempt/types.js";
import { Halt } from "./halt.js";
import type { RunServices } from "./services.js";
import { WorkClock } from "./work-clock.js";

/** What is going on this moment. It is shown, never recorded. */
export interface Activity {
  type: "activity";
  /** Who does it: a task's id or a role. */
  actor: string;
  text: string;
  /** Worth a line of its own, as a wait is. */
  notable?: boolean;
}

export type Listener = (event: JournalEvent | Activity) => void;

/** A run that this process holds the lock of: the only way to its journal. */
export class Run {
  readonly clock: WorkClock;
  /** The live calls that take the user's steering. */
  readonly steerable = new Set<(text: string) => void>();
  /** Ends the work on one task, by its id. */
  readonly taskAborts = new Map<string, AbortController>();
  /** Null where attempts are carried out on this machine. */
  remote: RemoteExecutor | null = null;
  /** Says when a budget that it shares with other runs is used up. */
  sharedBudget: (() => Blocker | null) | null = null;
  private readonly listeners = new Set<Listener>();
  private readonly controller = new AbortController();
  private lastCall: number;

  constructor(
    readonly services: RunServices,
    readonly state: RunState,
    private readonly journal: JournalWriter,
    private readonly unlock: () => void,
  ) {
    this.clock = new WorkClock(state.workedMs, () => state.liveCalls.size > 0);
    this.lastCall = [...state.calls.keys()].reduce((last, call) => Math.max(last, call), 0);
    setMaxListeners(0, this.signal);
  }

  get id(): string {
    return this.state.start.run;
  }

  /** Aborted when the whole run must stop now. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Writes these events, all or none, and then folds them into the state. */
  record(...events: RunEvent[]): void {
    const at = Date.now();
    const workedMs = this.clock.read();
    const stamped = events.map((event, index) => ({ seq: this.state.seq + index + 1, at, workedMs, ...event }));
    this.journal.append(stamped);
    for (const event of stamped) evolve(this.state, event);
    for (const event of stamped) this.notify(event);
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  show(actor: string, text: string, notable = false): void {
    this.notify({ type: "activity", actor, text, notable });
  }

  private notify(event: JournalEvent | Activity): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        this.abort(error);
      }
    }
  }

  nextCallNumber(): number {
    return ++this.lastCall;
  }

  /** Ends everything in flight. The first reason counts. */
  abort(reason: unknown): void {
    this.controller.abort(reason);
  }

  /** The user's cancel or pause. A cancel outranks a pause. */
  requestStop(stop: Stop): void {
    try {
      if (this.state.stopRequested?.kind !== "blocked") this.record({ type: "stop.requested", stop });
    } finally {
      this.abort(new Halt(stop));
    }
  }

  enforceBudget(): void {
    const blocker = exhaustedBudget(this.state, this.clock.read()) ?? this.sharedBudget?.();
    if (blocker) this.abort(new Halt({ kind: "blocked", blocker }));
  }

  /** Does something once in the run's life: after a restart, its recorded value comes back instead. */
  async step<T>(key: string, schema: z.ZodType<T>, work: () => T | Promise<T>): Promise<T> {
    if (!this.state.steps.has(key)) this.record({ type: "step.recorded", key, value: (await work()) ?? null });
    return schema.parse(this.state.steps.get(key));
  }

  /** The user's reply. Until there is one, the run stops and waits, and comes back here when it has been given. */
  ask(key: string, question: Question): string {
    const reply = this.state.replies.get(key);
    if (reply === undefined) throw new Halt({ kind: "waiting", key, question });
    return reply;
  }

  /** Blocks the run, now and at every resume, until the user gives guidance. Returns that guidance. */
  async blockUntilGuided(key: string, blocker: Blocker): Promise<string> {
    const known = await this.step(`blocked:${key}`, z.number(), () => this.state.guidance.length);
    const guidance = this.state.guidance[known];
    if (guidance === undefined) throw new Halt({ kind: "blocked", blocker });
    return guidance;
  }

  enter(phase: string): void {
    this.signal.throwIfAborted();
    if (this.state.phase !== phase) this.record({ type: "phase.entered", phase });
  }

  raise(concern: Concern): void {
    if (!this.state.concerns.has(concern.concern)) this.record({ type: "concern.raised", concern });
  }

  decide(decision: string, reason: string): void {
    if (!this.state.decisions.has(decision)) this.record({ type: "decision.made", decision, reason });
  }

  /** Something for the report that is no concern. */
  note(text: string): void {
    if (!this.state.notes.has(text)) this.record({ type: "note.made", text });
  }

  close(): void {
    this.remote?.disconnect();
    this.journal.close();
    this.unlock();
  }
}
