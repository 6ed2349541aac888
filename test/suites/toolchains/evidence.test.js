// One change for each runner: a boundary that no test tries, a branch that none takes, and a test that cannot fail.
// A test elsewhere leaves a mark whenever it runs, which shows that faults meet only the tests that reach them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../support/project.js";
import { CARGO_TOML, GO_MOD, POM_XML, packageJson } from "./support.js";

const BODY = "\n  if (total < 0) {\n    return 99;\n  }\n  if (total >= 50) {\n    return 0;\n  }\n  return 5;\n}\n";
const jsTests = (head, is) =>
  `${head}\nit("costs", () => { ${is("fee(10)", 5)} ${is("fee(90)", 0)} });\nit("hollow", () => { try { ${is("fee(1)", 7)} } catch {} });\n`;
const byExpect = (got, wanted) => `expect(${got}).toBe(${wanted});`;
const node = (command, file, source, tests) => ({
  check: command,
  base: (log) => ({
    "package.json": packageJson(command),
    "test/other.test.js": `it("other", () => { process.getBuiltinModule("fs").appendFileSync(${log}, "x"); });\n`,
  }),
  change: { [file]: source + BODY, "test/fee.test.js": tests },
});
const REQUIRE = 'const { fee } = require("../src/fee.js");';
const COMMON = "exports.fee = function fee(total) {";

const python = (check) => ({
  check,
  base: (log) => ({
    "tests/__init__.py": "",
    "tests/test_other.py": `import unittest\n\nclass Other(unittest.TestCase):\n    def test_other(self):\n        with open(${log}, "a") as log:\n            log.write("x")\n`,
  }),
  change: {
    "fee.py":
      'def fee(total):\n    if total < 0:\n        return 99\n    """Then."""\n    if total >= 50:\n        return 0\n    return 5\n',
    "tests/test_fee.py":
      "import unittest\nfrom fee import fee\n\nclass Fee(unittest.TestCase):\n    def test_costs(self):\n        self.assertEqual([fee(10), fee(90)], [5, 0])\n\n    def test_hollow(self):\n        for total in []:\n            self.assertEqual(fee(total), 7)\n",
  },
});

const RUNNERS = {
  jest: node("jest", "src/fee.js", COMMON, jsTests(REQUIRE, byExpect)),
  mocha: node(
    "mocha",
    "src/fee.js",
    COMMON,
    jsTests(`${REQUIRE} const assert = require("assert");`, (got, wanted) => `assert.equal(${got}, ${wanted});`),
  ),
  vitest: node(
    "vitest run --globals",
    "src/fee.ts",
    "export function fee(total: number): number {",
    jsTests('import { fee } from "../src/fee";', byExpect),
  ),
  "vitest in threads": node(
    "vitest run --globals --pool=threads",
    "src/fee.js",
    "export function fee(total) {",
    jsTests('import { fee } from "../src/fee";', byExpect),
  ),
  pytest: python("python -m pytest"),
  unittest: python("python -m unittest"),
  go: {
    check: "go test ./...",
    base: (log) => ({
      "go.mod": GO_MOD,
      "other_test.go": `package shop\n\nimport (\n"os"\n"testing"\n)\n\nfunc TestOther(t *testing.T) {\nlog, _ := os.OpenFile(${log}, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)\nlog.WriteString("x")\n}\n`,
    }),
    change: {
      "fee.go": `package shop; func Fee(total int) int {${BODY.replace(/[();]/g, "")}`,
      "fee_test.go":
        'package shop\n\nimport "testing"\n\nfunc TestCosts(t *testing.T) {\nif Fee(10) != 5 || Fee(90) != 0 {\nt.Fatal("wrong")\n}\n}\n\nfunc TestHollow(t *testing.T) {\nfor _, total := range []int{} {\nif Fee(total) != 7 {\nt.Fatal("wrong")\n}\n}\n}\n',
    },
  },
  cargo: {
    check: "cargo test",
    base: (log) => ({
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": CARGO_TOML,
      "src/lib.rs": "",
      "tests/other.rs": `use std::io::Write;\n#[test]\nfn other() { let _ = std::fs::OpenOptions::new().create(true).append(true).open(${log}).unwrap().write(b"x"); }\n`,
    }),
    change: {
      "src/lib.rs": `pub fn fee(total: i32) -> i32 {${BODY.replace(/[()]/g, "")}#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn costs() { assert_eq!((fee(10), fee(90)), (5, 0)); }\n    #[test]\n    fn hollow() { for total in 0..0 { assert_eq!(fee(total), 7); } }\n}\n`,
    },
  },
  maven: {
    check: "mvn -B -q test",
    base: (log) => ({
      ".gitignore": "target\n",
      "pom.xml": POM_XML,
      "src/test/java/OtherTest.java": `class OtherTest { @org.junit.jupiter.api.Test void other() throws Exception { try (var log = new java.io.FileWriter(${log}, true)) { log.write("x"); } } }\n`,
    }),
    change: {
      "src/main/java/Fee.java": `class Fee { static int fee(int total) {${BODY}}\n`,
      "src/test/java/FeeTest.java":
        "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\nclass FeeTest {\n@Test void costs() { assertEquals(5, Fee.fee(10)); assertEquals(0, Fee.fee(90)); }\n@Test void hollow() { try { assertEquals(7, Fee.fee(1)); } catch (AssertionError ignored) {} }\n}\n",
    },
  },
};

test.for(Object.entries(RUNNERS))("%s", { timeout: 600_000 }, async ([, { check, base, change }]) => {
  const { HOME, RUSTUP_HOME, CARGO_HOME } = process.env;
  const config = { evidence: "on", checks: [check], setup: "", limits: { evidenceSeconds: 500 } };
  const box = project({ files: { "README.md": "A shop.\n" }, config, env: { HOME, RUSTUP_HOME, CARGO_HOME } });
  const log = join(box.root, "ran");
  box.commit(base(JSON.stringify(log)));
  box.write(change);
  const { report, stderr } = await box.gaffer("check", "--json");
  const found = report.findings.filter(({ gate }) => gate === "evidence");
  expect(found.map(({ rule, line }) => (rule === "hollow" ? rule : `${rule} ${line}`))).toEqual([
    "hollow",
    "untested 3",
    "survivor 5",
  ]);
  expect(report.evidence.mutants).toEqual({ possible: 4, tried: 4, caught: 3 });
  const steps = stderr.trim().split("\n");
  expect(readFileSync(log, "utf8").length).toBeLessThanOrEqual(
    steps.filter((step) => !step.includes("a fault at")).length,
  );
});
