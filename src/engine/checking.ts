import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Concern } from "../core/answers.js";
import { afterRenames } from "../core/checks/compare.js";
import type { CheckResult } from "../core/checks/result.js";
import { type CheckFailure, failedTests, flakyTests, outrightFailure, regression } from "../core/gates/checks.js";
import { renamesIn } from "../core/renames.js";
import { oneLine } from "../core/text.js";
import { runCheck } from "../ports/checks/run.js";
import { removeStaleOutput } from "../ports/checks/stale.js";
import { failpoint } from "../ports/failpoints.js";
import type { Worktree } from "../ports/workspace/types.js";
import type { Bench } from "./bench.js";
import { requireRoom } from "./room.js";

export interface CheckOrder {
  worktree: Worktree;
  commit: string;
  /** Nothing has run in the worktree since its files were captured. */
  isAsCaptured?: boolean;
  /** The project's checks, as their results on the base: each must be no worse. */
  baseline?: readonly CheckResult[];
  /** The commit that `baseline` is of, if files may have been renamed since. */
  since?: string;
  /** Commands that must pass outright. */
  required?: readonly string[];
  /** Commands that are run once and not judged. */
  observed?: readonly string[];
  /** The results are to be a baseline, in which a flaky failure would excuse a real one. */
  isBaseline?: boolean;
  /** Runs them even on a tree that has been judged, and leaves that judgement as it is. */
  anew?: boolean;
  signal: AbortSignal;
  onCheck?(command: string): void;
}

export interface Checked {
  /** Empty where `setup` failed, which is then the one failure. */
  results: Map<string, CheckResult>;
  failures: CheckFailure[];
  concerns: Concern[];
}

const MAX_RERUNS = 2;

/** Runs each command at most once for a tree, and again only to tell a flaky test from a broken one. */
export async function checkCommit(bench: Bench, order: CheckOrder): Promise<Checked> {
  const { worktree, commit, required = [], observed = [], anew = false, signal } = order;
  const baseline = await baselineFor(bench, order);
  const checked: Checked = { results: new Map(), failures: [], concerns: [] };
  const commands = new Set([...baseline.map(({ command }) => command), ...required, ...observed]);
  if (commands.size === 0) return checked;

  const tree = await bench.repo.treeOf(commit);
  const known = new Map([...commands].map((command) => [command, anew ? null : bench.results.get(tree, command)]));
  if ([...known.values()].includes(null)) {
    await (order.isAsCaptured ? worktree.checkoutCaptured(commit) : worktree.checkout(commit));
    removeStaleOutput(worktree.path, await bench.repo.at(commit).files());
    const setup = await worktree.refresh(signal);
    if (!setup.ok) requireRoom(bench, setup.output);
    if (!setup.ok) return { ...checked, failures: [setupFailure(bench.secrets.mask(setup.output))] };
  }

  const mustPass = new Set(required);
  for (const command of commands) {
    const before = baseline.find((result) => result.command === command);
    const failureOf = (result: CheckResult) =>
      (before && regression(before, result)) || (mustPass.has(command) ? outrightFailure(result) : null);
    const result = known.get(command) ?? (await settle(bench, order, { tree, command, failureOf }, checked.concerns));
    if (!anew) bench.results.put(tree, result);
    checked.results.set(command, result);
    const failure = failureOf(result);
    if (failure) checked.failures.push(failure);
  }
  return checked;
}

/** The baseline as it applies to a commit. */
export async function baselineFor(
  { repo }: Bench,
  { baseline = [], since, commit }: Pick<CheckOrder, "baseline" | "since" | "commit">,
): Promise<readonly CheckResult[]> {
  if (since === undefined || baseline.every(({ diagnostics }) => diagnostics.length === 0)) return baseline;
  const renames = await renamesIn(await repo.diff(since, commit));
  return baseline.map((result) => afterRenames(result, renames));
}

async function settle(
  bench: Bench,
  { worktree, commit, signal, anew, isBaseline, onCheck }: CheckOrder,
  { tree, command, failureOf }: { tree: string; command: string; failureOf(result: CheckResult): CheckFailure | null },
  concerns: Concern[],
): Promise<CheckResult> {
  onCheck?.(command);
  const runOnce = (round: number) =>
    runCheck(command, {
      cwd: worktree.path,
      env: worktree.env,
      registry: bench.files.processes,
      log: bench.results.path(tree, command, `${anew ? "-final" : ""}${round > 0 ? `-again${round}` : ""}.log`),
      timeoutMs: bench.limits.checkSeconds * 1000,
      signal,
      secrets: bench.secrets,
    });
  const run = async (round: number) => {
    let result = await runOnce(round);
    // Someone has deleted the worktree, so that was no verdict on the code.
    if (!existsSync(join(worktree.path, ".git"))) {
      await worktree.checkout(commit);
      await worktree.refresh(signal);
      result = await runOnce(round);
    }
    failpoint("check ran");
    if (!result.ok) requireRoom(bench, result.digest);
    return result;
  };

  let result = await run(0);
  for (let round = 1; round <= MAX_RERUNS; round++) {
    if (result.ended !== "exited" || failedTests(result).length === 0 || !(isBaseline || failureOf(result))) break;
    const again = await run(round);
    const flaky = flakyTests(result, again);
    if (flaky.length === 0) break;
    concerns.push(...flaky.map(flakyConcern));
    result = again;
  }
  return result;
}

const flakyConcern = (test: string): Concern => ({
  concern: `The test ${oneLine(test)} is flaky: it failed and then passed on the same code.`,
  impact: "It may fail for you or in CI, and its passing proves little.",
  remedy: "Find what it depends on besides the code: time, order or the network.",
});

const setupFailure = (output: string): CheckFailure => ({
  command: "setup",
  detail: `Installing the dependencies failed. It must succeed with the manifest and lockfile as they are.\n${output.slice(-1500)}`,
  identity: ["setup", output.slice(-1500)],
  brokeTests: false,
});
