import { existsSync } from "node:fs";
import { join } from "node:path";
import { looksLikeBuild } from "../languages/commands.js";
import type { Concern } from "../system/concern.js";
import { renamesIn } from "../system/git/renames.js";
import { unique } from "../system/text.js";
import type { Worktree } from "../workspace/types.js";
import { afterRenames } from "./compare.js";
import { afterEdits } from "./failure-lines.js";
import { type CheckFailure, failedTests, outrightFailure, regression } from "./failures.js";
import { covers, type Focus, filesFor } from "./focus/focus.js";
import { withFocus } from "./focus/settle.js";
import type { CheckResult } from "./result.js";
import { CheckRunner } from "./runner.js";
import { type Question, type Settled, steadyBaseline, withSecondOpinion } from "./second-opinion.js";
import type { CheckServices } from "./services.js";

export interface CheckOrder {
  worktree: Worktree;
  commit: string;
  /** Nothing has run in the worktree since its files were captured. */
  isAsCaptured?: boolean;
  /** The project's checks, as their results on the base: each must be no worse. */
  baseline?: readonly CheckResult[];
  /** The commit that `baseline` is of, where that is an earlier one. */
  since?: string;
  /** Commands that must pass outright. */
  required?: readonly string[];
  /** Commands that are run once and not judged. */
  observed?: readonly string[];
  /** The results are to be a baseline, in which a flaky failure would excuse a real one. */
  isBaseline?: boolean;
  /** Runs them even on a tree that has been judged, and leaves that judgement as it is. */
  anew?: boolean;
  /** With it, a slow check may run only some of its test files. */
  focus?: Focus;
  signal: AbortSignal;
  onCheck?(command: string): void;
}

export interface Checked {
  /** Empty where `setup` failed, which is then the one failure. */
  results: Map<string, CheckResult>;
  failures: CheckFailure[];
  concerns: Concern[];
}

/** Runs each command once for a tree that passes it, and again only while a failure is in doubt. */
export async function checkCommit(services: CheckServices, order: CheckOrder): Promise<Checked> {
  const { commit, required = [], observed = [], anew = false, focus, signal } = order;
  const baseline = await baselineFor(services, order);
  const checked: Checked = { results: new Map(), failures: [], concerns: [] };
  const commands = unique([...baseline.map(({ command }) => command), ...required, ...observed]);
  if (commands.length === 0) return checked;

  const failureOf = (result: CheckResult) => {
    const before = baseline.find(({ command }) => command === result.command);
    return (
      (before && regression(before, result)) || (required.includes(result.command) ? outrightFailure(result) : null)
    );
  };
  const [tree, carried] = [await services.repo.treeOf(commit), await services.workspace.fingerprint()];
  for (const command of anew ? [] : commands) {
    const result = services.results.get(tree, command, carried);
    // A failure may have come from an ignored file, which a worker can mend without changing the tree.
    if (result && covers(result, focus) && !failureOf(result)) checked.results.set(command, result);
  }

  const missing = commands.filter((command) => !checked.results.has(command));
  // Whatever an earlier tree built is still there, so the builds go first even where their results are known.
  const builds = missing.length > 0 ? unique([...services.builds, ...commands.filter(looksLikeBuild)]) : [];
  const runner = new CheckRunner(services, { ...order, label: anew ? "-final" : "" });
  const setup = missing.length > 0 ? await runner.enter(order.isAsCaptured) : null;
  if (setup && !setup.ok) return { results: new Map(), failures: [setupFailure(setup.output)], concerns: [] };

  const onBase: Question["onBase"] = async (work) => {
    const base = new CheckRunner(services, { ...order, commit: order.since ?? services.base, label: "-doubt" });
    const answer = (await base.enterBuilt(builds)) ? await work(base) : undefined;
    await runner.enterBuilt(builds);
    return answer;
  };
  const settle = (command: string): Promise<Settled> => {
    if (order.isBaseline) return steadyBaseline(services, runner, command);
    const question = { services, runner, command, signal, failureOf, onBase, isFinal: anew };
    const slow = focus?.slow.find((each) => each.command === command);
    if (!focus || !slow) return withSecondOpinion(question);
    return withFocus(question, {
      before: baseline.find((each) => each.command === command) ?? slow,
      files: filesFor(focus, slow),
      silent: focus.silent ?? [],
      isEnough: focus.isEnough,
      exists: (file) => existsSync(join(order.worktree.path, file)),
      hasBase: order.since !== undefined,
    });
  };
  for (const command of unique([...builds, ...missing])) {
    const { result, concerns } = await settle(command);
    if (!anew) services.results.put(tree, result, carried);
    checked.results.set(command, result);
    checked.concerns.push(...concerns);
  }
  const results = commands.flatMap((command) => checked.results.get(command) ?? []);
  return {
    results: new Map(results.map((result) => [result.command, result])),
    failures: results.flatMap((result) => failureOf(result) ?? []),
    concerns: checked.concerns,
  };
}

/** The baseline as it applies to a commit, in which files may have been renamed and lines may have moved. */
export async function baselineFor(
  { repo }: CheckServices,
  { baseline = [], since, commit }: Pick<CheckOrder, "baseline" | "since" | "commit">,
): Promise<readonly CheckResult[]> {
  const isClean = baseline.every((result) => result.diagnostics.length + failedTests(result).length === 0);
  if (since === undefined || isClean) return baseline;
  const diff = await repo.diff(since, commit);
  const renames = await renamesIn(diff);
  return Promise.all(baseline.map((result) => afterEdits(afterRenames(result, renames), diff)));
}

const setupFailure = (output: string): CheckFailure => ({
  command: "setup",
  headline: "Installing the dependencies failed. It must succeed with the manifest and lockfile as they are.",
  culprits: [],
  output: output.slice(-1500),
  identity: ["setup", output.slice(-1500)],
  brokeTests: false,
});
