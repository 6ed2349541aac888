import * as z from "zod";
import { messageOf, UsageError } from "../core/errors.js";
import type { Artifacts, Stage, StageOutcome } from "../engine/pipeline.js";
import type { Run } from "../engine/run.js";
import { drive } from "../engine/session.js";
import { ralphVerifyStage } from "../stages/ralph-verify.js";
import { ralplanStage } from "../stages/ralplan.js";
import { teamExecStage } from "../stages/team-exec.js";
import { resumeRun } from "./resume.js";
import { startRun } from "./start.js";

const ENGINE = Symbol("gaffer run");

export interface StageContext {
  goal: string;
  cwd: string;
  signal: AbortSignal;
  /** By stage name. */
  artifacts: Record<string, Artifacts>;
  /** @internal */
  [ENGINE]: Run;
}

export type StageResult = StageOutcome;

export interface PipelineStage {
  readonly name: string;
  run(ctx: StageContext): Promise<StageResult>;
  canSkip?(ctx: StageContext): boolean;
}

export interface PipelineConfig {
  goal: string;
  cwd: string;
  stages: readonly PipelineStage[];
  resume?: string;
}

const builtIn = (stage: Stage): PipelineStage => ({ name: stage.name, run: (ctx) => stage.run(ctx[ENGINE]) });

export const createRalplanStage = (): PipelineStage => builtIn(ralplanStage());
export const createTeamExecStage = ({
  workerCount,
  agentType,
}: {
  workerCount?: number;
  agentType?: string;
} = {}): PipelineStage => builtIn(teamExecStage({ workers: workerCount, agent: agentType }));
export const createRalphVerifyStage = (options: { maxIterations?: number } = {}): PipelineStage =>
  builtIn(ralphVerifyStage(options));

export function createAutopilotPipelineConfig(
  goal: string,
  options: Partial<PipelineConfig> & { workerCount?: number; agentType?: string; maxRalphIterations?: number } = {},
): PipelineConfig {
  const stages = options.stages ?? [
    createRalplanStage(),
    createTeamExecStage(options),
    createRalphVerifyStage({ maxIterations: options.maxRalphIterations }),
  ];
  return { goal, cwd: options.cwd ?? process.cwd(), stages, resume: options.resume };
}

const resultSchema = z.object({
  status: z.enum(["completed", "failed", "skipped"]),
  artifacts: z.record(z.string(), z.unknown()).default({}),
  durationMs: z.number().optional(),
});

const artifactsOf = (run: Run) =>
  Object.fromEntries([...run.state.stages].map(([name, { artifacts }]) => [name, artifacts]));

const forEngine = (stage: PipelineStage): Stage => ({
  name: stage.name,
  async run(run) {
    const ctx = {
      goal: run.state.start.goal,
      cwd: run.bench.repo.root,
      signal: run.signal,
      artifacts: artifactsOf(run),
      [ENGINE]: run,
    };
    if (stage.canSkip?.(ctx)) return { status: "skipped", artifacts: {} };
    const result = await stage.run(ctx);
    try {
      // Through JSON, so that later stages see the same values whether or not the run was resumed in between.
      return resultSchema.parse(JSON.parse(JSON.stringify(result)));
    } catch (error) {
      throw new Error(`it must return { status, artifacts } made of JSON values. ${messageOf(error)}`);
    }
  },
});

export async function runPipeline({ goal, cwd, stages, resume }: PipelineConfig): Promise<{
  status: "completed" | "failed" | "waiting";
  artifacts: Record<string, unknown>;
  run: string;
}> {
  if (new Set(stages.map(({ name }) => name)).size < stages.length)
    throw new UsageError("Two stages have the same name.", "Give each stage a name of its own.");
  const run =
    resume === undefined
      ? (await startRun({ cwd, kind: "library", goal, agentOptional: true })).run
      : await resumeRun({ cwd, run: resume });
  const { status } = await drive(run, stages.map(forEngine));
  return {
    status: status === "BLOCKED" ? "failed" : status === "NEEDS_CONTEXT" || status === null ? "waiting" : "completed",
    artifacts: artifactsOf(run),
    run: run.id,
  };
}
