import type { Stage } from "../engine/pipeline.js";
import type { RunState } from "../run/state.js";

/** What a pipeline has to show for itself, beyond the report that every run has. */
export interface Result {
  /** Laid over the report in `--json`. */
  fields: Record<string, unknown>;
  /** Shown in place of the report's summary. */
  text: string;
  /** The command that the summary ends by offering, once the run is finished. */
  next?: string;
}

/** A kind of run. */
export interface Pipeline {
  /** The same stages for the same `state.start`, however often the run is resumed. */
  stages(state: RunState): Stage[] | Promise<Stage[]>;
  /** Null where it has nothing to show yet. */
  result?(state: RunState): Result | null;
  /** The id of a run that this one has created to take over from it. */
  successor?(state: RunState): string | undefined;
}
