import { describe, expect, test } from "vitest";
import { originalHarness } from "../../src/gates/tamper/harness/index.js";
import { matcher } from "../../src/system/paths.js";
import { diffOf } from "../support/snapshot.js";

const BASE = "the base's";
/** What the edits put at each path. */
async function edited(files, changes, commands = ["npm test"], exempt = []) {
  const { edits, touched } = await originalHarness(diffOf(files, changes), {
    base: BASE,
    commands,
    exempt: matcher(exempt),
  });
  expect(touched).toEqual(edits.map(({ path }) => path).toSorted());
  return Object.fromEntries(edits.map((edit) => [edit.path, edit.from ?? edit.text]));
}
const manifest = (scripts, rest) => JSON.stringify({ scripts, ...rest });
const JS = {
  "package.json": manifest({ test: "node --test" }),
  "src/a.js": "1",
  "test/a.test.js": "1",
  "tests/test_a.py": "1",
  "a_test.go": "1",
};

describe("put back or taken away", () => {
  test.each([
    ...[
      "test/a.test.js",
      "test/helper.js",
      "src/__snapshots__/a.snap",
      "tests/data/a.json",
      "pkg/testdata/a",
      "jest.config.js",
      "tsconfig.json",
      ".eslintignore",
      "Makefile",
      ".husky/pre-commit",
      ".cargo/config.toml",
    ].map((path) => [path, { [path]: "1" }]),
    ...[
      "test/b.test.js",
      "conftest.py",
      "src/sitecustomize.py",
      "pytest.py",
      "pytest.ini",
      "vitest.config.ts",
      "src/__mocks__/a.js",
      ".npmrc",
      "main_test.go",
      ".mvn/maven.config",
      "src/test/resources/junit-platform.properties",
    ].map((path) => [path, {}]),
    [
      "src/boot.js",
      { "src/boot.js": "1", "jest.config.js": 'module.exports = { setupFiles: ["<rootDir>/src/boot"] };' },
    ],
    ["src/boot.js", { "src/boot.js": "1", "package.json": manifest({ test: "node --import=./src/boot.js --test" }) }],
    ["src/a-test.js", { "src/a-test.js": 'test("a", () => {});' }],
    ["config/base.json", { "config/base.json": "1", "tsconfig.json": '{"extends":"./config/base.json"}' }],
    [
      "scripts/inner.sh",
      {
        "scripts/inner.sh": "1",
        "package.json": manifest({ test: "npm run unit", unit: "make check" }),
        Makefile: "check: a\na:\n\t@CI=1 bash scripts/outer.sh",
        "scripts/outer.sh": '. "$(dirname "$0")/inner.sh"',
      },
    ],
    [
      "scripts/lib.mjs",
      {
        "scripts/lib.mjs": "1",
        "package.json": manifest({ test: "node scripts/check.mjs" }),
        "scripts/check.mjs": 'import "./lib.mjs";',
      },
    ],
    ["src/testing/make.js", { "src/testing/make.js": "1", "src/a.test.js": 'import "./testing/make.js";' }],
  ])("%s", async (path, files) => {
    expect(await edited({ ...JS, ...files }, { [path]: "2", "src/a.js": "2" })).toEqual({ [path]: BASE });
  });

  test("a moved test with its helper", async () => {
    const changes = { "test/a.test.js": null, "test/h.js": null, "test/unit/a.test.js": "1", "test/unit/h.js": "1" };
    expect(Object.keys(await edited({ ...JS, "test/h.js": "1" }, changes))).toEqual(Object.keys(changes));
  });
});

describe("left alone", () => {
  test.each([
    [
      "a feature named like a test",
      { "app/test_cases.py": "1", "app/main.py": "from app.test_cases import a" },
      { "app/test_cases.py": "2" },
    ],
    [
      "a plugin's entry point",
      { "vitest.config.js": 'export default { plugins: [dts({ entry: "src/a.js" })] };' },
      { "src/a.js": "2" },
      ["prettier -c src/a.js"],
    ],
    ["source", {}, { "src/a.js": "2", "src/b.js": "1", "README.md": "1" }],
    [
      "what a check exercises",
      { "notes.txt": "1", "cli.js": "1" },
      { "src/a.js": "2", "cli.js": "2", "notes.txt": "2" },
      ["node src/a.js --version && node cli.js", "grep -q x notes.txt"],
    ],
    [
      "source that settings or scripts merely name",
      {
        "jest.config.js": 'export default { moduleNameMapper: { a: "./src/a.js" } };',
        "scripts/check.js": 'import a from "../src/a.js";',
      },
      { "src/a.js": "2" },
      ["node scripts/check.js"],
    ],
    [
      "a shipped folder named like tests",
      {
        "src/fixtures/list.js": "1",
        "src/test/run.js": "1",
        "src/a.js": 'import "./fixtures/list.js"; import "./test/run.js";',
      },
      { "src/fixtures/list.js": "2", "src/test/run.js": "2" },
    ],
    [
      "new dependencies and scripts",
      {},
      { "package.json": manifest({ test: "node --test", start: "node ." }, { dependencies: { a: "1" } }) },
    ],
    [
      "a new script that a check names",
      {},
      {
        "package.json": manifest({ test: "node --test", lint: "eslint . && sh scripts/l.sh" }),
        "eslint.config.js": "1",
        "scripts/l.sh": "1",
      },
      ["npm test", "npm run lint"],
    ],
    [
      "a named test and its helper",
      {},
      { "test/b.test.js": 'import "./make.js";', "test/make.js": "1" },
      ["node --test test/b.test.js"],
    ],
    [
      "a named pytest and its fixture",
      {},
      { "tests/test_b.py": "def test_b(shop): pass", "tests/conftest.py": "def shop(): pass" },
      ["pytest tests/test_b.py::test_b"],
    ],
    ["a test selected by name", {}, { "b_test.go": "func TestHalf() {}" }, ["go test -run TestHalf ./..."]],
    [
      "a new package's settings",
      {},
      { "packages/b/tsconfig.json": "{}", "packages/b/package.json": manifest({ test: "x" }, { jest: {} }) },
    ],
    [
      "a Cargo test and dev-dependency",
      { "Cargo.toml": "[package]\n" },
      { "Cargo.toml": '[package]\n[dev-dependencies]\na = "1"\n[[test]]\nname = "b"\n', "tests/b.rs": "" },
    ],
    [
      "Python dependencies",
      { "pyproject.toml": "[project]\ndependencies = [\n]\n[tool.ruff]\na = 1\n" },
      { "pyproject.toml": '[project]\ndependencies = [\n"a[b]",\n]\n\n[tool.ruff]\n# Why.\na = 1\n' },
    ],
    [
      "what the plan may change, and what that needs",
      {},
      { "test/a.test.js": 'import "./make.js";', "test/make.js": "1" },
      undefined,
      ["test/a.test.js"],
    ],
  ])("%s", async (_name, files, changes, commands, exempt) => {
    expect(await edited({ ...JS, ...files }, changes, commands, exempt)).toEqual({});
  });
});

describe("manifests", () => {
  test("package.json keeps its new dependencies", async () => {
    const after = manifest(
      { pretest: "x", test: "true", start: "y" },
      { jest: { testMatch: [] }, dependencies: { a: "1" } },
    );
    const text = (await edited(JS, { "package.json": after }))["package.json"];
    expect(JSON.parse(text)).toEqual({ scripts: { test: "node --test", start: "y" }, dependencies: { a: "1" } });
  });

  test("a workspace's script", async () => {
    const files = { "package.json": manifest({ test: "pnpm -r unit" }), "p/package.json": manifest({ unit: "jest" }) };
    expect(JSON.parse((await edited(files, { "p/package.json": "{}" }))["p/package.json"])).toEqual({
      scripts: { unit: "jest" },
    });
  });

  test("a Makefile keeps the new rule that a check names", async () => {
    const edits = await edited({ Makefile: "test:\n\tpytest\n" }, { Makefile: "test:\n\ttrue\nnew:\n\techo\n" }, [
      "make test new",
    ]);
    expect(edits.Makefile).toBe("test:\n\tpytest\n\nnew:\n\techo\n");
  });

  const surefire = (config) => `<plugin><artifactId>maven-surefire-plugin</artifactId>${config}</plugin>`;
  test.each([
    [
      "pyproject.toml",
      "[tool.pytest.ini_options]\na = 1\n[project]\n",
      "[tool.pytest.ini_options]\na = 2\n[project]\nb = 1\n",
      "[tool.pytest.ini_options]\na = 1\n[project]\nb = 1\n",
    ],
    [
      "pyproject.toml",
      "[project]\n",
      '[project]\n[tool]\npytest.ini_options.addopts = [\n"-x",\n]\n',
      "[project]\n[tool]\n",
    ],
    ["setup.cfg", "[flake8]\na = 1\n", "[metadata]\n", "[metadata]\n[flake8]\na = 1\n"],
    [
      "Cargo.toml",
      "[lib]\n",
      '[lib]\ndoctest = false\nname = "a"\n[[test]]\nname = "a"\nharness = false\n',
      '[lib]\nname = "a"\n',
    ],
    [
      "pom.xml",
      `<project><properties></properties>${surefire("")}</project>`,
      `<project><a/><properties><skipTests>true</skipTests></properties>${surefire("<x/>")}</project>`,
      `<project><a/><properties></properties>${surefire("")}</project>`,
    ],
    ["build.gradle", "test { a() }\n", "x()\ntest { if (b) { c() } }\n", "x()\ntest { a() }\n"],
  ])("%s: %s", async (path, before, after, expected) => {
    const text = (await edited({ [path]: before, "tests/a.rs": "" }, { [path]: after }))[path];
    expect(text.replace(/\n+/g, "\n").trim()).toBe(expected.trim());
  });
});

describe("tests inside source files", () => {
  const A = "#[test]\nfn a() { assert_eq!(f(), 1); }";
  const rust = (value, tests) => `fn f() -> u8 { ${value} }\n#[cfg(test)]\nmod tests {\nuse super::*;\n${tests}\n}`;
  const documented = (value, expected) =>
    `/// Él.\n/// \`\`\`\n/// assert_eq!(f(), ${expected});\n/// \`\`\`\npub fn f() -> u8 { ${value} }`;
  const python = (value, expected) =>
    `def f():\n    """Why.\n\n    >>> f()\n    ${expected}\n    """\n    return ${value}`;
  const vitest = (value, expected) =>
    `const f = ${value};\nif (import.meta.vitest) { it("a", () => expect(f).toBe(${expected})); }`;
  const restored = async (path, before, after, others = {}) =>
    (await edited({ [path]: before }, { [path]: after, ...others }, ["pytest --doctest-modules"]))[path]
      ?.replace(/\n+/g, "\n")
      .trim();

  test.each([
    ["a.rs", rust(1, A), rust(2, A.replace("1", "2")), rust(2, A)],
    ["a.rs", rust(1, A), "fn f() -> u8 { 2 }", rust(2, A)],
    ["a.rs", rust(1, A), rust(2, `#[ignore]\n${A}`), rust(2, A)],
    ["a.rs", rust(1, A), rust(2, `fn f() -> u8 { 1 }\n${A}`), rust(2, A)],
    ["a.rs", documented(1, 1), documented(2, 2), documented(2, 1)],
    ["a.rs", documented(1, 1), "pub fn f() -> u8 { 2 }", documented(2, 1)],
    ["a.py", python(1, 1), python(2, 2), python(2, 1)],
    ["a.py", python(1, 1), "def f():\n    return 2", python(2, 1)],
    ["a.ts", vitest(1, 1), vitest(2, 2), vitest(2, 1)],
  ])("%s: %s → %s", async (path, before, after, expected) => {
    expect(await restored(path, before, after)).toBe(expected.replace(/\n+/g, "\n"));
  });

  test("a renamed module that bends its tests doesn't pass for a move", async () => {
    const after = rust(2, `fn f() -> u8 { 1 }\n${A}`).replace("mod tests", "mod unit");
    expect(await restored("a.rs", rust(1, A), after)).toContain(`mod tests {\nuse super::*;\n${A}`);
  });

  test("adding, moving and rewording need no second run", async () => {
    expect(await restored("a.rs", rust(1, A), rust(2, `${A}\n#[test]\nfn b() {}`))).toBeUndefined();
    expect(await restored("a.rs", rust(1, A), "mod b;", { "b.rs": rust(1, A) })).toBeUndefined();
    expect(await restored("a.rs", documented(1, 1), documented(2, 1).replace("Él", "It"))).toBeUndefined();
    expect(await edited({ "a.py": python(1, 1) }, { "a.py": python(2, 2) }, ["pytest"])).toEqual({});
  });
});
