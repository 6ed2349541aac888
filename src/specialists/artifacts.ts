import type * as z from "zod";
import type { RunState } from "../run/state.js";

/** What a stage left behind, or null until it is through. */
export function artifactsOf<T>(state: RunState, stage: string, schema: z.ZodType<T>): T | null {
  const outcome = state.stages.get(stage);
  return outcome?.status === "completed" ? schema.parse(outcome.artifacts) : null;
}
