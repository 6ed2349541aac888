import { unique } from "../system/text.js";
import type { AttemptDetail } from "./api.js";
import type { Attempt } from "./history.js";

/** Shown even where they gave no verdict. */
const USUAL_GATES = {
  worker: ["answer", "secrets", "empty", "scope", "api", "checks", "tamper"],
  tester: ["answer", "secrets", "empty", "scope", "red"],
};

export function gateVerdicts(attempt: Attempt): AttemptDetail["gates"] {
  const { rejection, role, span, wroteTests } = attempt;
  const usual = USUAL_GATES[role];
  const red = wroteTests ? ["red"] : [];
  // Where a journal names no gates, an acceptance still means that all of them passed.
  const passed = [...red, ...(attempt.passed ?? (span.outcome === "accepted" ? usual : []))];
  return unique([...red, ...usual, ...passed, ...(rejection ? [rejection.gate] : [])]).map((gate) => ({
    gate,
    verdict: gate === rejection?.gate ? "rejected" : passed.includes(gate) ? "passed" : "none",
  }));
}
