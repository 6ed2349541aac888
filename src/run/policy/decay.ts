import type { Rejection } from "../records.js";
import type { RunState } from "../state.js";

export const DECAY_LIMIT = 20;

/** The decay once a fix has been rejected. It is scored after every third fix since the last accepted task. */
export function decayAfter(
  decay: RunState["decay"],
  fix: Rejection,
  firstAttempt: Rejection | undefined,
  fixesInRun: number,
): RunState["decay"] {
  const known = new Set((firstAttempt ?? fix).files);
  const spread = fix.files.filter((file) => !known.has(file)).length;
  const fixes = decay.fixes + 1;
  const score =
    decay.score +
    (fix.brokeTests ? 15 : 0) +
    5 * Math.max(0, spread - 3) +
    (fix.gate === "scope" ? 20 : 0) +
    (fixesInRun > 15 ? 1 : 0);
  return { fixes, score, stopped: decay.stopped || (fixes % 3 === 0 && score > DECAY_LIMIT) };
}
