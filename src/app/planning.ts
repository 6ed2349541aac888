import { resolve } from "node:path";
import * as z from "zod";
import type { ConfigInput } from "../config/schema.js";
import { completed, type Stage } from "../engine/pipeline.js";
import type { Run } from "../engine/run.js";
import { readPlanFile } from "../plan/file/index.js";
import type { GivenBrief } from "../run/records.js";
import type { Pipeline } from "../stages/pipeline.js";
import { chooseMode, type ModeFlags } from "../stages/planning/mode.js";
import { planResult } from "../stages/planning/outcome.js";
import { handOverSchema, planStage } from "../stages/planning/stage.js";
import { UsageError } from "../system/errors.js";
import { type Started, startRun } from "./start.js";

export interface PlanningRequest {
  cwd: string;
  goal: string;
  /** A plan file to review, in place of a goal. */
  review?: string;
  brief?: GivenBrief;
  flags: ModeFlags;
  config?: ConfigInput;
  byHost?: boolean;
}

export async function startPlanning(request: PlanningRequest): Promise<Started> {
  const { cwd, goal, review, brief, flags, config, byHost } = request;
  const common = { cwd, kind: "plan", config, byHost, options: { yes: flags.yes, brief }, readOnly: true };
  if (review === undefined) {
    if (goal.trim() === "")
      throw new UsageError("The goal is empty.", 'Say what you want planned: gaffer plan "add a --verbose flag"');
    return startRun({ ...common, goal, input: chooseMode(goal, flags) });
  }
  const { direct, interview, consensus, deliberate, interactive } = flags;
  if (goal.trim() !== "" || direct || interview || consensus || deliberate || interactive)
    throw new UsageError("--review judges a plan that exists.", "Give it no goal and no other mode.");
  const file = resolve(cwd, review);
  const plan = readPlanFile(file);
  return startRun({ ...common, goal: plan.goal.trim() || `Review ${review}`, input: { review: { file, plan } } });
}

/**
 * Planning sees uncommitted changes, and a branch must not hold them, so the work is a run of its own. It is created
 * in a stage, so that a `resume` makes up for a hand-over that failed.
 */
const handOverStage: Stage = {
  name: "hand-over",
  async run(run) {
    const wanted = handOverSchema.safeParse(run.state.stages.get(planStage.name)?.artifacts.handOver);
    if (!wanted.success) return { status: "skipped", artifacts: {} };
    return completed({ run: await run.step("hand-over", z.string(), () => createSuccessor(run, wanted.data)) });
  },
};

async function createSuccessor(planning: Run, { plan, workers }: z.infer<typeof handOverSchema>): Promise<string> {
  const { start, limits } = planning.state;
  // With no budget left it is planning that blocks, so that its `resume --max-cost` hands over.
  planning.enforceBudget();
  planning.signal.throwIfAborted();
  const { run, notices } = await startRun({
    cwd: planning.services.repo.root,
    goal: start.goal,
    plan,
    options: { brief: start.options.brief },
    config: { ...start.config, workers: workers ?? start.config.workers, limits },
    plannedBy: planning.state,
    byHost: planning.sharedBudget !== null,
  });
  run.close();
  for (const notice of [...notices, `Handed over to run ${run.id}`]) planning.note(notice);
  return run.id;
}

export const planPipeline: Pipeline = {
  stages: () => [planStage, handOverStage],
  result: planResult,
  successor: ({ steps }) => z.string().optional().parse(steps.get("hand-over")),
};
