import { type CallState, withContenders } from "../run/state.js";
import { failpoint } from "../system/failpoints.js";
import { endLeftovers } from "../system/process/supervisor.js";
import type { Run } from "./run.js";

/** Settles what a killed process left: its agents, its open calls, and the work in its worktrees. */
export async function recover(run: Run): Promise<void> {
  await endLeftovers(run.services.files.processes);
  await run.remote?.recall();
  failpoint("leftovers ended");
  await salvage(run);
}

/** Saves the work of every attempt that was cut off, and only then gives up the worktrees. */
export async function salvage(run: Run): Promise<void> {
  const { services, state } = run;
  // What a worker made may lie on the remote. Where it could not be fetched, it stays open for the next resume.
  const isStranded = ({ start }: CallState) =>
    run.remote ? run.remote.stranded.has(start.call) : start.workplace?.worktree === null;
  const stranded = [...state.calls.values()].filter(isStranded);
  for (const { start } of [...state.liveCalls].filter((call) => !isStranded(call)))
    run.record({ type: "call.finished", call: start.call, end: { kind: "stopped" } });

  for (const { task, open } of withContenders(state)) {
    if (!open?.unsaved || stranded.some(({ start }) => start.workplace === open.unsaved)) continue;
    const { base, worktree } = open.unsaved;
    // These bring the gates with them, and there is seldom anything to save.
    const { salvageWork } = await import("./attempt/capture.js");
    const { scanWork } = await import("./attempt/leaks.js");
    const work = worktree === null ? null : await salvageWork(services, worktree, task, base);
    const scanned = work === null ? null : await scanWork(services, base, work.candidate);
    const saved = { type: "work.saved", task: task.id, commit: scanned?.keepable ?? null } as const;
    // Without what no commit may hold, the work no longer bears out its answer.
    run.record(
      saved,
      ...(scanned?.refusal || work?.refusal ? [{ type: "attempt.continued", task: task.id } as const] : []),
    );
  }
  await services.workspace.releaseAll();
}
