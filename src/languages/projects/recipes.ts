// The commands that a project runs itself, in its task runners and its CI. They say how it is meant to be tested.
import { parse as parseYaml } from "yaml";
import { folderOf, inFolder } from "../../system/folders.js";
import { isRecord } from "../../system/json.js";
import { leavesRepo, normalisePath } from "../../system/paths.js";
import { type SimpleCommand, simpleCommands } from "../../system/shell/parse.js";
import { parseMakefile, recipeOf, TEST_TARGETS } from "./makefile.js";
import { isForeign, type Tree } from "./tree.js";
import type { Recipe } from "./types.js";

interface Script {
  text: string;
  folder: string;
}

const CI_FILE = /^(\.github\/workflows\/[^/]+|\.gitlab-ci|\.circleci\/config|\.travis|azure-pipelines)\.ya?ml$/;
const NOT_FOR_TESTS = /release|publish|deploy|docs|bench|fuzz|e2e|integration|nightly|codeql|downstream/i;
const SCRIPT_KEYS = new Set(["run", "script", "command", "cmd", "cmds", "install", "before_script"]);
const LARGEST_YAML = 200_000;
const MOST_FILES = 60;

function yamlOf(text: string): Record<string, unknown> {
  try {
    const value: unknown = text.length <= LARGEST_YAML && parseYaml(text, { logLevel: "silent", merge: true });
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

/** The shell text in a job of any CI service, or in a task of a Taskfile. */
function scriptsIn(node: unknown, folder: string, isScript = false): Script[] {
  if (typeof node === "string") return isScript ? [{ text: node, folder }] : [];
  if (Array.isArray(node)) return node.flatMap((item) => scriptsIn(item, folder, isScript));
  if (!isRecord(node)) return [];
  const here = workingFolder(node) ?? folder;
  return Object.entries(node).flatMap(([key, value]) => scriptsIn(value, here, SCRIPT_KEYS.has(key)));
}

function workingFolder(node: Record<string, unknown>): string | undefined {
  const defaults = isRecord(node.defaults) && isRecord(node.defaults.run) ? node.defaults.run : {};
  const folder = node["working-directory"] ?? defaults["working-directory"];
  return typeof folder === "string" ? folder : undefined;
}

function jobsIn(file: string, text: string): Script[][] {
  const folder = folderOf(file);
  if (CI_FILE.test(file)) {
    const yaml = yamlOf(text);
    const jobs = file === ".travis.yml" ? { test: yaml } : isRecord(yaml.jobs) ? yaml.jobs : yaml;
    const wanted = Object.entries(jobs).filter(([name]) => !NOT_FOR_TESTS.test(name));
    return wanted.map(([, job]) => scriptsIn(job, workingFolder(yaml) ?? ""));
  }
  if (/Taskfile/.test(file)) {
    const { tasks } = yamlOf(text);
    return [scriptsIn(isRecord(tasks) ? tasks.test : null, folder, true)];
  }
  if (/justfile$/i.test(file))
    return [[{ text: /^@?tests?\b[^\n]*:.*((?:\n[ \t].*)*)/m.exec(text)?.[1] ?? "", folder }]];
  const makefile = parseMakefile(text);
  const target = TEST_TARGETS.find((name) => makefile.targets.has(name));
  return [[{ text: target ? recipeOf(makefile, target) : "", folder }]];
}

/** What a template fills in becomes `$X`, so that it stays within one word. */
const linesOf = (text: string): string =>
  text
    .replace(/\\\r?\n/g, " ")
    .replace(/\$?\{\{.*?\}\}/g, "$X")
    .replace(/^\s*[@+-]+/gm, "");

async function commandsOf(tree: Pick<Tree, "read">, { text, folder }: Script, follow = true) {
  const commands: (SimpleCommand & { folder: string })[] = [];
  for (const command of simpleCommands(linesOf(text))) {
    const here = normalisePath(`${folder || "."}/${command.folder}`);
    if (leavesRepo(here)) continue;
    const place = here === "." ? "" : here;
    commands.push({ ...command, folder: place });
    const script = [command.program, ...command.args].find((word) =>
      /(^|\/)[\w-]*(tests?[\w-]*\.sh|scripts\/test)$/.test(word),
    );
    const inner = follow && script && (await tree.read(normalisePath(inFolder(place, script))));
    if (inner) commands.push(...(await commandsOf(tree, { text: inner, folder: place }, false)));
  }
  return commands;
}

/** Task runners come first: CI often adds what only its own machines have. */
export async function recipesOf(tree: Pick<Tree, "files" | "read">): Promise<Recipe[]> {
  const isRunner = (path: string) => /(^|\/)((GNU)?[Mm]akefile|\.?[Jj]ustfile|Taskfile\.ya?ml)$/.test(path);
  const runners = tree.files.filter((path) => isRunner(path) && !isForeign(path)).sort((a, b) => a.length - b.length);
  const ci = tree.files.filter((path) => CI_FILE.test(path) && (!NOT_FOR_TESTS.test(path) || /test|ci\b/.test(path)));
  const recipes: Recipe[] = [];
  for (const file of [...runners.slice(0, MOST_FILES), ...ci.slice(0, MOST_FILES)]) {
    for (const scripts of jobsIn(file, await tree.read(file))) {
      const job = scripts.map(({ text }) => text).join("\n");
      for (const script of scripts)
        for (const command of await commandsOf(tree, script)) recipes.push({ ...command, file, job });
    }
  }
  return recipes;
}

export const isCiFile = (path: string): boolean => CI_FILE.test(path);

export const isLiteral = (word: string): boolean => !/[$`{}]/.test(word);

/** The words after the first place where a recipe names this program, however it is started. Null if it does not. */
export function argumentsOf({ program, args }: SimpleCommand, name: RegExp): string[] | null {
  const words = [program, ...args];
  const at = words.findIndex((word) => name.test(word.replace(/^.*[/}]/, "")));
  return at < 0 || words.slice(0, at).some((word) => /^(install|add|echo|docker.*|--with)$/.test(word))
    ? null
    : words.slice(at + 1);
}
