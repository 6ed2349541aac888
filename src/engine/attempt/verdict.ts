import { refuseCommit } from "../../core/gates/checks.js";
import type { Refusal } from "../../core/gates/refusal.js";
import { commitMessage } from "../../core/run/naming.js";
import { failpoint } from "../../ports/failpoints.js";
import { passGates } from "./gates.js";
import { scanWork } from "./leaks.js";
import { judgeTests } from "./tests-first.js";
import type { Trial } from "./trial.js";
import type { Verdict } from "./types.js";

/** Takes a candidate through the gates, and commits it if it passes them all. */
export async function verdictOn(trial: Trial, candidate: string): Promise<Verdict | Refusal> {
  const { bench, spec, worktree, link, answer } = trial;
  if (spec.role === "tester") return judgeTests(trial, candidate);

  const verdict = await passGates(trial, candidate, { isAsCaptured: true });
  if ("gate" in verdict || verdict.kind !== "accepted" || candidate === spec.base) return verdict;

  const message = commitMessage(verdict.acceptance.subject, answer.summary, bench.run, spec.task.id);
  const made = await worktree.commit(candidate, spec.base, message, link.signal);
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
