// A task's scope, and the deviations from it that a worker may declare.
import type { Deviation } from "../../agents/answers.js";
import type { Change } from "../../gates/change.js";
import { scopeGate } from "../../gates/scope.js";
import { verify } from "../../gates/verify.js";
import { isSchemaPath } from "../../languages/symbols/sensitivity.js";
import { scopeOf, type Task } from "../../plan/schema.js";
import { matcher } from "../../system/paths.js";
import { listed } from "../../system/text.js";
import type { RejectionReason } from "./reason.js";

const MAX_DEVIATING_FILES = 3;

/** The declared deviations that the diff bears out, cut down to the files that really changed. */
export function borneOut(task: Task, changed: readonly string[], declared: readonly Deviation[]): Deviation[] {
  const inScope = matcher(scopeOf(task));
  const mayChangeTest = matcher(task.changesTests ?? []);
  return declared
    .map((deviation) => {
      const needsNone =
        deviation.kind === "tests" ? mayChangeTest : deviation.kind === "architecture" ? () => false : inScope;
      const files = changed.filter(matcher(deviation.files)).filter((file) => !needsNone(file));
      const kind = deviation.kind !== "tests" && files.some(isSchemaPath) ? "architecture" : deviation.kind;
      return { ...deviation, kind, files };
    })
    .filter(({ files }) => files.length > 0);
}

/** Those that need the user's word. */
export function toApprove(deviations: readonly Deviation[]): Deviation[] {
  const isLarge = new Set(deviations.flatMap(({ files }) => files)).size > MAX_DEVIATING_FILES;
  return deviations.filter(({ kind }) => isLarge || kind === "architecture" || kind === "tests");
}

/** Null where a change stays within `scope`, or within `besides`, and off the protected paths. */
export async function outOfScope(
  change: Change,
  scope: readonly string[],
  besides: readonly string[] = [],
): Promise<RejectionReason | null> {
  const policy = { protected: change.services.config.protected, scope: [...scope, ...besides] };
  const findings = await verify(change, policy, { gates: [scopeGate] });
  const filesOf = (rule: string) => findings.flatMap((finding) => (finding.rule === rule && finding.file) || []);
  const [forbidden, strays] = [filesOf("protected"), filesOf("outside")];
  const files = forbidden.length > 0 ? forbidden : strays;
  if (files.length === 0) return null;
  const detail =
    forbidden.length > 0
      ? `It changed ${listed(files)}, which no task may change. They are put back; do the task without them.`
      : `It changed ${listed(files)}, outside the task's files (${listed(scope)}). They are put back. ` +
        "If the task cannot be done without them, change them again and declare why under `deviations`.";
  return { gate: "scope", detail, identity: files, putBack: files };
}

/** What the user's approval of a deviation is recorded as. It holds for this task alone. */
export const deviationKeys = (task: Task, { kind, files }: Deviation): string[] =>
  files.map((file) => `deviation:${task.id}:${kind}:${file}`);
