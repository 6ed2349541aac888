// Works through the backlog: a run for each job, under one budget.
import { join } from "node:path";
import { loadConfig } from "../../config/load.js";
import type { Run } from "../../engine/run.js";
import { naming } from "../../run/cure.js";
import type { StoredRun } from "../../run/journal/store.js";
import { type Amounts, usedBy, usedUp } from "../../run/policy/budget.js";
import type { Report } from "../../run/views/report.js";
import { UsageError } from "../../system/errors.js";
import { openRepo } from "../../system/git/repo.js";
import { lockHolder, tryLock } from "../../system/process/lock.js";
import { ensureGafferDir, gafferPath, writeWhole } from "../../system/project-files.js";
import { oneLine } from "../../system/text.js";
import { hasLeftBranch } from "../after/finished.js";
import { amountsBy, amountsSchema, sumOf } from "../budget/amounts.js";
import { refuseInsideRun } from "../inside-run.js";
import { isMerged } from "../merged.js";
import { resumeRun } from "../resume.js";
import { allRuns, reportOf } from "../select.js";
import { type RunRequest, startRun } from "../start.js";
import { appendJob, type Job, readJobs } from "./file.js";
import { backlogPage } from "./page.js";
import { endPass, openPass, passOf, shareBudget, usedInPass, usedUpText } from "./pass.js";

export interface BacklogItem {
  text: string;
  state: "pending" | "done" | "waiting" | "blocked";
  /** The latest on its branch. */
  run?: string;
  branch?: string;
  /** Its question, its blocker, or how many concerns it has. */
  detail?: string;
  /** The checkout's branch has its work. */
  isMerged?: boolean;
}

export interface Backlog {
  items: BacklogItem[];
  /** Why jobs are left. */
  stopped?: string;
  /** A `backlog run` is working through it. */
  isRunning?: boolean;
}

export interface BacklogRequest extends Omit<RunRequest, "goal" | "plan" | "kind" | "input"> {
  /** Once it is aborted, no further job is begun. */
  signal?: AbortSignal;
  /** Works on a run until it stops. It must not wait for an answer. */
  drive(run: Run, notices: readonly string[]): Promise<Pick<Report, "state" | "blocker">>;
}

interface Ending {
  stopped?: string;
  isPaused?: boolean;
}

/** These would stop the next job too, or are the user's own word. */
const STOPS_ALL = ["auth", "service", "environment", "cancelled"];

const lockPath = (root: string) => gafferPath(root, "backlog.lock");
export const isBacklogRunning = (root: string): boolean => lockHolder(lockPath(root)) !== null;

const runFor = (runs: readonly StoredRun[], { key }: Job) =>
  runs.find(({ state }) => state.start.input.backlog === key);

/** A revision that was turned down leaves the job done. */
function latestOf(run: StoredRun, runs: readonly StoredRun[]): StoredRun {
  const next = runs.find((each) => each.state.start.follows?.run === run.id && !hasLeftBranch(each));
  return next ? latestOf(next, runs) : run;
}

function itemOf(job: Job, runs: readonly StoredRun[]): BacklogItem {
  const { text, isTicked } = job;
  const first = runFor(runs, job);
  if (!first) return { text, state: isTicked ? "done" : "pending" };
  const { run, branch, status, state, question, blocker, concerns } = reportOf(latestOf(first, runs));
  const about = { text, run, branch: branch ?? undefined };
  if (isTicked || status === "DONE") return { ...about, state: "done" };
  if (question) return { ...about, state: "waiting", detail: question.text };
  if (blocker) return { ...about, state: "blocked", detail: naming(run, blocker.detail) };
  if (status) return { ...about, state: "done", detail: concerns.map(({ concern }) => concern).join("\n") };
  return { ...about, state: "pending", detail: `It is ${state}.` };
}

/** From the file and the journals alone, so without `isMerged`. */
export function backlogIn(root: string, runs = allRuns(root).runs): Backlog {
  return { items: readJobs(root).map((job) => itemOf(job, runs)), ...(isBacklogRunning(root) && { isRunning: true }) };
}

export async function listBacklog({ cwd = "." }: { cwd?: string } = {}): Promise<Backlog> {
  const repo = await openRepo(cwd);
  const { runs } = allRuns(repo.root);
  const backlog = backlogIn(repo.root, runs);
  for (const item of backlog.items.filter(({ state }) => state === "done")) {
    const state = runs.find(({ id }) => id === item.run)?.state;
    if (state && state.tip !== state.start.base && (await isMerged(repo, state))) item.isMerged = true;
  }
  return backlog;
}

export async function addToBacklog({ cwd = ".", text }: { cwd?: string; text: string }): Promise<Backlog> {
  refuseInsideRun(cwd);
  const { root } = await openRepo(cwd);
  await appendJob(root, text);
  return listBacklog({ cwd });
}

export async function runBacklog(request: BacklogRequest): Promise<Backlog> {
  refuseInsideRun(request.cwd);
  const { root } = await openRepo(request.cwd);
  ensureGafferDir(root);
  const lock = tryLock(lockPath(root));
  if (!lock)
    throw new UsageError(
      "The backlog is being worked through already.",
      "Watch it with `gaffer backlog` or `gaffer status`.",
    );
  let hasWorked = false;
  const drive: BacklogRequest["drive"] = async (...args) => {
    const report = await request.drive(...args);
    hasWorked = true;
    return report;
  };
  try {
    const { stopped, isPaused } = await workThrough(root, { ...request, drive }).catch((error): Ending => {
      // A job that cannot start must not hide what became of those before it.
      if (!hasWorked || !(error instanceof UsageError)) throw error;
      return { stopped: oneLine(error.message, 800) };
    });
    if (!isPaused) endPass(root);
    const backlog = { items: (await listBacklog({ cwd: root })).items, stopped };
    writeWhole(join(ensureGafferDir(root), "backlog-report.md"), backlogPage(backlog), { durable: false });
    return backlog;
  } finally {
    lock.release();
  }
}

/** The file is read again before each job, since the user may add to it meanwhile. */
async function workThrough(root: string, request: BacklogRequest): Promise<Ending> {
  const budget = amountsSchema.parse(loadConfig(root, request.config).limits);
  const pass = { id: openPass(root), budget };
  /** By jobs that an earlier pass began. */
  const spentOnOlder: Amounts[] = [];
  const taken = new Set<string>();
  for (;;) {
    const { runs, damaged } = allRuns(root);
    const isDue = (stored?: StoredRun) =>
      !stored || (!stored.isLive && ["interrupted", "paused"].includes(reportOf(stored).state));
    const job = readJobs(root).find((each) => !each.isTicked && !taken.has(each.key) && isDue(runFor(runs, each)));
    if (!job) return {};
    if (request.signal?.aborted) return { stopped: "It was cancelled." };
    // It may be a job's, which would be paid for twice.
    if (damaged[0])
      throw new UsageError(
        damaged[0],
        "Mend that journal, or move its run's folder away, so that gaffer can tell which jobs are done.",
      );
    const used = sumOf([usedInPass(runs, pass.id), ...spentOnOlder]);
    const [unit] = usedUp(used, budget);
    if (unit) return { stopped: usedUpText(budget, unit) };
    taken.add(job.key);

    const earlier = runFor(runs, job);
    const before = earlier ? usedBy(earlier.state) : amountsBy(() => 0);
    const limits = amountsBy((each) =>
      Math.min(
        before[each] + (budget[each] - used[each]),
        earlier && request.byHost ? earlier.state.limits[each] : Infinity,
      ),
    );
    const { run, notices } = earlier
      ? { run: await resumeRun({ ...request, run: earlier.id, limits, byBacklog: true }), notices: [] }
      : await startRun({
          ...request,
          goal: job.text,
          input: { backlog: job.key, pass },
          config: { ...request.config, limits: { ...request.config?.limits, ...limits } },
        });
    shareBudget(run, pass);
    const { state, blocker } = await request.drive(run, notices);
    if (passOf(run.state)?.id !== pass.id)
      spentOnOlder.push(amountsBy((each) => usedBy(run.state)[each] - before[each]));
    if (state === "paused") return { stopped: `"${oneLine(job.text, 60)}" was paused.`, isPaused: true };
    if (blocker && STOPS_ALL.includes(blocker.reason)) return { stopped: oneLine(naming(run.id, blocker.detail), 400) };
  }
}
