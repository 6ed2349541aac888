import { requireRunningTests } from "../../engine/baseline.js";
import { blocked } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import { runTasks } from "./team.js";
import type { WorkerOptions } from "./worker-options.js";

/** For each task: failing tests first, the work, the gates, a commit. */
export const teamExecStage = (workerOptions: Partial<WorkerOptions> = {}): Stage => ({
  name: "team-exec",
  async run(run) {
    const { state } = run;
    if (state.tasks.size === 0)
      throw blocked("plan", "There are no tasks to carry out. Put a planning stage before team-exec.");
    await requireRunningTests(run);
    run.enter("implement");
    const blocker = await runTasks(run, {
      ...workerOptions,
      workers: workerOptions.workers ?? state.start.config.workers,
    });
    if (blocker) throw blocked(blocker.reason, blocker.detail, blocker.cure);
    return completed({ branch: state.branch, commit: state.tip, tasks: state.landed.map(({ task }) => task.id) });
  },
});
