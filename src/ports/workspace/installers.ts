import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Env } from "../git/command.js";
import { foldersOf, isFixture } from "../git/staging.js";
import { VENV_BIN, venvIn } from "./environment.js";
import { namesIn, textOf } from "./files.js";
import { type Digest, NODE_FILES, PYTHON_FILES } from "./manifests.js";

export interface Install {
  command: string[];
  env?: Env;
}

/** A folder with a lockfile. */
export interface Project {
  folder: string;
  /** Differs when its dependencies do. */
  digest: string;
  /** Null where there is no safe place to install to. */
  install(folder: string): Install | null;
}

interface Installer {
  lockfile: RegExp;
  install: Project["install"];
}

// Hard links into a shared store would let a write in the worktree change the user's own packages.
export const NO_HARD_LINKS: Env = {
  npm_config_package_import_method: "clone-or-copy",
  pnpm_config_package_import_method: "clone-or-copy",
  YARN_NM_MODE: "classic",
  UV_LINK_MODE: process.platform === "darwin" ? "clone" : "copy",
};

const fixed = (line: string, env?: Env) => () => ({ command: line.split(" "), env });

const NODE: Installer[] = [
  {
    lockfile: /^pnpm-lock\.yaml$/,
    install: fixed("pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false"),
  },
  { lockfile: /^yarn\.lock$/, install: fixed("yarn install", { YARN_ENABLE_IMMUTABLE_INSTALLS: "false" }) },
  { lockfile: /^bun\.lockb?$/, install: fixed("bun install --backend=copyfile") },
  { lockfile: /^(package-lock|npm-shrinkwrap)\.json$/, install: fixed("npm install --no-save --no-audit --no-fund") },
];

const REQUIREMENTS = /^((dev|tests?)[-_])?requirements([-_.](dev|tests?))?\.txt$/;

const PYTHON: Installer[] = [
  {
    lockfile: /^uv\.lock$/,
    install(folder) {
      const venv = venvIn(folder) ?? join(folder, ".venv");
      // Inexact, to keep the extras that the user had installed.
      return { command: ["uv", "sync", "--inexact"], env: { UV_PROJECT_ENVIRONMENT: venv, VIRTUAL_ENV: venv } };
    },
  },
  {
    lockfile: /^poetry\.lock$/,
    install: (folder) => ({
      command: ["poetry", "install", "--no-interaction"],
      env: {
        POETRY_VIRTUALENVS_CREATE: "true",
        POETRY_VIRTUALENVS_IN_PROJECT: "true",
        VIRTUAL_ENV: venvIn(folder),
        CONDA_PREFIX: undefined,
      },
    }),
  },
  {
    lockfile: REQUIREMENTS,
    install(folder) {
      const venv = venvIn(folder);
      if (!venv) return null;
      const python = join(venv, VENV_BIN, "python");
      const files = namesIn(folder).flatMap((name) => (REQUIREMENTS.test(name) ? ["-r", name] : []));
      const byUv = /^uv =/m.test(textOf(join(venv, "pyvenv.cfg")) ?? "") && !existsSync(join(venv, VENV_BIN, "pip"));
      return {
        command: [
          ...(byUv ? ["uv", "pip", "install", "--python", python] : [python, "-m", "pip", "install"]),
          ...files,
        ],
        env: { PIP_USER: "0", PIP_TARGET: undefined, PIP_PREFIX: undefined, PIP_NO_INPUT: "1" },
      };
    },
  },
];

const ECOSYSTEMS = [
  { name: "node", files: NODE_FILES, installers: NODE },
  { name: "python", files: PYTHON_FILES, installers: PYTHON },
];

const folderOf = (path: string) => foldersOf(path).at(-1) ?? "";

/** Each manifest belongs to the nearest lockfile of its kind above it. */
export function projectsOf(manifests: ReadonlyMap<string, Digest>): Map<string, Project> {
  const projects = new Map<string, Project>();
  for (const { name, files, installers } of ECOSYSTEMS) {
    const paths = [...manifests.keys()].filter((path) => files.test(path) && !isFixture(path)).sort();
    for (const { lockfile, install } of installers.toReversed()) {
      for (const folder of paths.filter((path) => lockfile.test(posix.basename(path))).map(folderOf)) {
        projects.set(`${name}:${folder}`, { folder, digest: "", install });
      }
    }
    for (const path of paths) {
      const above = ["", ...foldersOf(path)].map((folder) => projects.get(`${name}:${folder}`));
      const [project, digest] = [above.findLast(Boolean), manifests.get(path)?.dependencies];
      if (project && digest) project.digest += `${path}:${digest}\n`;
    }
  }
  return projects;
}
