// Makes one project's tests run: it tries the ways to start them, and installs more where they lack something.

import { looksLikeBuild } from "../../languages/commands.js";
import { type Guess, keyOf, type Project } from "../../languages/projects/types.js";
import { isUnder } from "../../system/folders.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import type { CheckResult } from "../result.js";
import { areAllSkipped, complaintsOf, passedIn, saysCodeIsMissing, type Trouble, troubleOf } from "../trouble.js";
import type { Site } from "./site.js";

export interface Suite {
  /** Null for a configured check, which may test any of them. */
  project: Project | null;
  ways: readonly Guess[][];
  /** The projects whose tests it is expected to run. */
  subjects: readonly Project[];
}

export interface SuiteOutcome {
  way: readonly Guess[];
  results: CheckResult[];
  trouble: Trouble | null;
  /** Its tests pass with every source file broken: they import a `copy`, or `nothing` of the project. */
  sees?: "copy" | "nothing";
}

export interface Surroundings {
  site: Site;
  root: string;
  files: Snapshot;
  projects: readonly Project[];
  /** The commands that run before any tests. */
  builds: readonly string[];
  /** `setup` is the user's, so gaffer installs nothing. */
  hasOwnSetup: boolean;
}

const SAMPLES = 50;

export const reportsOn = (results: readonly CheckResult[], { folder, extensions }: Project): boolean =>
  results.some(({ tests }) => tests.some(({ file = "" }) => isUnder(file, folder) && extensions.test(file)));

/** Higher is better. */
const rankOf = ({ trouble, sees, results }: SuiteOutcome): number[] => [
  trouble?.isTotal ? 0 : sees === "copy" ? 1 : sees ? 2 : 3,
  passedIn(results),
  -(trouble?.files.length ?? 0),
];

function compare(a: SuiteOutcome, b: SuiteOutcome): number {
  const other = rankOf(b);
  return (
    rankOf(a)
      .map((value, at) => value - (other[at] ?? 0))
      .find(Boolean) ?? 0
  );
}

/** Whether their tests import the projects by a name that an installed copy could have too. */
async function importsByName(files: Snapshot, projects: readonly Project[]): Promise<boolean> {
  for (const { tests, importNames = [] } of projects) {
    for (const test of tests.slice(0, SAMPLES)) {
      const imports = (await files.read(test))?.matchAll(
        /\b(?:from|import|require)[ (]+['"]?(@[\w.-]+\/[\w.-]+|[\w-]+)/g,
      );
      if ([...(imports ?? [])].some(([, name = ""]) => importNames.includes(name))) return true;
    }
  }
  return false;
}

async function whatTheySee(around: Surroundings, suite: Suite, all: CheckResult[]): Promise<SuiteOutcome["sees"]> {
  const tests = all.filter(({ command }) => !looksLikeBuild(command));
  const named = suite.subjects.filter((project) => reportsOn(tests, project));
  const subjects = (suite.project || named.length === 0 ? suite.subjects : named).filter(({ poison }) => poison);
  const tested = subjects.filter((project) => project.tests.length > 0);
  const mayLeave = tests.some(
    ({ command }) => /\b(docker|podman|ssh|kubectl)\b/.test(command) || command.includes(around.root),
  );
  const isEvident = !mayLeave && (suite.project ? suite.project.seesOwnCode : tested.every((each) => each.seesOwnCode));
  if (isEvident || tested.length === 0 || subjects.every(({ sources }) => sources.length === 0)) return undefined;
  const builds = all.filter(({ command }) => looksLikeBuild(command));
  if (await around.site.notices(subjects, builds, tests)) return undefined;
  return mayLeave || (await importsByName(around.files, tested)) ? "copy" : "nothing";
}

async function bestWay(around: Surroundings, suite: Suite): Promise<SuiteOutcome> {
  const { site } = around;
  let best: SuiteOutcome | undefined;
  for (const way of suite.ways) {
    const commands = way.map(({ command }) => command);
    const isAnotherBuild = commands.some((command) => looksLikeBuild(command) && !around.builds.includes(command));
    for (const command of isAnotherBuild ? commands : []) if (!looksLikeBuild(command)) site.forget(command);
    const all = await site.run([...around.builds, ...commands]);
    const results = all.slice(around.builds.length);
    const trouble = troubleOf(results);
    const outcome = {
      way,
      results,
      trouble,
      sees: trouble?.isTotal ? undefined : await whatTheySee(around, suite, all),
    };
    const wasChain = best?.way.some(({ isChain }) => isChain) && !trouble?.isTotal;
    if (!best || compare(outcome, best) > (wasChain ? -0.5 : 0)) best = outcome;
    const mayHide = results.some(({ ok, complete }, at) => !ok && (!complete || way[at]?.isChain));
    if (results.some(({ ended }) => ended === "timeout") || !(trouble || outcome.sees || mayHide)) break;
  }
  return best ?? { way: [], results: [], trouble: { isTotal: true, files: [], output: "" } };
}

/** The projects that install what a suite's tests import. */
export const installersOf = (projects: readonly Project[], { subjects }: Suite): Project[] =>
  projects.filter(
    ({ dependencies, language, folder }) =>
      dependencies &&
      subjects.some(
        (subject) =>
          subject.language === language &&
          (subject.dependencies ? subject.folder === folder : isUnder(subject.folder, folder)),
      ),
  );

/** Whether a runner's words are about something that an install would bring, and not about a file of the repo's own. */
export async function lacksPackage({ files, projects }: Surroundings, said: string): Promise<boolean> {
  const folders = (await files.files()).flatMap((path) => /^([^/]+)\//.exec(path)?.[1] ?? []);
  const own = new Set([...folders, ...projects.flatMap(({ importNames = [] }) => importNames)]);
  const isOwn = (line: string) => own.has(/(?:module|named) ['"]([\w@-]+)[./]/.exec(line)?.[1] ?? "");
  return said.split("\n").some((line) => saysCodeIsMissing(line) && !isOwn(line));
}

const lacksCode = async (around: Surroundings, { sees, results }: SuiteOutcome) =>
  sees === "copy" ||
  areAllSkipped(results) ||
  results.some(({ ended }) => ended === "unstartable") ||
  lacksPackage(around, complaintsOf(results.filter(({ ok }) => !ok)));

export async function settleSuite(around: Surroundings, suite: Suite): Promise<SuiteOutcome> {
  const { site } = around;
  let best = await bestWay(around, suite);
  const installers = around.hasOwnSetup || suite.ways.length === 0 ? [] : installersOf(around.projects, suite);
  for (const project of installers.filter((each) => !site.failedInstalls.has(keyOf(each)))) {
    for (const [from, to] of [
      ["none", "usual"],
      ["usual", "full"],
    ] as const) {
      // What the user's checkout has may just be old, and then anything can go wrong.
      const isWorthIt =
        (await lacksCode(around, best)) || (from === "none" && best.trouble && !project.dependencies?.isBare);
      if (!isWorthIt || site.levelOf(project) !== from) continue;
      if ((await project.dependencies?.steps(to, `${await site.path()}/${project.folder}`)) === null) continue;
      await site.install(project, to);
      const again = await bestWay(around, suite);
      // With the same results, the later ones still say better what is wrong.
      if (compare(again, best) >= 0) best = again;
      else await site.install(project, from);
    }
  }
  return best;
}
