import { leavesRepo, matcher, normalisePath } from "../system/paths.js";
import { listed, oneLine, unique } from "../system/text.js";
import { MAX_TASKS, type Plan, scopeOf, type Task } from "./schema.js";

const MAX_ID_LENGTH = 200;

export function normaliseTask(task: Task): Task {
  const paths = (list: string[]) => unique(list.map(normalisePath));
  return {
    ...task,
    id: task.id.trim(),
    files: paths(task.files),
    ...(task.needs && { needs: unique(task.needs.map((id) => id.trim())) }),
    ...(task.tests && { tests: paths(task.tests) }),
    ...(task.changesTests && { changesTests: paths(task.changesTests) }),
  };
}

export const normalisePlan = (plan: Plan): Plan => ({ ...plan, tasks: plan.tasks.map(normaliseTask) });

/** Why no task may have this path in its scope, if so. */
export function pathFault(path: string): string | null {
  if (path === "") return "is empty";
  if (leavesRepo(path)) return "is outside the repo";
  return /^\.git(\/|$)/i.test(path) ? "is git's own" : null;
}

/** The faults that can be seen in the tasks alone. `outside` are the ids of other tasks that they may need. */
export function taskFaults(
  tasks: readonly Task[],
  protectedPaths: readonly string[],
  outside: ReadonlySet<string>,
): string[] {
  if (tasks.length === 0) return ["The plan has no tasks."];
  if (tasks.length > MAX_TASKS) return [`The plan has ${tasks.length} tasks, and the limit is ${MAX_TASKS}.`];
  const ids = new Set(tasks.map((task) => task.id));
  const isProtected = matcher(protectedPaths);
  const seen = new Set<string>();
  const faults = tasks.flatMap((task, index) => {
    const own: string[] = [];
    if (task.id === "") own.push("has no id");
    else if (task.id.length > MAX_ID_LENGTH || oneLine(task.id, MAX_ID_LENGTH) !== task.id)
      own.push("needs a short id on one line");
    else if (seen.has(task.id) || outside.has(task.id)) own.push("has the same id as another task");
    seen.add(task.id);
    if (task.goal.trim() === "") own.push("has no goal");
    if (scopeOf(task).length === 0) own.push("names no files");
    if (task.checks?.some((check) => check.trim() === "")) own.push("has an empty check");
    for (const need of task.needs ?? []) {
      if (!ids.has(need) && !outside.has(need)) own.push(`needs "${oneLine(need)}", which is no task's id`);
    }
    for (const path of scopeOf(task)) {
      const fault = pathFault(path) ?? (isProtected(path) ? "is protected by the config" : null);
      if (fault) own.push(`names the path "${oneLine(path)}", which ${fault}`);
    }
    return own.map((fault) => `Task ${oneLine(task.id, 60) || index + 1} ${fault}.`);
  });
  const cycle = findCycle(tasks);
  return cycle.length > 0 ? [...faults, `These tasks need each other in a cycle: ${listed(cycle, 12)}.`] : faults;
}

/** The ids of one cycle. Tasks that can be ordered are peeled off first, so a long chain needs no recursion. */
export function findCycle(tasks: readonly Task[]): string[] {
  const ids = new Set(tasks.map((task) => task.id));
  const waiting = new Map(tasks.map((task) => [task.id, new Set(task.needs?.filter((need) => ids.has(need)))]));
  const dependents = new Map<string, string[]>([...ids].map((id) => [id, []]));
  for (const [id, needs] of waiting) for (const need of needs) dependents.get(need)?.push(id);

  const ordered = new Set([...ids].filter((id) => waiting.get(id)?.size === 0));
  for (const id of ordered) {
    for (const dependent of dependents.get(id) ?? []) {
      waiting.get(dependent)?.delete(id);
      if (waiting.get(dependent)?.size === 0) ordered.add(dependent);
    }
  }
  const path = new Set<string>();
  let id = [...ids].find((each) => !ordered.has(each));
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    [id] = waiting.get(id) ?? [];
  }
  return id === undefined ? [] : [...path].slice([...path].indexOf(id));
}
