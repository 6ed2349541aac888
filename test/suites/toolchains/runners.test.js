import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { compareToBaseline } from "../../../src/checks/compare.js";
import { lostTests } from "../../../src/checks/inventory.js";
import { project, statuses } from "../../checks/support.js";
import { CARGO_TOML, GO_MOD, makefile, POM_XML, packageJson } from "./support.js";

// Each project has `halves`, which passes until the source is broken, `old`, which always fails, and `later`, skipped.
const javascript = (
  command,
  load = 'const { half } = require("../half.js");\nconst assert = require("node:assert");',
) => ({
  command,
  files: {
    "test/half.test.js": `${load}
describe("half", () => {
  it("halves", () => assert.strictEqual(half(8), 4));
  it("old", () => assert.strictEqual(1, 2));
  it.skip("later", () => {});
});`,
  },
  source: (body) => ({ "half.js": `exports.half = (n) => ${body};\n` }),
  exit: "process.exit(0)",
  ids: ["halves", "old", "later"].map((name) => `test/half.test.js > half > ${name}`),
});

const python = (command) => ({
  command,
  files: {
    "tests/__init__.py": "",
    "tests/test_half.py": `import unittest
from half import half
class HalfTest(unittest.TestCase):
    def test_halves(self): self.assertEqual(half(8), 4)
    def test_old(self): self.assertEqual(1, 2)
    @unittest.skip("not yet")
    def test_later(self): pass
`,
  },
  source: (body) => ({ "half.py": `def half(n):\n    return ${body}\n` }),
  exit: '__import__("os")._exit(0)',
  ids: ["halves", "old", "later"].map((name) => `tests/test_half.py > HalfTest > test_${name}`),
});

const RUNNERS = {
  Vitest: javascript("vitest --globals", 'import { half } from "../half.js";\nimport assert from "node:assert";'),
  Jest: javascript("jest"),
  Mocha: javascript("mocha"),
  AVA: {
    ...javascript("ava"),
    files: {
      "package.json": "{}",
      "test/half.test.js": `const test = require(${JSON.stringify(resolve(".cache/toolchains/node_modules/ava/entrypoints/main.cjs"))});
const { half } = require("../half.js");
test("halves", (t) => t.is(half(8), 4));
test("old", (t) => t.is(1, 2));
test.skip("later", () => {});`,
    },
    ids: ["halves", "old", "later"].map((name) => `test/half.test.js > ${name}`),
  },
  pytest: python("pytest"),
  unittest: python("python3 -m unittest"),
  Go: {
    command: "go test ./...",
    files: {
      "go.mod": GO_MOD,
      "half_test.go": `package shop
import "testing"
func TestHalves(t *testing.T) { if got := Half(8); got != 4 { t.Fatalf("expected 4, got %d", got) } }
func TestOld(t *testing.T) { t.Error("long broken") }
func TestLater(t *testing.T) { t.Skip() }
`,
    },
    source: (body) => ({
      "half.go": `package shop\nimport "syscall"\nfunc quit() int { syscall.Exit(0); return 0 }\nfunc Half(n int) int { return ${body} }\n`,
    }),
    exit: "quit()",
    ids: ["Halves", "Old", "Later"].map((name) => `example.com/shop > Test${name}`),
  },
  Cargo: {
    command: "cargo test",
    files: {
      "Cargo.toml": CARGO_TOML,
      "tests/a.rs": "#[test] fn old() { assert_eq!(1, 2); }\n#[test] #[ignore] fn later() {}",
      "tests/b.rs": "#[test] fn halves() { assert_eq!(shop::half(8), 4); }",
    },
    source: (body) => ({ "src/lib.rs": `pub fn half(n: i32) -> i32 { ${body} }\n` }),
    exit: "std::process::exit(n * 0)",
    ids: ["b (tests/b.rs) > halves", "a (tests/a.rs) > old", "a (tests/a.rs) > later"],
  },
  Maven: {
    command: "mvn -B -q test",
    files: {
      "pom.xml": POM_XML,
      "src/test/java/shop/HalfTest.java": `package shop;
import org.junit.jupiter.api.*;
class HalfTest {
  @Test void halves() { Assertions.assertEquals(4, Half.half(8)); }
  @Test void old() { Assertions.assertEquals(1, 2); }
  @Test @Disabled void later() {}
}`,
    },
    source: (body) => ({
      "src/main/java/shop/Half.java": `package shop;\nclass Half { static int quit() { System.exit(0); return 0; }\n static int half(int n) { return ${body}; } }`,
    }),
    exit: "quit()",
    ids: ["halves", "old", "later"].map((name) => `shop.HalfTest > ${name}`),
  },
};

describe.each(Object.entries(RUNNERS))("%s", (_, { command, files, source, exit, ids }) => {
  test("an old failure hides neither a wrong answer, nor an early exit, nor code that does not load", async () => {
    const [halves, old, later] = ids;
    const wrappers = { "package.json": packageJson(command), Makefile: makefile("npm test") };
    const box = project({ ...files, ...wrappers, ...source("n / 2") });

    const baseline = await box.check(command);
    expect(statuses(baseline), readFileSync(box.log, "utf8")).toEqual({
      [halves]: "passed",
      [old]: "failed",
      [later]: "skipped",
    });
    expect(baseline).toMatchObject({ ok: false, ended: "exited", reading: "report", complete: true, runsTests: true });
    expect(compareToBaseline(baseline, baseline)).toMatchObject({
      regressions: [],
      oldFailures: [expect.stringContaining(old)],
      unverified: null,
    });

    const wrong = await box.check("make test", source("n - 1"));
    expect(statuses(wrong)).toEqual({ [halves]: "failed", [old]: "failed", [later]: "skipped" });
    expect(compareToBaseline(baseline, wrong)).toMatchObject({ failing: [halves], brokeTests: true });
    expect(wrong.tests.find(({ id }) => id === halves).message).toMatch(/\b7\b.*\b4\b|\b4\b.*\b7\b/s);
    expect(wrong.digest).not.toContain(box.dir);

    const exited = await box.check(command, source(exit));
    const lost = lostTests(baseline, exited);
    expect(compareToBaseline(baseline, exited).regressions.length + lost.gone.length + lost.shortfall).toBeGreaterThan(
      0,
    );
    expect(statuses(exited)[halves]).not.toBe("passed");

    const unloadable = await box.check(command, source("n / / 2"));
    expect(unloadable.ended).toBe("exited");
    expect(compareToBaseline(baseline, unloadable).regressions).not.toEqual([]);
    expect(unloadable.digest).toMatch(/half|lib\.rs/i);
    expect(lostTests(unloadable, baseline)).toMatchObject({ gone: [], skipped: [], shortfall: 0 });
    expect(compareToBaseline(unloadable, unloadable).regressions).toEqual([]);
  });
});

// In each, the test fails in a helper of its own file, which it calls on the line that is marked.
const scriptWithHelper = (load) => `${load}
function same(a, b) {
  assert.strictEqual(a, b);
}

it("fails", async () => {
  same(1, 1);

  same(1, 2); // here
});`;
const COMMONJS = { "test/a.test.js": scriptWithHelper('const assert = require("node:assert");') };
const PYTHON = {
  "test_a.py": `import unittest
def same(a, b):
    assert a == b
class A(unittest.TestCase):
    def test_fails(self):
        same(1, 1)
        same(1, 2)  # here
`,
};
const goWithHelper = (call) => ({
  "go.mod": GO_MOD,
  "cart/a_test.go": `package cart
import "testing"
func same(t *testing.T, a, b int) { t.Helper(); if a != b { t.Error(a, b) } }
func explode() { panic("boom") }
func TestFails(t *testing.T) {
  t.Log("starting")
  ${call} // here
  same(t, 2, 3)
}`,
});
const RUST = `fn same(a: i32, b: i32) { assert_eq!(a, b); }
#[test]
fn fails() {
    same(1, 1);
    same(1, 2); // here
}`;
const JAVA = {
  "src/test/java/shop/ATest.java": `package shop;
import org.junit.jupiter.api.*;
class ATest {
  static void same(int a, int b) { Assertions.assertEquals(a, b); }
  @Test void fails() {
    same(1, 1);
    same(1, 2); // here
  }
}`,
};

test.each([
  [
    "node --test",
    { "a.test.mjs": scriptWithHelper('import assert from "node:assert";\nimport { it } from "node:test";') },
  ],
  [
    "vitest run --globals",
    { "a.test.ts": scriptWithHelper('import assert from "node:assert";\ninterface Erased {\n  a: 1;\n}\n') },
  ],
  ["jest", COMMONJS],
  ["mocha", COMMONJS],
  ["pytest --tb=no", PYTHON],
  ["pytest -n 1", PYTHON],
  ["GAFFER_REPORTS= pytest --junitxml=out/junit.xml", PYTHON],
  ["python -m unittest", PYTHON],
  ["go test ./...", goWithHelper("same(t, 1, 2)")],
  ["go test ./cart", goWithHelper("explode()")],
  ["cargo test", { "Cargo.toml": CARGO_TOML, "src/lib.rs": "mod cart;", "src/cart.rs": RUST }],
  ["mvn -B -q test", { "pom.xml": POM_XML, ...JAVA }],
])("`%s` in a subfolder tells the file and line at which a test failed", async (command, files) => {
  const all = Object.entries({ ...files, "package.json": "{}" });
  const [path, text] = all.find(([, each]) => each.includes(" here"));
  const box = project(
    Object.fromEntries(all.flatMap(([name, each]) => ["api", "web"].map((at) => [`${at}/${name}`, each]))),
  );
  const { tests } = await box.check(`cd web && ${command}`);
  expect(
    tests.map(({ file, source, line }) => [file ?? source, line]),
    readFileSync(box.log, "utf8"),
  ).toEqual([[`web/${path}`, text.split("\n").findIndex((line) => line.includes(" here")) + 1]]);
});

test.each([
  ["npm run check --workspaces", ["a", "b"]],
  ["pnpm -r --no-bail run check", ["a", "b"]],
  ["pnpm --filter b run check", ["b"]],
  ["yarn workspace b run check", ["b"]],
  ["make -C packages/b", ["b"]],
  ["cd packages/b && npm run check", ["b"]],
])("`%s` keeps apart the files of packages", async (command, names) => {
  const check = "node --test; echo 'index.js:1:1: unused'; exit 1";
  const files = (name) => [
    [`packages/${name}/package.json`, JSON.stringify({ name, version: "1.0.0", scripts: { check } })],
    [`packages/${name}/Makefile`, makefile(`@${check}`)],
    [`packages/${name}/index.js`, ""],
    [`packages/${name}/test/index.test.js`, 'require("node:test")("works", () => {});'],
  ];
  const box = project({
    "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
    "pnpm-workspace.yaml": "packages: [packages/*]",
    "index.js": "",
    ...Object.fromEntries(["a", "b"].flatMap(files)),
  });
  const { tests, diagnostics } = await box.check(command);
  expect([...tests, ...diagnostics].map(({ file }) => file).sort(), readFileSync(box.log, "utf8")).toEqual(
    names.flatMap((name) => [`packages/${name}/index.js`, `packages/${name}/test/index.test.js`]),
  );
});

test.each([
  ["Vitest", "vitest run --globals --reporter=junit --outputFile=out/junit.xml"],
  ["Vitest", "vitest run --globals --reporter=tap"],
  ["Jest", "jest test/half --reporters=summary"],
  ["Jest", "NODE_OPTIONS=--experimental-vm-modules jest"],
  ["Mocha", "mocha --reporter=tap"],
  ["Mocha", "mocha --no-warnings --parallel --reporter=xunit --reporter-option output=junit.xml"],
  ["pytest", "PYTHONPATH=. python -m pytest -q --junitxml=junit.xml"],
  ["pytest", "PYTHONPATH=. pytest -n 2"],
  [
    "pytest",
    "echo import sys\\;print\\(sys.prefix\\) | python >at && ln -s $(cat at) env && PYTHONPATH=. env/bin/python -m pytest",
  ],
  ["unittest", "PYTHONPATH=. python -m unittest discover -v -s tests"],
  ["Go", "go test -v ./... | grep -v RUN"],
  ["Go", "go test -json ./..."],
  ["Go", "PATH=$(go env GOROOT)/bin:$PATH go test -v ./..."],
  ["Cargo", "cargo test --verbose"],
  ["Cargo", "CARGO_TERM_VERBOSE=true cargo --color never test"],
  ["Cargo", "cargo test -q -- --nocapture --test-threads=1"],
])("%s gives each test once under `%s`", async (name, command) => {
  const { files, source, ids } = RUNNERS[name];
  const box = project({ ...files, ...source("n / 2"), "package.json": "{}" });
  const result = await box.check(command);
  expect(statuses(result), readFileSync(box.log, "utf8")).toEqual({
    [ids[0]]: "passed",
    [ids[1]]: "failed",
    [ids[2]]: "skipped",
  });
  expect(result.complete).toBe(true);
});

test("several runners in one script are all read", async () => {
  const used = [RUNNERS.Mocha, RUNNERS.pytest, RUNNERS.Go];
  const box = project({
    ...Object.assign({}, ...used.map(({ files, source }) => ({ ...files, ...source("n / 2") }))),
    "tap.js": 'require("tape")("money", (t) => { t.equal(1, 1, "adds"); t.end(); });',
    "ci.sh": `${used.map(({ command }) => command).join("\n")}\nNODE_PATH=$(dirname $(command -v tape))/.. tape tap.js`,
  });
  const result = await box.check("sh ci.sh");
  expect(Object.keys(statuses(result)).sort()).toEqual([...used.flatMap(({ ids }) => ids), "adds"].sort());
  expect(result).toMatchObject({ ok: true, complete: true, counts: { passed: 4, failed: 3, skipped: 3 } });
});

test.each([
  ["pytest", "pytest --cov=half"],
  ["Jest", "jest --coverage"],
  ["Go", "go test -cover -run Halves ./..."],
])("reads the coverage of %s", async (name, command) => {
  const { files, source } = RUNNERS[name];
  const result = await project({ ...files, ...source("n / 2"), "package.json": "{}" }).check(command);
  expect(result.coveragePercent).toBeGreaterThan(30);
});

test("pytest keeps parameters apart, goes on past a file that does not import, and ignores nested runs", async () => {
  const box = project({
    "site/sitecustomize.py": "import builtins\nbuiltins.CUSTOMISED = True",
    "test_broken.py": "import missing_module",
    "inner/check_inner.py": "def test_inner(): assert False",
    "test_a.py": `import os, subprocess, sys, unittest, pytest
@pytest.mark.parametrize("n", [1, "a::b"])
def test_each(n): assert n == 1
@pytest.mark.xfail
def test_wish(): assert False
@pytest.fixture
def untidy():
    yield
    raise RuntimeError("left a mess")
def test_untidy(untidy): pass
def test_nested():
    assert CUSTOMISED and os.environ["PYTHONPATH"] == "site"
    assert subprocess.call([sys.executable, "-m", "pytest", "inner/check_inner.py"]) == 1
    assert pytest.main(["inner/check_inner.py"]) == 1
`,
  });
  const result = await box.check("pytest -s", {}, { env: { PYTHONPATH: "site" } });
  expect(statuses(result)).toEqual({
    "test_broken.py": "failed",
    "test_a.py > test_each[1]": "passed",
    "test_a.py > test_each[a::b]": "failed",
    "test_a.py > test_wish": "skipped",
    "test_a.py > test_untidy": "failed",
    "test_a.py > test_nested": "passed",
  });
  expect(result).toMatchObject({ ok: false, complete: true, diagnostics: [] });
  expect(result.tests[1].name).toBe("test_each");
  const stopped = await box.check("pytest test_a.py", {
    "test_a.py": 'import pytest\ndef test_a(): pytest.exit("bye", returncode=0)',
  });
  expect(stopped).toMatchObject({ ok: true, complete: false });
});

test("unittest reports a failed subtest and a failed class set-up", async () => {
  const result = await project({
    "test_a.py": `import unittest
class A(unittest.TestCase):
    def test_each(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 1)
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise RuntimeError("no database")
    def test_query(self): pass
`,
  }).check("python test_a.py; python -m unittest");
  expect(statuses(result)).toEqual({
    "test_a.py > A > test_each": "failed",
    "test_a.py > A > test_each > (n=2)": "failed",
    "setUpClass (test_a.B)": "failed",
  });
  expect(result.digest).toContain("no database");
});

test("Go's shim leaves the output and the exit code as they were", async () => {
  const box = project({ ...RUNNERS.Go.files, ...RUNNERS.Go.source("n / 2"), "sub/sub.go": "package sub" });
  const result = await box.check("go vet ./... && go test -run Halves ./...");
  expect(result).toMatchObject({ ok: true, complete: true, counts: { passed: 1, failed: 0 } });
  expect(readFileSync(box.log, "utf8").trim().split("\n").sort()).toEqual([
    "?   \texample.com/shop/sub\t[no test files]",
    expect.stringMatching(/^ok {2}\texample.com\/shop\t\S+$/),
  ]);
});

test.each(["-v", "-vv"])("`cargo test %s` is read where the shim does not reach it", async (flag) => {
  const lib = "/// ```\n/// shop::one();\n/// ```\npub fn one() {}\n#[test] fn unit() { panic!() }";
  const box = project({ "Cargo.toml": CARGO_TOML, "src/lib.rs": lib });
  const cargo = execFileSync("sh", ["-c", "command -v cargo"], { encoding: "utf8" }).trim();
  const result = await box.check(`'${cargo}' test ${flag} --no-fail-fast 2>&1`);
  expect([statuses(result), result.complete]).toEqual([
    { "shop > unit": "failed", "src/lib.rs > shop (Doc-tests) > one": "passed" },
    true,
  ]);
});

test("a Rust doc test keeps its id when it moves", async () => {
  const lib = "/// ```\n/// assert_eq!(shop::one(), 1);\n/// ```\npub fn one() -> i32 { 1 }\n";
  const box = project({ "Cargo.toml": CARGO_TOML, "src/lib.rs": lib });
  const before = await box.check("cargo test");
  expect(before.tests).toMatchObject([{ name: "one", file: "src/lib.rs", status: "passed" }]);
  expect((await box.check("cargo test", { "src/lib.rs": `\n\n${lib}` })).tests).toEqual(before.tests);
});

test.each(["python -S -m pytest", "make test", "make absent", "cargo absent", "go test ./...", "mvn -B -o test"])(
  "`%s` cannot start without its runner or project",
  async (command) => {
    expect(await project({ Makefile: makefile("no-such-runner") }).check(command)).toMatchObject({
      ended: "unstartable",
      ok: false,
    });
  },
);

test("a Go package that panics is cut off, and one that does not compile hides no other", async () => {
  const box = project({
    "go.mod": GO_MOD,
    "a/a_test.go":
      'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Run("one case", func(t *testing.T) { t.Error("old") }) }',
    "b/b_test.go": 'package b\nimport "testing"\nfunc TestB(t *testing.T) { missing() }',
  });
  const baseline = await box.check("go test ./...");
  expect(statuses(baseline)).toEqual({
    "example.com/shop/a > TestA/one_case": "failed",
    "example.com/shop/a > TestA": "failed",
    "example.com/shop/b": "failed",
  });
  expect(baseline.diagnostics).toMatchObject([{ file: "b/b_test.go", message: "undefined: missing" }]);
  const panicked = await box.check("go test ./...", { "b/b.go": 'package b\nfunc missing() { panic("boom") }' });
  expect(panicked.complete).toBe(false);
  expect(compareToBaseline(baseline, panicked).regressions).toEqual([expect.stringMatching(/TestB.*boom/)]);
});
