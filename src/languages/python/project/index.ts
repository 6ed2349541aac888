import { realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { inFolder, isUnder } from "../../../system/folders.js";
import { matcher } from "../../../system/paths.js";
import { WINDOWS } from "../../../system/process/table.js";
import { findProgram } from "../../../system/process/which.js";
import { unique } from "../../../system/text.js";
import {
  type Code,
  codeBy,
  commandLine,
  foldersWith,
  isAside,
  isMinor,
  nearest,
  runIn,
  type Tree,
} from "../../projects/tree.js";
import type { Guess, Project } from "../../projects/types.js";
import { ownCommands, ownWays, unittestCommands } from "./commands.js";
import { pythonDependencies } from "./install.js";
import { VENV_BIN, venvIn } from "./interpreter.js";
import { type PythonManifest, readManifest } from "./manifest.js";
import { readTox } from "./tox.js";

const extensions = /\.pyi?$/;
const TEST_FILE = /(^|\/)(test_?[^/]*|[^/]*_tests?)\.py$/;
const CONFIGS = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"];
const SAMPLES = 20;

interface Place extends Code {
  folder: string;
  manifest: PythonManifest;
  /** Files that are named as tests and hold none yet, as a new Django app's do. */
  stubs: string[];
  /** The uv workspace whose venv it shares. */
  top: string | null;
}

/** A program that pipx, uv or Homebrew installed is no module of the Python on PATH. */
function standsAlone(name: string): boolean {
  const program = findProgram(name);
  return program !== null && /[\\/](pipx|uv[\\/]tools|Cellar)[\\/]/.test(realpathSync(program));
}

async function placesOf(tree: Tree): Promise<Place[]> {
  const folders = foldersWith(tree, /^(pyproject\.toml|setup\.py)$/);
  for (const folder of foldersWith(tree, /^(requirements[\w.-]*\.txt|Pipfile|manage\.py|tox\.ini)$/)) {
    if (!folders.some((above) => isUnder(`${folder}/`, above)) && !isAside(`${folder}/`) && !isMinor(`${folder}/`))
      folders.push(folder);
  }
  const all = unique(["", ...folders]);
  const codeIn = codeBy(tree, all, extensions, /(^|\/)(setup|noxfile|manage)\.py$/);
  const defining = new Set(await tree.grep(["def test", "class Test", "TestCase)", "doctest"]));
  const places: Place[] = [];
  for (const folder of all) {
    const { tests, sources } = codeIn(folder);
    const manifest = await readManifest(tree, folder);
    const isMemberOf = (above: Place) =>
      matcher(above.manifest.members.map((glob) => inFolder(above.folder, glob)))(folder);
    if (tests.length + sources.length + manifest.members.length === 0) continue;
    const top = places.find(isMemberOf)?.folder ?? null;
    const isTest = (path: string) =>
      TEST_FILE.test(path) &&
      defining.has(path) &&
      !isAside(posix.relative(folder, path).replace(/(^|\/)[\w-]*test(s|ing)?\//g, "$1"));
    places.push({
      folder,
      manifest,
      top,
      sources,
      tests: tests.filter(isTest),
      stubs: tests.filter((path) => TEST_FILE.test(path) && !defining.has(path)),
    });
  }
  return places;
}

async function projectOf(tree: Tree, place: Place, all: readonly Place[]): Promise<Project> {
  const { folder, manifest, sources, top } = place;
  const tests = [...place.tests, ...place.stubs];
  const has = (name: string) => tree.has(inFolder(folder, name));
  const read = (name: string) => tree.read(inFolder(folder, name));
  const folders = new Set(all.map((each) => each.folder));
  const installed = new Set(all.filter((each) => each === place || each.top === folder).map((each) => each.folder));
  const files = tree.files.filter((path) => installed.has(nearest(folders, path) ?? "/"));
  const config = (await Promise.all(CONFIGS.map(read))).join("\n");
  const samples = await Promise.all(tests.slice(0, SAMPLES).map((path) => tree.read(path)));
  const anySample = (pattern: RegExp) => samples.some((text) => pattern.test(text));
  const tox = await readTox(tree, folder);
  const own = tests.length > 0 ? ownCommands(tree, folder, tox) : [];
  const manage = files
    .map((path) => posix.relative(folder, path))
    .find((path) => /^(?!tests?\/)([^/]+\/)?manage\.py$/.test(path));

  const wantsPytest =
    has("pytest.ini") || /\bpytest\b/.test(config) || files.some((path) => /(^|\/)conftest\.py$/.test(path));
  const needsPytest = anySample(/^(import pytest|from pytest|(async )?def test|class Test\w*(\(object\))?:)/m);
  const isDjango = manage !== undefined && !wantsPytest && !needsPytest;
  const isUnittest = !wantsPytest && !needsPytest && anySample(/unittest|TestCase/);
  const usesPytest =
    (tests.length > 0 && !isDjango && !isUnittest) ||
    own.some(({ command }) => /pytest/.test([command.program, ...command.args].join()));
  const jobs = unique(
    tree.recipes.filter((recipe) => own.some(({ command }) => command === recipe)).map(({ job }) => job),
  );
  const dependencies = pythonDependencies(tree, { folder, manifest, tox, files, jobs: jobs.join("\n"), usesPytest });

  const home = join(tree.root, top ?? folder);
  const hasVenv = top !== null || venvIn(home) !== undefined || !dependencies.isMet(home);
  // With one venv in the repo, the worktree has it on PATH.
  const isOneOfMany =
    hasVenv &&
    unique(all.filter((each) => !isAside(`${each.folder}/`)).map((each) => each.top ?? each.folder)).length > 1;
  const venv = posix.join(posix.relative(folder, top ?? folder), posix.basename(venvIn(home) ?? ".venv"));
  const prefix = isOneOfMany && !WINDOWS ? `PATH="$PWD/${venv}/bin:$PATH" ` : "";
  const python = prefix + (hasVenv || WINDOWS || !findProgram("python3") ? "python" : "python3");
  const others = all.filter(
    (each) =>
      each.folder !== folder && !installed.has(each.folder) && isUnder(each.folder, folder) && each.tests.length > 0,
  );
  const ignores = /^testpaths\b/m.test(config)
    ? []
    : others.map((each) => `--ignore=${posix.relative(folder, each.folder)}`);
  const pytest = !hasVenv && standsAlone("pytest") ? "pytest" : `${python} -m pytest`;
  const why =
    ["pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "manage.py"]
      .filter(has)
      .map((name) => inFolder(folder, name))[0] ??
    tests[0] ??
    sources[0] ??
    "";

  const guess = (command: string, reason: string): Guess => ({ command: runIn(folder, command), why: reason });
  const inside = tests.map((path) => posix.relative(folder, path));
  // With a manifest of static files, no page renders until they have been collected.
  const needsStatic =
    isDjango &&
    (await tree.grep(["ManifestStaticFilesStorage"])).some((path) => files.includes(path) && extensions.test(path));
  const collects = needsStatic ? `${python} ${commandLine([manage, "collectstatic", "--noinput"])} && ` : "";
  const ways = [
    ...ownWays(tree, folder, own, python, ignores).map(({ command, why }) => [guess(command, why)]),
    isDjango
      ? [
          guess(
            `${collects}${python} ${commandLine([manage, "test", ...(manage.includes("/") ? [posix.dirname(manage)] : [])])}`,
            inFolder(folder, manage),
          ),
        ]
      : [],
    isUnittest && !isDjango
      ? unittestCommands(python, inside, has).map((command) => guess(command, "its tests use unittest"))
      : [],
    usesPytest ? [guess(`${pytest} ${commandLine(ignores)}`.trim(), "its tests are pytest's")] : [],
  ].filter((way) => way.length > 0 && tests.length > 0);

  const declared = [...manifest.groups.values()].flat().join(" ");
  const isInstalled = (name: string) =>
    findProgram(join(venvIn(home) ?? home, VENV_BIN, name)) !== null ||
    (dependencies.isMet(home) ? findProgram(name) !== null : declared.includes(name));
  const mypyConfig = config + (await read("mypy.ini")) + (await read(".mypy.ini"));
  const linters: Guess[][] = [];
  if (/^\[(tool\.)?mypy\]/m.test(mypyConfig) && isInstalled("mypy")) {
    const command = /^\[(tool\.)?mypy\][^[]*^(files|packages|modules) *=/m.test(mypyConfig) ? "mypy" : "mypy .";
    linters.push([guess(prefix + command, "mypy is configured")]);
  }
  if ((has("ruff.toml") || has(".ruff.toml") || /^\[tool\.ruff/m.test(config)) && isInstalled("ruff"))
    linters.push([guess(`${prefix}ruff check --no-fix .`, "Ruff is configured")]);

  const topLevel = sources.map((path) => /^(?:src\/|lib\/)?(\w+)(?:\/|\.py$)/.exec(posix.relative(folder, path))?.[1]);
  return {
    ...{ language: "Python", folder, why, extensions, tests: place.tests, sources, ways, linters },
    dependencies: top === null ? dependencies : undefined,
    isMember: top !== null,
    // A recipe tends to name an environment of its own, so the command that was taken from it goes first.
    prefersOwnWay: true,
    seesOwnCode: false,
    poison: 'raise RuntimeError("gaffer probe")',
    importNames: unique(topLevel.flatMap((name) => name ?? [])),
  };
}

export async function pythonProjects(tree: Tree): Promise<Project[]> {
  if (!tree.files.some((path) => path.endsWith(".py"))) return [];
  const places = await placesOf(tree);
  const projects: Project[] = [];
  for (const place of places) projects.push(await projectOf(tree, place, places));
  return projects;
}
