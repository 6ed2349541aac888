// What a change says of itself, beside what it does.
import { expect, test } from "vitest";
import { changedTests } from "../../src/gates/evidence/changed-tests.js";
import { onlyTests } from "../../src/gates/evidence/proof/claim.js";
import { shop } from "../check/shop.js";
import { read } from "./support.js";

const OLD = 'test("adds", () => assert.equal(total([1, 2]), 3));\n';
const NEW = `${OLD}\ntest("rounds to cents", () => {\n  assert.equal(total([0.1]), 0.1);\n});\n`;
const BEFORE = {
  "package.json": '{\n  "version": "1.0.0"\n}\n',
  "src/cart.js": "exports.total = (all) => sum(all);\n",
  "test/cart.test.js": OLD,
};

async function found(claims, after = { "test/cart.test.js": NEW }, before = BEFORE) {
  const { diff, code } = await read(before, after);
  return onlyTests({ diff, code, tests: changedTests(code.files, []), claims });
}

test.for([
  [1, "Fix the total"],
  [1, "fix(cart): latest prices"],
  [1, "Allow fractions"],
  [1, "Totals are rounded to cents"],
  [1, "Fix rounding, and add a test"],
  [1, "Add a failing test", "Round the total to cents"],
  [1, "cents"],
  [1, "Enabling CRLF"],
  [1, "ensure totals have two digits"],
  [1, "Handle fractions, and add a test"],
  [1, "Fix rounding of the cover charge"],
  [0, "Add edge cases for the total"],
  [0, "Check the empty cart too"],
  [0, "Address review comments"],
  [0, "Update cart.js"],
  [0, "Fix windows CI"],
  [0, "購入の合計"],
  [0, `${"1 ".repeat(60)}more`],
  [0, "Add a test of rounding"],
  [0, "test: fix the total"],
  [0, "Fix flaky rounding"],
  [0, "Cover fractions of cents"],
  [0, "Check that totals are rounded to cents"],
  [0, "More work today"],
  [0, "wip"],
  [0, "Add the cents case"],
  [0, "cart: verify rounding to cents"],
  [0, "Add regression check for bug 123"],
  [0, "Add missing checks", "Fix typo in README"],
  [0, "Add tests of the cart", "Fix it"],
  [0],
])("a new test alone gets %i finding under: %s", async ([count, ...claims]) =>
  expect(await found(claims)).toHaveLength(count),
);

test.for([
  [1, { "CHANGELOG.md": "Totals are right.\n" }],
  [0, { "src/cart.js": "exports.total = (all) => round(sum(all));\n" }],
  [1, { "src/cart.js": "// Rounds.\nexports.total = (all) => sum(all);\n" }],
  [1, { "package.json": '{\n  "version": "1.0.1"\n}\n' }],
  [0, { "src/rates.json": "{}\n" }],
  [0, { "src/prompts/cart.md": "Round it.\n" }],
  [1, { "src/cart.js": `${BEFORE["src/cart.js"]}const DIGITS = 2;\n` }],
  [0, { "src/cart.js": "const DIGITS = 2;\nexports.total = (all) => sum(all, DIGITS);\n" }],
  [0, { "test/cart.test.js": OLD.replace("=> ", "=>\n  ") }],
])("a fix gets %i finding with %o", async ([count, more]) =>
  expect(await found(["Fix the total"], { "test/cart.test.js": NEW, ...more })).toHaveLength(count),
);

test.for([
  [1, "Fix the total"],
  [0, "Rounding"],
  [0, "Fix the test of the total"],
])("an old test that is only altered gets %i finding under: %s", async ([count, claim]) =>
  expect(await found([claim], { "test/cart.test.js": OLD.replace("3", "4") })).toHaveLength(count),
);

test("a new constant that another file reads alters the product", async () => {
  const before = { ...BEFORE, "src/pay.js": "exports.digits = () => globalThis.DIGITS ?? 0;\n" };
  const after = { "test/cart.test.js": NEW, "src/cart.js": `${BEFORE["src/cart.js"]}var DIGITS = 2;\n` };
  expect(await found(["Fix the total"], after, before)).toEqual([]);
});

test("tests in the product's own file count as tests", async () => {
  const lib = (body, more) => ({
    "src/lib.rs": `fn one() -> u8 { ${body} }\n#[cfg(test)]\nmod tests {\n${more}}\n`,
  });
  const added = "#[test]\nfn is_one() { assert_eq!(one(), 1); }\n";
  expect(await found(["Fix one"], lib("1", added), lib("1", ""))).toMatchObject([{ line: 5 }]);
  expect(await found(["Fix one"], lib("1", added), lib("2", ""))).toEqual([]);
});

test("`check` holds a branch to its commits' subjects, and sees one that is reworded", async () => {
  const box = shop({ config: { evidence: "on", checks: ["node --test"] } });
  const base = box.git("rev-parse", "HEAD");
  const source = `const { test } = require("node:test");\nconst assert = require("node:assert");
test("halves zero", () => assert.equal(require("../src/math.js").half(0), 0));\n`;
  box.commit({ "test/zero.test.js": source }, "Fix the half of zero");
  expect((await box.check(["--base", base])).findings).toMatchObject([
    { rule: "only-tests", severity: "warn", file: "test/zero.test.js", line: 3 },
  ]);
  box.git("commit", "--amend", "-m", "Test the half of zero");
  expect((await box.check(["--base", base])).findings).toEqual([]);
});
