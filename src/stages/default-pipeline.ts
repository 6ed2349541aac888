import type { BuiltInStage } from "../config/schema.js";
import type { Stage } from "../engine/pipeline.js";
import type { Pipeline } from "./pipeline.js";

/** A stage is loaded when its turn comes, since a resume passes over those that are through. */
const inTurn = (name: BuiltInStage, load: () => Promise<Stage>): Stage => ({
  name,
  run: async (run) => (await load()).run(run),
});

export const defaultPipeline: Pipeline = {
  stages: () => [
    inTurn("ralplan", async () => (await import("./plan/stage.js")).ralplanStage()),
    inTurn("team-exec", async () => (await import("./implement/stage.js")).teamExecStage()),
    inTurn("ralph-verify", async () => (await import("./verify/stage.js")).ralphVerifyStage()),
  ],
};
