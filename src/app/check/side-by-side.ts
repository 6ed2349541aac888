// A change to the tests means two runs of them. Side by side, the second is a known result when the tamper gate asks.
import { availableParallelism } from "node:os";
import { checkCommit } from "../../checks/check-commit.js";
import type { Change } from "../../gates/change.js";
import { likelyRerun } from "../../gates/tamper/original.js";
import type { Policy } from "../../gates/types.js";
import type { Baseline } from "./baseline.js";

/** Below this, a second worktree costs more than it saves. */
const LEAST_MS = 3000;

/** Runs the candidate's checks, and beside them those of the base's harness. It decides nothing. */
export async function runSideBySide(
  change: Change,
  policy: Policy,
  { ms }: Baseline,
  signal: AbortSignal,
): Promise<void> {
  const rerun = ms >= LEAST_MS && availableParallelism() > 1 ? await likelyRerun(change, policy) : null;
  if (!rerun) return;
  const { services } = change;
  const { commit, commands } = rerun;
  const beside = services.workspace
    .acquire(commit, "clean", signal)
    .then((worktree) => checkCommit(services, { worktree, commit, observed: commands, isAsCaptured: true, signal }));
  // Whatever went wrong beside shows again when the gate runs it for itself.
  const [own] = await Promise.allSettled([change.checked(policy), beside]);
  if (own.status === "rejected") throw own.reason;
}
