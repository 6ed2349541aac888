import { missingProgram } from "../../checks/exists.js";
import type { Config } from "../../config/schema.js";
import { pathFault, taskFaults } from "../../plan/check.js";
import type { Unusable } from "../../plan/curate.js";
import { type Plan, scopeOf } from "../../plan/schema.js";
import type { Repo } from "../../system/git/types.js";
import { matcher } from "../../system/paths.js";
import { oneLine, unique } from "../../system/text.js";
import { lockedFiles } from "../../workspace/encryption.js";
import { localFiles } from "../../workspace/ignored-work.js";
import { submodulesAt } from "../../workspace/submodules.js";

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
  const barred = await uncommittable(repo, commit, paths);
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
      ...[...barred].map(([path, why]) => `The path "${oneLine(path)}" ${why}`),
      ...[...missing].map(([command, why]) => `The check \`${oneLine(command)}\` cannot run: ${why}`),
    ],
    unusable: { path: (path) => barred.has(path) || isProtected(path), check: (command) => missing.has(command) },
  };
}

/** The paths whose changes no commit of this repo could hold, each with the reason. */
async function uncommittable(repo: Repo, commit: string, paths: readonly string[]): Promise<Map<string, string>> {
  const barred = new Map<string, string>();
  const bar = (found: readonly string[], why: string) => {
    for (const path of found) barred.set(path, why);
  };
  const rest = () => paths.filter((path) => !barred.has(path));
  bar(await repo.linksOutside(commit, paths), "leaves the repo through a symbolic link.");
  for (const submodule of await submodulesAt(repo, commit)) {
    bar(
      paths.filter((path) => path.startsWith(`${submodule}/`)),
      `is inside the submodule ${oneLine(submodule)}. Change that in a run of its own, started in its folder.`,
    );
  }
  bar(await lockedFiles(repo, commit, rest()), "is to be encrypted, and the repository is locked. Unlock it first.");
  bar(await localFiles(repo, commit, rest()), "is a local file that git ignores, so no commit could hold its change.");
  return barred;
}
