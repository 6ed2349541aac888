import { parseWith, workerFields } from "../../agents/answers.js";
import { failedTests } from "../../checks/failures.js";
import { filesOf } from "../../checks/focus/focus.js";
import { apiGate } from "../../gates/api.js";
import { checksGate } from "../../gates/checks.js";
import { EvidenceGate } from "../../gates/evidence/gate.js";
import { blocks } from "../../gates/finding.js";
import { conflictGate } from "../../gates/scope.js";
import { tamperGate } from "../../gates/tamper/gate.js";
import type { Policy } from "../../gates/types.js";
import { verify } from "../../gates/verify.js";
import { isApproved } from "../../plan/breaking.js";
import { scopeOf } from "../../plan/schema.js";
import { twoSentences } from "../../run/naming.js";
import { changeableTests } from "../../run/state.js";
import type { Concern } from "../../system/concern.js";
import { type AttemptContext, changeOf } from "./context.js";
import { changedFrozenTests, frozenTestsGate } from "./frozen-tests.js";
import { beyondTests } from "./proving.js";
import { concernsIn, type RejectionReason, reasonFor } from "./reason.js";
import { blamesFrozenTests } from "./red.js";
import { borneOut, deviationKeys, outOfScope, toApprove } from "./scope.js";
import type { Verdict } from "./types.js";
import { subjectOf, summaryOf } from "./wording.js";

const MOST_SIGNATURES = 50;

/** A worker's candidate before the verifier: its findings become a rejection, a question or concerns. */
export async function passGates(
  context: AttemptContext,
  candidate: string,
  { isAsCaptured = false } = {},
): Promise<Verdict | RejectionReason> {
  const { spec, answer, passed } = context;
  const { task, base, baseline } = spec;
  const fields = parseWith(workerFields, answer);
  if (!fields.ok) return { gate: "answer", detail: fields.problem };

  const change = await changeOf(context, candidate, isAsCaptured);
  const files = await change.files();
  const isEmpty = files.length === 0;
  // To take the base's side of a conflict is to change nothing.
  if (isEmpty && !spec.conflicts && !(spec.isPlanned && task.checks?.length)) return emptyRefusal("");
  passed.add("empty");

  const deviations = spec.onlyTests ? [] : borneOut(task, files, fields.value.deviations ?? []);
  const misplaced = spec.onlyTests
    ? await beyondTests(change)
    : ((await outOfScope(
        change,
        scopeOf(task),
        deviations.flatMap((each) => each.files),
      )) ?? (await changedFrozenTests(context, candidate, deviations)));
  if (misplaced) return misplaced;
  const marked = await verify(change, { conflicts: spec.conflicts }, { gates: [conflictGate] });
  const unresolved = reasonFor(marked);
  if (unresolved) return unresolved;
  const approvals = new Set(spec.approvals);
  const open = toApprove(deviations).filter((each) => !deviationKeys(task, each).every((key) => approvals.has(key)));
  if (open.length > 0) return { kind: "deviates", deviations: open };
  passed.add("scope");

  const policy: Policy = {
    baseline,
    required: task.checks,
    changesTests: changeableTests(task, deviations),
    intent: { task, scope: spec.planScope, checks: spec.planChecks, start: spec.runBase, testsAt: spec.frozen?.commit },
  };
  // The user is asked about a break before any check is paid for.
  const breaks = await verify(change, policy, { gates: [apiGate] });
  const items = breaks.flatMap(({ breaking }) => (breaking && !isApproved(breaking, approvals) ? breaking : []));
  if (items.length > 0) return { kind: "breaks", items };
  passed.add("api");

  const gates = [checksGate, tamperGate, frozenTestsGate(spec.frozen, deviations)];
  const findings = await verify(change, policy, { gates, stopsAtBlock: true });
  const checked = await change.checked(policy);
  const reason = reasonFor(findings);
  if (reason?.gate === "checks") {
    if (isEmpty) return emptyRefusal(reason.detail);
    const frozen = spec.frozen?.files ?? [];
    const thaw = blamesFrozenTests(checked.failures, checked.results, { frozen, changed: files });
    const failedIn = change.place?.focus && filesOf([...checked.results.values()].flatMap(failedTests));
    return { ...reason, failedIn, ...(thaw && { thaw }) };
  }
  passed.add("checks");
  if (reason) return reason;
  passed.add("tamper");

  // What only warns is looked at again on the whole change.
  const cheats = (await verify(change, policy, { gates: [new EvidenceGate({ onlyCheats: true })] })).filter(blocks);
  const cheat = reasonFor(cheats);
  const isTesters = cheats.every(({ file = "" }) => spec.frozen?.files.includes(file));
  if (cheat) return isTesters ? { ...cheat, thaw: true } : cheat;
  if (context.services.config.evidence !== "off") passed.add("evidence");

  const api = await change.api();
  return {
    kind: "accepted",
    results: baseline.flatMap(({ command }) => checked.results.get(command) ?? []),
    acceptance: {
      base,
      commit: candidate,
      subject: subjectOf(spec, answer),
      summary: summaryOf(spec, twoSentences(answer.summary)),
      files,
      signatures: api.signatures.slice(0, MOST_SIGNATURES),
      breaking: api.breaking,
      deviations,
      ...([...checked.results.values()].some(({ unrun }) => unrun) && { isPartial: true }),
      concerns: [
        ...workerConcerns(context),
        ...concernsIn([...breaks, ...findings]),
        ...(isEmpty && !spec.conflicts ? [alreadyDone(context)] : []),
      ],
    },
  };
}

const emptyRefusal = (failures: string): RejectionReason => ({
  gate: "empty",
  detail: `It changed no file, so the task is not done.\n${failures}`.trim(),
  identity: [],
});

const alreadyDone = ({ spec, answer }: AttemptContext): Concern => ({
  concern: `Task ${spec.task.id} changed nothing: its checks already passed. The worker said: "${twoSentences(answer.summary)}"`,
  impact: "Either the work was done before, or these checks do not test it.",
  remedy: "See for yourself that the behaviour is there.",
});

function workerConcerns({ answer, spec }: AttemptContext): Concern[] {
  if (answer.concerns?.length) return answer.concerns;
  return answer.status === "DONE_WITH_CONCERNS"
    ? [{ concern: `Task ${spec.task.id}: ${twoSentences(answer.summary)}` }]
    : [];
}
