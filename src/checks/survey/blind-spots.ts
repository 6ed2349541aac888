// Tests that could not run on the base: whether they run now, and whether a change comes near them.

import { posix } from "node:path";
import { projectsOf } from "../../languages/projects/index.js";
import { importNameOf } from "../../languages/projects/tree.js";
import { describeProject, keyOf, type Project } from "../../languages/projects/types.js";
import { isCompiledByFolder } from "../../languages/table.js";
import type { Concern } from "../../system/concern.js";
import { folderOf } from "../../system/folders.js";
import type { Diff } from "../../system/git/snapshot.js";
import { listed, oneLine, unique } from "../../system/text.js";
import type { CheckResult } from "../result.js";
import type { CheckServices } from "../services.js";
import { troubleOf } from "../trouble.js";
import type { BlindSpot, Survey } from "./record.js";

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(LICENSE|AUTHORS|CHANGELOG)[^/]*$/i;
const MOST_HOPS = 4;

/** Whether a change to these files could break something that only the tests of a blind spot would catch. */
export async function reaches(
  services: CheckServices,
  survey: Survey,
  spot: BlindSpot,
  changed: readonly string[],
): Promise<boolean> {
  const projects = await services.workspace.projects();
  const blind = survey.blindSpots.map(({ project }) => project);
  const isInProject = (path: string) => {
    const owners = projectsOf(projects, path);
    const own = owners.find((project) => keyOf(project) === spot.project);
    const isTestedOtherwise = owners.some((other) => other.tests.length > 0 && !blind.includes(keyOf(other)));
    return own !== undefined && (own.extensions.test(path) || !isTestedOtherwise);
  };
  const paths = changed.filter((path) => !PROSE.test(path) && (spot.project === null || isInProject(path)));
  const files = services.repo.at(services.base);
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
  const isOfFiles = spot.cause === "code" || spot.cause === "sandbox";
  if (!isOfFiles || spot.files.length === 0 || !spot.files.every((file) => tracked.has(file))) return paths.length > 0;

  // By names alone, which finds too much rather than too little.
  const reached = new Set(paths);
  for (let hop = 0, last = paths; hop < MOST_HOPS && last.length > 0; hop++) {
    last = (
      await files.grep(
        unique(
          last.map((path) => (isCompiledByFolder(path) ? `/${posix.basename(folderOf(path))}"` : importNameOf(path))),
        ).filter(Boolean),
      )
    ).filter((path) => !reached.has(path) && !PROSE.test(path));
    for (const path of last) reached.add(path);
  }
  return spot.files.some(
    (file) =>
      reached.has(file) || (isCompiledByFolder(file) && [...reached].some((path) => folderOf(path) === folderOf(file))),
  );
}

/** What is still wrong with a blind spot's tests in these results. Null where they now run. */
export function stillBlind(spot: BlindSpot, results: readonly CheckResult[]): string | null {
  const own = results.filter(({ command }) => spot.commands.includes(command));
  if (spot.cause === "sandbox") {
    const left = own
      .flatMap(({ tests }) => tests)
      .filter(({ id, status }) => status !== "passed" && spot.tests?.includes(id));
    return own.length > 0 && spot.tests?.length && left.length === 0 ? null : spot.output;
  }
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
  if (spot.cause === "sandbox") {
    const files = listed(
      spot.files.map((file) => oneLine(file)),
      3,
    );
    return `${files ? `Tests in ${files}` : whose}${commands} pass only outside gaffer's sandbox`;
  }
  return spot.files.length > 0
    ? `${listed(
        spot.files.map((file) => oneLine(file)),
        3,
      )} cannot run${commands}`
    : `${whose}${commands} cannot run in gaffer's worktree`;
}

/** Tests that name a changed file, and that no check runs. */
export async function unrunTests({ unrun }: Survey, { changes, after }: Diff): Promise<Concern[]> {
  if (unrun.length === 0) return [];
  const naming = await after.grep(unique(changes.map(({ path }) => importNameOf(path))).filter(Boolean));
  const missed = naming.filter((path) => unrun.includes(path));
  if (missed.length === 0) return [];
  const remedy = 'Run them yourself, or add their command to "checks" in .gaffer/config.json.';
  return [{ concern: `No check runs ${listed(missed, 5)}, which may test the changed code.`, remedy }];
}
