import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { looksLikeTests } from "../../src/core/checks/command.js";
import { detectChecks } from "../../src/ports/checks/detect.js";
import { missingProgram } from "../../src/ports/checks/exists.js";
import { scratch, writeFiles } from "../support/repo.js";
import { snapshotOf } from "../support/snapshot.js";

const scripts = (all, more) => ({ "package.json": JSON.stringify({ scripts: all, ...more }) });
const UNITTEST = "import unittest\nclass A(unittest.TestCase): pass";

function checkoutWith(...programs) {
  const root = scratch();
  for (const path of programs) {
    writeFiles(root, { [path]: "#!/bin/sh\n" });
    chmodSync(join(root, path), 0o755);
  }
  return root;
}

describe("detectChecks", () => {
  test.each([
    [{}, []],
    [{ "package.json": "{ broken" }, []],
    [scripts({ test: 'echo "Error: no test specified" && exit 1' }), []],
    [
      scripts({ test: "jest", typecheck: "tsc --noEmit", lint: "eslint .", build: "tsc", dev: "vite" }),
      ["npm test", "npm run typecheck", "npm run lint", "npm run build"],
    ],
    [{ ...scripts({ test: "jest", lint: "eslint ." }), "pnpm-lock.yaml": "" }, ["pnpm test", "pnpm run lint"]],
    [scripts({ test: "jest" }, { packageManager: "yarn@4.1.0" }), ["yarn test"]],
    [
      scripts({ test: "jest --watch", "test:ci": "jest --watchAll=false", lint: "eslint --fix .", build: "tsc -w" }),
      ["npm run test:ci"],
    ],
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
        ...scripts({}, { workspaces: ["packages/*"] }),
        "packages/a/package.json": '{ "scripts": { "test": "jest" } }',
      },
      ["npm test --workspaces --if-present"],
    ],
    [{ "tests/test_a.py": "def test_a(): pass" }, ["python -m pytest"]],
    [
      { "tests/test_a.py": UNITTEST, "pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff]\n[tool.mypy]\n" },
      ["python -m pytest", "mypy .", "ruff check --no-fix ."],
    ],
    [{ "tests/test_a.py": UNITTEST }, ["python -m unittest discover -s tests"]],
    [{ "tests/test_a.py": UNITTEST, "tests/__init__.py": "" }, ["python -m unittest"]],
    [{ "go.mod": "" }, ["go test ./...", "go vet ./..."]],
    [{ "Cargo.toml": "[workspace]\n" }, ["cargo test --workspace"]],
    [{ "pom.xml": "" }, ["mvn -B test"]],
    [{ "pom.xml": "", mvnw: "" }, ["./mvnw -B test"]],
    [{ Makefile: "CC := gcc\nbuild:\n\tcc a.c\ntest: build\n\t./a.out\nlint:\n\tgofmt -w .\n" }, ["make test"]],
    [{ "go.mod": "", Makefile: "test:\n\t$(GO) test -tags db ./...\n" }, ["make test", "go vet ./..."]],
  ])("%j", async (files, checks) => {
    const root = checkoutWith(...["python", "pytest", "mypy", "ruff"].map((name) => `.venv/bin/${name}`));
    expect(await detectChecks(snapshotOf(files), root)).toEqual(checks);
  });
});

describe("missingProgram", () => {
  const files = { ...scripts({ test: "jest" }), "scripts/check.sh": "", Makefile: "test:\n\ttrue\n" };
  const ask = (command, created = []) =>
    missingProgram(command, {
      root: checkoutWith("node_modules/.bin/local-tool", ".venv/bin/venv-tool"),
      files: snapshotOf(files),
      willCreate: (path) => created.includes(path),
    });

  test.each([
    "node --test test/new.test.js",
    "CI=1 npm test -- --grep 'a && b' 2>&1",
    "local-tool && venv-tool > out.txt",
    "./scripts/check.sh",
    "test -f a && echo 'x; y'",
    "cd web && npm run absent",
    "absent-tool || true",
    "$TOOL check",
    "npm run absent --workspace web",
    'node -e "a(); b()"',
    "(cd web; absent-tool)",
    "node build.js && ./out/app",
    "",
  ])("lets `%s` through", async (command) => expect(await ask(command)).toBeNull());

  test.each([
    ["absent-tool --all", /absent-tool is not installed/, "package.json"],
    ["npm test && npm run e2e", /no script "e2e"/, "package.json"],
    ["./scripts/new.sh", /no task creates it/, "scripts/new.sh"],
  ])("refuses `%s` unless the plan provides it", async (command, why, path) => {
    expect(await ask(command)).toMatch(why);
    expect(await ask(command, [path])).toBeNull();
  });
});

test("a command's words tell whether it means to run tests", () => {
  const tests = [
    "npm test",
    "npm run test:unit",
    "npx -y vitest run",
    "make -j4 test",
    "go test ./...",
    "./mvnw -B clean test",
    "uv run pytest -q",
    "python3 -m unittest",
    "sh scripts/run-tests.sh",
    "c8 node --test",
    "tsc && jest",
  ];
  const others = [
    "test -f a",
    "eslint src test",
    "ruff check tests",
    "node --check test/a.test.js",
    "npm run lint",
    "npx eslint src test",
    "npm run lint -- src test",
    "mvn -DskipTests package",
    "go vet ./test",
    "grep -q test a.txt",
  ];
  expect([...tests, ...others].filter(looksLikeTests)).toEqual(tests);
});
