import * as z from "zod";
import { teamExecStage } from "../../stages/implement/stage.js";
import { ralplanStage } from "../../stages/plan/stage.js";
import { ralphVerifyStage } from "../../stages/verify/stage.js";
import { configArguments, requireArguments, teamArguments, verifyArguments } from "./arguments.js";
import { publish } from "./built-in.js";
import type { PipelineConfig, PipelineStage } from "./types.js";

/** Scouts, plans, and puts the plan to the user. It takes the goal's agreed plan instead, where one is saved. */
export const createRalplanStage = (): PipelineStage => publish("ralplan", ralplanStage());

/** Carries out the plan's tasks, each through every gate. */
export function createTeamExecStage(options: { workerCount?: number; agentType?: string } = {}): PipelineStage {
  requireArguments("createTeamExecStage", teamArguments, options);
  const { workerCount, agentType } = options;
  return publish("team-exec", teamExecStage({ workers: workerCount, agent: agentType }), { workerCount, agentType });
}

/** The three reviews, and final verification in a clean worktree. */
export function createRalphVerifyStage(options: { maxIterations?: number } = {}): PipelineStage {
  requireArguments("createRalphVerifyStage", verifyArguments, options);
  return publish("ralph-verify", ralphVerifyStage(options), { maxRalphIterations: options.maxIterations });
}

/** Fills in the current folder and the three built-in stages. */
export function createAutopilotPipelineConfig(
  goal: string,
  options: Partial<Omit<PipelineConfig, "goal">> = {},
): PipelineConfig {
  const callee = "createAutopilotPipelineConfig";
  requireArguments(callee, z.object({ options: z.object({}) }), { options });
  const { cwd = process.cwd(), stages = [createRalplanStage(), createTeamExecStage(), createRalphVerifyStage()] } =
    options;
  const config = { ...options, goal, cwd, stages };
  requireArguments(callee, configArguments, config);
  return config;
}
