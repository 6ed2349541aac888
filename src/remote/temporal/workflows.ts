// Runs in Temporal's sandbox on the workers, and is built into a file of its own.
import * as temporal from "@temporalio/workflow";
import type { Lease, Ticket } from "./protocol.js";

/** Proves that a worker is alive, which the server's list of pollers does not. */
export async function ping(): Promise<void> {}

/** Resolves to the attempt's last pulse, also where its worker died, and to null where none took it. */
export async function attempt(ticket: Ticket): Promise<unknown> {
  // The memo is what a running activity can read without a worker's help.
  temporal.setHandler(temporal.defineSignal<[Lease]>("renew"), (lease) => temporal.upsertMemo({ lease }));
  const { carryOut } = temporal.proxyActivities<{ carryOut(ticket: Ticket): Promise<unknown> }>({
    // The run's own limits end it long before.
    startToCloseTimeout: "7 days",
    heartbeatTimeout: ticket.leaseMs,
    // Only the run's journal decides to spend again.
    retry: { maximumAttempts: 1 },
    cancellationType: "WAIT_CANCELLATION_COMPLETED",
  });
  try {
    return await carryOut(ticket);
  } catch (error) {
    const cause = error instanceof temporal.ActivityFailure ? error.cause : error;
    return (cause instanceof temporal.TimeoutFailure && cause.lastHeartbeatDetails) || null;
  }
}
