import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { isProvidedByGaffer, toolPrograms } from "../languages/projects/tools.js";
import type { Project } from "../languages/projects/types.js";
import { isVenv, VENV_BIN, venvIn } from "../languages/python/project/interpreter.js";
import { ifThere, moved, namesIn, textOf } from "../system/files.js";
import { type Env, NO_INHERITED_GIT } from "../system/git/command.js";
import { unique } from "../system/text.js";

const entriesOf = (name: string) => process.env[name]?.split(delimiter).filter(Boolean) ?? [];
const joined = (entries: readonly string[]) => unique(entries).join(delimiter) || undefined;

/** The same place in the worktree, for an absolute path into the user's checkout by whichever name. */
function counterpart(path: string | undefined, root: string, worktree: string): string | undefined {
  if (!path || !isAbsolute(path) || moved(path, worktree, "")) return undefined;
  return moved(path, root, worktree) ?? moved(ifThere(() => realpathSync.native(path)) ?? path, root, worktree);
}

/** Cargo goes by the times of files, so a folder that it shares with other checkouts would serve their code. */
const sharesCargoTarget = () =>
  Boolean(process.env.CARGO_TARGET_DIR ?? process.env.CARGO_BUILD_TARGET_DIR) ||
  /^\s*target-dir\b/m.test(textOf(join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "config.toml")) ?? "");

/** What makes commands in a worktree use its code and its dependencies, and not those of the user's checkout. */
export function environmentFor(root: string, worktree: string, projects: readonly Project[]): Env {
  const here = (path: string | undefined) => counterpart(path, root, worktree);
  const active = here(process.env.VIRTUAL_ENV);
  const folders = ["", ...projects.map(({ folder }) => folder)];
  const venv =
    active && isVenv(active) ? active : folders.map((folder) => venvIn(join(worktree, folder))).find(Boolean);
  const tools = projects.flatMap(({ dependencies }) => dependencies?.tool ?? []).filter(isProvidedByGaffer);
  const rust = projects.find(({ language }) => language === "Rust");
  const path = entriesOf("PATH").flatMap((entry) => {
    const own = here(entry);
    if (!own) return [entry];
    // Tools in an ignored folder that was not carried are still needed.
    return existsSync(own) ? [own] : [own, entry];
  });
  const editable = venv ? [] : outsidePythons().flatMap(editableFolders);
  return {
    ...NO_INHERITED_GIT,
    PWD: worktree,
    ...Object.fromEntries(tools.flatMap(({ env = {} }) => Object.entries(env))),
    PATH: joined([...(venv ? [join(venv, VENV_BIN)] : []), ...tools.map(toolPrograms), ...path]),
    NODE_PATH: joined(entriesOf("NODE_PATH").map((entry) => here(entry) ?? entry)),
    PYTHONPATH: joined([
      ...entriesOf("PYTHONPATH").map((entry) => here(entry) ?? entry),
      ...editable.flatMap((folder) => here(folder) ?? []),
    ]),
    ...(venv && { VIRTUAL_ENV: venv, PYTHONHOME: undefined }),
    ...(rust && sharesCargoTarget() && { CARGO_TARGET_DIR: join(worktree, rust.folder, "target") }),
    ...(process.env.UV_PROJECT_ENVIRONMENT && { UV_PROJECT_ENVIRONMENT: venv ?? join(worktree, ".venv") }),
  };
}

/** The prefixes of the Pythons that a check may start: the active one, those on PATH, and `pip install --user`. */
function outsidePythons(): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX, HOME } = process.env;
  const onPath = entriesOf("PATH").map((entry) => dirname(entry));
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
