import type { Run } from "../engine/run.js";
import { checksOf } from "../run/survey.js";
import { type FixLoop, fixUntilSound } from "../stages/fix-loop.js";
import { verifyUntilSound } from "../stages/verify/stage.js";

/** Ends on one commit that passes both a specialist's guardrail and final verification. A fix for either may break the other. */
export async function settle(run: Run, guardrail: Omit<FixLoop, "cap" | "limit">): Promise<void> {
  const { state } = run;
  for (let judged = ""; judged !== state.tip; ) {
    await fixUntilSound(run, { ...guardrail, cap: state.limits.qualityLoops, limit: "qualityLoops" });
    judged = state.tip;
    // With no checks, the guardrail is the proof.
    if (state.plan && checksOf(state).length > 0) await verifyUntilSound(run);
  }
}
