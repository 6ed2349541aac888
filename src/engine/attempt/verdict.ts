import { refuseCommit } from "../../core/gates/checks.js";
import { withAcceptedMessage } from "../../core/gates/commit.js";
import type { Refusal } from "../../core/gates/refusal.js";
import { commitMessages } from "../../core/run/commit-message.js";
import { failpoint } from "../../ports/failpoints.js";
import type { Committed } from "../../ports/workspace/types.js";
import { passGates } from "./gates.js";
import { scanWork } from "./leaks.js";
import { judgeTests } from "./tests-first.js";
import { summaryOf, type Trial } from "./trial.js";
import type { Verdict } from "./types.js";

/** Takes a candidate through the gates, and commits it if it passes them all. */
export async function verdictOn(trial: Trial, candidate: string): Promise<Verdict | Refusal> {
  const { bench, spec } = trial;
  if (spec.role === "tester") return judgeTests(trial, candidate);

  const verdict = await passGates(trial, candidate, { isAsCaptured: true });
  if ("gate" in verdict || verdict.kind !== "accepted" || candidate === spec.base) return verdict;

  const made = await commit(trial, candidate, verdict.acceptance.subject);
  failpoint("work committed");
  if (!made.ok) return refuseCommit(bench.secrets.mask(made.output));
  if ((await bench.repo.treeOf(made.commit)) === (await bench.repo.treeOf(candidate))) {
    return { ...verdict, acceptance: { ...verdict.acceptance, commit: made.commit } };
  }
  // A hook changed the files, and what lands must be what was judged.
  for (const gate of trial.passed) if (gate !== "answer" && gate !== "secrets") trial.passed.delete(gate);
  const hooked = await bench.repo.diff(candidate, made.commit);
  const task = { ...spec.task, files: [...spec.task.files, ...hooked.changes.map(({ path }) => path)] };
  return (
    (await scanWork(bench, spec.base, made.commit)).refusal ??
    passGates({ ...trial, spec: { ...spec, task } }, made.commit)
  );
}

function commit(trial: Trial, candidate: string, subject: string): Promise<Committed> {
  const { bench, spec, worktree, link, answer } = trial;
  const messages = commitMessages({
    goal: spec.task.goal,
    proposed: [subject],
    summary: summaryOf(trial, answer.summary),
    run: bench.run,
    task: spec.task.id,
    form: spec.wording?.form,
  });
  return withAcceptedMessage(messages, (message) => worktree.commit(candidate, spec.base, message, link.signal));
}
