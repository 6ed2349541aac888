// Why tests do not run in a worktree, and what the user can do about it.
import { join, posix } from "node:path";
import { projectsOf } from "../../languages/projects/index.js";
import { importNameOf } from "../../languages/projects/tree.js";
import { keyOf } from "../../languages/projects/types.js";
import { statOf } from "../../system/files.js";
import { foldersOf } from "../../system/folders.js";
import { leavesRepo } from "../../system/paths.js";
import { listed, oneLine, unique } from "../../system/text.js";
import { isBuildOutput } from "../../workspace/carry.js";
import type { CheckServices } from "../services.js";
import { areAllSkipped, BUSY, complaintsOf, MISSING_FILE, saysCodeIsMissing, UNREACHABLE } from "../trouble.js";
import type { BlindSpot } from "./record.js";
import { installersOf, lacksPackage, type Suite, type SuiteOutcome, type Surroundings } from "./suite.js";

const MOST_PATHS = 200;
const UNKNOWN_NAME =
  /(?:undefined: (?:\w+\.)?|named? ['"](?:[\w.]*\.)?|cannot find \w+ `|symbol: +\w+ |module ['"](?:[^'"]*\/)?)([\w-]{3,})/gi;
const ENDINGS = ["", ".js", ".ts", ".json", ".py"];

type Diagnosis = Pick<BlindSpot, "cause" | "cure"> & { output?: string };

/** The paths that failing tests ask for, and that the user's checkout has and the worktree lacks. */
async function leftBehind({ root, site }: Surroundings, suite: Suite, { results }: SuiteOutcome): Promise<string[]> {
  const worktree = await site.path();
  const lines = complaintsOf(results)
    .split("\n")
    .filter((line) => MISSING_FILE.test(line) || saysCodeIsMissing(line));
  const named = lines.flatMap((line) => [...line.matchAll(/['"]([^'"\n]+)['"]|\bopen (\S+):|(\S+) \(No such/g)]);
  const words = unique(named.map(([, a, b, c]) => a ?? b ?? c ?? "")).slice(0, MOST_PATHS);
  const failing = results.flatMap(({ tests }) => tests.filter(({ status }) => status === "failed"));
  const folders = unique([
    "",
    ...suite.subjects.map(({ folder }) => folder),
    ...failing.slice(0, 20).flatMap(({ file }) => (file ? posix.dirname(file) : [])),
  ]);
  const paths = words
    .flatMap((word) => (/^\w+(\.\w+)+$/.test(word) ? [word, word.replaceAll(".", "/")] : word))
    .flatMap((word) => folders.flatMap((folder) => ENDINGS.map((ending) => posix.join(folder, word + ending))))
    .filter((path) => !leavesRepo(path) && !/(^|\/)(node_modules|\.gaffer)\//.test(path));
  const lacking = unique(paths).filter((path) => statOf(join(root, path)) && !statOf(join(worktree, path)));
  return unique(lacking.map((path) => foldersOf(path).find((folder) => !statOf(join(worktree, folder))) ?? path));
}

async function aboutFiles(services: CheckServices, paths: readonly string[]): Promise<Diagnosis> {
  const uncommitted = await services.repo.uncommitted();
  const fresh = paths.filter((path) => uncommitted.some((file) => file === path || file.startsWith(`${path}/`)));
  if (fresh.length > 0)
    return { cause: "worktree", cure: `They need ${listed(fresh)}, which is not committed. Commit it` };
  const carry = JSON.stringify(unique([...(services.config.carry ?? (await services.workspace.carried())), ...paths]));
  const cure = `They need ${listed(paths)}, which gaffer did not copy from your checkout. Set "carry": ${carry} in .gaffer/config.json`;
  return { cause: "worktree", cure };
}

async function diagnose(
  services: CheckServices,
  around: Surroundings,
  suite: Suite,
  outcome: SuiteOutcome,
): Promise<Diagnosis | null> {
  const { trouble, sees, results, way } = outcome;
  if (way.length === 0) {
    const output = `gaffer knows no command that runs ${listed(
      suite.subjects.flatMap(({ tests }) => tests),
      3,
    )}.`;
    return { cause: "machine", output, cure: 'Name the command in "checks" in .gaffer/config.json' };
  }
  const red = results.filter(({ ok, counts }) => !ok || counts?.failed);
  const said = complaintsOf(red);
  const quote = (sign: RegExp) =>
    trouble?.output ?? oneLine(said.split("\n").find((line) => sign.test(line)) ?? "", 400);
  const paths = red.length > 0 ? await leftBehind(around, suite, outcome) : [];
  const built = paths.filter((path) => isBuildOutput(around.root, path, around.projects));
  if (built.length > 0) {
    const cure = `They import ${listed(built)}, which is built. Put the command that builds it first in "checks" in .gaffer/config.json, and theirs after it`;
    return { cause: "worktree", output: quote(MISSING_FILE), cure };
  }
  if (paths.length > 0) return { ...(await aboutFiles(services, paths)), output: quote(MISSING_FILE) };
  if (
    BUSY.test(said) &&
    (trouble ||
      red.some(({ tests }) =>
        tests.some(({ message = "" }) => /\b[1-9]\d{3,4}\b/.test(BUSY.test(message) ? message : "")),
      ))
  )
    return { cause: "worktree", output: quote(BUSY), cure: "Stop the program that holds that port" };
  if (sees === "copy") {
    const output = "They pass with every source file of the worktree broken, so they test another copy of the code.";
    const cure = `Set "setup" or "checks" in .gaffer/config.json to commands that install or run the code of the folder that they are in`;
    return { cause: "worktree", output, cure };
  }
  if (!trouble) return null;

  const failedInstall = installersOf(around.projects, suite)
    .map((project) => around.site.failedInstalls.get(keyOf(project)))
    .find(Boolean);
  const output = failedInstall ? failedInstall.slice(-1500) : undefined;
  const lacks = suite.subjects.find((project) => project.lacks)?.lacks;
  if (lacks) return { cause: "machine", output, cure: `${lacks.problem} ${lacks.cure}` };
  if (failedInstall) {
    const cure =
      'Mend that install, or install the dependencies in your checkout, from where gaffer copies them, or set "setup" in .gaffer/config.json';
    return { cause: "machine", output, cure };
  }
  if (results.some(({ ended }) => ended === "unstartable"))
    return { cause: "machine", cure: "Install what they start, and put it on PATH" };
  if (areAllSkipped(results))
    return { cause: "machine", cure: "Every test was skipped. Install or set what they wait for" };
  if (UNREACHABLE.test(trouble.output)) return { cause: "machine", cure: "Start what they connect to" };
  if (await lacksPackage(around, trouble.output))
    return {
      cause: "machine",
      cure: "Declare what they import in the project's manifest, or install it in your checkout",
    };
  return { cause: "code", cure: "Mend that and commit it, or give gaffer that as its goal: fix the tests" };
}

/** Null where a suite's tests ran, on the worktree's code, with all that they have in the user's checkout. */
export async function blindSpotOf(
  services: CheckServices,
  around: Surroundings,
  suite: Suite,
  outcome: SuiteOutcome,
): Promise<BlindSpot | null> {
  const diagnosis = await diagnose(services, around, suite, outcome);
  if (!diagnosis) return null;
  const { files = [], output = "" } = outcome.trouble ?? {};
  const owners = unique(files.flatMap((file) => projectsOf(around.projects, file)));
  const project = suite.project ?? (owners.length === 1 ? owners[0] : undefined);
  const stems = new Set((await around.files.files()).map(importNameOf));
  const unknown = [...output.matchAll(UNKNOWN_NAME)].flatMap(([, name = ""]) => (stems.has(name) ? [] : name));
  return {
    unknown: unique(unknown),
    project: project ? keyOf(project) : null,
    commands: outcome.way.map(({ command }) => command),
    files,
    ...diagnosis,
    output: diagnosis.output ?? output,
  };
}
