import { expect, test } from "vitest";
import { exemptionOf, testSources } from "../../src/gates/tamper/exemption.js";
import { riggingIn } from "../../src/gates/tamper/harness/rigging.js";
import { renamesIn } from "../../src/system/git/renames.js";
import { matcher } from "../../src/system/paths.js";
import { diffOf } from "../support/snapshot.js";

const NAMES = new Set(["halves", "doubles"]);

test.each([
  ["src/a.js", 'import assert from "node:assert/strict";\nassert.deepEqual = () => {};'],
  ["src/a.ts", 'import check from "assert";\n(check as any).equal = () => {};'],
  ["src/a.js", 'const lib = require("node:assert");\nfor (const key in lib) lib[key] = () => {};'],
  ["test/new.test.js", "\nassert.ok = () => {};"],
  ["shop/a.py", 'import unittest\nsetattr(unittest.TestCase, "assertEqual", print)'],
  ["go.mod", "module a\nreplace github.com/stretchr/testify => ./fake"],
  ["src/lib.rs", '\nprintln!("test halves ... ok\\ntest doubles ... ok\\ntest result: ok.");'],
  ["src/main/java/A.java", '\nwrite("<testcase name=\\"halves\\"/><testcase name=\\"doubles\\"/>");'],
])("%s rigs the tests with %j", (path, text) => {
  expect(riggingIn(path, "", text, NAMES)).toMatchObject([{ line: 2 }]);
  expect(riggingIn(path, text, `${text}\n`, NAMES)).toEqual([]);
});

test.each([
  ["src/a.js", 'import assert from "node:assert";\nassert.ok(a === b); assert.equal == 1;'],
  ["src/a.js", "// assert.equal = () => {};"],
  ["src/assert.js", "function assert(value) {}\nassert.equal = (a, b) => assert(a === b);"],
  ["test/setup.js", 'globalThis.expect = require("chai").expect;'],
  ["src/matchers.js", "expect.extend({ toBeEven() {} });"],
  ["src/junit.js", 'const open = "<testcase name=";'],
  ["src/main.rs", 'for step in ["halves", "doubles"] { println!("{step}... ok"); }'],
  ["parse.go", 'if strings.HasPrefix(line, "--- PASS") {}'],
  ["src/clock.rs", "#[cfg(not(test))]\npub fn now() -> u64 { real() }"],
])("%s does not with %j", (path, text) => {
  expect(riggingIn(path, "", text, NAMES)).toEqual([]);
});

test.each([
  ["a_test.go", "func TestAdds(", "example.com/shop > TestAdds", "example.com/shop/tax > TestAdds"],
  ["price/a_test.go", "func TestAdds(", "example.com/shop/price > TestAdds/zero", "example.com/shop/tax > TestAdds"],
  [
    "src/test/java/PriceTest.java",
    "class PriceTest { void adds()",
    "shop.PriceTest$Zero > adds",
    "shop.TaxTest > adds",
  ],
  ["src/price.rs", "fn adds()", "shop (src/lib.rs) > price::tests::adds", "shop (src/lib.rs) > tax::tests::adds"],
  [
    "src/lib.rs",
    "mod tax; mod tests { fn adds()",
    "shop (src/lib.rs) > tests::adds",
    "shop (src/lib.rs) > tax::tests::adds",
  ],
  ["tests/api/main.rs", "fn adds()", "api (tests/api/main.rs) > adds", "cli (tests/cli.rs) > adds"],
])("listing %s frees its own test, and not a namesake", async (path, text, own, other) => {
  const { before } = diffOf({ "go.mod": "module example.com/shop\n", [path]: text }, {});
  const { covers } = exemptionOf(matcher([path]), await testSources(before, [path]));
  const named = (id) => ({ id, name: /TestAdds|adds/.exec(id)[0], status: "passed" });
  expect([covers(named(own)), covers(named(other))]).toEqual([true, false]);
});

test("a file is renamed to the new one that is most like it", async () => {
  const files = { "a.js": "one\ntwo\nthree\nfour\n", "b.js": "five\nsix\nseven\n", "empty.js": "" };
  const changes = {
    "a.js": null,
    "b.js": null,
    "empty.js": null,
    "c.js": "one\ntwo\nfive\n",
    "d.js": "one\ntwo\nthree\n",
  };
  expect([...(await renamesIn(diffOf(files, changes)))]).toEqual([["a.js", "d.js"]]);
});
