import type { Deviation } from "../../core/answers.js";
import type { TestResult } from "../../core/checks/result.js";
import { testsRan } from "../../core/checks/totals.js";
import { refuseChecks, shown } from "../../core/gates/checks.js";
import { standsIn, testSources } from "../../core/gates/exemption.js";
import { checksMadeRed, refuseGreenTests, skipsNewTests, unrunTests } from "../../core/gates/red.js";
import type { Refusal } from "../../core/gates/refusal.js";
import { judgeScope } from "../../core/gates/scope.js";
import { isTestFile } from "../../core/judge/test-files.js";
import { matcher } from "../../core/paths.js";
import type { Diff } from "../../core/snapshot.js";
import { listed, unique } from "../../core/text.js";
import type { Checked } from "../checking.js";
import { checkIn, type Trial } from "./trial.js";
import type { Verdict } from "./types.js";

/** The tester's gates: only tests have changed, and a check now fails because of them. */
export async function judgeTests(trial: Trial, candidate: string): Promise<Verdict | Refusal> {
  const { bench, spec } = trial;
  const { task, baseline } = spec;
  const files = (await bench.repo.diff(spec.base, candidate)).changes.map(({ path }) => path);
  if (files.length === 0)
    return { gate: "empty", detail: `It wrote no test. Write ${listed(task.tests ?? [])}.`, identity: [] };
  trial.passed.add("empty");
  const { refusal } = judgeScope({ ...task, files: [] }, files, [], bench.config.protected);
  if (refusal) {
    return {
      ...refusal,
      detail: `It changed ${listed(refusal.putBack ?? [])}, now put back. A tester changes only ${listed(task.tests ?? [])}.`,
    };
  }
  trial.passed.add("scope");

  const own = task.checks ?? [];
  const { results, failures } = await checkIn(trial, candidate, {
    observed: [...baseline.map(({ command }) => command), ...own],
  });
  const project = baseline.flatMap((before) => {
    const result = results.get(before.command);
    return result ? { baseline: before, result } : [];
  });
  const failingChecks = checksMadeRed(
    files,
    project,
    own.flatMap((command) => results.get(command) ?? []),
  );
  if (failingChecks.length === 0) return refuseChecks(failures) ?? refuseGreenTests(files);
  trial.passed.add("red");

  // Once that is frozen, no worker could pass the tamper gate. Tests that do not load yet show nothing.
  const mayChange = matcher(task.changesTests ?? []);
  const isOwed = ({ file = "" }: TestResult) => files.includes(file) && !mayChange(file);
  const lost = project
    .filter(({ result }) => result.complete && testsRan(result) && !result.tests.some(({ synthetic }) => synthetic))
    .flatMap(({ baseline, result }) => unrunTests(baseline, result, isOwed, "any"));
  if (lost.length > 0) {
    const detail = `It removed or skipped existing tests:\n${shown(unique(lost))}\nKeep them as they are, and add the new ones beside them.`;
    return { gate: "tamper", detail, identity: lost, prune: true };
  }

  // Tests that live inside a source file cannot be frozen with it, since the worker must change that file.
  const isSource = (file: string) => matcher(task.files)(file) && !isTestFile(file);
  return { kind: "red", tests: { commit: candidate, files: files.filter((file) => !isSource(file)), failingChecks } };
}

const disputedIn = (deviations: readonly Deviation[]): string[] =>
  deviations.flatMap(({ kind, files }) => (kind === "tests" ? files : []));

export async function changedFrozenTests(
  { bench, spec: { frozen } }: Trial,
  candidate: string,
  deviations: readonly Deviation[],
): Promise<Refusal | null> {
  if (!frozen) return null;
  const disputed = disputedIn(deviations);
  const { changes } = await bench.repo.diff(frozen.commit, candidate);
  const changed = changes
    .map(({ path }) => path)
    .filter((path) => frozen.files.includes(path) && !disputed.includes(path));
  if (changed.length === 0) return null;
  const detail = `It changed ${listed(changed)}, the tests that were written for this task. They are frozen: make the code pass them as they are. If one is itself wrong, declare a \`tests\` deviation, and the user will decide.`;
  return { gate: "tamper", detail, identity: changed, prune: true };
}

/** Each frozen test that ran before the code was written must still run: the code may not skip it or cut it off. */
export async function evadedFrozenTests(
  trial: Trial,
  diff: Diff,
  { results }: Checked,
  deviations: readonly Deviation[],
): Promise<Refusal | null> {
  const { frozen } = trial.spec;
  if (!frozen) return null;
  const disputed = disputedIn(deviations);
  const isFrozen = standsIn(
    await testSources(
      diff.after,
      frozen.files.filter((file) => !disputed.includes(file)),
    ),
  );
  const red = await checkIn(trial, frozen.commit, { observed: frozen.failingChecks });
  const lost = [...red.results].flatMap(([command, before]) =>
    unrunTests(before, results.get(command) ?? before, (test) => test.status !== "passed" && isFrozen(test), "kin"),
  );
  if (lost.length === 0) return null;
  const detail = `Tests that were written for this task stopped failing without passing:\n${shown(unique(lost))}\nThey must run to their end and pass.`;
  return { gate: "tamper", detail, identity: lost, prune: true };
}

/** New test files that made the project's checks red must have run, and not merely have stopped failing. */
export function unrunFrozenTests(
  { spec: { frozen, baseline } }: Trial,
  diff: Diff,
  { results }: Checked,
): Refusal | null {
  const added = diff.changes.filter(
    ({ path, status }) => status === "added" && frozen?.files.includes(path) && isTestFile(path),
  );
  const witnesses = baseline.filter(({ command, runsTests }) => runsTests && frozen?.failingChecks.includes(command));
  const isSkipped = witnesses.every((before) => {
    const result = results.get(before.command);
    return result !== undefined && skipsNewTests(before, result);
  });
  if (added.length === 0 || witnesses.length === 0 || !isSkipped) return null;
  const detail = `No test in ${listed(added.map(({ path }) => path))} ran. They must run to their end and pass.`;
  return { gate: "tamper", detail, prune: true };
}
