import type { Pipeline } from "./pipeline.js";
import { ralphVerifyStage } from "./ralph-verify/stage.js";
import { ralplanStage } from "./ralplan/stage.js";
import { teamExecStage } from "./team-exec/stage.js";

export const defaultPipeline: Pipeline = {
  stages: () => [ralplanStage(), teamExecStage(), ralphVerifyStage()],
};
