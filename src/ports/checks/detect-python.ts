import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../core/snapshot.js";
import { unique } from "../../core/text.js";
import { WINDOWS } from "../process/table.js";
import { findProgram } from "../process/which.js";

const CONFIGS = ["pyproject.toml", "setup.cfg", "tox.ini"];
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const NOT_OURS = /(^|\/)(node_modules|vendor|third_party|fixtures|testdata|examples?)\//;

export const venvPrograms = (root: string): string => join(root, ".venv", WINDOWS ? "Scripts" : "bin");

/** A program that pipx, uv or Homebrew installed is no module of the Python on PATH. */
function standsAlone(name: string): boolean {
  const program = findProgram(name);
  return program !== null && /[\\/](pipx|uv[\\/]tools|Cellar)[\\/]/.test(realpathSync(program));
}

function unittestCommands(python: string, tests: readonly string[], has: (path: string) => boolean): string[] {
  // Discovery only enters packages, so it must start in the nearest folder that is none.
  const starts = tests.map((path) => {
    const folders = path.split("/").slice(0, -1);
    while (folders.length > 0 && has(`${folders.join("/")}/__init__.py`)) folders.pop();
    const pattern = /(^|\/)test[^/]*$/.test(path) ? "" : ' -p "*_test.py"';
    return (folders.length > 0 ? ` -s ${folders.join("/")}` : "") + pattern;
  });
  const safe = unique(starts).filter((start) => /^( -s [\p{L}\p{N}_./-]+)?( -p .*)?$/u.test(start));
  return safe.slice(0, 5).map((start) => `${python} -m unittest${start && ` discover${start}`}`);
}

/** The checks of a Python project. A linter counts only where it is both configured and installed. */
export async function pythonChecks(files: Snapshot, has: (path: string) => boolean, root: string): Promise<string[]> {
  const paths = (await files.files()).filter((path) => path.endsWith(".py") && !NOT_OURS.test(path));
  if (paths.length === 0) return [];
  const inVenv = (name: string) => findProgram(join(venvPrograms(root), name)) !== null;
  const installed = (name: string) => inVenv(name) || findProgram(name) !== null;
  const python = inVenv("python") || WINDOWS || !findProgram("python3") ? "python" : "python3";
  const pytest = !inVenv("python") && standsAlone("pytest") ? "pytest" : `${python} -m pytest`;
  const config = (await Promise.all(CONFIGS.map((name) => files.read(name)))).join("\n");
  const tests = paths.filter((path) => TEST_FILE.test(path));
  const checks: string[] = [];

  const wantsPytest =
    has("pytest.ini") || /\bpytest\b/.test(config) || paths.some((path) => /(^|\/)conftest\.py$/.test(path));
  const samples = (await Promise.all(tests.slice(0, 20).map((path) => files.read(path)))).map((text) => text ?? "");
  const needsPytest = samples.some((text) => /^(import pytest|from pytest|(async )?def test)/m.test(text));
  if (tests.length > 0 && has("manage.py") && !wantsPytest) checks.push(`${python} manage.py test`);
  else if (needsPytest || (wantsPytest && tests.length > 0)) checks.push(pytest);
  else if (samples.some((text) => /unittest|TestCase/.test(text))) checks.push(...unittestCommands(python, tests, has));
  else if (samples.some((text) => /^class Test/m.test(text))) checks.push(pytest);

  const mypyConfig = config + ((await files.read("mypy.ini")) ?? (await files.read(".mypy.ini")) ?? "");
  if (/^\[(tool\.)?mypy\]/m.test(mypyConfig) && installed("mypy")) {
    checks.push(/^\[(tool\.)?mypy\][^[]*^(files|packages|modules) *=/m.test(mypyConfig) ? "mypy" : "mypy .");
  }
  if ((has("ruff.toml") || has(".ruff.toml") || /^\[tool\.ruff/m.test(config)) && installed("ruff")) {
    checks.push("ruff check --no-fix .");
  }
  return checks;
}
