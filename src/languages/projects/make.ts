// A Makefile's target knows the project's flags and variables, so it goes before the command that it runs.

import { inFolder } from "../../system/folders.js";
import { type Makefile, reachedBy, readMakefile, recipeOf, TEST_TARGETS } from "./makefile.js";
import { runIn, type Tree } from "./tree.js";
import type { Guess, Project } from "./types.js";

/** For a guessed command, what a recipe says when it runs the same. */
const SAME: [command: RegExp, recipe: RegExp][] = [
  [/\b(npm|pnpm|yarn|bun) (run )?test/, /\b(npm|pnpm|yarn|bun) (run )?test|\b(jest|vitest|mocha)\b|node .*--test/],
  [/ (pytest|unittest|manage\.py test)/, /\b(py\.?test|unittest|manage\.py test|tox|nox)\b/i],
  [/\bgo test/, /\bgo[)}]? ?test/i],
  [/\bcargo test/, /\bcargo[)}]? (test|nextest)/i],
  [/mvn|gradle/, /mvn|gradle/i],
  [/\bmypy/, /\bmypy\b/i],
  [/\bruff/, /\bruff\b/i],
  [/\bgo vet/, /\bgo[)}]? vet/i],
  [/ run lint/, /\b(npm|pnpm|yarn|bun) (run )?lint/],
];
const CHANGES_FILES =
  /--(fix|write|watch)(?![\w-])|\b(gofmt|goimports|gofumpt)\b.* -w\b|\b(black|isort|ruff format|cargo fmt|go fmt)\b(?!.*--(check|diff))/;
/** It installs on the user's machine, or runs where gaffer cannot see which code it gets. */
const LEAVES_WORKTREE =
  /\b(sudo|docker|podman|brew|apt(-get)?|curl|wget|pre-commit|tox|nox)\b|\b(go|cargo|pipx?3?|tool|gem|mvnw?\b.*) install\b|\bnpm .*(-g|--global)\b/;

const runsSame = (recipe: string, guesses: readonly Guess[]) =>
  SAME.some(([is, runs]) => runs.test(recipe) && guesses.some(({ command }) => is.test(command)));

function targetOf(makefile: Makefile, folder: string, names: readonly string[]) {
  const name = names.find((each) => makefile.targets.has(each));
  const recipe = name ? recipeOf(makefile, name) : "";
  if (!name || CHANGES_FILES.test(recipe)) return undefined;
  const guess = { command: runIn(folder, `make ${name}`), why: inFolder(folder, "Makefile"), isChain: true };
  return { name, recipe, guess, isSafe: !LEAVES_WORKTREE.test(recipe) };
}

/** Puts a folder's targets among its projects' checks. Those that belong to none make a project of their own. */
export async function withMake(tree: Tree, folder: string, projects: readonly Project[]): Promise<Project[]> {
  const makefile = await readMakefile(tree, folder);
  if (!makefile) return [...projects];
  const test = targetOf(makefile, folder, TEST_TARGETS);
  const inTest = test ? reachedBy(makefile, test.name) : new Set();
  const isAlone = projects.every(({ ways, linters }) => ways.length + linters.length === 0);
  const others = ["typecheck", "lint", ...(isAlone ? ["build"] : [])]
    .flatMap((name) => targetOf(makefile, folder, [name]) ?? [])
    .filter(({ name, isSafe }) => isSafe && !inTest.has(name));
  const isTestOf = ({ ways }: Project) => test !== undefined && runsSame(test.recipe, ways.flat());

  const adjusted = projects.map((project): Project => {
    const linters = project.linters.map((guesses) => [
      ...others.filter(({ recipe }) => runsSame(recipe, guesses)).map(({ guess }) => guess),
      ...guesses,
    ]);
    if (!test?.isSafe || !isTestOf(project)) return { ...project, linters };
    // A Python recipe tends to name an environment of its own, so the command that was taken from it goes first.
    const ways = project.ways.toSpliced(project.language === "Python" ? 1 : 0, 0, [test.guess]);
    return { ...project, ways, linters };
  });
  const taken = new Set(adjusted.flatMap(({ linters }) => linters.flat()));
  const linters = others.flatMap(({ guess }) => (taken.has(guess) ? [] : [[guess]]));
  const isOwn = test && !projects.some(isTestOf) && (test.isSafe || projects.every(({ ways }) => ways.length === 0));
  if (!isOwn && linters.length === 0) return adjusted;
  const own = { language: "Make", folder, why: inFolder(folder, "Makefile"), extensions: /$^/, seesOwnCode: true };
  return [{ ...own, tests: [], sources: [], ways: isOwn ? [[test.guess]] : [], linters }, ...adjusted];
}
