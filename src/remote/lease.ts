import { setTimeout as sleep } from "node:timers/promises";
import { reaches } from "./ledger.js";
import type { Amount, Lease } from "./temporal/protocol.js";
import type { Assignment } from "./temporal/worker.js";

const FIRST_LOOK_EVERY_MS = 100;
const LOOK_EVERY_MS = 700;
/** How long a call that has spent its share may go on while it waits for more. */
const OVERDRAFT_MS = 3000;

/**
 * Holds an attempt to its lease, by this machine's own clock: whether the coordinator, the server or the network
 * has gone, the attempt stops.
 */
export class WorkerLease {
  readonly signal: AbortSignal;
  /** True with the first lease, and false if the attempt must stop before that. */
  readonly granted: Promise<boolean>;
  private readonly controller = new AbortController();
  private lease: Lease | null = null;
  private spent: Amount = { costUsd: 0, tokens: 0 };
  private expiry: NodeJS.Timeout;
  private overdraft: NodeJS.Timeout | undefined;

  constructor(
    private readonly assignment: Assignment,
    private readonly onLease: (lease: Lease) => void,
  ) {
    this.signal = this.controller.signal;
    this.expiry = this.expireIn(assignment.ticket.leaseMs);
    const follow = () => this.cut("it was cancelled, or the worker was shut down");
    assignment.signal.addEventListener("abort", follow);
    if (assignment.signal.aborted) follow();
    this.granted = new Promise((settle) => void this.watch(() => settle(true)).then(() => settle(false)));
  }

  spend(total: Amount): void {
    const { lease } = this;
    this.spent = total;
    if (!lease || total.costUsd + total.tokens === 0) return;
    if (reaches(total, lease.ceiling)) this.cut("the run's budget was spent");
    else if (reaches(total, lease.share))
      this.overdraft ??= setTimeout(() => this.cut("its share of the budget was spent"), OVERDRAFT_MS);
  }

  cut(why: string): void {
    clearTimeout(this.expiry);
    clearTimeout(this.overdraft);
    this.controller.abort(new Error(why));
  }

  private expireIn(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.cut("it heard no more from the coordinator"), ms);
  }

  private async watch(grant: () => void): Promise<void> {
    const { assignment, signal } = this;
    while (!signal.aborted) {
      const lease = await assignment.lease();
      if (lease && lease.serial > (this.lease?.serial ?? 0) && !signal.aborted) {
        clearTimeout(this.expiry);
        clearTimeout(this.overdraft);
        this.lease = lease;
        this.expiry = this.expireIn(assignment.ticket.leaseMs);
        this.overdraft = undefined;
        this.spend(this.spent);
        this.onLease(lease);
        grant();
      }
      await sleep(this.lease ? LOOK_EVERY_MS : FIRST_LOOK_EVERY_MS, null, { signal }).catch(() => {});
    }
  }
}
