// What only the whole suite shows, where attempts were judged by a part of it, and which task brought it about.
import { baselineFor } from "../../checks/check-commit.js";
import { describeFailure, failedTests, regression } from "../../checks/failures.js";
import { filesOf, wholeFiles } from "../../checks/focus/focus.js";
import { lostTests } from "../../checks/inventory.js";
import type { CheckResult } from "../../checks/result.js";
import { CheckRunner } from "../../checks/runner.js";
import { baselineAt, keptBaseline } from "../../engine/baseline.js";
import type { Run } from "../../engine/run.js";
import type { CheckPlace } from "../../gates/change.js";
import { exemptionFor, exemptionOf } from "../../gates/tamper/exemption.js";
import { lostIn, lostTestsOf } from "../../gates/tamper/results.js";
import { changeableTests, type RunState, type TaskState } from "../../run/state.js";
import { bullets, listed, oneLine, unique } from "../../system/text.js";

const MOST_TOLD = 8;

type Place = Pick<CheckPlace, "worktree" | "signal">;

export interface FinalFailure {
  command: string;
  detail: string;
}

/** The tasks that this run has landed, from the first that did not meet the whole suite. */
export function landedOnTrust({ landed, start }: RunState): TaskState[] {
  const own = landed.slice(start.follows?.landed.length ?? 0);
  const first = own.findIndex(({ acceptance }) => acceptance?.isPartial);
  return first < 0 ? [] : own.slice(first);
}

/** Gives `failures` with their causes, and with what else is worse than at the last commit that met the whole suite. */
export async function withLateFailures(
  run: Run,
  place: Place,
  results: ReadonlyMap<string, CheckResult>,
  failures: readonly FinalFailure[],
): Promise<FinalFailure[]> {
  const { state, services } = run;
  const since = landedOnTrust(state)[0]?.acceptance?.base;
  if (since === undefined) return [...failures];
  const assumed = await baselineAt(run, state.tip);
  const changeable = state.landed.flatMap(({ task, acceptance }) => changeableTests(task, acceptance?.deviations));
  const exemption = await exemptionFor(changeable, await services.repo.diff(since, state.tip));

  const befores: CheckResult[] = [];
  for (const mark of await marksSince(run, since))
    befores.push(
      ...(await baselineFor(services, { baseline: await baselineAt(run, mark), since: mark, commit: state.tip })),
    );

  const all = [...failures];
  const told = new Set<string>();
  for (const before of befores.filter(({ runsTests }) => runsTests)) {
    const { command } = before;
    const [result, atTip] = [results.get(command), assumed.find((each) => each.command === command)];
    if (!result || told.has(command)) continue;
    const worse = regression(before, result);
    const lost = [...lostIn([before], results, exemption), ...neverRun(atTip, result)];
    const known = all.findIndex((failure) => failure.command === command);
    const detail = all[known]?.detail ?? (worse ? describeFailure(worse) : describeLost(lost));
    if (detail === null) continue;
    told.add(command);
    const cause = await trace(run, place, !worse && atTip?.unrun ? atTip : before, result);
    all[known < 0 ? all.length : known] = { command, detail: [cause, detail].filter(Boolean).join("\n") };
  }
  return all;
}

/**
 * The commits to compare the tip with. Kept results may be lost, and the tip's own failures must not then pass for old
 * ones. Nor may what a task gained, and a later one undid, be forgotten with them.
 */
async function marksSince(run: Run, since: string): Promise<string[]> {
  const marks = [since];
  for (const { acceptance, commit } of landedOnTrust(run.state)) {
    if (!acceptance?.isPartial) continue;
    // Of a remote worker's commit no results are kept, but they are of the one that it landed as.
    const mark = commit && !(await keptBaseline(run, acceptance.commit)) ? commit : acceptance.commit;
    if (!(await baselineAt(run, mark)).some(({ unrun }) => unrun)) marks.push(mark);
  }
  return marks;
}

const NONE = exemptionOf(() => false, []);

/** The tests that the tip was only taken to have, and that the whole run lacks. */
const neverRun = (atTip: CheckResult | undefined, result: CheckResult) =>
  atTip ? lostTestsOf(atTip, result, NONE, "kin").filter(({ test }) => atTip.unrun?.includes(test?.file ?? "")) : [];

const describeLost = (lost: readonly { text: string }[]): string | null =>
  lost.length > 0
    ? `Tests that ran before were cut off or left out. They must all run:\n${bullets(unique(lost.map(({ text }) => text)).slice(0, MOST_TOLD))}`
    : null;

/** Halves the run's commits, with only the files that show the fault, until one is left. */
async function trace(run: Run, place: Place, before: CheckResult, result: CheckResult): Promise<string | null> {
  const old = new Set(failedTests(before).map(({ id }) => id));
  const { gone, skipped } = lostTests(before, result);
  const failed = failedTests(result).filter(({ id }) => !old.has(id));
  const [witness] = failed.length > 0 ? failed : [...skipped, ...gone];
  const only = wholeFiles(filesOf(witness ? [witness] : []));
  if (!witness || only.length === 0) return null;

  const showsIt = async (commit: string) => {
    const onCheck = () => run.show("verify", `looking for the task that broke ${oneLine(witness.name)}`);
    const runner = new CheckRunner(run.services, { ...place, commit, label: "-trace", onCheck });
    if (!(await runner.enterBuilt(run.services.builds))) return false;
    const { tests } = (await runner.run(result.command, { only })).result;
    const status = tests.find(({ id }) => id === witness.id)?.status;
    return failed.length > 0 ? status === "failed" : status !== "passed";
  };
  const suspects = landedOnTrust(run.state).flatMap(({ task, commit, acceptance }) =>
    commit && acceptance ? { task, commit, acceptance } : [],
  );
  const [first, last] = [suspects[0], suspects.at(-1)];
  // A fault that needs the other files to show, or was there before, cannot be traced in this way.
  if (!first || !last || !(await showsIt(last.commit)) || (await showsIt(first.acceptance.base))) return null;
  let [low, high] = [0, suspects.length - 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await showsIt(suspects[middle]?.commit ?? "")) high = middle;
    else low = middle + 1;
  }
  const { task, commit, acceptance } = suspects[low] ?? last;
  return `Task ${task.id} broke ${oneLine(witness.id)}, in commit ${commit.slice(0, 7)}, which changed ${listed(acceptance.files)}. Mend that, and keep what the task was for: ${oneLine(task.goal, 300)}`;
}
