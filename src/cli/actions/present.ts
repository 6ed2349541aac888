import { existsSync } from "node:fs";
import { join } from "node:path";
import { pipelineOf } from "../../app/pipelines.js";
import type { RunState } from "../../core/run/state.js";
import type { Report } from "../../core/views/report.js";
import { type OutputFlags, output } from "../output.js";
import { painterFor } from "../terminal/style.js";
import { summary } from "../terminal/summary.js";

/** Prints a run's report, with whatever its pipeline has to show. */
export async function present(report: Report, state: RunState, folder: string, flags: OutputFlags): Promise<void> {
  const result = report.kind === "run" ? null : (await pipelineOf(report.kind))?.result?.(state);
  const file = join(folder, "report.md");
  const isCurrent = state.stop !== null && existsSync(file);
  output(flags, { ...report, ...result?.fields }, () =>
    summary(report, isCurrent ? file : null, painterFor(process.stdout), result),
  );
}

export function exitCodeOf({ state, status }: Report): number {
  if (state === "paused") return 4;
  if (status === "NEEDS_CONTEXT") return 3;
  return status === "BLOCKED" ? 1 : 0;
}
