import type { Pipeline } from "./pipeline.js";
import { ralphVerifyStage } from "./ralph-verify.js";
import { ralplanStage } from "./ralplan.js";
import { teamExecStage } from "./team-exec.js";

export const defaultPipeline: Pipeline = {
  stages: () => [ralplanStage(), teamExecStage(), ralphVerifyStage()],
};
