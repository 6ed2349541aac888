import { join } from "node:path";
import { pathList } from "../../system/process/environment.js";
import { shellWord } from "../../system/shell/quote.js";
import type { Language } from "../language.js";
import { versionInToml } from "../projects/tree.js";
import { namedNodes } from "../symbols/syntax.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { installs } from "./installs.js";
import { pythonLibraries } from "./libraries.js";
import { pythonProjects } from "./project/index.js";
import { symbols } from "./symbols/index.js";

/** Outside all quotes, in front of a program that is named by its path: `PYTHONPATH=src .venv/bin/pytest`. */
const SETS_PATH = /(?<=^|^[^"'`]*[ ;&|(])PYTHONPATH=(?=\S+ +(\w+=\S* +)*[^\s=]*\/)/g;

export const python: Language = {
  extensions: /\.py$/,
  testFiles: {
    names: /(^|\/)(test_[^/]*|[^/]+_tests?|tests|conftest)\.py$/,
    // Within a package it is as likely to be a command of the product.
    looseNames: /^test\.py$/,
    doubtfulNames: /(?<!conftest)\.py$/,
    support: /^specs?\/.*\.py$/s,
    neverRun: /(^|\/)(setup|noxfile)\.py$/,
    found: { names: /(test|spec|check)[^/]*\.py$/i, inline: /^\s*>>> /m },
  },
  projects: {
    find: pythonProjects,
    manifests: { "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"], "setup.py": [] },
    dependencyFiles:
      /(^|\/)([\w.-]*requirements[\w.-]*\.txt|requirements\/[^/]+\.txt|Pipfile(\.lock)?|setup\.cfg|environment\.ya?ml)$/,
    recipes: [
      [/ (pytest|unittest|manage\.py test)/, /\b(py\.?test|unittest|manage\.py test|tox|nox)\b/i],
      [/\bmypy/, /\bmypy\b/i],
      [/\bruff/, /\bruff\b/i],
    ],
    rewrites: /\b(black|isort|ruff format)\b(?!.*--(check|diff))/,
    leavesWorktree: /\b(tox|nox|pipx?3? install)\b/,
  },
  commands: {
    runners: /^(pytest|py\.test|nose2|tox|nox)$/,
    takeVerb: /^(uv|poetry|pdm|hatch|pipenv|coverage)$/,
    interpreters: /^(python[\d.]*|py)$/,
    wrappers: /^uvx$/,
    linters: /\b(ruff|flake8|black|isort|mypy|pyright)\b/,
    styleLinters: /\b(ruff|flake8)\b/,
  },
  droppings: {
    files: /\.py[co]$|(^|\/)\.coverage(\.[^/]+\.\d+\.\w+)?$/,
    caches: /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.(hypothesis|tox|nox))$/,
    installs: [[/.\.egg-info$/], [/^\.?venv$/, ["pyvenv.cfg"]]],
  },
  installs,
  runners: {
    shims: ["python", "python3", "pytest"],
    variables: (env, assets) => ({
      // Python trusts its cache when an edit keeps a file's size and falls in the same second.
      PYTHONDONTWRITEBYTECODE: "1",
      PYTHONPATH: pathList([join(assets, "python"), env.PYTHONPATH]),
    }),
    command: (command, assets) =>
      command.replace(SETS_PATH, (start) => `${start}${shellWord(join(assets, "python"), process.platform)}:`),
    outerRun: /^PYTEST_(CURRENT_TEST|VERSION|XDIST_(WORKER\w*|TESTRUNUID))$/,
    startFiles: /^setup\.cfg$/,
    signs: {
      tally:
        /^=* ?(?:\d+ \w+, ){0,8}\d+ (?:passed|failed|skipped|errors?|warnings?|deselected|xfailed|xpassed) in [\d.]+ ?s/,
      coverage: /^TOTAL +[\d ]+ ([\d.]+)%$/,
      cannotStart: [/^\S*python[\w.]*: No module named /i, /^error: Failed to spawn: /],
      missingProgram: /^\S*python[\w.]*: No module named '?([\w.]+)/,
      missingCode:
        /No module named|ModuleNotFoundError|PackageNotFoundError|DistributionNotFound|fixture '\w+' not found|unrecognized arguments|Unknown config option|async def functions are not natively supported/,
      missingName: /cannot import name|No module named|has no attribute|unexpected keyword|ImportError/,
      frame: /^\s*File "/,
      foreignFrame: /"<frozen |site-packages|[\\/]lib[\\/]python/,
      noise: /^Traceback \(most/,
    },
  },
  harness,
  symbols,
  tests: {
    cases: namedNodes("function_definition"),
    calls: ["call", "assert_statement", "raise_statement"],
    assertion: /^(assert|raise)\b|^([\w.]+\.)?_?(assert\w*|fail|raises|warns|deprecated_call|check\w*|verify\w*)\(/,
  },
  evidence,
  libraries: {
    manifests: ["pyproject.toml", "requirements.txt"],
    find: pythonLibraries,
    nameInPath: (path) => /^(?:src\/)?(\w+)\/__init__\.py$/.exec(path)?.[1],
    version: ["pyproject.toml", versionInToml],
    imports: /^(?:>>> )?\s*from (?<from>[\w.]+) import (?:\((?<names>[^()]*)\)|(?<name>.+))/gm,
  },
};
