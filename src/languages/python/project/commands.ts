// The commands that run a Python project's tests: its own, cut down to what runs anywhere, and the plain ones.
import { posix } from "node:path";
import { inFolder } from "../../../system/folders.js";
import { normalisePath } from "../../../system/paths.js";
import type { SimpleCommand } from "../../../system/shell/parse.js";
import { unique } from "../../../system/text.js";
import { argumentsOf, isCiFile, isLiteral } from "../../projects/recipes.js";
import { commandLine, quoted, type Tree } from "../../projects/tree.js";
import type { Guess } from "../../projects/types.js";
import type { Tox } from "./tox.js";

const PYTEST = /^(pytest|py\.test)$/;
/** The options that choose or configure tests, and take a value. Others are about reports, coverage or speed. */
const WITH_VALUE = /^(-[mkpco]|--(ignore(-glob)?|deselect|ds|dc|import-mode|doctest-glob|rootdir|asyncio-mode))$/;
const KEPT_FLAG = /^--(doctest-modules|benchmark-(skip|disable))$/;
const DROPS_VALUE = /^(-[nWr]|--(cov(-\w+)?|junit-?xml|basetemp|durations|maxfail|tb|timeout|color|dist))$/;
const SCRIPT = /^(manage|runtests|run_tests)\.py$|^django(-admin)?$/;
const CI_ONLY = /^(COV|GITHUB|PIP_|UV_|PYTHON(UNBUFFERED|DONTWRITE|DEVMODE|WARNINGS)|FORCE_COLOR|PY_COLORS|PATH=)/;

export interface Own {
  command: SimpleCommand;
  file: string;
}

function pytestArguments(args: readonly string[], exists: (path: string) => boolean) {
  const [options, paths]: [string[][], string[]] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const [word = "", next = ""] = args.slice(at);
    const takesNext = WITH_VALUE.test(word) || (DROPS_VALUE.test(word) && !next.startsWith("-"));
    if (takesNext) at++;
    if (!isLiteral(word) || (takesNext && !isLiteral(next))) continue;
    if (WITH_VALUE.test(word)) options.push([word, next]);
    else if (WITH_VALUE.test(word.replace(/=.*/s, "")) || KEPT_FLAG.test(word)) options.push([word]);
    else if (!word.startsWith("-") && exists(word)) paths.push(word);
  }
  return { options, paths };
}

function variables(assigns: readonly string[]): string {
  const kept = assigns.filter((pair) => /^\w+=/.test(pair) && isLiteral(pair) && !CI_ONLY.test(pair));
  return kept
    .map((pair) => {
      const [name, value] = [pair.slice(0, pair.indexOf("=")), quoted(pair.slice(pair.indexOf("=") + 1))];
      return `${name}=${value}${name === "PYTHONPATH" ? ':"$PYTHONPATH"' : ""} `;
    })
    .join("");
}

/** The commands of tox, the task runners and CI that run this folder's tests. */
export function ownCommands(tree: Tree, folder: string, tox: Tox | undefined): Own[] {
  const all = [
    ...(tox?.commands ?? []).map((command) => ({
      command: { ...command, assigns: tox?.assigns ?? [] },
      file: tox?.file ?? "",
    })),
    ...tree.recipes.flatMap((recipe) => (recipe.folder === folder ? { command: recipe, file: recipe.file } : [])),
  ];
  return all.filter(({ command }) => [PYTEST, SCRIPT, /^unittest$/].some((name) => argumentsOf(command, name)));
}

/** The project's own commands, the widest first. `python` starts Python, and `ignores` keeps pytest out of other projects. */
export function ownWays(tree: Tree, folder: string, own: readonly Own[], python: string, ignores: string[]): Guess[] {
  const exists = (word: string) => {
    const path = normalisePath(inFolder(folder, word));
    return tree.has(path) || tree.files.some((file) => file.startsWith(`${path}/`));
  };
  for (const { command, file } of own) {
    const guess = (words: string[]) => ({
      command: `${variables(command.assigns)}${python} ${commandLine(words)}`,
      why: file,
    });
    if (argumentsOf(command, PYTEST)) {
      // CI may run the tests in parts, and the worktree has to run them all.
      const parts = own.flatMap((other) => {
        const args = (other.file === file || isCiFile(file)) && argumentsOf(other.command, PYTEST);
        return args ? [pytestArguments(args, exists)] : [];
      });
      const paths = parts.some((part) => part.paths.length === 0)
        ? ignores
        : unique(parts.flatMap((part) => part.paths));
      const [{ options } = { options: [] }] = parts.toSorted((a, b) => a.options.length - b.options.length);
      const isShared = (option: string[]) =>
        parts.every((part) => part.options.some((other) => other.join() === option.join()));
      return [options.filter(isShared), options].map((chosen) => guess(["-m", "pytest", ...chosen.flat(), ...paths]));
    }
    const words = [command.program, ...command.args];
    const at = words.findIndex((word) => SCRIPT.test(posix.basename(word)) || word === "unittest");
    const [runner = "", ...args] = words.slice(at).filter(isLiteral);
    if (runner === "unittest") return [guess(["-m", runner, ...args])];
    if (/^django/.test(runner) && args[0] === "test") return [guess(["-m", "django", ...args])];
    if (exists(runner) && (args[0] === "test" || !runner.endsWith("manage.py"))) return [guess([runner, ...args])];
  }
  return [];
}

/** Discovery only enters packages, so it must start in the nearest folder that is none. Paths are from the project. */
export function unittestCommands(python: string, tests: readonly string[], has: (path: string) => boolean): string[] {
  const starts = tests.map((path) => {
    const folders = path.split("/").slice(0, -1);
    while (folders.length > 0 && has(`${folders.join("/")}/__init__.py`)) folders.pop();
    const pattern = /(^|\/)test[^/]*$/.test(path) ? "" : ' -p "*_test.py"';
    return (folders.length > 0 ? ` -s ${folders.join("/")}` : "") + pattern;
  });
  const safe = unique(starts).filter((start) => /^( -s [\p{L}\p{N}_./-]+)?( -p .*)?$/u.test(start));
  return safe.slice(0, 5).map((start) => `${python} -m unittest${start && ` discover${start}`}`);
}
