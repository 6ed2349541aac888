import { assertDiskSpace } from "../checks/disk-space.js";
import { messageOf, UsageError } from "../system/errors.js";
import { blocked, Halt } from "./halt.js";
import type { Run } from "./run.js";

export type Artifacts = Record<string, unknown>;

export interface StageOutcome {
  status: "completed" | "failed" | "skipped";
  artifacts: Artifacts;
  durationMs?: number;
}

/** A stage as the engine runs it: straight-line code over a Run, which may be entered again after any stop. */
export interface Stage {
  readonly name: string;
  run(run: Run): Promise<StageOutcome>;
}

export const completed = (artifacts: Artifacts = {}): StageOutcome => ({ status: "completed", artifacts });

/** Runs the stages in order from the first that is not through. A failed one halts the run. */
export async function runStages(run: Run, stages: readonly Stage[]): Promise<void> {
  for (const stage of stages) {
    const earlier = run.state.stages.get(stage.name);
    if (earlier && earlier.status !== "failed") continue;
    run.signal.throwIfAborted();
    run.record({ type: "stage.started", stage: stage.name });
    const began = run.clock.read();
    const { status, artifacts, durationMs = run.clock.read() - began } = await outcomeOf(run, stage);
    run.record({ type: "stage.finished", stage: stage.name, status, artifacts, durationMs });
    if (status === "failed") {
      const why = typeof artifacts.error === "string" ? `: ${artifacts.error}` : ".";
      throw blocked("stage", `Stage ${stage.name} failed${why}\nA resume starts at this stage.`);
    }
  }
}

async function outcomeOf(run: Run, stage: Stage): Promise<StageOutcome> {
  try {
    return await stage.run(run);
  } catch (error) {
    if (error instanceof Halt || error instanceof UsageError || run.signal.aborted) throw error;
    assertDiskSpace(run.services, messageOf(error));
    return { status: "failed", artifacts: { error: run.services.secrets.mask(messageOf(error)) } };
  }
}
