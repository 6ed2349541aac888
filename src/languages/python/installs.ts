import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn, textOf } from "../../system/files.js";
import { type Environment, pathList, pathsIn } from "../../system/process/environment.js";
import { unique } from "../../system/text.js";
import type { Installs, WorktreePlace } from "../language.js";
import { caches } from "./caches.js";
import { isVenv, VENV_BIN, venvIn } from "./project/interpreter.js";

const PYTHON_MODULE = /\.(pyi?|so|pyd|dylib)$/;
const PYTHON_EXTENSION = /\.(cpython-[^/]+|abi3)\.so$|\.pyd$/;
// Poetry's RECORD has absolute paths, which the next install deletes.
const NAMES_ITS_PLACE =
  /\/site-packages\/([^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py|[^/]+\.dist-info\/(direct_url\.json|RECORD))$/;
const LONGEST_SHEBANG = 127;
const MANIFESTS = ["pyproject.toml", "setup.py", "requirements.txt"];

function environment({ worktree, projects, here }: WorktreePlace): Environment {
  const active = here(process.env.VIRTUAL_ENV);
  const folders = ["", ...projects.map(({ folder }) => folder)];
  const venv =
    active && isVenv(active) ? active : folders.map((folder) => venvIn(join(worktree, folder))).find(Boolean);
  const editable = venv ? [] : outsidePythons().flatMap(editableFolders);
  return {
    PYTHONPATH: pathList([...pathsIn("PYTHONPATH").map((entry) => here(entry) ?? entry), ...editable.map(here)]),
    ...(venv && { PATH: join(venv, VENV_BIN), VIRTUAL_ENV: venv, PYTHONHOME: undefined }),
    ...(process.env.UV_PROJECT_ENVIRONMENT && { UV_PROJECT_ENVIRONMENT: venv ?? join(worktree, ".venv") }),
  };
}

/** The prefixes of the Pythons that a check may start: the active one, those on PATH, and `pip install --user`. */
function outsidePythons(): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX, HOME } = process.env;
  const onPath = pathsIn("PATH").map((entry) => dirname(entry));
  return unique([VIRTUAL_ENV, CONDA_PREFIX, ...onPath, HOME && join(HOME, ".local")].flatMap((prefix) => prefix || []));
}

/** The folders from which editable installs under this prefix import. */
function editableFolders(prefix: string): string[] {
  const versions = namesIn(join(prefix, "lib")).filter((name) => /^(python|pypy)\d/.test(name));
  const sites = [
    join(prefix, "Lib", "site-packages"),
    ...versions.flatMap((name) => ["site-packages", "dist-packages"].map((site) => join(prefix, "lib", name, site))),
  ];
  return sites.flatMap((site) =>
    namesIn(site).flatMap((name) => {
      const read = () => textOf(join(site, name)) ?? "";
      if (name.endsWith(".pth")) return read().split(/\r?\n/);
      if (!/^_.*editable.*\.py$/.test(name)) return [];
      // A finder maps each package's name to its folder or file.
      return [...read().matchAll(/['"]([\w.]+)['"][:,] ['"]((?:\/|\w:)[^'"]+)['"]/g)].map(
        ([, module = "", place = ""]) =>
          join(place.replaceAll("\\\\", "\\").replace(/[/\\]__init__\.py$/, ""), ...module.split(".").map(() => "..")),
      );
    }),
  );
}

const withoutComments = (text: string) =>
  text
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean)
    .join("\n");

const DEPENDENCY_TABLE = /dependenc|scripts$|entry-points|^build-system$|^tool\.uv\b|^tool\.poetry\.(source|extras)/;

function pyprojectDependencies(text: string): string {
  let table = "";
  let key = "";
  const lines = withoutComments(text)
    .split("\n")
    .filter((line) => {
      const header = /^\[\[?([\w."' -]+)\]\]?$/.exec(line)?.[1];
      table = header ?? table;
      key = header ? "" : (/^([\w.-]+)\s*=/.exec(line)?.[1] ?? key);
      return DEPENDENCY_TABLE.test(table) || (table === "project" && /dependencies|^requires-python$/.test(key));
    });
  return lines.join("\n");
}

export const installs: Installs = {
  caches,
  isInstall: isVenv,
  isNeeded: (root, path) =>
    /(^|\/)(\.?venv|[^/]+\.egg-info)$/.test(path) ||
    PYTHON_EXTENSION.test(path) ||
    (PYTHON_MODULE.test(path) && existsSync(join(root, path, "..", "__init__.py"))),
  namesItsPlace: (folder, path, source) =>
    NAMES_ITS_PLACE.test(folder + path) || (/^\/(bin|Scripts)\/[^/]+$/.test(path) && isVenv(source)),
  relocatedScript(text, relocate) {
    const [shebang, program = "", rest = ""] = /^#!(\S*python[\w.]*)(.*)/.exec(text) ?? [];
    const python = relocate(program);
    if (!shebang || python === program || (!/\s/.test(python) && python.length < LONGEST_SHEBANG)) return undefined;
    // The kernel cannot start such a path. This is how pip writes it: a command to sh, and a string to Python.
    return `#!/bin/sh\n'''exec' "${python}"${rest} "$0" "$@"\n' '''${relocate(text.slice(shebang.length))}`;
  },
  dependenciesIn(name, text) {
    if (name === "pyproject.toml") return pyprojectDependencies(text);
    if (name === "uv.lock") return text.replace(/^version = .*\n(?=source = \{ (editable|virtual) )/gm, "");
    return name.endsWith(".txt") ? withoutComments(text) : undefined;
  },
  environment,
  programs: {
    folder: join(".venv", VENV_BIN),
    manifests: ["pyproject.toml", "requirements.txt", "requirements-dev.txt"],
    providedWith: { uv: ["uv.lock"], poetry: ["poetry.lock"], python: MANIFESTS, pytest: MANIFESTS },
  },
};
