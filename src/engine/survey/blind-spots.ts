// Tests that cannot run are no old failures. A run goes on only where it stays clear of them, or sets out to mend them.
import { posix } from "node:path";
import { looksLikeTests } from "../../core/checks/command.js";
import type { CheckResult } from "../../core/checks/result.js";
import { troubleOf } from "../../core/checks/trouble.js";
import { isGlob, matcher } from "../../core/paths.js";
import { scopeOf, type Task } from "../../core/plan/schema.js";
import type { RunState } from "../../core/run/state.js";
import { type BlindSpot, surveyOf } from "../../core/run/survey.js";
import { listed, oneLine, unique } from "../../core/text.js";
import { projectsOf } from "../../ports/projects/index.js";
import { folderOf, stemOf } from "../../ports/projects/tree.js";
import { describeProject, keyOf, type Project } from "../../ports/projects/types.js";
import type { Run } from "../run.js";

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(LICENSE|AUTHORS|CHANGELOG)[^/]*$/i;
const MENDING =
  /\b(fix|mend|repair|restore|unbreak|revive)(es|s|ing)?\b( (the|a|all|our|my|broken|failing|crashing|panicking|red|unit))* (tests?\b|test suite|(build|imports?|ci|dependencies)( errors?\b| *($|[.,;]))|(compil\w+|syntax) errors?|panic)|\b(make|get)s?\b[^.\n]{0,40}\b(tests?|suite|build)\b[^.\n]{0,20}\b(run|load|pass|compile|work|green)/im;
const MOST_HOPS = 4;

/** The tasks of the run's plan. Null until it has one. */
function tasksOf(state: RunState): Task[] | null {
  return state.tasks.size > 0 ? [...state.tasks.values()].map(({ task }) => task) : (state.start.plan?.tasks ?? null);
}

/** Whether the run's very goal is to make these tests run. It is then held to that at the end. */
export function isMeantToBeMended(state: RunState, spot: BlindSpot): boolean {
  if (spot.cause === "worktree") return false;
  const tasks = tasksOf(state) ?? [];
  const words = [state.start.goal, ...tasks.map(({ goal }) => goal)].join("\n");
  const required = [...state.start.options.finalChecks, ...tasks.flatMap(({ checks = [] }) => checks)];
  if (spot.commands.length === 0 && required.some(looksLikeTests)) return true;
  if (MENDING.test(words) || spot.files.some((file) => words.includes(file))) return true;
  const paths = tasks.flatMap(scopeOf);
  const said = new Set([...words.split(/[^\w-]+/), ...paths.map(stemOf)].map((word) => word.toLowerCase()));
  if (spot.unknown.some((name) => said.has(name.toLowerCase()))) return true;
  const isNamed = (path: string) => !isGlob(path) && (spot.files.includes(path) || spot.output.includes(path));
  return spot.cause === "code" && (required.some((command) => spot.commands.includes(command)) || paths.some(isNamed));
}

/** Whether a change to these files could break something that only the tests of a blind spot would catch. */
export async function reaches({ bench, state }: Run, spot: BlindSpot, changed: readonly string[]): Promise<boolean> {
  const projects = await bench.workspace.projects();
  const blind = surveyOf(state)?.blindSpots.map(({ project }) => project) ?? [];
  const isInProject = (path: string) => {
    const owners = projectsOf(projects, path);
    const own = owners.find((project) => keyOf(project) === spot.project);
    const isTestedOtherwise = owners.some((other) => other.tests.length > 0 && !blind.includes(keyOf(other)));
    return own !== undefined && (own.extensions.test(path) || !isTestedOtherwise);
  };
  const paths = changed.filter((path) => !PROSE.test(path) && (spot.project === null || isInProject(path)));
  const files = bench.repo.at(state.start.base);
  const tracked = new Set(await files.files());
  const own = projects.find((project) => keyOf(project) === spot.project);
  // Another project's code counts where this one imports it, by its name or by its folder.
  const others = unique(
    changed.filter((path) => own?.extensions.test(path)).flatMap((path) => projectsOf(projects, path)),
  );
  const names = others.flatMap((other) =>
    other === own
      ? []
      : [...(other.importNames ?? []), ...(other.folder ? [`${posix.basename(other.folder)}/`] : ["../../"])],
  );
  if (
    own &&
    names.length > 0 &&
    (await files.grep(names)).some((path) => own.extensions.test(path) && isInProject(path))
  )
    return true;
  if (spot.cause !== "code" || spot.files.length === 0 || !spot.files.every((file) => tracked.has(file)))
    return paths.length > 0;

  // By names alone, which finds too much rather than too little.
  const reached = new Set(paths);
  const isGo = (path: string) => path.endsWith(".go");
  for (let hop = 0, last = paths; hop < MOST_HOPS && last.length > 0; hop++) {
    last = (
      await files.grep(
        unique(last.map((path) => (isGo(path) ? `/${posix.basename(folderOf(path))}"` : stemOf(path)))).filter(Boolean),
      )
    ).filter((path) => !reached.has(path) && !PROSE.test(path));
    for (const path of last) reached.add(path);
  }
  return spot.files.some(
    (file) => reached.has(file) || (isGo(file) && [...reached].some((path) => folderOf(path) === folderOf(file))),
  );
}

/** The first blind spot that keeps the run from going on, as far as its plan is known. */
export async function blindSpotInTheWay(run: Run): Promise<BlindSpot | undefined> {
  const { blindSpots = [], hasRunningTests = false } = surveyOf(run.state) ?? {};
  const open = blindSpots.filter((spot) => !isMeantToBeMended(run.state, spot));
  const scope = tasksOf(run.state)?.flatMap(scopeOf);
  if (open.length === 0) return undefined;
  const projects = await run.bench.workspace.projects();
  const existing = await run.bench.repo.at(run.state.start.base).files();
  const paths = scope && unique([...scope, ...existing.filter(matcher(scope))]);
  const isOnlyProject = projects.filter(({ tests }) => tests.length > 0).length < 2;
  for (const spot of open) {
    if (spot.cause === "worktree" || (!hasRunningTests && open.length === blindSpots.length)) return spot;
    if (paths ? await reaches(run, spot, paths) : spot.cause === "machine" && isOnlyProject) return spot;
  }
  return undefined;
}

/** What is still wrong with a blind spot's tests in these results. Null where they now run. */
export function stillBlind(spot: BlindSpot, results: readonly CheckResult[]): string | null {
  const own = results.filter(({ command }) => spot.commands.includes(command));
  const trouble = troubleOf(own.length > 0 ? own : results.filter(({ runsTests }) => runsTests));
  if (own.length === 0 && spot.commands.length > 0) return spot.output;
  return trouble && (trouble.output || spot.output);
}

export function describeBlindSpot(spot: BlindSpot, projects: readonly Project[]): string {
  const project = projects.find((each) => keyOf(each) === spot.project && each.language !== "other");
  const whose = project ? `The tests of ${describeProject(project)}` : "The project's tests";
  const commands =
    spot.commands.length > 0
      ? ` (${listed(
          spot.commands.map((command) => `\`${oneLine(command)}\``),
          3,
        )})`
      : "";
  return spot.files.length > 0
    ? `${listed(
        spot.files.map((file) => oneLine(file)),
        3,
      )} cannot run${commands}`
    : `${whose}${commands} cannot run in gaffer's worktree`;
}

export const WITHOUT_THEM =
  'To go on without them, name the checks that do work in "checks" in .gaffer/config.json ([] for none).';
