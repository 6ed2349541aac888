import { basename, join } from "node:path";
import type { Snapshot } from "../../system/git/snapshot.js";
import { isRecord } from "../../system/json.js";
import { pathList, pathsIn } from "../../system/process/environment.js";
import type { SimpleCommand } from "../../system/shell/parse.js";
import type { Installs } from "../language.js";
import { caches, pnpmStore } from "./caches.js";
import { readPackageJson } from "./project/manifest.js";

type Json = Record<string, unknown>;
const sorted = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

function fromJson(text: string, select: (json: Json) => Json): string {
  try {
    const json: unknown = JSON.parse(text);
    return isRecord(json) ? JSON.stringify(select(json), sorted) : text;
  } catch {
    return text;
  }
}

const DEPENDENCY_KEY = /ependencies|^(overrides|resolutions|workspaces|pnpm|packageManager|catalogs?)$/;

const packageDependencies = (manifest: Json): Json =>
  Object.fromEntries(
    Object.entries(manifest).filter(([key, value]) => DEPENDENCY_KEY.test(key) && JSON.stringify(value) !== "{}"),
  );

/** The project's own packages are left out: their versions change with every release. */
const lockedPackages = ({ packages, dependencies }: Json): Json =>
  isRecord(packages)
    ? Object.fromEntries(Object.entries(packages).filter(([path]) => path.includes("node_modules/")))
    : { dependencies };

async function missingScript(
  { program, args }: SimpleCommand,
  files: Snapshot,
  willCreate: (path: string) => boolean,
): Promise<string | null> {
  if (!/^(npm|pnpm|yarn)$/.test(program)) return null;
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const [verb, name] = own;
  const script = verb === "test" ? verb : /^run(-script)?$/.test(verb ?? "") ? name : undefined;
  if (!script || own.some((arg) => arg.startsWith("-")) || willCreate("package.json")) return null;
  // Yarn also runs the programs of dependencies by this word.
  if (program === "yarn" && script !== "test") return null;
  if (!(await files.files()).includes("package.json")) return "there is no package.json";
  const manifest = await readPackageJson(files);
  return !manifest || Object.hasOwn(manifest.scripts, script) ? null : `package.json has no script "${script}"`;
}

export const installs: Installs = {
  caches,
  isInstall: (folder) => basename(folder) === "node_modules",
  isNeeded: (_root, path) => /(^|\/)(\.pnp\.[^/]+|\.yarn(\/[^/]+)?)$/.test(path),
  namesItsPlace: (folder, path) =>
    /(^|\/)node_modules\/(\.bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/.test(folder + path),
  dependenciesIn(name, text) {
    if (name === "package.json") return fromJson(text, packageDependencies);
    return name === "package-lock.json" || name === "npm-shrinkwrap.json" ? fromJson(text, lockedPackages) : undefined;
  },
  environment: ({ here, projects }) => ({
    NODE_PATH: pathList(pathsIn("NODE_PATH").map((entry) => here(entry) ?? entry)),
    // In a sandbox pnpm cannot link to its store, takes it for another disk's, and would start one in the worktree.
    ...(projects.some(({ dependencies }) => dependencies?.tool?.name === "pnpm") && {
      npm_config_store_dir: pnpmStore(),
      pnpm_config_store_dir: pnpmStore(),
    }),
  }),
  programs: {
    folder: join("node_modules", ".bin"),
    manifests: ["package.json"],
    providedWith: { pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"], bun: ["bun.lock", "bun.lockb"] },
  },
  missingScript,
};
