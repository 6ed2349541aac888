export {
  createAutopilotPipelineConfig,
  createRalphVerifyStage,
  createRalplanStage,
  createTeamExecStage,
  type PipelineConfig,
  type PipelineStage,
  runPipeline,
  type StageContext,
  type StageResult,
} from "./app/library.js";
export type { AgentEvent, ToolStep } from "./core/agent-events.js";
export { UsageError } from "./core/errors.js";
export { createLoopDetector } from "./core/loops/detector.js";
export type { Plan, Task } from "./core/plan/schema.js";
export type { Report } from "./core/views/report.js";
