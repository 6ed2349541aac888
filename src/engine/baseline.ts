import type { CheckResult } from "../core/checks/result.js";
import { UsageError } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { checkCommit } from "./checking.js";
import type { Run } from "./run.js";

const measuring = new WeakMap<Run, { commit: string; results: Promise<CheckResult[]> }>();

/** The project's checks on an accepted commit. They are run only where no results of that tree are kept. */
export function baselineAt(run: Run, commit: string): Promise<CheckResult[]> {
  const known = measuring.get(run);
  if (known?.commit === commit) return known.results;
  const results = measure(run, commit);
  measuring.set(run, { commit, results });
  return results;
}

/** Keeps an accepted commit's results as the next baseline. */
export async function rememberResults({ bench }: Run, commit: string, results: readonly CheckResult[]): Promise<void> {
  if (results.length === 0) return;
  const tree = await bench.repo.treeOf(commit);
  for (const result of results) bench.results.put(tree, result);
}

async function measure(run: Run, commit: string): Promise<CheckResult[]> {
  const { bench, signal } = run;
  const { checks } = run.state.start;
  const tree = await bench.repo.treeOf(commit);
  const kept = checks.flatMap((command) => bench.results.get(tree, command) ?? []);
  if (kept.length === checks.length) return kept;

  const worktree = await bench.workspace.acquire(commit, "work", signal);
  try {
    const onCheck = (command: string) => run.show("baseline", `checking: ${oneLine(command)}`);
    const order = { worktree, commit, observed: checks, isBaseline: true, signal, onCheck };
    const { results, failures, concerns } = await checkCommit(bench, order);
    if (failures[0]) throw new UsageError(failures[0].detail, "Mend that, or correct `setup` in .gaffer/config.json.");
    for (const result of results.values()) requireVerdict(result, bench.limits.checkSeconds);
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
