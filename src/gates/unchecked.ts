// Says what a green result leaves unproved, so that silence never passes for a verdict.
import { posix } from "node:path";
import { compareToBaseline } from "../checks/compare.js";
import { gistOf } from "../checks/digest.js";
import type { CheckResult, TestResult } from "../checks/result.js";
import { describeBlindSpot, reaches, stillBlind, unrunTests } from "../checks/survey/blind-spots.js";
import { troubleOf } from "../checks/trouble.js";
import { isNamedAsTest } from "../languages/test-files.js";
import type { Concern } from "../system/concern.js";
import type { Diff } from "../system/git/snapshot.js";
import { isFixture } from "../system/git/staging.js";
import { listed, oneLine } from "../system/text.js";
import type { Gate, Observation } from "./types.js";

const unchecked = (message: string, remedy?: string, output?: string): Observation => ({
  severity: "warn",
  rule: "unchecked",
  subject: message,
  message,
  remedy,
  output,
});

export const uncheckedGate: Gate = {
  name: "checks",
  async inspect(change, policy) {
    const { unplanned, baseline = [] } = policy;
    const { services } = change;
    const checked = await change.checked(policy);
    if (!unplanned?.survey || checked.failures.length > 0) return [];
    const { survey, dropped } = unplanned;
    const results = [...checked.results.values()];
    const testing = results.filter(({ runsTests }) => runsTests);
    const hasRunTests = testing.some((result) => !troubleOf([result])?.isTotal);

    const found: Observation[] = [];
    for (const spot of survey.blindSpots) {
      // Tests that see another copy of the code run well enough, and stay blind.
      const output = stillBlind(spot, results) ?? (spot.cause === "worktree" ? spot.output : null);
      if (output === null || (hasRunTests && !(await reaches(services, survey, spot, await change.files())))) continue;
      const what = describeBlindSpot(spot, await services.workspace.projects());
      found.push(unchecked(`${what}, so a fault there would go unseen.`, `${spot.cure}.`, output));
    }
    if (!hasRunTests && found.length === 0) {
      const remedy =
        'Add a test, or name the command that runs them: --check COMMAND, or "checks" in .gaffer/config.json.';
      found.push(
        unchecked(
          "No test ran, so nothing shows that the change works.",
          remedy,
          troubleOf(testing)?.output || undefined,
        ),
      );
    }
    if (found.length > 0) return found;
    if (testing.every(({ counts }) => counts?.passed === 0))
      return [unchecked("No test passes, so nothing shows that the change works.", "Mend the tests that fail.")];

    for (const result of testing) {
      const before = baseline.find(({ command }) => command === result.command) ?? result;
      const { unverified, crashing } = compareToBaseline(before, result);
      found.push(...crashing.slice(0, 1).map(crashed));
      const isBlind = survey.blindSpots.some(({ commands }) => commands.includes(result.command));
      if (unverified && !isBlind && !dropped.includes(result.command))
        found.push(unchecked(`${oneLine(unverified, 400)}.`, "Have it print TAP or write JUnit XML."));
    }
    for (const command of survey.heedless ?? [])
      found.push(
        unchecked(
          `The tests of \`${oneLine(command)}\` pass with every source file broken.`,
          "Add a test that imports the code.",
        ),
      );
    const diff = await change.diff();
    const unrun = [...(await unrunTests(survey, diff)), ...unrunNewTests(diff, results)];
    return [...found, ...unrun.map(({ concern, remedy }) => unchecked(concern, remedy))];
  },
};

export const unknownBaseGate = (cure: string): Gate => ({
  name: "checks",
  inspect: async () => [
    unchecked("This clone has no branch to compare with, so only what is not committed was judged.", cure),
  ],
});

const crashed = ({ name, file, message = "" }: TestResult): Observation => ({
  ...unchecked(
    `The test "${oneLine(name, 120)}" failed an assertion on the base, and now fails in another way: ${oneLine(gistOf(message), 240)}`,
    "See that the change has not broken what it tests.",
  ),
  file,
});

/** These submodules have edits that no commit holds. */
export const submoduleGate = (edited: readonly string[]): Gate => ({
  name: "checks",
  inspect: async () =>
    edited.map((file) => ({
      ...unchecked(
        `The submodule ${file} has uncommitted edits, which no check has seen.`,
        "Commit them there, and check again.",
      ),
      file,
    })),
});

/** Only a runner that names its files, and has named their kind, can show that one is missing. */
function unrunNewTests({ changes }: Diff, results: readonly CheckResult[]): Concern[] {
  const named = new Set(results.flatMap(({ tests }) => tests.flatMap(({ file }) => file ?? [])));
  // What follows a name's first dot, or precedes its first underscore: `.test.js`, `test_`.
  const kindOf = (path: string) => /\..*|^test_/.exec(posix.basename(path))?.[0];
  const kinds = new Set([...named].map(kindOf));
  const missed = changes.flatMap(({ path, status }) =>
    status === "added" &&
    isNamedAsTest(path) &&
    kinds.has(kindOf(path)) &&
    /test|spec/.test(kindOf(path) ?? "") &&
    !isFixture(path) &&
    !named.has(path)
      ? path
      : [],
  );
  if (missed.length === 0) return [];
  return [
    {
      concern: `No check runs ${listed(missed, 5)}, which the change adds.`,
      remedy: "Have the project's test command pick it up.",
    },
  ];
}
