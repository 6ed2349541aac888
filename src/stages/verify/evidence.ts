// How much of the whole change the tests prove, and the rounds in which a tester closes the gaps.

import { baselineAt } from "../../engine/baseline.js";
import { blocked } from "../../engine/halt.js";
import type { Run } from "../../engine/run.js";
import { focusOn } from "../../gates/affected-tests.js";
import { Change } from "../../gates/change.js";
import { EvidenceGate } from "../../gates/evidence/gate.js";
import { type Finding, findingText } from "../../gates/finding.js";
import { findingSchema } from "../../gates/finding-schema.js";
import type { GateFinding } from "../../gates/types.js";
import { verify } from "../../gates/verify.js";
import type { Task } from "../../plan/schema.js";
import type { Proof } from "../../run/records.js";
import { isSettled, PROVE } from "../../run/state.js";
import type { Concern } from "../../system/concern.js";
import { section } from "../../system/template.js";
import { bullets, oneLine, unique } from "../../system/text.js";
import { runTasks } from "../implement/team.js";
import type { WorkerOptions } from "../implement/worker-options.js";
import { finalChecks } from "./final-checks.js";

const MOST_ROUNDS = 2;
const MOST_FOR_REVIEWERS = 8;

const isGap = ({ rule }: Finding): boolean => rule === "untested" || rule === "survivor";

/** Null where the config turns the gate off. */
export async function proofOfTip(run: Run): Promise<Proof | null> {
  const { state, services, signal } = run;
  const { tip: commit, start } = state;
  if (start.config.evidence === "off" || commit === start.base) return null;
  if (state.proof?.commit === commit) return state.proof;
  run.enter("evidence");
  const { required, excused } = finalChecks(state);
  const policy = {
    baseline: await baselineAt(run, start.base),
    required: required.filter((each) => !excused.has(each)),
  };
  const affected = await focusOn(services, { base: start.base, candidate: commit }, policy.baseline);
  const request = [start.goal, ...state.landed.map(({ task }) => task.goal)].join("\n");
  const gate = new EvidenceGate({
    request,
    claims: start.goal.trim().split("\n", 1),
    likely: affected?.isEnough ? affected.files : [],
  });
  // The attempts' results will do here: the whole suite runs in final verification.
  const focus = { slow: [], files: [], isEnough: true };
  const worktree = await services.workspace.acquire(commit, "clean", signal);
  try {
    const onCheck = (command: string) => run.show("evidence", `checking: ${oneLine(command)}`);
    const onTrial = (what: string) => run.show("evidence", `trying ${oneLine(what)}`);
    const change = new Change(services, start.base, commit, { worktree, signal, focus, onCheck, onTrial });
    const found = await verify(change, policy, { gates: [gate] });
    const isConcern = (finding: GateFinding) =>
      isGap(finding)
        ? finding.impact !== undefined || start.config.evidence === "strict"
        : finding.rule !== "passes-before" && (finding.rule !== "only-tests" || finding.impact !== undefined);
    const proof = {
      commit,
      evidence: gate.measured,
      findings: found.map((finding) => findingSchema.parse(finding)),
      concerns: found.filter(isConcern).map(concernOf),
    };
    run.record({ type: "evidence.measured", proof });
    return proof;
  } finally {
    await worktree.release();
  }
}

const concernOf = (finding: GateFinding): Concern => ({
  concern: finding.rule === "untested" ? finding.message : findingText(finding),
  impact: finding.impact,
  remedy: finding.remedy,
});

export const proofForReviewers = (proof: Proof | null): string =>
  section(
    "What the tests do not prove",
    bullets((proof?.findings ?? []).slice(0, MOST_FOR_REVIEWERS).map(findingText)),
  );

/** With `"evidence": "strict"`. A round that comes to nothing blocks nothing: the gaps are then concerns. */
export async function closeGaps(run: Run, workerOptions?: Partial<WorkerOptions>): Promise<void> {
  const { state } = run;
  for (;;) {
    const { begun = 0, task } = state.rounds.get(PROVE) ?? {};
    const round = task === undefined ? undefined : state.tasks.get(task);
    if (round && !isSettled(round)) {
      const blocker = await runTasks(run, { ...workerOptions, workers: 1 });
      if (blocker && blocker.reason !== "attempts" && blocker.reason !== "decay")
        throw blocked(blocker.reason, blocker.detail, blocker.cure);
      if (blocker) run.record({ type: "tasks.skipped", tasks: [round.task.id] });
    }
    if (round?.state === "skipped") {
      const last = round.failures.at(-1);
      return run.note(
        `The tester could add no test that passes the gates${last ? `: ${oneLine(last.detail, 600)}` : "."}`,
      );
    }
    const gaps = (await proofOfTip(run))?.findings.filter(isGap) ?? [];
    if (gaps.length === 0 || begun >= MOST_ROUNDS) return;
    run.record({ type: "task.added", origin: PROVE, task: taskFor(run, begun + 1, gaps) });
  }
}

function taskFor(run: Run, round: number, gaps: readonly Finding[]): Task {
  let id = `${PROVE}-${round}`;
  while (run.state.tasks.has(id)) id += "+";
  const goal = `Add the tests that are missing\n${bullets(gaps.map((gap) => `${findingText(gap)}\n${gap.remedy}`))}`;
  return { id, goal, files: unique(gaps.flatMap(({ file }) => file ?? [])) };
}
