import { simpleCommands } from "../../core/checks/command.js";
import { matcher } from "../../core/paths.js";
import type { Snapshot } from "../../core/snapshot.js";
import { type PackageJson, readPackageJson } from "./manifests.js";

/** For tests, types, lint and build, the script names in order of preference. */
const KINDS = [
  ["test", "test:ci", "test:run", "test:unit", "tests"],
  ["typecheck", "type-check", "check-types", "check:types", "test:types", "types", "tsc"],
  ["lint", "lint:check", "lint:ci"],
  ["build"],
];
const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const NO_CHECK =
  /no test specified|--(watch(All)?|fix|write|apply(-unsafe)?|update-?[sS]napshots?|ui)(?![\w-]|[= ]false)|\b(tsc|mocha|rollup|webpack)\b[^&|;]* -w\b|\b(jest|vitest)\b[^&|;]* -u\b|\b(nodemon|vitest (watch|dev)|cypress open)\b/;

type Scripts = PackageJson["scripts"];

/** A script and every script that running it runs. */
function reachedFrom(name: string, scripts: Scripts, reached = new Set<string>()): Set<string> {
  if (reached.has(name) || !Object.hasOwn(scripts, name)) return reached;
  reached.add(name);
  const named = simpleCommands(scripts[name] ?? "").flatMap(({ program, args }) =>
    /^(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all2?|concurrently)$/.test(program) ? args : [],
  );
  const isCalled = matcher(named.map((word) => word.replace(/^(npm|pnpm|yarn):/, "")).filter((word) => word !== "."));
  for (const next of [`pre${name}`, `post${name}`, ...Object.keys(scripts).filter(isCalled)])
    reachedFrom(next, scripts, reached);
  return reached;
}

function checkScripts(scripts: Scripts): string[] {
  const bodies = (name: string) => [...reachedFrom(name, scripts)].map((each) => scripts[each] ?? "");
  const steps = (name: string) =>
    bodies(name).flatMap((body) => simpleCommands(body).map(({ program, args }) => [program, ...args].join(" ")));
  const doesSomething = (name: string) => steps(name).some((step) => !/^(echo|exit|true|:)( |$)/.test(step));
  const isCheck = (name: string) => doesSomething(name) && !bodies(name).some((body) => NO_CHECK.test(body));
  const callsScript = (step: string) =>
    Object.hasOwn(scripts, /^(?:npm|pnpm|yarn|bun) (?:run )?(\S+)$/.exec(step)?.[1] ?? "");
  const done = new Set<string>();
  return KINDS.flatMap((names) => {
    const name = names.find(isCheck);
    if (!name || steps(name).every((step) => done.has(step) || callsScript(step))) return [];
    for (const step of steps(name)) done.add(step);
    return [name];
  });
}

/** The checks of a JavaScript project, as its own package manager runs them. */
export async function nodeChecks(files: Snapshot, has: (path: string) => boolean): Promise<string[]> {
  const manifest = await readPackageJson(files);
  if (!manifest) return [];
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(manifest.packageManager ?? "")?.[1];
  const manager = declared ?? Object.entries(LOCKFILES).find(([lockfile]) => has(lockfile))?.[1] ?? "npm";
  const names = checkScripts(manifest.scripts);
  const checks = names.map((name) =>
    name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`,
  );
  if (names.some((name) => KINDS[0]?.includes(name))) return checks;
  return [
    ...(await workspaceTests(files, manager, Boolean(manifest.workspaces) || has("pnpm-workspace.yaml"))),
    ...checks,
  ];
}

async function workspaceTests(files: Snapshot, manager: string, hasWorkspaces: boolean): Promise<string[]> {
  if (!hasWorkspaces || (manager !== "npm" && manager !== "pnpm")) return [];
  const paths = (await files.files()).filter((path) => /^([^/]+\/){1,2}package\.json$/.test(path));
  const manifests = await Promise.all(paths.map((path) => readPackageJson(files, path)));
  const tested = manifests.flatMap((manifest) => (manifest?.scripts.test ? [manifest.scripts] : []));
  if (tested.length === 0 || !tested.every((scripts) => checkScripts(scripts).includes("test"))) return [];
  return [manager === "npm" ? "npm test --workspaces --if-present" : "pnpm --recursive --no-bail test"];
}
