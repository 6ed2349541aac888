import { scopeOf } from "../../plan/schema.js";
import { overlap } from "../../system/paths.js";
import { isSettled, type RunState, type TaskState } from "../state.js";

/** The tasks to begin now, in the plan's order: their dependencies are done, and no active task shares their files. */
export function readyTasks(state: RunState, active: ReadonlySet<string>, workers: number): TaskState[] {
  const ready: TaskState[] = [];
  const taken = [...active].flatMap((id) => state.tasks.get(id) ?? []).flatMap((entry) => scopeOf(entry.task));
  for (const entry of state.tasks.values()) {
    if (active.size + ready.length >= workers) break;
    if (isSettled(entry) || entry.state === "failed" || active.has(entry.task.id)) continue;
    if (entry.task.needs?.some((id) => state.tasks.get(id)?.state !== "done")) continue;
    const scope = scopeOf(entry.task);
    if (overlap(scope, taken)) continue;
    ready.push(entry);
    taken.push(...scope);
  }
  return ready;
}

/** A task and every unfinished one that depends on it, however indirectly. */
export function withDependents(state: RunState, id: string): string[] {
  const dependents = new Map<string, string[]>();
  for (const entry of state.tasks.values()) {
    if (isSettled(entry)) continue;
    for (const need of entry.task.needs ?? []) dependents.set(need, [...(dependents.get(need) ?? []), entry.task.id]);
  }
  const found = new Set([id]);
  for (const each of found) for (const dependent of dependents.get(each) ?? []) found.add(dependent);
  return [...found];
}
