// What tox's default environment installs and runs. gaffer does that itself, once, in the worktree's own venv.
import * as z from "zod";
import { inFolder } from "../../../system/folders.js";
import { type SimpleCommand, simpleCommands } from "../../../system/shell/parse.js";
import { readToml, type Tree } from "../../projects/tree.js";

export interface Tox {
  file: string;
  deps: string[];
  extras: string[];
  groups: string[];
  /** `NAME=value`. */
  assigns: string[];
  commands: SimpleCommand[];
}

const words = z.array(z.string().catch("")).catch([]);
const environmentSchema = z.object({
  deps: words,
  extras: words,
  dependency_groups: words,
  set_env: z.record(z.string(), z.string().catch("{")).catch({}),
  commands: z.array(z.array(z.string().catch("{}"))).catch([]),
});
const toxSchema = z.object({ env_run_base: environmentSchema.optional(), legacy_tox_ini: z.string().optional() });
const pyprojectSchema = z.object({ tool: z.object({ tox: toxSchema }) });

/** The lines of a key of an INI section. */
export function iniValue(text: string, section: string, key: string): string[] {
  const body = text
    .replaceAll("\r", "")
    .split(/^(?=\[)/m)
    .find((part) => part.startsWith(`[${section}]`));
  const value = new RegExp(`^(?:${key}) *[=:](.*(?:\\n(?:[ \\t#].*)?$)*)`, "m").exec(body ?? "")?.[1] ?? "";
  const lines = value.replace(/\\\n/g, " ").split("\n");
  return lines.map((line) => line.replace(/(^|\s)#.*|^\s*;.*/, "").trim()).filter(Boolean);
}

function fromIni(file: string, text: string): Tox {
  const lines = (key: string) =>
    iniValue(text, "testenv", key)
      // A line for some environments only holds here unless it is one that they leave out.
      .flatMap((line) => (/^[\w.,{}-]+(, [\w.,{}-]+)*: /.test(line) ? [] : line.replace(/^![\w!-]+: /, "")))
      .map((line) => line.replace(/\{tox_?(inidir|root)\}/g, ".").replace(/\{posargs:?([^{}]*)\}/g, "$1"));
  const list = (key: string) => lines(key).flatMap((line) => line.split(/[\s,]+/));
  return {
    file,
    deps: lines("deps"),
    extras: list("extras"),
    groups: list("dependency_groups"),
    assigns: lines("set_?env").map((line) => line.replace(/ *= */, "=")),
    commands: lines("commands").flatMap(simpleCommands),
  };
}

export async function readTox(tree: Tree, folder: string): Promise<Tox | undefined> {
  const [ini, toml, pyproject] = ["tox.ini", "tox.toml", "pyproject.toml"].map((name) => inFolder(folder, name));
  if (!ini || !toml || !pyproject) return undefined;
  if (tree.has(ini)) return fromIni(ini, await tree.read(ini));
  const file = tree.has(toml) ? toml : pyproject;
  const tox = tree.has(toml)
    ? await readToml(tree, file, toxSchema)
    : (await readToml(tree, file, pyprojectSchema))?.tool.tox;
  if (tox?.legacy_tox_ini) return fromIni(file, tox.legacy_tox_ini.replace(/^ +(?=\[|\w+ *=( |$))/gm, ""));
  if (!tox?.env_run_base) return undefined;
  const { deps, extras, dependency_groups: groups, set_env: variables, commands } = tox.env_run_base;
  return {
    ...{ file, deps, extras, groups },
    assigns: Object.entries(variables).map((pair) => pair.join("=")),
    commands: commands.map(([program = "", ...args]) => ({ program, args, assigns: [] })),
  };
}
