import { rmSync } from "node:fs";
import type * as z from "zod";
import { probeAgent, resolveAgent } from "../agents/index.js";
import { missingProgram } from "../checks/exists.js";
import { loadConfig } from "../config/load.js";
import type { Config, ConfigInput } from "../config/schema.js";
import { refsOf } from "../engine/branch.js";
import { createRun } from "../engine/open.js";
import type { Run } from "../engine/run.js";
import { firstGuesses } from "../languages/projects/index.js";
import { normalisePlan } from "../plan/check.js";
import type { Plan } from "../plan/schema.js";
import type { OnWait } from "../remote/connection.js";
import { agentsNamedIn } from "../run/policy/agent-choice.js";
import { type Follows, runOptionsSchema } from "../run/records.js";
import type { RunState } from "../run/state.js";
import { inspectPlan } from "../stages/plan/faults.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import type { Repo } from "../system/git/types.js";
import { createSecrets } from "../system/secrets/index.js";
import { bullets, listed, oneLine, plural } from "../system/text.js";
import { needsAt } from "../workspace/needs.js";
import { commitWorkingTree } from "../workspace/working-tree.js";
import { type BaseRequest, baseFor } from "./base.js";
import { refuseRaise } from "./budget/amounts.js";
import { HostBudget } from "./budget/host-budget.js";
import { afterPlanning, plannerOf, savedFor } from "./budget/planning-spend.js";
import { keepHouse } from "./clean.js";
import { refuseInsideRun } from "./inside-run.js";
import { configuredStages } from "./library/configured.js";
import { hireWorkers } from "./remote.js";
import { unfinishedRuns } from "./select.js";

const MOST_FAULTS_SHOWN = 20;

export interface RunRequest extends BaseRequest {
  cwd: string;
  /** The pipeline: `run` unless given. */
  kind?: string;
  goal: string;
  /** The user's own plan. */
  plan?: Plan;
  /** Where that plan was read from. */
  planFile?: string;
  /** The planning run that hands its job over to this one. */
  plannedBy?: RunState;
  /** It goes on with a finished run's branch. */
  continues?: { base: string; baseBranch?: string; follows: Follows };
  /** A host's model asks for it, not the user. It cannot raise a budget, and shares one with others like it. */
  byHost?: boolean;
  input?: Record<string, unknown>;
  /** Laid over the config files. */
  config?: ConfigInput;
  options?: z.input<typeof runOptionsSchema>;
  /** It only reads: it sees uncommitted changes too, and needs no git identity. */
  readOnly?: boolean;
  /** It may get by without an agent, so a missing one is a fault only when it is called. */
  agentOptional?: boolean;
  onWait?: OnWait;
}

export interface Started {
  run: Run;
  /** What the user should hear before it begins. */
  notices: string[];
}

/** Checks everything that can be checked without spending money, and creates the run. */
export async function startRun(request: RunRequest): Promise<Started> {
  const { cwd, kind = "run", goal, input = {}, readOnly = false } = request;
  refuseInsideRun(cwd);
  if (goal.trim() === "")
    throw new UsageError("The goal is empty.", 'Say what you want done: gaffer run "add a --verbose flag"');
  const repo = await openRepo(cwd);
  await repo.head();
  if (!readOnly) await repo.identity();
  const options = runOptionsSchema.parse(request.options ?? {});
  const budgeted = withBudget(request, repo);
  const config = await withAgents(budgeted.config, request.agentOptional ?? false, Boolean(options.remote));
  if (options.eco && !config.cheap) {
    throw new UsageError(
      "--eco needs to know which model is the cheap one.",
      'Name it in .gaffer/config.json: "cheap": { "model": "…" }',
    );
  }

  // Loading them now shows a faulty module before there is a run.
  if (kind === "run" && config.pipeline) await configuredStages(repo.root, config.pipeline);

  const origin =
    request.continues ?? (readOnly ? { base: await commitWorkingTree(repo) } : await baseFor(repo, request));
  const { base } = origin;
  const plan = request.plan && normalisePlan(request.plan);
  // Each takes a while in a large repo, and the run will need the projects in any case.
  const [uncommitted, secrets, { projects }] = await Promise.all([
    readOnly || request.continues || request.dirty || request.base ? [] : repo.uncommitted(),
    createSecrets(repo.root),
    needsAt(repo, base),
    plan && requireSound(plan, repo, config, base),
  ]);
  await requireRunnable(options.finalChecks, repo, config, base);
  const checks = config.checks ?? firstGuesses(projects).map(({ command }) => command);

  const unseen =
    uncommitted.length > 0 &&
    `The run starts from your last commit, and does not see your uncommitted changes (${listed(
      uncommitted.map((path) => oneLine(path)),
      3,
    )}). To start from those: --dirty`;
  const others = unfinishedRuns(repo.root).map(
    ({ id, state }) => `Run ${id} is ${state}. See: gaffer status --run ${id}`,
  );
  await keepHouse(repo);
  const run = await createRun(repo, { kind, goal, input, ...origin, config, options, checks, plan }, secrets);
  try {
    // No branch holds it yet.
    if (request.dirty) await repo.setRef(`${refsOf(run.id)}base`, base);
    if (request.byHost) new HostBudget(repo).cover(run);
    await hireWorkers(run, request.onWait);
  } catch (error) {
    run.close();
    rmSync(run.services.files.folder, { recursive: true, force: true });
    throw error;
  }
  return { run, notices: [...(unseen ? [unseen] : []), ...budgeted.notices, ...others] };
}

/** The run's config, with the limits that are left to it. */
function withBudget(request: RunRequest, repo: Repo): { config: Config; notices: string[] } {
  const { kind = "run", goal, plan, planFile, plannedBy, byHost } = request;
  const config = loadConfig(repo.root, request.config);
  // A hand-over has the limits that its planning was allowed, and stops at its first call if hosts' budget is gone.
  if (byHost && !plannedBy) {
    const { limits } = loadConfig(repo.root);
    refuseRaise(config.limits, limits);
    new HostBudget(repo).requireRoom(limits);
  }
  if (kind !== "run" || request.continues) return { config, notices: [] };
  const planning = plannedBy ?? plannerOf(repo.root, plan ? planFile : savedFor(repo.root, goal));
  if (!planning) return { config, notices: [] };
  const { limits, notice } = afterPlanning(config.limits, planning);
  return { config: { ...config, limits }, notices: [notice] };
}

/** Fills in the default agent, so that a resume uses the same one, and sees that every named agent can start. */
async function withAgents(config: Config, isOptional: boolean, isRemote: boolean): Promise<Config> {
  try {
    const named = { ...config, agent: resolveAgent(config, config.agent).name };
    const here = isRemote
      ? { ...named, competitors: undefined, roles: { ...named.roles, worker: {}, tester: {} } }
      : named;
    await Promise.all(agentsNamedIn(here).map((name) => probeAgent(resolveAgent(named, name))));
    return named;
  } catch (error) {
    if (isOptional && error instanceof UsageError) return config;
    throw error;
  }
}

async function requireSound(plan: Plan, repo: Repo, config: Config, commit: string): Promise<void> {
  const { faults } = await inspectPlan(plan, { repo, config, commit });
  if (faults.length === 0) return;
  throw new UsageError(
    `The plan has ${plural(faults.length, "fault")}:\n${bullets(faults.slice(0, MOST_FAULTS_SHOWN))}`,
    "Correct the plan and run it again. Nothing was started.",
  );
}

/** A `--check` may call a script that the work will create, but not a program that is nowhere. */
async function requireRunnable(commands: readonly string[], repo: Repo, config: Config, commit: string): Promise<void> {
  if (commands.some((command) => command.trim() === ""))
    throw new UsageError(
      "--check is empty, so it would pass whatever the work.",
      'Give it a command: --check "npm test"',
    );
  for (const command of config.setup ? [] : commands) {
    const why = await missingProgram(command, {
      root: repo.root,
      files: repo.at(commit),
      willCreate: (path) => /[./]/.test(path),
      mayInstall: false,
    });
    if (why)
      throw new UsageError(`--check \`${oneLine(command)}\` cannot run: ${why}`, "Install it, or correct the command.");
  }
}
