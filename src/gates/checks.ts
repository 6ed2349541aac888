import type { Failure } from "../checks/compare.js";
import { type CheckFailure, outrightFailure } from "../checks/failures.js";
import type { CheckResult } from "../checks/result.js";
import { testsRan } from "../checks/totals.js";
import { isOfMachine, UNREACHABLE } from "../checks/trouble.js";
import { anyOf } from "../languages/table.js";
import type { Concern } from "../system/concern.js";
import { oneLine } from "../system/text.js";
import type { Gate, Observation, Policy } from "./types.js";

/** A check's further failures tell nothing new. */
const MOST_OF_A_CHECK = 50;

/** A suppression that is not needed breaks nothing, and may be needed with the versions that the project's CI has. */
const IDLE_SUPPRESSION = /\bunused\b.{0,30}(ignore|noqa|expect-error|disable)/i;

/** A linter with this many old complaints is one that the project does not go by, or has in another version. */
const MANY_COMPLAINTS = 20;
const isLinter = anyOf(({ commands }) => commands?.styleLinters, /lint/);
const isTypeRule = anyOf(({ runners }) => runners?.typeRules);

/** The rules that such a linter's project breaks already. A type error is never a matter of style. */
function unheededRules(before: CheckResult | undefined): Set<string | undefined> {
  const errors = before?.diagnostics.filter(({ warning }) => !warning) ?? [];
  const isUnheeded = before && !before.ok && isLinter(before.command) && errors.length >= MANY_COMPLAINTS;
  return new Set(isUnheeded ? errors.flatMap(({ rule }) => (rule && !isTypeRule(rule) ? rule : [])) : []);
}

export const checksGate: Gate = {
  name: "checks",
  async inspect(change, policy) {
    const { results, failures, concerns } = await change.checked(policy);
    const failed = failures.flatMap((failure) => observe(failure, results.get(failure.command), policy));
    const added = (policy.unplanned?.added ?? []).flatMap((command) => results.get(command) ?? []);
    // New commands that run tests have taken over from those that the project has dropped.
    const isSucceeded = added.some((result) => testsRan(result));
    const standing = failed.filter(({ rule }) => rule !== "unchecked" || !isSucceeded);
    return [...standing, ...added.flatMap((result) => observeAdded(result, policy)), ...concerns.map(flaky)];
  },
};

export const flaky = ({ concern, impact, remedy }: Concern): Observation => ({
  severity: "warn",
  rule: "flaky",
  subject: concern,
  message: concern,
  impact,
  remedy,
});

function observe(failure: CheckFailure, result: CheckResult | undefined, policy: Policy): Observation[] {
  const { command, headline, culprits, output, identity, brokeTests } = failure;
  const before = policy.baseline?.find((each) => each.command === command);
  if (result && policy.unplanned?.dropped.includes(command) && !testsRan(result)) {
    if (!before?.runsTests) return [];
    const message = `\`${oneLine(command)}\` is no longer one of the project's commands, and fails.`;
    return [{ severity: "warn", rule: "unchecked", subject: command, message, output }];
  }
  const about = {
    rule: result ? (brokeTests ? "broken" : "failed") : "install",
    output,
    remedy: policy.unplanned ? "Mend the code, so that the check passes." : undefined,
  };
  if (culprits.length === 0) return [{ ...about, severity: "block", subject: identity.join("\n"), message: headline }];

  const known = new Set(before?.tests.map(({ id }) => id));
  const unheeded = unheededRules(before);
  const isInDoubt = ({ test, text, rule, mayBeOlder }: Failure) =>
    mayBeOlder ||
    unheeded.has(rule) ||
    (test ? !known.has(test.id) && UNREACHABLE.test(test.message ?? "") : IDLE_SUPPRESSION.test(text));
  const isLenient = policy.unplanned !== undefined && !policy.required?.includes(command);
  const more = culprits.length > MOST_OF_A_CHECK ? ` These are ${MOST_OF_A_CHECK} of ${culprits.length}.` : "";
  const doubt = (culprit: Failure) => Number(isLenient && isInDoubt(culprit));
  return withoutParents(culprits)
    .toSorted((a, b) => doubt(a) - doubt(b))
    .slice(0, MOST_OF_A_CHECK)
    .map((culprit) => ({
      ...about,
      severity: doubt(culprit) ? "warn" : "block",
      file: culprit.file,
      line: culprit.line,
      subject: `${command}\n${culprit.key}`,
      heading: headline + more,
      message: culprit.text,
    }));
}

/** A test with subtests fails along with them, and has nothing of its own to say. */
function withoutParents(all: readonly Failure[]): Failure[] {
  const parentsOf = (id: string) => [...id.matchAll(/\/| > /g)].map(({ index }) => id.slice(0, index));
  const parents = new Set(all.flatMap(({ test }) => parentsOf(test?.id ?? "")));
  return all.filter(({ test }) => !test || test.message || !parents.has(test.id));
}

/** A new command is only gaffer's guess, so it blocks only on tests that fail for reasons of their own. */
function observeAdded(result: CheckResult, policy: Policy): Observation[] {
  const failure = outrightFailure(result);
  if (!failure || (result.ok && !testsRan(result))) return [];
  const isOwnFault = failure.culprits.some(({ test }) => !isOfMachine(test?.message ?? ""));
  if (isOwnFault) return observe(failure, result, policy);
  const message = `\`${oneLine(result.command)}\` is new with this change, and fails.`;
  return [{ severity: "warn", rule: "failed", subject: result.command, message, output: failure.output }];
}
