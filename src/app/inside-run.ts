import { UsageError } from "../system/errors.js";
import { isInGafferWorktree } from "../system/git/checkout.js";
import { INSIDE_RUN } from "../system/process/environment.js";

/** The folder counts too, since a host may start its MCP servers with a bare environment. */
export function refuseInsideRun(cwd: string): void {
  const outer = process.env[INSIDE_RUN];
  if (outer)
    throw new UsageError(
      `This agent works for gaffer run ${outer}, and may not start or steer runs.`,
      "Do the task yourself, and give your answer.",
    );
  if (isInGafferWorktree(cwd))
    throw new UsageError(
      "This folder is the worktree of a gaffer run, and whoever works in it may not start or steer runs.",
      "An agent does its task itself. A user runs gaffer in their own checkout.",
    );
}
