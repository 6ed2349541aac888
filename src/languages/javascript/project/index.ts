import { posix } from "node:path";
import { folderOf, inFolder } from "../../../system/folders.js";
import { matcher } from "../../../system/paths.js";
import { oneLine, unique } from "../../../system/text.js";
import { type Code, codeBy, foldersWith, isAside, nearest, runIn, type Tree } from "../../projects/tree.js";
import type { Guess, Project } from "../../projects/types.js";
import { dependenciesOf, LOCKFILE_NAMES, type Manager, managerOf, NODE_MAJOR } from "./manager.js";
import { buildScriptOf, type PackageJson, readPackageJson } from "./manifest.js";
import { Scripts } from "./scripts.js";

const extensions = /\.([cm]?[jt]sx?|vue|svelte)$/;
const TEST_SCRIPTS = ["test", "test:ci", "test:run", "test:unit", "tests", "unit", "spec"];
const LINT_SCRIPTS = [
  ["typecheck", "type-check", "check-types", "check:types", "test:types", "types:check", "types", "tsc"],
  ["lint", "lint:check", "lint:ci"],
];
const RUNNERS = { vitest: "vitest run", jest: "jest", mocha: "mocha", ava: "ava", tap: "tap" };
const OUTPUTS = ["dist", "build", "out", "lib", "es", "esm", "cjs", ".next"];
const VARIANT = /watch|cov|update|debug|e2e|integration|browser|ui|bench|fuzz|perf/;
const SAMPLES = 30;

interface Package extends Code {
  folder: string;
  manifest: PackageJson;
  /** The workspace that installs it, or itself. */
  top: Package | null;
}

async function membersOf(tree: Tree, { folder, manifest }: Package): Promise<(path: string) => boolean> {
  const listed = /^packages:((?:\n[ #-].*|\n)*)/m.exec(
    (await tree.read(inFolder(folder, "pnpm-workspace.yaml"))).replaceAll("\r", ""),
  )?.[1];
  const fromPnpm = [...(listed ?? "").matchAll(/^ *- *['"]?([^'"#\s]+)/gm)].map(([, glob = ""]) => glob);
  const globs = [...manifest.workspaces, ...fromPnpm];
  const within = (wanted: string[]) => matcher(wanted.map((glob) => inFolder(folder, `${glob}/package.json`)));
  const isIn = within(globs.filter((glob) => !glob.startsWith("!")));
  const isOut = within(globs.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])));
  return (member) => isIn(`${member}/package.json`) && !isOut(`${member}/package.json`);
}

async function packagesOf(tree: Tree): Promise<Package[]> {
  const found: Omit<Package, keyof Code>[] = [];
  for (const folder of foldersWith(tree, /^package\.json$/)) {
    const manifest = await readPackageJson(tree, inFolder(folder, "package.json"));
    // One that only says `"type": "module"` is part of the package above it.
    const isMarker = folder && manifest && !manifest.name && Object.keys({ ...manifest.scripts }).length === 0;
    if (manifest && !isMarker) found.push({ folder, manifest, top: null });
  }
  const codeIn = codeBy(
    tree,
    found.map(({ folder }) => folder),
    extensions,
  );
  const packages = found.map((each): Package => ({ ...each, ...codeIn(each.folder) }));
  for (const top of packages) {
    const isMember = top.top ? () => false : await membersOf(tree, top);
    for (const member of packages) if (member !== top && !member.top && isMember(member.folder)) member.top = top;
  }
  return packages;
}

/** The test scripts that CI runs, for a package that has none of the usual names. */
function namedByCi(tree: Tree, folder: string, scripts: Scripts): string[] {
  const named = tree.recipes.flatMap(({ folder: place, program, args }) =>
    place === folder && /^(npm|pnpm|yarn|bun)$/.test(program) ? (args.find((arg) => !/^(-|run$)/.test(arg)) ?? []) : [],
  );
  return named.filter((name) => scripts.commands(name).some(tree.looksLikeTests));
}

/** The scripts that together run a package's tests. */
function testScripts(tree: Tree, { folder, manifest }: Package, scripts: Scripts, hasMembers: boolean): string[][] {
  const isOwn = (name: string) => scripts.commands(name).length > 0 && !(hasMembers && scripts.fansOut(name));
  const usual = TEST_SCRIPTS.filter(isOwn).toSorted((a, b) => Number(scripts.isCheck(b)) - Number(scripts.isCheck(a)));
  if (usual.length > 0) return usual.slice(0, 2).map((name) => [name]);
  const byCi = namedByCi(tree, folder, scripts);
  const named =
    byCi.length > 0 ? byCi : Object.keys(manifest.scripts).filter((name) => /^test/.test(name) && !VARIANT.test(name));
  const parts = unique(named).filter((name) => isOwn(name) && !scripts.needsBrowser(name));
  return [parts.filter((name) => !parts.some((other) => other !== name && scripts.reached(other).has(name)))];
}

async function waysOf(tree: Tree, own: Package, scripts: Scripts, hasMembers: boolean): Promise<Guess[][]> {
  const { folder, manifest, tests } = own;
  const file = inFolder(folder, "package.json");
  const way = (commands: string[], why: string, isChain = false): Guess[] =>
    commands.map((command) => ({ command: runIn(folder, command), why, isChain }));
  const split = (name: string) => way(scripts.steps(name), `a step of the "${name}" script of ${file}`);
  const isChain = (name: string) => scripts.steps(name).length > 1;
  const whole = (name: string) =>
    scripts.isCheck(name) ? way([scripts.run(name)], `the "${name}" script of ${file}`, isChain(name)) : split(name);
  const ways = testScripts(tree, own, scripts, hasMembers)
    .flatMap((names) => [names.flatMap(whole), names.some(isChain) ? names.flatMap(split) : []])
    .filter((steps) => steps.length > 0);
  const named = tests.filter(tree.isNamedAsTest);
  if (ways.length > 0 || named.length === 0 || own.top) return ways;

  const runner = Object.entries(RUNNERS).find(([name]) => name in manifest.devDependencies)?.[1];
  if (runner) return [way([scripts.exec(runner)], `the devDependencies of ${file}`)];
  const isNodeTest = /\bnode:test\b/.test(await tree.read(named[0] ?? ""));
  return isNodeTest ? [way(["node --test"], `${named[0]} imports node:test`)] : [];
}

/** Whether a test imports a source file by its path. */
async function importsByPath(tree: Tree, { tests, sources }: Code): Promise<boolean> {
  const stem = (path: string) => path.replace(extensions, "").replace(/(^|\/)index$|\/$/, "") || ".";
  const isSource = (name: string) =>
    sources.some((path) => (name === "." || path.startsWith(name)) && stem(path) === name);
  for (const test of tests.slice(0, SAMPLES)) {
    const paths = (await tree.read(test)).matchAll(/(?:from |require\(|import[ (])['"](\.[^'"]*)['"]/g);
    if ([...paths].some(([, path = ""]) => isSource(stem(posix.join(folderOf(test), path))))) return true;
  }
  return false;
}

async function lacksOf(tree: Tree, { folder, manifest }: Package): Promise<Project["lacks"]> {
  const pinned = await Promise.all(
    [".nvmrc", ".node-version"]
      .map((name) => inFolder(folder, name))
      .map(async (file) => [file, await tree.read(file)]),
  );
  for (const [file, range = ""] of [[inFolder(folder, "package.json"), manifest.engines.node], ...pinned]) {
    const oldest = Math.min(...[...range.matchAll(/(?<![\d.]|<=? ?)\d+/g)].map(Number));
    if (!Number.isFinite(oldest) || oldest <= NODE_MAJOR) continue;
    const problem = `${file} asks for Node ${oneLine(range, 40)}, and this is Node ${process.versions.node}.`;
    return { problem, cure: `Put Node ${oldest} or later first on PATH` };
  }
  return undefined;
}

async function projectOf(tree: Tree, own: Package, all: readonly Package[], manager: Manager): Promise<Project> {
  const { folder, manifest, tests, sources, top } = own;
  const why = inFolder(folder, "package.json");
  const scripts = new Scripts(manifest.scripts, manager.name, tree.looksLikeTests, manager.isBerry);
  const members = all.filter((each) => each.top === own);
  const ways = await waysOf(tree, own, scripts, members.length > 0);
  const guess = (name: string) => ({
    command: runIn(folder, scripts.run(name)),
    why: `the "${name}" script of ${why}`,
  });

  const first = Object.keys(manifest.scripts).find((name) => guess(name).command === ways[0]?.[0]?.command);
  const done = new Set(first && ways[0]?.length === 1 ? scripts.commands(first) : []);
  const isNew = (name: string) => scripts.isCheck(name) && scripts.commands(name).some((command) => !done.has(command));
  // A workspace's own scripts speak for its packages.
  const isLeftToTop = (names: readonly string[]) => names.some((name) => top?.manifest.scripts[name]);
  const buildName = buildScriptOf(manifest);
  const isBuilt = buildName && isNew(buildName) && !(top && (buildScriptOf(top.manifest) || !isImported(own, all)));
  const hasBuild = buildName ? scripts.isCheck(buildName) : Boolean(top && buildScriptOf(top.manifest));
  const linters = LINT_SCRIPTS.flatMap((names) => {
    const name = isLeftToTop(names) ? undefined : names.find((each) => scripts.isCheck(each));
    if (!name || !isNew(name)) return [];
    for (const command of scripts.commands(name)) done.add(command);
    return [[guess(name)]];
  });

  const folders = new Set(all.map((each) => each.folder));
  const installed = new Set([own, ...members].map((each) => each.folder));
  const files = top ? [] : tree.files.filter((path) => installed.has(nearest(folders, path) ?? "/"));
  const manifests = [own, ...members].map((each) => each.manifest);
  const code = {
    tests: [...tests, ...members.flatMap((member) => member.tests)],
    sources: [...sources, ...members.flatMap((member) => member.sources)],
  };
  return {
    ...{ language: "JavaScript", folder, why, extensions, tests, sources, ways, linters },
    supplements: Object.keys(manifest.scripts)
      .filter((name) => /^(test|unit|spec)/.test(name) && !VARIANT.test(name) && scripts.isCheck(name))
      .filter(
        (name) => !scripts.needsBrowser(name) && !scripts.fansOut(name) && !(first && scripts.reached(first).has(name)),
      )
      .map(guess),
    build: isBuilt ? guess(buildName) : undefined,
    outputs: hasBuild ? OUTPUTS.map((name) => inFolder(folder, name)) : [],
    dependencies: top ? undefined : dependenciesOf(manager, manifests, files),
    isMember: folder !== "",
    isInWorkspace: top !== null,
    seesOwnCode: await importsByPath(tree, code),
    poison: 'throw new Error("gaffer probe");',
    importNames: manifest.name ? [manifest.name] : [],
    lacks: await lacksOf(tree, top ?? own),
  };
}

const dependsOn = ({ manifest }: Package, { manifest: { name = "" } }: Package) =>
  name in manifest.dependencies || name in manifest.devDependencies;

const isImported = (own: Package, all: readonly Package[]) =>
  own.tests.length > 0 || all.some((other) => dependsOn(other, own));

/** A package comes after those that it depends on, so that they are built first. */
function inBuildOrder(packages: readonly Package[]): Package[] {
  const [seen, ordered] = [new Set<Package>(), [] as Package[]];
  const visit = (own: Package) => {
    if (seen.has(own)) return;
    seen.add(own);
    for (const other of packages) if (own.top && other.top === own.top && dependsOn(own, other)) visit(other);
    ordered.push(own);
  };
  packages.forEach(visit);
  return ordered;
}

export async function javascriptProjects(tree: Tree): Promise<Project[]> {
  const packages = await packagesOf(tree);
  const projects: Project[] = [];
  const managers = new Map<Package, Manager>();
  for (const own of inBuildOrder(packages)) {
    const top = own.top ?? own;
    const isLocked = LOCKFILE_NAMES.some((name) => tree.has(inFolder(own.folder, name)));
    const isBare = Object.keys(own.manifest.scripts).length === 0 && own.tests.length === 0;
    // A package that another only installs, or one of its examples, is nothing to check by itself.
    if (
      (own.top && isAside(`${own.folder}/`) && own.tests.length === 0) ||
      (own.folder && !own.top && !isLocked && isBare)
    )
      continue;
    const manager = managers.get(top) ?? (await managerOf(tree, top.folder, top.manifest));
    managers.set(top, manager);
    projects.push(await projectOf(tree, own, packages, manager));
  }
  return projects;
}
