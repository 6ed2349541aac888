export type { AgentEvent, ToolStep } from "./agents/events.js";
export { createLoopDetector, type LoopDetector } from "./agents/loops/detector.js";
export { checkChange } from "./app/check/check.js";
export type { CheckOptions, CheckReport } from "./app/check/types.js";
export {
  createAutopilotPipelineConfig,
  createRalphVerifyStage,
  createRalplanStage,
  createTeamExecStage,
} from "./app/library/factories.js";
export { runPipeline } from "./app/library/run-pipeline.js";
export type {
  AgentRequest,
  AnswerSchema,
  Artifacts,
  CheckOutcome,
  PipelineConfig,
  PipelineEvent,
  PipelineResult,
  PipelineStage,
  Report,
  StageContext,
  StageResult,
  TaskResult,
} from "./app/library/types.js";
export type { Limits } from "./config/schema.js";
export type { Finding } from "./gates/finding.js";
export type { Plan, Task } from "./plan/schema.js";
export { UsageError } from "./system/errors.js";
