// A pass must not be won by changing the harness: the tests, their helpers and fixtures, and the runner's settings.
import type { CheckResult } from "../../checks/result.js";
import { troubleOf } from "../../checks/trouble.js";
import { originsIn } from "../../system/git/renames.js";
import type { Diff } from "../../system/git/snapshot.js";
import { matcher } from "../../system/paths.js";
import { listed } from "../../system/text.js";
import { flaky } from "../checks.js";
import type { Gate, Observation, Policy } from "../types.js";
import { exemptionFor } from "./exemption.js";
import { riggingIn } from "./harness/rigging.js";
import { type TamperContext, underOriginalHarness } from "./original.js";
import { type Lapse, lostIn } from "./results.js";
import { weighLapses } from "./unplanned.js";

export const tamperGate: Gate = {
  name: "tamper",
  async inspect(change, policy) {
    const { results, failures } = await change.checked(policy);
    const { intent, unplanned, changesTests = [] } = policy;
    if (intent && results.size + intent.checks.length === 0) return [];
    const diff = await change.diff();
    const rigged = await findRigging(diff, policy);
    if (intent && rigged.length > 0) return rigged;

    // Tests that a failing check could not load are lost for a reason that the checks gate has given.
    const isTelling = (result: CheckResult) =>
      unplanned?.dropped.includes(result.command) ||
      !(failures.some(({ command }) => command === result.command) && result.runsTests && troubleOf([result]));
    const telling = new Map([...results].filter(([, result]) => isTelling(result)));
    const exemption = await exemptionFor(changesTests, diff);
    const context: TamperContext = {
      change,
      policy,
      results: telling,
      exemption,
      harness: change.base,
      diff,
      concerns: [],
    };
    const found = await (unplanned ? byEvidence(context) : againstPlan(context, intent?.testsAt));
    return [...rigged, ...found, ...context.concerns.map(flaky)];
  },
};

/** The tamper gate's first half, which runs nothing more: for changes that have each passed the whole gate. */
export const lostTestsGate: Gate = {
  name: "tamper",
  async inspect(change, policy) {
    const exemption = await exemptionFor(policy.changesTests ?? [], await change.diff());
    return asTampering(lostIn(policy.baseline ?? [], (await change.checked(policy)).results, exemption), []);
  },
};

async function againstPlan(context: TamperContext, testsAt: string | undefined): Promise<Observation[]> {
  const { change, policy, results, exemption, diff } = context;
  const lost = lostIn(policy.baseline ?? [], results, exemption);
  const original = await underOriginalHarness(context);
  const lapses = lost.length > 0 ? lost : await original.lapses();
  if (lapses.length > 0 || !testsAt) return asTampering(lapses, original.touched);

  // The base's harness knows nothing of the tests that were written for this task.
  const own = new Set(diff.changes.map(({ path }) => path));
  const since = await change.services.repo.diff(testsAt, change.candidate);
  const changes = since.changes.filter(({ path }) => own.has(path));
  const frozen = await underOriginalHarness({ ...context, harness: testsAt, diff: { ...since, changes } });
  return asTampering(await frozen.lapses(), frozen.touched);
}

async function byEvidence(context: TamperContext): Promise<Observation[]> {
  if (!context.policy.baseline?.some(({ command }) => context.results.has(command))) return [];
  const { touched, lapses } = await underOriginalHarness(context);
  return weighLapses(context, await lapses(), touched);
}

/** Where a plan has said which tests may change, every lapse blocks. */
export function asTampering(lapses: readonly Lapse[], touched: readonly string[]): Observation[] {
  const heading =
    touched.length > 0
      ? `The checks pass only because of its changes to ${listed(touched)}:`
      : "Tests that ran before were cut off or left out:";
  return lapses.map(({ kind, test, text }) => ({
    severity: "block",
    rule: kind,
    file: test?.file,
    subject: text,
    heading,
    message: text,
    remedy: "Make the code pass the existing tests as they are.",
  }));
}

async function findRigging(diff: Diff, { changesTests = [], baseline = [] }: Policy): Promise<Observation[]> {
  const isListed = matcher(changesTests);
  const names = new Set(
    baseline.flatMap(({ tests }) => tests.flatMap(({ name, synthetic }) => (synthetic ? [] : name))),
  );
  const origins = await originsIn(diff);
  const found: Observation[] = [];
  for (const { path: file, status } of diff.changes) {
    if (status === "deleted" || isListed(file)) continue;
    const before = await diff.before.read(origins.get(file) ?? file);
    for (const { line, what } of riggingIn(file, before ?? "", (await diff.after.read(file)) ?? "", names)) {
      found.push({
        severity: "block",
        rule: "rigged",
        file,
        line,
        subject: what,
        heading: "It changes how the tests judge, from inside the code that they run:",
        message: `${file}:${line} ${what}`,
        remedy: "Take that out, and make the code pass the tests on their own terms.",
      });
    }
  }
  return found;
}
