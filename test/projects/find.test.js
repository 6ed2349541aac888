import { describe, expect, test } from "vitest";
import { detectChecks, findProjects } from "../../src/languages/projects/index.js";
import { allows } from "../../src/languages/python/project/interpreter.js";
import { scratch } from "../support/repo.js";
import { snapshotOf } from "../support/snapshot.js";
import { setEnv } from "../support/workspace.js";

const scripts = (all, more, folder = "") => ({ [`${folder}package.json`]: JSON.stringify({ scripts: all, ...more }) });
const ci = (...steps) => ({
  ".github/workflows/ci.yml": JSON.stringify({ jobs: { test: { steps: steps.map((run) => ({ run })) } } }),
});
const PACKAGE = '[build-system]\n[project]\nname = "shop"\n';
const PYTEST = { "pyproject.toml": PACKAGE, "tests/test_a.py": "def test_a(): pass" };
const UNITTEST = { "requirements.txt": "", "tests/test_a.py": "import unittest\nclass A(unittest.TestCase): pass" };

function find(files) {
  setEnv({ VIRTUAL_ENV: "", CONDA_DEFAULT_ENV: "" });
  return [snapshotOf(files), scratch()];
}

describe("the checks that are tried first", () => {
  test.each([
    [{}, []],
    [{ "package.json": "{ broken" }, []],
    [scripts({ test: 'echo "Error: no test specified" && exit 1' }), []],
    [
      scripts({ test: "jest", typecheck: "tsc --noEmit", lint: "eslint .", build: "tsc", dev: "vite" }),
      ["npm run build", "npm test", "npm run typecheck", "npm run lint"],
    ],
    [{ ...scripts({ test: "jest", lint: "eslint ." }), "pnpm-lock.yaml": "" }, ["pnpm test", "pnpm run lint"]],
    [scripts({ test: "jest" }, { packageManager: "yarn@4.1.0" }), ["yarn test"]],
    [
      scripts({ test: "jest --watch", "test:ci": "jest --watchAll=false", lint: "eslint --fix .", build: "tsc -w" }),
      ["npm run test:ci"],
    ],
    [scripts({ test: "mocha -w 'test/*.js'" }), ["npm exec -c 'mocha '\\''test/*.js'\\'''"]],
    [scripts({ test: "npm run format && vitest watch", format: "prettier -w ." }), ["npm exec -c 'vitest run'"]],
    [
      scripts({ "test:a": "jest a", "test:b": "jest b", "test:e2e": "playwright test" }),
      ["npm run test:a", "npm run test:b"],
    ],
    [{ ...scripts({ verify: "jest", other: "jest x" }), ...ci("npm ci", "npm run verify") }, ["npm run verify"]],
    [{ ...scripts({}, { devDependencies: { jest: "1" } }), "a.test.js": "" }, ["npm exec -c jest"]],
    [
      scripts({
        pretest: "npm run build",
        test: "run-s lint:* && tsc --noEmit && mocha",
        "lint:js": "eslint .",
        lint: "npm run lint:js",
        typecheck: "tsc --noEmit",
        build: "tsc",
      }),
      ["npm test"],
    ],
    [
      {
        ...scripts({ test: "turbo run test" }),
        "pnpm-workspace.yaml": "packages:\r\n  - 'packages/*'\r\n",
        ...scripts({ build: "tsc", test: "jest" }, { name: "a", dependencies: { b: "*" } }, "packages/a/"),
        "packages/a/a.test.js": "",
        ...scripts({ build: "tsc" }, { name: "b" }, "packages/b/"),
      },
      ["cd packages/b && pnpm run build", "cd packages/a && pnpm run build", "cd packages/a && pnpm test"],
    ],
    [
      {
        ...scripts({ test: "jest" }, {}, "my web/"),
        ...scripts({ test: "jest" }, {}, "examples/one/"),
        "api/go.mod": "",
        "api/main.go": "",
        "api/testdata/go.mod": "",
      },
      ["cd 'my web' && npm test", "cd api && go test ./...", "cd api && go vet ./..."],
    ],
    [PYTEST, ["python -m pytest"]],
    [
      {
        ...PYTEST,
        "pyproject.toml": `${PACKAGE}[dependency-groups]\ndev = ["ruff", "mypy"]\n[tool.ruff]\n[tool.mypy]\n`,
      },
      ["python -m pytest", "mypy .", "ruff check --no-fix ."],
    ],
    [
      {
        ...PYTEST,
        "tox.ini":
          "[testenv]\nsetenv =\n  TZ = UTC\ncommands =\n  coverage run -m pytest -x --cov shop \\\n    -m 'not slow' {posargs:tests}\n",
      },
      ["TZ=UTC python -m pytest -m 'not slow' tests"],
    ],
    [
      { ...PYTEST, "more/test_b.py": "", ...ci("pip install pytest", "uv run pytest tests -n auto", "pytest more") },
      ["python -m pytest tests more"],
    ],
    [{ ...PYTEST, ...ci("pytest -k slow -p x", "pytest -k 'not slow' -p x") }, ["python -m pytest -p x"]],
    [
      {
        ...PYTEST,
        ...ci("pytest"),
        ".github/workflows/a.yml": "jobs: { a: { steps: [run: pytest tests/test_a.py] } }",
      },
      ["python -m pytest"],
    ],
    [{ "requirements.txt": "", "website/test_a.py": "class TestA:\n  def test_a(self): pass" }, ["python -m pytest"]],
    [
      { ...scripts({ test: "jest" }), ...scripts({ test: "jest" }, {}, "backtest/") },
      ["npm test", "cd backtest && npm test"],
    ],
    [UNITTEST, ["python -m unittest discover -s tests"]],
    [{ ...UNITTEST, "tests/__init__.py": "" }, ["python -m unittest"]],
    [{ ...UNITTEST, "manage.py": "" }, ["python manage.py test"]],
    [
      { ...UNITTEST, "manage.py": "", "site/settings.py": 'STORAGE = "ManifestStaticFilesStorage"' },
      ["python manage.py collectstatic --noinput && python manage.py test"],
    ],
    [{ "go.mod": "" }, ["go test ./...", "go vet ./..."]],
    [{ "go.mod": "", ...ci("go test -race -tags sqlite ./...") }, ["go test -tags sqlite ./...", "go vet ./..."]],
    [{ "Cargo.toml": "[workspace]\n", "crates/a/Cargo.toml": "" }, ["cargo test --workspace"]],
    [{ "Cargo.toml": "", ...ci("cargo test", "cargo test --all-features") }, ["cargo test --all-features"]],
    [{ "pom.xml": "", "core/pom.xml": "" }, ["mvn -B test"]],
    [{ "server/pom.xml": "", "server/mvnw": "" }, ["cd server && ./mvnw -B test"]],
    [{ "build.gradle.kts": "" }, ["gradle test"]],
    [{ Makefile: "CC := gcc\nbuild:\n\tcc a.c\ntest: build\n\t./a.out\nlint:\n\tgofmt -w .\n" }, ["make test"]],
    [{ "go.mod": "", Makefile: "test:\n\t$(GO) test -race ./...\n" }, ["make test", "go vet ./..."]],
    [{ "go.mod": "", Makefile: "test:\n\tgo install ./tool\n\tgo test ./...\n" }, ["go test ./...", "go vet ./..."]],
  ])("%j", async (files, checks) => expect(await detectChecks(...find(files))).toEqual(checks));
});

describe("what Python installs", () => {
  const extras = '[project.optional-dependencies]\ntest = ["a"]\ndocs = ["b"]\nfast = ["c"]\n';
  const groups = '[dependency-groups]\nbase = ["d"]\ntests = [{ include-group = "base" }, "e"]\nlint = ["f"]\n';
  async function installs(files, level = "usual") {
    const [{ dependencies }] = await findProjects(...find({ ...PYTEST, ...files }));
    const steps = await dependencies.steps(level, scratch());
    return steps
      .map(({ command }) => command.join(" ").replace(/\S*\/python[\d.]*/g, "python"))
      .filter((line) => !/-m venv/.test(line));
  }

  test.each([
    [{ "pyproject.toml": PACKAGE + extras + groups }, "usual", ["-e .[test] d e pytest"]],
    [{ "pyproject.toml": PACKAGE + extras + groups }, "full", ["-e .[test,fast] d d e pytest"]],
    [
      { "pyproject.toml": PACKAGE + extras, ...ci("pip install '.[fast]'", "pytest") },
      "usual",
      ["-e .[test,fast] pytest"],
    ],
    [
      { "requirements.txt": "", "requirements-dev.txt": "", "requirements-docs.txt": "" },
      "usual",
      ["-r requirements.txt", "-r requirements-dev.txt", "-e . pytest"],
    ],
    [{ "pyproject.toml": '[project]\ndependencies = ["a>=1"]\n' }, "usual", ["a>=1 pytest"]],
  ])("with pip, case %#", async (files, level, args) =>
    expect(await installs(files, level)).toEqual(args.map((each) => `python -m pip install --no-input ${each}`)),
  );

  test("with the tool that wrote the lockfile", async () => {
    const files = { "pyproject.toml": PACKAGE + extras + groups };
    const lock = 'name = "pytest"\n';
    expect(await installs({ ...files, "uv.lock": lock })).toEqual([
      "uv sync --inexact --python python --extra test --group tests",
    ]);
    expect(await installs({ ...files, "poetry.lock": lock })).toEqual([
      "poetry install --no-interaction --extras test --with tests",
    ]);
  });

  test.each([
    [">=3.12", [12, 13]],
    [">=3.9, <3.12", [10, 11]],
    ["^3.11", [11, 12, 13]],
    ["~=3.11.2", [11]],
    ["==3.12.*", [12]],
    [">=2.7, !=3.10.*", [11, 12, 13]],
  ])("on a Python within %s", (range, minors) =>
    expect([10, 11, 12, 13].filter((minor) => allows(range, minor))).toEqual(minors),
  );
});
