// Puts finished commits through the real gates, as a run does with a worker's change. No agent is called.

import { mkdirSync } from "node:fs";
import { checkCommit } from "../../src/checks/check-commit.js";
import { openServices } from "../../src/checks/services.js";
import { configSchema } from "../../src/config/schema.js";
import { attempt } from "../../src/engine/attempt/attempt.js";
import { Change } from "../../src/gates/change.js";
import { verify } from "../../src/gates/verify.js";
import { detectChecks } from "../../src/languages/projects/index.js";
import { runFiles } from "../../src/run/journal/store.js";
import { openRepo } from "../../src/system/git/repo.js";
import { ensureGafferDir } from "../../src/system/project-files.js";

const { signal } = new AbortController();
const link = { signal, report() {}, onSteer: () => () => {} };

/** `settings` are those of .gaffer/config.json. Check results are kept in the repo, under the name `run`. */
export async function openTrial(folder, settings, run = "trial") {
  const repo = await openRepo(folder);
  const config = configSchema.parse(settings);
  const files = runFiles(repo.root, run);
  ensureGafferDir(repo.root, "runs", run);
  mkdirSync(files.logs, { recursive: true });
  const services = await openServices({ run, repo, config, limits: config.limits, files }, run, await repo.head());

  async function check(commit, commands) {
    const observed = commands ?? config.checks ?? (await detectChecks(repo.at(commit), repo.root));
    const worktree = await services.workspace.acquire(commit, "work", signal);
    try {
      const { results, failures } = await checkCommit(services, {
        worktree,
        commit,
        observed,
        isBaseline: true,
        signal,
      });
      if (failures[0]) throw new Error(failures[0].output);
      return [...results.values()];
    } finally {
      await worktree.release();
    }
  }

  /** The verdict on `commit` as the work for a task on `base`. `more` is laid over the attempt's spec. */
  async function judge({ base, commit, task, answer, ...more }) {
    const spec = {
      task: { id: "change", goal: "Make the change", ...task },
      role: "worker",
      base,
      runBase: base,
      from: commit,
      frozen: null,
      work: { conclusion: { kind: "answered", answer: { status: "DONE", summary: "Done.", ...answer } } },
      clean: false,
      isPlanned: true,
      baseline: more.baseline ?? (await check(base)),
      planScope: task.files,
      planChecks: [],
      approvals: [],
    };
    return attempt(services, { ...spec, ...more }, link);
  }

  /** The findings on `commit` as `gaffer check` would have them: with no plan. */
  async function findings(base, commit) {
    const baseline = await check(base);
    const worktree = await services.workspace.acquire(commit, "work", signal);
    try {
      const unplanned = { survey: { blindSpots: [], unrun: [] }, added: [], dropped: [] };
      return await verify(new Change(services, base, commit, { worktree, signal }), { baseline, unplanned });
    } finally {
      await worktree.release();
    }
  }

  return { repo, check, judge, findings, close: () => services.workspace.releaseAll() };
}
