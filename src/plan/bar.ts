import { matcher } from "../system/paths.js";
import { listed, unique } from "../system/text.js";
import { type Plan, scopeOf, type Task } from "./schema.js";

const all = (tasks: readonly Task[], pick: (task: Task) => readonly string[] | undefined) =>
  unique(tasks.flatMap((task) => pick(task) ?? []));

export interface PlanDrift {
  /** Needs the plan gate again. */
  widens: string[];
  /** Needs the user's word even with `--yes`: a run never lowers its own bar. */
  lowers: string[];
}

/** How new tasks differ from those that they replace, within a plan whose tasks are `approved`. */
export function planDrift(approved: readonly Task[], replaced: readonly Task[], next: readonly Task[]): PlanDrift {
  const missing = (items: string[], from: string[]) => items.filter((item) => !from.includes(item));
  const uncovered = (paths: string[], by: string[]) => {
    const covers = matcher(by);
    return paths.filter((path) => !covers(path));
  };
  const said = (what: string, items: string[]) => (items.length > 0 ? [`${what}: ${listed(items)}`] : []);
  const checks = (task: Task) => task.checks;
  const tests = (task: Task) => task.tests;
  const changesTests = (task: Task) => task.changesTests;
  return {
    widens: [
      ...said("It adds files", uncovered(all(next, scopeOf), all(approved, scopeOf))),
      ...said("It adds commands", missing(all(next, checks), all(approved, checks))),
    ],
    lowers: [
      ...said("It drops checks", missing(all(replaced, checks), all(next, checks))),
      ...said("It drops tests that were to be written", missing(all(replaced, tests), all(next, tests))),
      ...said("It may change more existing tests", uncovered(all(next, changesTests), all(replaced, changesTests))),
    ],
  };
}

/** Whether `next` leaves out work or proof that `approved` has, or breaks more. */
export function asksLess(approved: Plan, next: Plan): boolean {
  const criteria = (plan: Plan) => plan.criteria ?? [];
  const proofs = new Set(criteria(next).map(({ check }) => check));
  const breaking = (plan: Plan) => all(plan.tasks, (task) => task.breaking).length;
  const covers = matcher(all(next.tasks, scopeOf));
  return (
    planDrift(approved.tasks, approved.tasks, next.tasks).lowers.length > 0 ||
    !all(approved.tasks, scopeOf).every((path) => covers(path)) ||
    criteria(next).length < criteria(approved).length ||
    criteria(approved).some(({ check }) => check && !proofs.has(check)) ||
    breaking(next) > breaking(approved)
  );
}
