import type { AttemptDetail } from "./api.js";
import type { Attempt } from "./history.js";

/** In the order in which they run. */
const WORKER_GATES = ["answer", "secrets", "empty", "scope", "api", "checks", "tamper"];
const TESTER_GATES = ["answer", "secrets", "empty", "scope", "red"];

/** The journal names only the gate that rejected. Another is shown as passed only where it must have run before. */
export function gateVerdicts(attempt: Attempt, wasAnswered: boolean, ranChecks: boolean): AttemptDetail["gates"] {
  const { rejection, role, span, wroteTests } = attempt;
  const order = role === "tester" ? TESTER_GATES : WORKER_GATES;
  const before = (gate: string) => order.slice(0, Math.max(0, order.indexOf(gate)));

  let passed: string[] = [];
  if (span.outcome === "accepted") passed = order;
  else if (rejection && wasAnswered) {
    // Frozen tests are compared before any check runs, and a conflict is found before any gate.
    if (rejection.gate === "tamper" && !ranChecks) passed = before("api");
    else if (rejection.gate === "checks" && rejection.work === null) passed = before("secrets");
    else passed = before(rejection.gate);
  }

  const others = rejection && !order.includes(rejection.gate) ? [rejection.gate] : [];
  return [
    ...(wroteTests ? [{ gate: "red", verdict: "passed" as const }] : []),
    ...[...others, ...order].map((gate) => ({
      gate,
      verdict:
        gate === rejection?.gate
          ? ("rejected" as const)
          : passed.includes(gate)
            ? ("passed" as const)
            : ("none" as const),
    })),
  ];
}
