// Tries a repo's checks on the base, before anything is paid for: which of them work, and which tests none of them runs.

import { looksLikeBuild, looksLikeTests } from "../../languages/commands.js";
import { describeProject, type Guess, keyOf, type Project } from "../../languages/projects/types.js";
import { isNamedAsTest } from "../../languages/test-files.js";
import type { Concern } from "../../system/concern.js";
import { UsageError } from "../../system/errors.js";
import { isUnder } from "../../system/folders.js";
import { listed, oneLine, unique } from "../../system/text.js";
import { missingProgram } from "../exists.js";
import type { CheckResult } from "../result.js";
import type { RunnerOptions } from "../runner.js";
import type { CheckServices } from "../services.js";
import { testTotals } from "../totals.js";
import { troubleOf } from "../trouble.js";
import { blindSpotOf } from "./diagnosis.js";
import type { BlindSpot, Survey } from "./record.js";
import { Site } from "./site.js";
import { reportsOn, type Suite, type SuiteOutcome, type Surroundings, settleSuite } from "./suite.js";

const MOST_UNRUN = 500;

export interface Surveyed {
  survey: Survey;
  /** Of `survey.checks`, on the base. */
  results: CheckResult[];
  notes: string[];
  concerns: Concern[];
}

/** The checks so far, and what there is to say about them. */
class Findings {
  readonly results = new Map<string, CheckResult>();
  readonly blindSpots: BlindSpot[] = [];
  readonly notes: string[] = [];
  readonly concerns: Concern[] = [];
  readonly heedless: string[] = [];
  hasRunningTests = false;

  /** A guessed check that cannot start is left out. */
  take(result: CheckResult): boolean {
    const { command, ended, digest } = result;
    if (ended === "unstartable") this.notes.push(`\`${oneLine(command)}\` is left out. ${oneLine(digest, 300)}`);
    else this.results.set(command, result);
    return ended !== "unstartable";
  }
}

export async function surveyBase(
  services: CheckServices,
  options: Omit<RunnerOptions, "worktree">,
  /** How projects are installed at first, where that is not to go by what the checkout has. */
  installs: Survey["installs"] = {},
): Promise<Surveyed> {
  const { config, repo } = services;
  const site = new Site(services, options);
  Object.assign(site.installs, installs);
  const found = new Findings();
  try {
    const projects = await services.workspace.projects();
    // Also where there is no check: workers need the install, and one that fails must be found out now.
    if (config.setup === undefined && projects.some((project) => site.hasToFetch(project))) await site.path();
    const guessed = projects.flatMap(({ build }) => build?.command ?? []);
    const builds = config.checks?.filter(looksLikeBuild) ?? guessed;
    const files = repo.at(options.commit);
    const around = { site, projects, builds, files, root: repo.root, hasOwnSetup: config.setup !== undefined };
    if (config.checks) await tryConfigured(services, around, config.checks, found);
    else await tryGuessed(services, around, found);

    for (const project of projects) {
      const failure = site.failedInstalls.get(keyOf(project));
      const how =
        site.levelOf(project) === "none" ? "so it has only what your checkout has" : "and a more lenient one was used";
      if (failure)
        found.notes.push(
          `The usual install of ${describeProject(project)} failed, ${how}: ${oneLine(failure.slice(-300), 300)}`,
        );
    }
    for (const command of found.results.keys()) {
      const spot = site.confined.get(command);
      if (!spot || found.blindSpots.some(({ commands }) => commands.includes(command))) continue;
      const concern = `\`${oneLine(command)}\` fails only in gaffer's sandbox, so it checks nothing there.`;
      found.concerns.push({ concern, impact: oneLine(spot.output, 300), remedy: `${spot.cure}.` });
      found.notes.push(`${concern} ${spot.cure}.`);
    }
    for (const [command, entries] of services.inHome) {
      const places = listed([...entries].map((entry) => `~/${oneLine(entry)}`));
      found.notes.push(
        `\`${oneLine(command)}\` writes to ${places}, so the sandbox gives it a home that is thrown away.`,
      );
    }
    const results = [...found.results.values()];
    const ordered = [...results.filter(({ command }) => looksLikeBuild(command)), ...results];
    const checks = unique(ordered.map(({ command }) => command));
    const { blindSpots, hasRunningTests, heedless, notes } = found;
    const unrun = config.checks ? [] : projects.flatMap((project) => unrunIn(project, results)).slice(0, MOST_UNRUN);
    return {
      survey: {
        checks,
        installs: site.installs,
        blindSpots,
        hasRunningTests,
        heedless,
        tests: testTotals(results),
        unrun,
      },
      results: unique(ordered),
      notes,
      concerns: [...found.concerns, ...checks.flatMap((command) => site.concerns.get(command) ?? [])],
    };
  } finally {
    await site.close();
  }
}

const hasTests = ({ tests }: Project) => tests.length > 0;

/** The files that are named as tests, and of which a runner that names files has told nothing. */
function unrunIn(project: Project, results: readonly CheckResult[]): string[] {
  const reported = new Set(results.flatMap(({ tests }) => tests.map(({ file }) => file)));
  const isTelling = project.tests.some((path) => reported.has(path));
  return isTelling ? project.tests.filter((path) => isNamedAsTest(path) && !reported.has(path)) : [];
}

async function conclude(
  services: CheckServices,
  around: Surroundings,
  suite: Suite,
  outcome: SuiteOutcome,
  found: Findings,
) {
  const { trouble, sees, way } = outcome;
  const isEmpty = trouble?.isTotal && !suite.subjects.some(hasTests);
  const project = suite.project && keyOf(suite.project);
  const confined = way.flatMap(({ command }) => around.site.confined.get(command) ?? []);
  found.blindSpots.push(...confined.map((spot) => ({ ...spot, project })));
  // Where the sandbox keeps all of them from running, nothing else about them can be known.
  const isExplained = isEmpty || (confined.length > 0 && trouble?.isTotal);
  const spot = isExplained ? null : await blindSpotOf(services, around, suite, outcome);
  if (spot) found.blindSpots.push(spot);
  found.hasRunningTests ||= !trouble?.isTotal && sees !== "copy";
  if (sees !== "nothing") return;
  found.heedless.push(way.at(-1)?.command ?? "");
  found.concerns.push({
    concern: `The tests of \`${oneLine(way.at(-1)?.command ?? "")}\` pass with every source file broken.`,
    impact: "They would not notice a fault in the code.",
    remedy: "Add a test that imports it.",
  });
}

async function tryConfigured(
  services: CheckServices,
  around: Surroundings,
  checks: readonly string[],
  found: Findings,
) {
  const { site, projects, files } = around;
  // First, so that no suite is sat through for a run that cannot start.
  for (const command of around.hasOwnSetup ? [] : checks) {
    const why = await missingProgram(command, { root: await site.path(), files, willCreate: () => false });
    if (why) throw cannotStart(command, why);
  }
  const guess = (command: string): Guess => ({ command, why: "configured" });
  const unbuilt = projects.flatMap(({ build }) => (build && !checks.includes(build.command) ? build : []));
  for (const command of checks) {
    let results = (await site.run([...around.builds, command])).slice(-1);
    if (looksLikeTests(command) || results[0]?.runsTests) {
      const ways = [[guess(command)], ...(unbuilt.length > 0 ? [[...unbuilt, guess(command)]] : [])];
      const suite = { project: null, ways, subjects: projects };
      const outcome = await settleSuite(around, suite);
      await conclude(services, around, suite, outcome, found);
      results = outcome.results;
    }
    for (const result of results) {
      if (result.ended === "unstartable") throw cannotStart(result.command, result.digest.trim());
      if (!checks.includes(result.command))
        found.notes.push(`\`${oneLine(result.command)}\` is a check too, since the tests import what it builds.`);
      found.take(result);
    }
  }
}

const cannotStart = (command: string, why: string) =>
  new UsageError(
    `The check \`${oneLine(command)}\` cannot start:\n${why}`,
    "Install what it needs in your checkout, or set `setup` or `checks` in .gaffer/config.json.",
  );

async function tryGuessed(services: CheckServices, around: Surroundings, found: Findings) {
  const { site, projects } = around;
  const membersOf = (top: Project) =>
    projects.filter(
      (each) =>
        each.isMember &&
        each !== top &&
        each.language === top.language &&
        isUnder(each.folder, top.folder) &&
        !each.dependencies,
    );
  const outermostFirst = projects.toSorted((a, b) => a.folder.length - b.folder.length);
  for (const project of outermostFirst) {
    const earlier = [...found.results.values()].filter(({ runsTests }) => runsTests);
    // A runner that names no files may have run these tests, and where they have no command of their own, it did.
    const isUnclear = earlier.some(({ ok, tests }) => ok && tests.every(({ file }) => !file));
    const isCovered = (project.isMember || project.ways.length === 0) && reportsOn(earlier, project);
    if (
      isCovered ||
      (project.ways.length === 0 && (isUnclear || (!project.tests.some(isNamedAsTest) && project.language !== "other")))
    )
      continue;
    const members = membersOf(project);
    const subjects =
      project.language === "Make" ? projects.filter(({ ways }) => ways.length === 0) : [project, ...members];
    const suite = { project, ways: project.ways, subjects };
    const outcome = await settleSuite(around, suite);
    // Where a workspace's own script fails to run its packages' tests, they get their own turn.
    if (outcome.trouble?.isTotal && !hasTests(project) && members.some(({ ways }) => ways.length > 0)) continue;
    await conclude(services, around, suite, outcome, found);
    for (const result of outcome.results) found.take(result);
    for (const { command } of project.supplements ?? []) {
      const unrun = unrunIn(project, [...found.results.values()]);
      const [more] = unrun.length > 0 ? (await site.run([...around.builds, command])).slice(-1) : [];
      if (more?.tests.some(({ file = "" }) => unrun.includes(file)) && !troubleOf([more])) found.take(more);
    }
  }
  for (const result of around.builds.length > 0 ? await site.run(around.builds) : []) found.take(result);
  for (const guesses of projects.flatMap(({ linters }) => linters)) {
    for (const { command } of guesses) {
      const result = (await site.run([...around.builds, command])).at(-1);
      if (result && found.take(result)) break;
    }
  }
}
