import { compareToBaseline } from "../../checks/compare.js";
import { lostTests } from "../../checks/inventory.js";
import type { CheckResult } from "../../checks/result.js";
import { testTotals } from "../../checks/totals.js";
import { baselineAt } from "../../engine/baseline.js";
import type { Run } from "../../engine/run.js";
import type { Task } from "../../plan/schema.js";
import { criteriaOf } from "../../run/follows.js";
import type { Verification } from "../../run/records.js";
import { skippedTasks } from "../../run/state.js";
import { checksOf } from "../../run/survey.js";
import type { Concern } from "../../system/concern.js";
import { listed, oneLine } from "../../system/text.js";
import { judgeBlindSpots } from "./blind-spots.js";
import type { CleanChecks } from "./clean-checks.js";
import { judgeCriteria, unjudged } from "./criteria.js";
import { finalChecks } from "./final-checks.js";

/** Whether the branch's tip passes every check, and delivers what was asked for. */
export async function verifyTip(run: Run, checks: CleanChecks, look = 0): Promise<Verification> {
  const { state } = run;
  const commit = state.tip;
  if (state.verification?.commit === commit && state.verification.failures.length === 0) return state.verification;
  run.enter("verify");

  const criteria = criteriaOf(state);
  const { required, excused } = finalChecks(state);
  const isPartial = skippedTasks(state).length > 0;
  const baseline = await baselineAt(run, commit);
  const checked = await checks.ofTip();
  const { results, concerns } = checked;
  const failed = new Set(checked.failures.map(({ command }) => command));
  const blind = await judgeBlindSpots(run, [...results.values()]);
  const failures = [...checked.failures.filter(({ command }) => !excused.has(command)), ...blind.failures];
  const passed = (command: string) => results.has(command) && !failed.has(command);
  const outcomeOf = (command: string) =>
    !passed(command) ? "failed" : results.get(command)?.ok ? "passed" : "fails as it did before";

  const unproved = criteria.filter(({ check }) => !check).map(({ text }) => text);
  const judged =
    failures.length === 0
      ? await judgeCriteria(run, unproved, look)
      : { deliverables: unjudged(unproved), failures: [], concerns: [] };
  const project = baseline.flatMap(({ command }) => results.get(command) ?? []);
  const provedBy = (criterion: string, commands: readonly string[]) => ({
    criterion: oneLine(criterion, 500),
    delivered: commands.length > 0 && commands.every(passed),
    evidence:
      listed(
        commands.map((command) => `\`${oneLine(command, 120)}\` ${outcomeOf(command)}`),
        4,
      ) || "Nothing checks it.",
  });
  const checksOfTask = ({ checks = [] }: Task) => {
    const standing = checks.filter((check) => required.includes(check));
    return standing.length > 0 ? standing : checksOf(state);
  };
  // With no criteria in the plan, its tasks are what was to be delivered.
  const tasks =
    criteria.length > 0
      ? []
      : [
          ...new Set([...state.landed.slice(0, state.start.follows?.landed.length ?? 0), ...state.tasks.values()]),
        ].filter(({ origin }) => origin === "plan");

  const verification: Verification = {
    commit,
    failures: [
      ...failures.map(({ command, detail }) => ({ detail, command: required.includes(command) ? command : undefined })),
      ...(isPartial ? [] : judged.failures),
    ],
    checks: [...results.values()].map(({ command, reading, ok }) => ({
      command: oneLine(command, 500),
      passed: ok && passed(command),
      reading,
    })),
    tests: testTotals(project.length > 0 ? project : [...results.values()]),
    deliverables: [
      ...criteria.flatMap(({ text, check }) => (check ? provedBy(text, [check]) : [])),
      ...judged.deliverables,
      ...tasks.map(({ task, state: progress }) =>
        progress === "done"
          ? provedBy(task.goal, checksOfTask(task))
          : { ...provedBy(task.goal, []), evidence: "Skipped." },
      ),
    ],
    concerns: [
      ...concerns.filter(({ concern }) => !state.concerns.has(concern)),
      ...judged.concerns,
      ...blind.concerns,
      ...standingConcerns(
        baseline.filter(({ command }) => !blind.commands.includes(command) && !failed.has(command)),
        results,
      ),
      ...uncheckedTasks(run),
    ],
  };
  if (isPartial && criteria.length > 0) verification.concerns.push(...verification.deliverables.flatMap(undelivered));
  run.record({ type: "verification.finished", verification });
  return verification;
}

const undelivered = ({ criterion, delivered, evidence }: Verification["deliverables"][number]): Concern[] =>
  delivered
    ? []
    : [
        {
          concern: `Not delivered: ${oneLine(criterion, 500)}`,
          impact: evidence,
          remedy: "See whether a skipped task explains it.",
        },
      ];

function standingConcerns(baseline: readonly CheckResult[], results: ReadonlyMap<string, CheckResult>): Concern[] {
  return baseline.flatMap((before) => {
    const result = results.get(before.command) ?? before;
    const { oldFailures, unverified } = compareToBaseline(before, result);
    const { gone, skipped } = lostTests(before, result);
    const unrun = [...gone, ...skipped].map(({ id }) => oneLine(id));
    const check = `\`${oneLine(before.command)}\``;
    const old = {
      concern: `${check} still has failures from before the run: ${listed(
        oldFailures.map((line) => oneLine(line)),
        10,
      )}`,
      impact: "They did not block, since those tests and diagnostics failed before the run too.",
      remedy: "Fix them in a run of their own.",
    };
    const unread = {
      concern: `${check} leaves something unverified: ${unverified}`,
      impact: "A regression could hide behind it.",
      remedy: "Run it yourself, or have it print TAP or write JUnit XML.",
    };
    const left = {
      concern: `${check} left out tests in a clean worktree that it ran in the worker's: ${listed(unrun)}`,
      impact: "They may pass only with something that an agent left behind.",
      remedy: "Run them in a fresh clone.",
    };
    return [
      ...(oldFailures.length > 0 ? [old] : []),
      ...(unverified ? [unread] : []),
      ...(unrun.length > 0 ? [left] : []),
    ];
  });
}

function uncheckedTasks({ state }: Run): Concern[] {
  const [checks, { options }] = [checksOf(state), state.start];
  const hasOverallCheck =
    checks.length + options.finalChecks.length > 0 || criteriaOf(state).some(({ check }) => check);
  const unchecked = state.landed
    .filter(({ origin, task }) => origin === "plan" && !task.checks?.length)
    .map(({ task }) => task.id);
  if (hasOverallCheck || unchecked.length === 0) return [];
  return [
    {
      concern: `No check covers ${listed(unchecked)}, so that work is unverified.`,
      impact: "It may not work at all.",
      remedy: "Set `checks` in .gaffer/config.json, or pass --check.",
    },
  ];
}
