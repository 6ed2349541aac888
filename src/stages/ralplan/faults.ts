import type { Config } from "../../core/config.js";
import { matcher } from "../../core/paths.js";
import { pathFault, taskFaults } from "../../core/plan/check.js";
import type { Unusable } from "../../core/plan/curate.js";
import { type Plan, scopeOf } from "../../core/plan/schema.js";
import { oneLine, unique } from "../../core/text.js";
import { missingProgram } from "../../ports/checks/exists.js";
import type { Repo } from "../../ports/git/types.js";

export interface PlanSite {
  repo: Repo;
  config: Config;
  commit: string;
  /** The ids of tasks outside the plan that it may need. */
  otherTasks?: ReadonlySet<string>;
}

/** Checks a plan against its repo. None of its commands is run. */
export async function inspectPlan(
  plan: Plan,
  { repo, config, commit, otherTasks = new Set() }: PlanSite,
): Promise<{ faults: string[]; unusable: Unusable }> {
  const paths = unique(plan.tasks.flatMap(scopeOf)).filter((path) => !pathFault(path));
  const linked = new Set(await repo.linksOutside(commit, paths));
  const where = { root: repo.root, files: repo.at(commit), willCreate: matcher(paths) };
  const criteria = plan.criteria ?? [];

  const missing = new Map<string, string>();
  for (const command of unique([
    ...plan.tasks.flatMap((task) => task.checks ?? []),
    ...criteria.flatMap(({ check }) => check ?? []),
  ])) {
    // `setup` may bring programs that are not here yet.
    const why = config.setup || command.trim() === "" ? null : await missingProgram(command, where);
    if (why) missing.set(command, why);
  }
  const isProtected = matcher(config.protected);
  return {
    faults: [
      ...(plan.goal.trim() === "" ? ["The plan has no goal."] : []),
      ...taskFaults(plan.tasks, config.protected, otherTasks),
      ...(criteria.some(({ text }) => text.trim() === "") ? ["A criterion has no text."] : []),
      ...[...linked].map((path) => `The path "${oneLine(path)}" leaves the repo through a symbolic link.`),
      ...[...missing].map(([command, why]) => `The check \`${oneLine(command)}\` cannot run: ${why}`),
    ],
    unusable: { path: (path) => linked.has(path) || isProtected(path), check: (command) => missing.has(command) },
  };
}
