// Sets competing candidates that have passed the gates against each other.
import { lostTests } from "../../checks/inventory.js";
import type { CheckResult, TestResult } from "../../checks/result.js";
import { baselineAt } from "../../engine/baseline.js";
import type { Run } from "../../engine/run.js";
import { focusOn } from "../../gates/affected-tests.js";
import { Change } from "../../gates/change.js";
import { EvidenceGate } from "../../gates/evidence/gate.js";
import { verify } from "../../gates/verify.js";
import { looksLikeBuild } from "../../languages/commands.js";
import { isTestFile } from "../../languages/test-files.js";
import { leadersOf, type Standing } from "../../run/contest.js";
import type { TaskState } from "../../run/state.js";
import { oneLine, unique } from "../../system/text.js";

const MOST_DISPUTED = 20;

/** Gives the standings, with what can be measured of those that passed. One that stands alone needs no measuring. */
export async function compare(
  run: Run,
  standings: readonly Standing[],
  contenders: readonly TaskState[],
  signal: AbortSignal,
): Promise<Standing[]> {
  const { services } = run;
  const passing = contenders.flatMap(({ task, acceptance }) => (acceptance ? { task, acceptance } : []));
  const [first] = passing;
  if (!first || passing.length === 1) return [...standings];
  const worktree = await services.workspace.acquire(first.acceptance.commit, "clean", signal);
  try {
    const onCheck = (command: string) => run.show("contest", `comparing: ${oneLine(command)}`);
    const changes = new Map<string | undefined, Change>();
    for (const { task, acceptance } of passing) {
      const { base, commit } = acceptance;
      // A slow suite is not run whole to choose among candidates. The winner meets it in the end.
      const focus = await focusOn(services, { base, candidate: commit }, await baselineAt(run, base));
      const place = { worktree, signal, onCheck, focus: focus && { ...focus, isEnough: true } };
      changes.set(task.id, new Change(services, base, commit, place));
    }
    const scores = await crossTests(run, [...changes.values()], first.task.checks ?? []);
    const measured: Standing[] = [];
    for (const standing of standings) {
      const change = changes.get(standing.contender);
      measured.push(change ? { ...standing, ...scores.get(change), lines: await linesOf(change) } : standing);
    }
    const leaders = leadersOf(measured);
    for (const leader of leaders.length > 1 ? leaders : []) {
      const [change, gate] = [changes.get(leader.contender), new EvidenceGate()];
      if (!change) continue;
      await verify(
        change,
        { baseline: await baselineAt(run, change.base), required: first.task.checks },
        { gates: [gate] },
      );
      leader.evidence = gate.measured;
    }
    return measured;
  } finally {
    await worktree.release();
  }
}

const linesOf = async (change: Change): Promise<number> =>
  (await change.diff()).changes.reduce((sum, { added, removed }) => sum + added + removed, 0);

type Score = Required<Pick<Standing, "tests" | "agreesWith" | "disputed">>;

/** How each candidate does on everyone's new tests. */
async function crossTests(run: Run, changes: readonly Change[], own: readonly string[]): Promise<Map<Change, Score>> {
  const scores = new Map<Change, Score>(
    changes.map((change) => [change, { tests: { passed: 0, total: 0 }, agreesWith: 0, disputed: [] }]),
  );
  for (const author of changes) {
    const edits = (await author.files()).filter(isTestFile).map((path) => ({ path, from: author.candidate }));
    if (edits.length === 0) continue;
    const baseline = await baselineAt(run, author.base);
    const project = baseline.filter(({ runsTests, command }) => runsTests || looksLikeBuild(command));
    const observed = project.some(({ runsTests }) => runsTests) ? project.map(({ command }) => command) : own;
    const { results } = await author.run(author.candidate, { observed });
    for (const [other, score] of scores) {
      const commit = await run.services.repo.amend(other.candidate, edits);
      // `anew`, since what nothing has judged must not be kept, and become a baseline.
      const theirs = other === author ? results : (await author.run(commit, { observed, anew: true })).results;
      const marks = [...results.values()]
        .filter(({ runsTests }) => runsTests)
        .map((result) => {
          const before = baseline.find(({ command }) => command === result.command);
          return passesOf(result, before, theirs.get(result.command));
        });
      for (const { passed, total, failed } of marks) {
        score.tests.passed += passed;
        score.tests.total += total;
        score.disputed = unique([...score.disputed, ...failed]).slice(0, MOST_DISPUTED);
      }
      if (marks.every(({ passed, total }) => passed === total)) score.agreesWith++;
    }
  }
  return scores;
}

/** Where no new test is known by name, as when an old one has gained assertions, the check counts as one. */
function passesOf(own: CheckResult, before: CheckResult | undefined, other: CheckResult | undefined) {
  const idsOf = (tests: readonly TestResult[] = [], wanted = "passed") =>
    tests.flatMap(({ id, status }) => (status === wanted ? id : []));
  const added = idsOf(before ? lostTests(before, own).added : own.tests);
  const [passes, passing] = [new Set(idsOf(own.tests)), new Set(idsOf(other?.tests))];
  const failed = idsOf(other?.tests, "failed").flatMap((id) => (passes.has(id) ? oneLine(id) : []));
  if (added.length > 0) return { passed: added.filter((id) => passing.has(id)).length, total: added.length, failed };
  const holds = own.ok ? other?.ok : [...passes].every((id) => passing.has(id));
  return { passed: Number(holds === true), total: 1, failed };
}
