// Installs a Python project and what its tests need into a venv in the worktree: with uv, Poetry or pip.

import { existsSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { inFolder } from "../../../system/folders.js";
import { unique } from "../../../system/text.js";
import type { InstallLevel } from "../../projects/install-level.js";
import { isLiteral } from "../../projects/recipes.js";
import type { Tree } from "../../projects/tree.js";
import type { Dependencies, InstallStep, Tool } from "../../projects/types.js";
import { findPython, VENV_BIN, VENV_NAMES, venvIn } from "./interpreter.js";
import type { PythonManifest } from "./manifest.js";
import type { Tox } from "./tox.js";

export interface PythonProject {
  folder: string;
  manifest: PythonManifest;
  tox?: Tox;
  /** Its tracked files, with those of its workspace's members. */
  files: readonly string[];
  /** The text of the CI jobs and tasks that run its tests. */
  jobs: string;
  usesPytest: boolean;
}

interface Wanted {
  extras: string[];
  groups: string[];
  /** Requirements files, from the project's folder. */
  lists: string[];
  packages: string[];
}

const FOR_TESTS = /(^|[-_./])(tests?|testing|pytest|unit)([-_./]|$)/i;
const FOR_DEVELOPMENT = /(^|[-_./])(dev|develop|development|local|ci)([-_./]|$)/i;
const NOT_FOR_TESTS =
  /doc|lint|style|format|release|publish|bench|build|gpu|cuda|min|prod|deploy|typing|mypy|pre-commit/i;
const LIST = /^((tests?|requirements)\/)?[\w.-]*requirements[\w.-]*\.txt$|^requirements\/[\w.-]+\.txt$/;
const MAIN_LIST = /^requirements(\.txt|\/(base|common|main|default|runtime)\.txt)$/;
const MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|Pipfile|tox\.(ini|toml))$/;
const NATIVE = /\.(c|cc|cpp|h|hpp|pyx|pxd|rs)$|(^|\/)(Cargo\.(toml|lock)|meson\.build|CMakeLists\.txt)$/;
/** pip writes to the venv alone, whatever the user's own settings say. */
const PIP_ENV = { PIP_USER: "0", PIP_TARGET: undefined, PIP_PREFIX: undefined, PIP_DISABLE_PIP_VERSION_CHECK: "1" };

const listsOf = ({ folder, files }: PythonProject) =>
  files.map((path) => posix.relative(folder, path)).filter((path) => LIST.test(path));

/** What the project's own test jobs install, and whatever is named for tests. Failing those, for development. */
function wantedBy(project: PythonProject, isFull: boolean): Wanted {
  const { manifest, tox, jobs } = project;
  const said = `${jobs}\n${tox?.deps.join("\n") ?? ""}`;
  const named = (pattern: RegExp) => [...said.matchAll(pattern)].flatMap(([, list = ""]) => list.split(/[,\s]+/));
  const known = { extras: manifest.extras, groups: [...manifest.groups.keys()], lists: listsOf(project) };
  const asked = {
    extras: [
      ...named(/(?:--extras?[= ]|-E |\.['"]?\[)['"]?([\w,-]+(?:, [\w,-]+)*)/g),
      ...(said.includes("--all-extras") ? known.extras : []),
      ...(tox?.extras ?? []),
      ...manifest.features,
    ],
    groups: [...named(/--(?:group|with)[= ]([\w,-]+)/g), ...(tox?.groups ?? [])],
    lists: named(/(?:-r|--requirement) ?(?:\.\/)?([\w./-]+\.txt)/g),
  };
  const hasTestSet = Object.values(known).some((names) => names.some((name) => FOR_TESTS.test(name)));
  const isWanted = (name: string) =>
    !NOT_FOR_TESTS.test(name) && (isFull || FOR_TESTS.test(name) || (!hasTestSet && FOR_DEVELOPMENT.test(name)));
  const pick = (kind: keyof typeof known) =>
    unique(known[kind].filter((name) => asked[kind].includes(name) || isWanted(name) || MAIN_LIST.test(name)));
  const packages = (tox?.deps ?? []).filter((line) => /^\w/.test(line) && isLiteral(line) && !/^poetry\b/.test(line));
  return { extras: pick("extras"), groups: pick("groups"), lists: pick("lists"), packages };
}

function withPip({ manifest, usesPytest }: PythonProject, wanted: Wanted, python: string): string[][] {
  const { extras, groups, lists, packages } = wanted;
  const itself = manifest.isPackage
    ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
    : manifest.dependencies;
  const others = [...groups.flatMap((name) => manifest.groups.get(name) ?? []), ...packages].filter((line) =>
    /^\w/.test(line),
  );
  // Lists go by themselves, since one with hashes takes no other requirement, and before the project, which they may name.
  return [...lists.map((path) => ["-r", path]), [...itself, ...others, ...(usesPytest ? ["pytest"] : [])]]
    .filter((args) => args.length > 0)
    .map((args) => [python, "-m", "pip", "install", "--no-input", ...args]);
}

export function pythonDependencies(tree: Tree, project: PythonProject): Dependencies {
  const { folder, manifest, files, usesPytest } = project;
  const has = (name: string) => tree.has(inFolder(folder, name));
  const manager = has("uv.lock") ? "uv" : has("poetry.lock") ? "poetry" : "pip";
  const lists = listsOf(project);
  const native = manifest.isPackage ? files.filter((path) => NATIVE.test(path)) : [];
  const declares = manifest.isPackage || lists.length + manifest.dependencies.length + manifest.groups.size > 0;

  async function steps(level: Exclude<InstallLevel, "none">, place: string): Promise<InstallStep[] | null> {
    const wanted = wantedBy(project, level === "full");
    if (level === "full" && JSON.stringify(wanted) === JSON.stringify(wantedBy(project, false))) return null;
    const present = venvIn(place);
    const venv = present ?? join(place, ".venv");
    const python = join(venv, VENV_BIN, "python");
    const found = present ? python : await findPython(manifest.python);
    const flagged = (flag: string, names: readonly string[]) => names.flatMap((name) => [flag, name]);
    const groups = wanted.groups.filter((name) => manifest.lockedGroups.includes(name));
    const lock = await tree.read(inFolder(folder, `${manager}.lock`));
    const lacksPytest = usesPytest && lock !== "" && !/^name = "pytest"/m.test(lock);
    const env = { ...PIP_ENV, VIRTUAL_ENV: venv, UV_PROJECT_ENVIRONMENT: venv, CONDA_PREFIX: undefined };
    const commands: string[][] = [];

    if (manager === "uv" && level !== "lenient") {
      // Inexact, to keep what the user had installed besides. With no Python that fits, uv fetches one.
      const sync = ["uv", "sync", "--inexact", ...(found ? ["--python", found] : [])];
      if (manifest.members.length > 0) sync.push("--all-packages");
      if (native.length > 0 && manifest.name) sync.push("--reinstall-package", manifest.name);
      commands.push([...sync, ...flagged("--extra", wanted.extras), ...flagged("--group", groups)]);
      if (lacksPytest) commands.push(["uv", "pip", "install", "--python", python, "pytest"]);
      return commands.map((command) => ({ command, env }));
    }
    if (!present) commands.push([found ?? (await findPython()) ?? "python3", "-m", "venv", venv]);
    else if (!existsSync(join(venv, VENV_BIN, "pip"))) commands.push([python, "-m", "ensurepip"]);
    if (manager === "poetry" && level !== "lenient") {
      const flags = [...flagged("--extras", wanted.extras), ...flagged("--with", groups)];
      commands.push(["poetry", "install", "--no-interaction", ...flags]);
      if (lacksPytest) commands.push([python, "-m", "pip", "install", "pytest"]);
    } else if (manager === "pip" && level === "lenient") {
      const forTests = (names: string[]) => names.filter((name) => FOR_TESTS.test(name) || MAIN_LIST.test(name));
      const least = { extras: forTests(wanted.extras), groups: forTests(wanted.groups), lists: forTests(wanted.lists) };
      commands.push(...withPip(project, { ...least, packages: [] }, python));
    } else commands.push(...withPip(project, wanted, python));
    return commands.map((command) => ({ command, env }));
  }

  const { extras, groups, lists: used } = wantedBy(project, false);
  const sets = [...extras.map((name) => `extra ${name}`), ...groups.map((name) => `group ${name}`)];
  const verb = { uv: "uv sync", poetry: "poetry install", pip: "pip install" }[manager];
  const source =
    manager === "pip" ? [...used, "pyproject.toml", "setup.py", "Pipfile"].filter(has) : [`${manager}.lock`];
  // An environment that the user has activated is theirs to vouch for. Conda's base is active by itself.
  const isActive =
    Boolean(process.env.VIRTUAL_ENV) || /./.test(process.env.CONDA_DEFAULT_ENV?.replace(/^base$/, "") ?? "");
  return {
    how: {
      command: sets.length > 0 ? `${verb}, with ${sets.join(", ")}` : verb,
      why: source.map((name) => inFolder(folder, name)).join(", "),
    },
    inputs: [...files.filter((path) => MANIFEST.test(path)), ...lists.map((path) => inFolder(folder, path)), ...native],
    places: VENV_NAMES.slice(0, 3),
    isBare: !declares,
    isMet: (place) => !declares || isActive || venvIn(place) !== undefined,
    steps,
    tool: manager === "pip" ? undefined : fromPyPI(manager),
  };
}

/** Its program is copied out of its venv, whose own folder would bring its Python along. */
function fromPyPI(name: string): Tool {
  async function steps(folder: string): Promise<InstallStep[]> {
    const python = join(folder, VENV_BIN, "python");
    const link = "import shutil, sys; shutil.copy(shutil.which(sys.argv[1], path=sys.argv[2]), sys.argv[3])";
    mkdirSync(join(folder, "programs"));
    return [
      { command: [(await findPython(">=3.10")) ?? (await findPython()) ?? "python3", "-m", "venv", folder] },
      { command: [python, "-m", "pip", "install", "--no-input", name], env: { PIP_USER: "0" } },
      { command: [python, "-c", link, name, join(folder, VENV_BIN), join(folder, "programs")] },
    ];
  }
  return { name, from: "PyPI", spec: name, programs: "programs", steps };
}
