import { checkCommit } from "../checks/check-commit.js";
import { describeFailure } from "../checks/failures.js";
import type { CheckResult } from "../checks/result.js";
import { describeBlindSpot } from "../checks/survey/blind-spots.js";
import { ownInstalls } from "../checks/survey/other-dependencies.js";
import { surveyBase } from "../checks/survey/survey.js";
import { looksLikeBuild } from "../languages/commands.js";
import { checksOf, SURVEY, surveyOf } from "../run/survey.js";
import { RecoverableError, UsageError } from "../system/errors.js";
import { oneLine } from "../system/text.js";
import { blindSpotInTheWay, WITHOUT_THEM } from "./blind-spots.js";
import type { Run } from "./run.js";

const measuring = new WeakMap<Run, { commit: string; results: Promise<CheckResult[]> }>();
const surveying = new WeakMap<Run, Promise<void>>();
/** The pipelines that are there to change code. */
const CODING = ["run", "library"];

/** The project's checks on an accepted commit. They are run only where no results of that tree are kept. */
export function baselineAt(run: Run, commit: string): Promise<CheckResult[]> {
  const known = measuring.get(run);
  if (known?.commit === commit) return known.results;
  const results = measure(run, commit);
  measuring.set(run, { commit, results });
  return results;
}

/** Keeps an accepted commit's results as the next baseline. */
export async function rememberResults(
  { services }: Run,
  commit: string,
  results: readonly CheckResult[],
): Promise<void> {
  if (results.length === 0) return;
  const [tree, carried] = [await services.repo.treeOf(commit), await services.workspace.fingerprint()];
  for (const result of results) services.results.put(tree, result, carried);
}

/** Undefined unless every check's result on that commit is kept. */
export async function keptBaseline({ services, state }: Run, commit: string): Promise<CheckResult[] | undefined> {
  const checks = checksOf(state);
  const [tree, carried] = [await services.repo.treeOf(commit), await services.workspace.fingerprint()];
  const kept = checks.flatMap((command) => services.results.get(tree, command, carried) ?? []);
  return kept.length === checks.length ? kept : undefined;
}

/** Stops a run whose work no test could check. It is asked before the first call, and again once there is a plan. */
export async function requireRunningTests(run: Run): Promise<void> {
  if (!surveying.has(run)) surveying.set(run, survey(run));
  await surveying.get(run);
  const spot = CODING.includes(run.state.start.kind) ? await blindSpotInTheWay(run) : undefined;
  if (!spot) return;
  const what = describeBlindSpot(spot, await run.services.workspace.projects());
  const problem = `${what}, so a fault in the work would go unseen:\n${spot.output.replace(/^/gm, "  ")}`;
  if (run.state.calls.size === 0 && run.state.branch === null)
    throw new UsageError(problem, `${spot.cure}.\n${WITHOUT_THEM}`);
  throw new RecoverableError(`${problem}\n${spot.cure}. A commit or a change of config takes a new run.`);
}

/** Finds out once which checks work. Tests that could not run are tried again on a resume: the user may have mended that. */
async function survey(run: Run): Promise<void> {
  const { services, state, signal } = run;
  if (surveyOf(state)?.blindSpots.length !== 0) {
    const commit = state.start.base;
    const onCheck = (command: string) => run.show("baseline", `checking: ${oneLine(command)}`);
    const head = await services.repo.head();
    const installs = head === commit ? {} : await ownInstalls(services, head);
    services.workspace.setInstalls(installs);
    const { survey, results, notes, concerns } = await surveyBase(services, { commit, signal, onCheck }, installs);
    for (const result of results) requireVerdict(result, services.limits.checkSeconds);
    services.workspace.setInstalls(survey.installs);
    await rememberResults(run, commit, results);
    run.record({ type: "step.recorded", key: SURVEY, value: survey });
    for (const note of notes) run.note(note);
    for (const concern of concerns) run.raise(concern);
  }
  services.workspace.setInstalls(surveyOf(state)?.installs ?? {});
  services.builds = checksOf(state).filter(looksLikeBuild);
}

async function measure(run: Run, commit: string): Promise<CheckResult[]> {
  const { services, signal } = run;
  await requireRunningTests(run);
  const checks = checksOf(run.state);
  if (checks.length === 0) return [];
  const kept = await keptBaseline(run, commit);
  if (kept) return kept;

  const worktree = await services.workspace.acquire(commit, "work", signal);
  try {
    const onCheck = (command: string) => run.show("baseline", `checking: ${oneLine(command)}`);
    const order = { worktree, commit, observed: checks, isBaseline: true, signal, onCheck };
    const { results, failures, concerns } = await checkCommit(services, order);
    if (failures[0])
      throw new UsageError(describeFailure(failures[0]), "Mend that, or correct `setup` in .gaffer/config.json.");
    for (const result of results.values()) requireVerdict(result, services.limits.checkSeconds);
    for (const concern of concerns) run.raise(concern);
    return [...results.values()];
  } finally {
    await worktree.release();
  }
}

/** A check that gives no verdict on accepted code is a fault of the environment, never an old failure. */
function requireVerdict({ command, ended, digest }: CheckResult, checkSeconds: number): void {
  if (ended === "unstartable") {
    throw new UsageError(
      `The check \`${oneLine(command)}\` cannot start:\n${digest.trim()}`,
      "Install what it needs in your checkout, or set `setup` or `checks` in .gaffer/config.json.",
    );
  }
  if (ended === "timeout") {
    throw new UsageError(
      `The check \`${oneLine(command)}\` did not finish in ${checkSeconds} seconds on code that no agent has changed.`,
      "Allow more with --limit checkSeconds=N, or set `checks` in .gaffer/config.json to commands that end by themselves.",
    );
  }
}
