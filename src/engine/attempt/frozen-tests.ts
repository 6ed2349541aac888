// Tests that a tester wrote for a task are frozen: its worker has to make them pass as they are.
import type { Deviation } from "../../agents/answers.js";
import type { Change } from "../../gates/change.js";
import { standsIn, testSources } from "../../gates/tamper/exemption.js";
import type { Gate, Observation, Policy } from "../../gates/types.js";
import { isTestFile } from "../../languages/test-files.js";
import type { FrozenTests } from "../../run/records.js";
import { listed } from "../../system/text.js";
import type { AttemptContext } from "./context.js";
import type { RejectionReason } from "./reason.js";
import { skipsNewTests, unrunTests } from "./red.js";

const disputedIn = (deviations: readonly Deviation[]): string[] =>
  deviations.flatMap(({ kind, files }) => (kind === "tests" ? files : []));

export async function changedFrozenTests(
  { services, spec: { frozen } }: AttemptContext,
  candidate: string,
  deviations: readonly Deviation[],
): Promise<RejectionReason | null> {
  if (!frozen) return null;
  const disputed = disputedIn(deviations);
  const { changes } = await services.repo.diff(frozen.commit, candidate);
  const changed = changes
    .map(({ path }) => path)
    .filter((path) => frozen.files.includes(path) && !disputed.includes(path));
  if (changed.length === 0) return null;
  const detail = `It changed ${listed(changed)}, the tests that were written for this task. They are frozen: make the code pass them as they are. If one is itself wrong, declare a \`tests\` deviation, and the user will decide.`;
  return { gate: "tamper", detail, identity: changed, prune: true };
}

export const frozenTestsGate = (frozen: FrozenTests | null, deviations: readonly Deviation[]): Gate => ({
  name: "tamper",
  async inspect(change, policy) {
    if (!frozen) return [];
    const unrun = await unrunFiles(change, policy, frozen);
    const texts =
      unrun.length > 0 ? [`No test in ${listed(unrun)} ran`] : await evaded(change, policy, frozen, deviations);
    return texts.map(
      (text): Observation => ({
        severity: "block",
        rule: "frozen",
        subject: text,
        heading: "Tests that were written for this task stopped failing without passing:",
        message: text,
        remedy: "They must run to their end and pass.",
      }),
    );
  },
});

/** Each frozen test that ran before the code was written must still run: the code may not skip it or cut it off. */
async function evaded(change: Change, policy: Policy, frozen: FrozenTests, deviations: readonly Deviation[]) {
  const files = frozen.files.filter((file) => !disputedIn(deviations).includes(file));
  const isFrozen = standsIn(await testSources((await change.diff()).after, files));
  const { results } = await change.checked(policy);
  const red = await change.run(frozen.commit, { observed: frozen.failingChecks });
  return [...red.results].flatMap(([command, before]) =>
    unrunTests(before, results.get(command) ?? before, (test) => test.status !== "passed" && isFrozen(test), "kin"),
  );
}

/** New test files that made the project's checks red must have run, and not merely have stopped failing. */
async function unrunFiles(change: Change, policy: Policy, { files, failingChecks }: FrozenTests): Promise<string[]> {
  const { results } = await change.checked(policy);
  const witnesses = (policy.baseline ?? []).filter(
    ({ command, runsTests }) => runsTests && failingChecks.includes(command),
  );
  const isSkipped = witnesses.every((before) => {
    const result = results.get(before.command);
    return result !== undefined && skipsNewTests(before, result);
  });
  if (witnesses.length === 0 || !isSkipped) return [];
  const { changes } = await change.diff();
  return changes.flatMap(({ path, status }) =>
    status === "added" && files.includes(path) && isTestFile(path) ? path : [],
  );
}
