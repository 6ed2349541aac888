import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { missingProgram } from "../../src/checks/exists.js";
import { chainOf, looksLikeTests } from "../../src/system/shell/command.js";
import { scratch, writeFiles } from "../support/repo.js";
import { snapshotOf } from "../support/snapshot.js";

const scripts = (all, more) => ({ "package.json": JSON.stringify({ scripts: all, ...more }) });

function checkoutWith(...programs) {
  const root = scratch();
  for (const path of programs) {
    writeFiles(root, { [path]: "#!/bin/sh\n" });
    chmodSync(join(root, path), 0o755);
  }
  return root;
}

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

test.each([
  ["a && b 'x && y'; c | d", ["a", "b 'x && y'", "c | d"]],
  ["cd web && a && b", ["cd web && a && b"]],
  ["(a && b) && c", ["(a && b) && c"]],
])("the steps of `%s`", (line, steps) => expect(chainOf(line)).toEqual(steps));
