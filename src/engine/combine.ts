// What lands is what was checked: a run's branch and a base that has moved make a tree that no check has seen.
import { mkdirSync } from "node:fs";
import { troubleOf } from "../core/checks/trouble.js";
import { outrightFailure, refuseChecks } from "../core/gates/checks.js";
import type { RunState } from "../core/run/state.js";
import { skippedTasks } from "../core/run/state.js";
import { checksOf, surveyOf } from "../core/run/survey.js";
import { oneLine, unique } from "../core/text.js";
import type { Repo } from "../ports/git/types.js";
import type { RunFiles } from "../ports/journal/store.js";
import { detectChecks } from "../ports/projects/index.js";
import { loadConfig } from "../ports/user-files/config.js";
import { openBench } from "./bench.js";
import { checkCommit } from "./checking.js";

export interface Combination {
  commit: string;
  /** The commands that were run on it. */
  checks: string[];
  /** What fails in it, and in neither of its parts. Null where nothing does. */
  failure: string | null;
}

export interface CombineOptions {
  signal: AbortSignal;
  onCheck?(command: string): void;
}

/** Those that the user has configured since the run began, or that came with a new project. */
async function checksAddedSince(repo: Repo, { start }: RunState, head: string): Promise<string[]> {
  const now = loadConfig(repo.root).checks ?? (start.config.checks ? [] : await detectChecks(repo.at(head), repo.root));
  return now.filter((command) => !start.checks.includes(command));
}

/** Makes the merge commit of `head` and a finished run's branch in a worktree, and runs the run's checks on it. */
export async function combine(
  repo: Repo,
  { state, files, branch }: { state: RunState; files: RunFiles; branch: string },
  head: string,
  { signal, onCheck }: CombineOptions,
): Promise<Combination> {
  const { run, config, options } = state.start;
  const checks = unique([...checksOf(state), ...(await checksAddedSince(repo, state, head))]);
  const criteria = skippedTasks(state).length > 0 ? [] : (state.plan?.criteria ?? []);
  const required = unique([
    ...state.landed.flatMap(({ task }) => task.checks ?? []),
    ...criteria.flatMap(({ check }) => check || []),
    ...options.finalChecks,
  ]).filter((command) => !checks.includes(command));
  mkdirSync(files.logs, { recursive: true });
  const bench = await openBench({ run, repo, config, limits: state.limits, files }, head);
  const survey = surveyOf(state);
  bench.workspace.setInstalls(survey?.installs ?? {});
  try {
    const worktree = await bench.workspace.acquire(head, "clean", signal);
    // Hooks need the project's tools. An install that fails shows again in the checks.
    await worktree.refresh(signal);
    const commit = await worktree.merge(branch, state.tip, signal);
    await repo.assertCanAdvance(head, commit);

    const order = { worktree, signal, onCheck: (command: string) => onCheck?.(oneLine(command)) };
    const first = await checkCommit(bench, { ...order, commit, observed: checks, required });
    const red = [...first.results.values()].filter((result) => outrightFailure(result)).map(({ command }) => command);
    const doubtful = checks.filter((command) => red.includes(command));
    let { failures } = first;
    if (failures.length === 0 && doubtful.length > 0) {
      // The user's own branch may have had those failures, and then they are no reason to refuse.
      const before = await checkCommit(bench, { ...order, commit: head, observed: checks, isBaseline: true });
      const baseline = [...before.results.values()];
      const judged = await checkCommit(bench, { ...order, commit, baseline, since: head });
      failures = [...before.failures, ...judged.failures];
      const unrun = survey?.hasRunningTests && troubleOf([...judged.results.values()]);
      if (failures.length === 0 && unrun && unrun.isTotal)
        return { commit, checks, failure: `No test can run:\n${unrun.output}` };
    }
    return { commit, checks: [...first.results.keys()], failure: refuseChecks(failures)?.detail ?? null };
  } finally {
    await bench.workspace.releaseAll();
  }
}
