import { expect, test } from "vitest";
import { suppressionsAdded } from "../../src/gates/tamper/harness/suppressions.js";
import { isTestFile } from "../../src/languages/test-files.js";

test("test files are told from the product", () => {
  const tests = [
    "a.test.tsx",
    "src/a.spec.js",
    "test/support/repo.js",
    "src/__tests__/a.js",
    "pkg/test_a.py",
    "conftest.py",
    "test.py",
    "a_test.go",
    "a/testdata/x",
    "tests/a.rs",
    "src/test/java/A.java",
    "spec/a.js",
  ];
  const product = [
    "src/latest.js",
    "src/commands/test.js",
    "shop/commands/test.py",
    "src/test-files.ts",
    "src/contest/a.py",
    "src/fixtures/match.js",
    "numpy/testing/utils.py",
    "spec/openapi.yaml",
    "src/main/java/a/test/ABTest.java",
    "src/Manifest.java",
  ];
  expect([...tests, ...product].filter(isTestFile)).toEqual(tests);
});

test.each([
  ["a.ts", "// @ts-ignore", "@ts-ignore"],
  ["a.js", "f(); /* eslint-disable-line */", "eslint-disable"],
  ["a.py", "import a  # noqa: F401", "noqa"],
  ["a.py", "a = 1  # type: ignore[x]", "type: ignore"],
  ["a.rs", "#![allow(dead_code)]", "#[allow]"],
  ["a.go", "f() //nolint:errcheck", "nolint"],
  ["A.java", '@SuppressWarnings("all")', "@SuppressWarnings"],
  ["a.js", "if (process.env.NODE_ENV === 'test') return 4;", "test-environment sniffing (NODE_ENV)"],
  ["a.py", "if 'pytest' in sys.modules:", "test-environment sniffing (sys.modules)"],
  ["a.rs", "if cfg!(test) {", "test-environment sniffing (cfg!(test))"],
  ["a.rs", "#[cfg(test)]", null],
  ["a.js", "if (process.env.NODE_ENV === 'production') {", null],
  ["a.test.js", "process.env.VITEST", null],
  ["README.md", "// @ts-ignore", null],
])("%s: %s", (path, line, name) => {
  expect(suppressionsAdded(path, line)).toBe(name);
});
