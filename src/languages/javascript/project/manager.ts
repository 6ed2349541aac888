// Which package manager a JavaScript project uses, and how it installs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inFolder } from "../../../system/folders.js";
import type { Tree } from "../../projects/tree.js";
import type { Dependencies, InstallStep, Tool } from "../../projects/types.js";
import type { PackageJson } from "./manifest.js";

export const NODE_MAJOR = Number.parseInt(process.versions.node, 10);

const LOCKFILES = {
  "pnpm-lock.yaml": "pnpm",
  "pnpm-workspace.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
};
export const LOCKFILE_NAMES = Object.keys(LOCKFILES);

export interface Manager {
  name: string;
  isBerry: boolean;
  why: string;
  tool?: Tool;
}

const fromNpm = (name: string, spec: string): Tool => ({
  ...{ name, from: "npm", spec, programs: join("node_modules", ".bin") },
  steps: async (folder) => [{ command: ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", spec] }],
});

function pnpmTool(version: string | undefined, lockfile: string): Tool {
  const format = Number(/^lockfileVersion: ['"]?(\d+)/.exec(lockfile)?.[1]);
  // pnpm 11 needs Node 22, and writes the same lockfile as pnpm 10.
  if (Number.parseInt(version ?? "", 10) >= 11 && NODE_MAJOR < 22) {
    const env = { npm_config_manage_package_manager_versions: "false" };
    return { ...fromNpm("pnpm", "pnpm@10"), isPinned: true, env };
  }
  return fromNpm("pnpm", `pnpm@${version ?? (format < 6 ? 7 : format < 9 ? 8 : 10)}`);
}

export async function managerOf(tree: Tree, folder: string, manifest: PackageJson): Promise<Manager> {
  const read = (name: string) => tree.read(inFolder(folder, name));
  const [, declared, version] = /^(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+)?/.exec(manifest.packageManager ?? "") ?? [];
  const locks = Object.entries(LOCKFILES).filter(([file]) => tree.has(inFolder(folder, file)));
  const isUsed = ([, name]: [string, string]) =>
    declared ? name === declared : tree.recipes.some(({ program }) => program === name);
  const [lockfile = "package.json", locked = "npm"] = locks.find(isUsed) ?? (declared ? [] : locks[0]) ?? [];
  const name = declared ?? locked;
  const manager = { name, isBerry: false, why: inFolder(folder, lockfile) };
  if (name === "pnpm") return { ...manager, tool: pnpmTool(version, await read("pnpm-lock.yaml")) };
  if (name === "bun") return { ...manager, tool: fromNpm(name, `bun@${version ?? 1}`) };
  if (name !== "yarn") return manager;
  const isBerry = version ? !version.startsWith("1.") : tree.has(inFolder(folder, ".yarnrc.yml"));
  // Yarn 1 hands over to a release that the repo holds, and refuses any other later one.
  const isPinned = isBerry && !/^yarnPath:/m.test(await read(".yarnrc.yml"));
  const spec = isPinned ? `@yarnpkg/cli-dist@${version ?? 4}` : "yarn@1";
  return { ...manager, isBerry, tool: { ...fromNpm(name, spec), isPinned } };
}

/** Each takes a lockfile that lags behind its manifest, as it does once a worker has added a dependency. */
function installOf({ name, isBerry }: Manager, isLenient: boolean): InstallStep {
  const step = (usual: string, lenient: string) => ({
    command: `${usual}${isLenient ? ` ${lenient}` : ""}`.split(" "),
  });
  if (name === "pnpm") {
    const usual = "pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false";
    return step(usual, "--ignore-scripts --config.engine-strict=false");
  }
  if (name === "bun") return step("bun install --backend=copyfile", "--ignore-scripts");
  if (isBerry)
    return { ...step("yarn install", "--mode=skip-build"), env: { YARN_ENABLE_IMMUTABLE_INSTALLS: "false" } };
  // Two at once would spoil the cache that they share.
  if (name === "yarn") return step("yarn install --mutex network", "--ignore-scripts --ignore-engines");
  return step(
    "npm install --no-save --no-audit --no-fund",
    "--ignore-scripts --legacy-peer-deps --engine-strict=false",
  );
}

const INSTALLS_HOOKS = /^\s*(npx )?(husky|simple-git-hooks|lefthook)[\w ./-]*(\|\| *(true|exit 0))?\s*$/;
const INPUT =
  /(^|\/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|[^/]+\.(patch|prisma|gyp))$|(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/;

/** `files` are those of the project and its workspace's packages, and `manifests` theirs. */
export function dependenciesOf(
  manager: Manager,
  manifests: readonly PackageJson[],
  files: readonly string[],
): Dependencies {
  const places = ["node_modules", ".pnp.cjs"];
  const declares = ({ dependencies, devDependencies }: PackageJson) =>
    Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  const isBare = manifests.length === 1 && !manifests.some(declares);
  const hooks = manifests.flatMap(({ scripts }) => [scripts.install, scripts.postinstall, scripts.prepare]);
  const isNative = files.some((path) => path.endsWith("binding.gyp"));
  return {
    how: { command: installOf(manager, false).command.slice(0, 2).join(" "), why: manager.why },
    inputs: files.filter((path) => INPUT.test(path) || (isNative && /\.(c|cc|cpp|h|hpp)$/.test(path))),
    generates: hooks.some((script) => script && !INSTALLS_HOOKS.test(script)),
    places,
    isBare,
    isMet: (folder) => isBare || places.some((place) => existsSync(join(folder, place))),
    async steps(level) {
      const step = installOf(manager, level === "lenient");
      // With NODE_ENV=production, the tests' own dependencies would be left out.
      return level === "full" ? null : [{ ...step, env: { ...step.env, NODE_ENV: undefined } }];
    },
    tool: manager.tool,
  };
}
