// What every format says of a report, in the same words.
import type { Finding } from "../../../gates/finding.js";
import { oneLine, plural } from "../../../system/text.js";
import type { CheckReport } from "../types.js";

export const isUnchecked = ({ rule }: Finding): boolean => rule === "unchecked";

export function headline({ files, findings, checks }: CheckReport): string {
  if (files === 0) return "No change to check.";
  if (findings.length === 0) return "No findings.";
  const blocking = findings.filter(({ severity }) => severity === "block").length;
  const accepted = findings.filter((finding) => finding.accepted).length;
  const warnings = findings.length - blocking - accepted;
  const counts = [
    blocking > 0 && plural(blocking, "blocking finding"),
    warnings > 0 && plural(warnings, "warning"),
    accepted > 0 && plural(accepted, "accepted finding"),
  ];
  const doubt = checks.some(({ tests }) => tests) ? "not fully verified" : "not verified";
  return `${findings.some(isUnchecked) ? `This change is ${doubt}. ` : ""}${counts.filter(Boolean).join(", ")}.`;
}

/** Such as "the fork from origin/main (1a2b3c4)". */
export function baseText({ base, baseName }: CheckReport): string {
  const short = base.slice(0, 7);
  if (baseName.length >= 4 && base.startsWith(baseName)) return short;
  return `${oneLine(baseName).replace(/\b([0-9a-f]{7})[0-9a-f]{33,}\b/, "$1")} (${short})`;
}

export interface CheckRow {
  command: string;
  /** `unclear`: it fails without blocking, or it passes without showing anything. */
  tone: "good" | "bad" | "unclear";
  result: string;
}

export function checkRows({ checks, findings }: CheckReport): CheckRow[] {
  const failuresBlock = findings.some(({ gate, severity }) => gate === "checks" && severity === "block");
  const isInDoubt = findings.some(isUnchecked);
  return checks.map(({ command, ok, tests }) => {
    const count = tests && `${tests.passed} of ${plural(tests.total, "test")} passed`;
    const isWhole = !tests || tests.passed === tests.total;
    if (ok && isWhole) return { command, tone: isInDoubt && !tests ? "unclear" : "good", result: count ?? "exited 0" };
    const result = count && !isWhole ? count : count ? `failed, though ${count}` : "failed";
    return { command, tone: failuresBlock ? "bad" : "unclear", result };
  });
}
