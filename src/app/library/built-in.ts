import type { BuiltInStage } from "../../config/schema.js";
import type { Stage } from "../../engine/pipeline.js";
import { standalone } from "./assemble.js";
import { runWithin } from "./custom-stage.js";
import type { PipelineConfig, PipelineStage } from "./types.js";

type Settings = Pick<PipelineConfig, "workerCount" | "agentType" | "maxRalphIterations">;

const published = new WeakMap<PipelineStage, { name: BuiltInStage; settings: Settings }>();

/**
 * One of the engine's stages as the library hands it out. Given back as it is, it needs only its name and its
 * settings, both of which the run records. That is why the CLI can resume such a run. `run` is for a wrapper.
 */
export function publish(name: BuiltInStage, stage: Stage, settings: Settings = {}): PipelineStage {
  const face = Object.freeze<PipelineStage>({ name, run: async (ctx) => runWithin(ctx, standalone(stage).run) });
  published.set(face, { name, settings });
  return face;
}

export const builtInOf = (stage: PipelineStage) => published.get(stage);
