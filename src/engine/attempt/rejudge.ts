import { type Exemption, standsIn, testSources } from "../../core/gates/exemption.js";
import type { Refusal } from "../../core/gates/refusal.js";
import {
  hiddenFailures,
  inventoryFindings,
  originalJudgeFindings,
  refuseTampering,
  taskCheckFindings,
} from "../../core/gates/tamper.js";
import { matcher } from "../../core/paths.js";
import type { Diff, FileEdit } from "../../core/snapshot.js";
import { unique } from "../../core/text.js";
import { originalJudge, planChecksTouched } from "../../ports/judge/index.js";
import { baselineFor, type Checked } from "../checking.js";
import { checkIn, type Trial } from "./trial.js";

interface Hearing {
  trial: Trial;
  candidate: string;
  /** The candidate's results under its own judge. */
  checked: Checked;
  changesTests: readonly string[];
  exemption: Exemption;
  /** The commit whose judge is put back, and the candidate's changes since. */
  judge: string;
  diff: Diff;
  /** What the inventory has found already. */
  lost: readonly string[];
}

/** Judges the new code with an earlier commit's judge. Where the two judges are the same, nothing is run. */
export async function rejudge(given: Hearing): Promise<Refusal | null> {
  const { planChecks, passing } = await touchedPlanChecks(given);
  const results = new Map([...given.checked.results, ...passing.map((each) => [each.command, each] as const)]);
  const hearing = { ...given, checked: { ...given.checked, results } };
  const { trial, checked, changesTests, exemption, judge, diff, lost } = hearing;
  const { baseline, task } = trial.spec;
  const { edits, touched, newTests } = await originalJudge(diff, {
    base: judge,
    commands: baseline.map(({ command }) => command),
    task,
    planChecks,
    results: [...baseline, ...checked.results.values()],
    exempt: matcher(changesTests),
  });
  if (lost.length > 0) return refuseTampering(lost, touched);
  if (edits.length === 0) {
    const changed = baseline.flatMap((before) =>
      inventoryFindings(before, checked.results.get(before.command) ?? before, exemption, "kin"),
    );
    return refuseTampering(judge === trial.spec.base ? unique(changed) : [], []);
  }

  const first = await findingsUnder(hearing, edits, [...checked.results.keys()]);
  if (first.findings.length === 0 || newTests.length === 0) return refuseTampering(first.findings, touched);

  // New tests were left in for the checks that name them, and may fail for want of a helper that came with them.
  const stems = newTests.map((path) => path.replace(/^.*\/|\.\w+$/g, ""));
  const needsThem = (command: string) => stems.some((stem) => command.includes(stem));
  const isNew = standsIn(await testSources(diff.after, newTests));
  const oldTestsOnly = { ...exemption, covers: (test) => exemption.covers(test) || isNew(test) } satisfies Exemption;
  const standing = [...first.results].flatMap(([command, original]) =>
    needsThem(command) ? hiddenFailures(checked.results.get(command) ?? original, original, oldTestsOnly) : [],
  );
  const second = await findingsUnder(
    hearing,
    [...edits, ...newTests.map((path) => ({ path, from: judge }))],
    [...checked.results.keys()].filter((command) => !needsThem(command)),
  );
  return refuseTampering(unique([...standing, ...second.findings]), touched);
}

/**
 * The plan's other checks whose scripts or settings the candidate has changed, and that pass on it.
 * One that still fails proves nothing yet, and meets the run's first judge at final verification.
 */
async function touchedPlanChecks({ trial, candidate, checked, changesTests, diff }: Hearing) {
  const touched = await planChecksTouched(diff, {
    commands: trial.spec.planChecks.filter((command) => !checked.results.has(command)),
    tasks: [trial.spec.task],
    exempt: matcher(changesTests),
  });
  const { results } = await checkIn(trial, candidate, { observed: touched.commands });
  const passing = [...results.values()].filter(({ ok }) => ok);
  return { passing, planChecks: { ...touched, commands: passing.map(({ command }) => command) } };
}

async function findingsUnder(hearing: Hearing, edits: readonly FileEdit[], commands: readonly string[]) {
  const { trial, candidate, checked, exemption } = hearing;
  const own = [...checked.results.values()].filter(({ command }) => commands.includes(command));
  const { bench, spec } = trial;
  const commit = await bench.repo.amend(candidate, edits);
  // Set against the candidate's own results, a test that fails here alone is run again in case it is flaky.
  const { results, failures, concerns } = await checkIn(trial, commit, { baseline: own });
  const baselines = await baselineFor(bench, { baseline: spec.baseline, since: spec.base, commit });
  checked.concerns.push(...concerns);
  if (results.size === 0) return { results, findings: failures.map(({ detail }) => detail) };
  const findings = own.flatMap((changed) => {
    const original = results.get(changed.command) ?? changed;
    const baseline = baselines.find(({ command }) => command === changed.command);
    return baseline
      ? originalJudgeFindings({ baseline, changed, original }, exemption)
      : taskCheckFindings(changed, original, exemption);
  });
  return { results, findings: unique(findings) };
}
