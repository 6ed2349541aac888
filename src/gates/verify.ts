// The verifier: a change and a policy in, findings out. Runs, `check`, `merge` and the hooks all come through here.
import { fingerprint } from "../system/text.js";
import { apiGate } from "./api.js";
import type { Change } from "./change.js";
import { checksGate } from "./checks.js";
import { blocks } from "./finding.js";
import { importsGate } from "./imports.js";
import { conflictGate, ignoredGate, scopeGate, sizeGate } from "./scope.js";
import { secretsGate } from "./secrets.js";
import { tamperGate } from "./tamper/gate.js";
import type { Gate, GateFinding, Observation, Policy } from "./types.js";
import { uncheckedGate } from "./unchecked.js";

/** Those that need only the change and the policy, cheap ones first. */
export const GATES: readonly Gate[] = [
  scopeGate,
  conflictGate,
  ignoredGate,
  sizeGate,
  secretsGate,
  apiGate,
  checksGate,
  importsGate,
  tamperGate,
  uncheckedGate,
];

export interface VerifyOptions {
  /** Default: `GATES`. */
  gates?: readonly Gate[];
  /** Leaves out the gates after the first that blocks. */
  stopsAtBlock?: boolean;
}

export async function verify(
  change: Change,
  policy: Policy,
  { gates = GATES, stopsAtBlock = false }: VerifyOptions = {},
): Promise<GateFinding[]> {
  const findings = new Map<string, GateFinding>();
  for (const gate of gates) {
    const found = (await gate.inspect(change, policy)).map((seen) => findingOf(gate, seen, change, policy));
    for (const finding of found) if (!findings.has(finding.id)) findings.set(finding.id, finding);
    if (stopsAtBlock && found.some(blocks)) break;
  }
  return withoutEchoes([...findings.values()]);
}

/** That a test is loose is no news beside anything else that is said of it. */
function withoutEchoes(all: GateFinding[]): GateFinding[] {
  // The tamper gate knows a test by its runner's id, which ends in its name.
  const isAbout = ({ rule, subject }: GateFinding, test: string) =>
    rule === "gutted" ? subject.endsWith(test) : rule !== "loose" && subject === test;
  return all.filter(
    ({ rule, file, subject }) => rule !== "loose" || !all.some((each) => each.file === file && isAbout(each, subject)),
  );
}

function findingOf({ name }: Gate, seen: Observation, { services }: Change, { accept = [] }: Policy): GateFinding {
  const { secrets } = services;
  const id = `${seen.rule}-${fingerprint([name, seen.file, seen.subject].join("\n")).slice(0, 8)}`;
  const masked = {
    message: secrets.mask(seen.message),
    output: seen.output && secrets.mask(seen.output),
    remedy: seen.remedy && secrets.mask(seen.remedy),
    fault: seen.fault && { before: secrets.mask(seen.fault.before), after: secrets.mask(seen.fault.after) },
  };
  const lowered = accept.includes(id) && ({ severity: "warn", accepted: true } as const);
  return { ...seen, ...masked, id, gate: name, ...lowered };
}
