import { Change } from "../../gates/change.js";
import { sizeGate } from "../../gates/scope.js";
import { secretsGate } from "../../gates/secrets.js";
import { verify } from "../../gates/verify.js";
import { listed, unique } from "../../system/text.js";
import type { RunServices } from "../services.js";
import type { RejectionReason } from "./reason.js";

const MOST_REPORTED = 20;

export interface ScannedWork {
  /** The work without the files that hold a credential or are too large to scan: all of it that may be kept. */
  keepable: string;
  refusal: RejectionReason | null;
}

/** The secrets gate also guards work in progress, which no other gate sees. */
export async function scanWork(services: RunServices, base: string, work: string): Promise<ScannedWork> {
  const change = new Change(services, base, work);
  const findings = await verify(change, {}, { gates: [secretsGate, sizeGate] });
  const [first] = findings;
  if (!first) return { keepable: work, refusal: null };
  const files = unique(findings.flatMap(({ file }) => file ?? []));
  const detail = [
    ...findings.slice(0, MOST_REPORTED).map(({ message }) => message),
    `So its changes to ${listed(files)} are dropped.`,
    ...unique(findings.map(({ remedy }) => remedy)),
  ].join(" ");
  const gate = first.gate === "secrets" ? "secrets" : "scope";
  return { keepable: await change.without(files), refusal: { gate, detail, identity: files } };
}
