import { teamExecStage } from "./implement/stage.js";
import type { Pipeline } from "./pipeline.js";
import { ralplanStage } from "./plan/stage.js";
import { ralphVerifyStage } from "./verify/stage.js";

export const defaultPipeline: Pipeline = {
  stages: () => [ralplanStage(), teamExecStage(), ralphVerifyStage()],
};
