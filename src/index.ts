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
export type { AgentEvent, ToolStep } from "./core/agent-events.js";
export type { Limits } from "./core/config.js";
export { UsageError } from "./core/errors.js";
export { createLoopDetector, type LoopDetector } from "./core/loops/detector.js";
export type { Plan, Task } from "./core/plan/schema.js";
