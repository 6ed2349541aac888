import { oneLine } from "../system/text.js";
import { findCycle, pathFault } from "./check.js";
import { type Plan, scopeOf, type Task } from "./schema.js";

export interface Unusable {
  path(path: string): boolean;
  check(command: string): boolean;
}

type Targets = { targets: readonly { path: string }[] };

/** Keeps what is sound in a faulty plan and fills its gaps from the brief. Null where a task is left with no files. */
export function curate(draft: Plan | null, goal: string, brief: Targets, unusable: Unusable): Plan | null {
  const usable = (paths: string[] | undefined) => paths?.filter((path) => !pathFault(path) && !unusable.path(path));
  const targets = usable(brief.targets.map((target) => target.path)) ?? [];
  const drafted: Task[] = draft?.tasks.length ? draft.tasks : [{ id: "main", goal, files: [] }];

  const ids = new Set<string>();
  const mended = drafted.map((task, index) => {
    let id = oneLine(task.id, 60) || `task-${index + 1}`;
    while (ids.has(id)) id = `${id}-${index + 1}`;
    ids.add(id);
    const kept: Task = {
      ...task,
      id,
      goal: task.goal.trim() ? task.goal : goal,
      files: usable(task.files) ?? [],
      tests: usable(task.tests),
      changesTests: usable(task.changesTests),
      checks: task.checks?.filter((check) => check.trim() !== "" && !unusable.check(check)),
    };
    return scopeOf(kept).length > 0 ? kept : { ...kept, files: targets };
  });
  if (mended.some((task) => scopeOf(task).length === 0)) return null;

  // Dependencies that make no sense give way to the order in which the tasks were written.
  const isOrdered =
    findCycle(mended).length === 0 && mended.every((task) => task.needs?.every((id) => ids.has(id)) ?? true);
  const tasks = isOrdered
    ? mended
    : mended.map((task, index) => ({
        ...task,
        needs: mended.slice(Math.max(0, index - 1), index).map(({ id }) => id),
      }));
  const criteria = draft?.criteria
    ?.filter(({ text }) => text.trim() !== "")
    .map(({ text, check }) => (check && !unusable.check(check) ? { text, check } : { text }));
  return { ...draft, goal: draft?.goal.trim() ? draft.goal : goal, tasks, criteria };
}
