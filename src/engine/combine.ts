// What lands is what was checked: a run's branch and a base that has moved make a tree that no check has seen.

import { mkdirSync } from "node:fs";
import { outrightFailure } from "../checks/failures.js";
import { openServices } from "../checks/services.js";
import { troubleOf } from "../checks/trouble.js";
import { loadConfig } from "../config/load.js";
import { Change } from "../gates/change.js";
import { checksGate } from "../gates/checks.js";
import { verify } from "../gates/verify.js";
import { detectChecks } from "../languages/projects/index.js";
import type { RunFiles } from "../run/journal/store.js";
import type { RunState } from "../run/state.js";
import { skippedTasks } from "../run/state.js";
import { checksOf, surveyOf } from "../run/survey.js";
import type { Repo } from "../system/git/types.js";
import { oneLine, unique } from "../system/text.js";
import { reasonFor } from "./attempt/reason.js";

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
  const services = await openServices({ run, repo, config, limits: state.limits, files }, run, head);
  const survey = surveyOf(state);
  services.workspace.setInstalls(survey?.installs ?? {});
  try {
    const worktree = await services.workspace.acquire(head, "clean", signal);
    // Hooks need the project's tools. An install that fails shows again in the checks.
    await worktree.refresh(signal);
    const commit = await worktree.merge(branch, state.tip, signal);
    await repo.assertCanAdvance(head, commit);

    const place = { worktree, signal, onCheck: (command: string) => onCheck?.(oneLine(command)) };
    const change = new Change(services, head, commit, place);
    const alone = [...(await change.run(commit, { observed: checks })).results.values()];
    // The user's own branch may have had those failures, and then they are no reason to refuse.
    const isRed = alone.some((result) => outrightFailure(result));
    const before = isRed ? await change.run(head, { observed: checks, isBaseline: true }) : null;
    const baseline = [...(before?.results.values() ?? [])];
    const policy = { baseline, required: baseline.length > 0 ? required : [...checks, ...required] };
    const failure = reasonFor(await verify(change, policy, { gates: [checksGate] }))?.detail;
    const trouble = survey?.hasRunningTests && isRed ? troubleOf(alone) : null;
    const unrun = trouble?.isTotal ? `No test can run:\n${trouble.output}` : null;
    return { commit, checks: [...checks, ...required], failure: failure ?? unrun };
  } finally {
    await services.workspace.releaseAll();
  }
}
