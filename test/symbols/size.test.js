import { expect, onTestFinished, test } from "vitest";
import { uncheckedApi } from "../../src/gates/api.js";
import { apiChanges } from "../../src/languages/symbols/index.js";
import { diffOf, linkTo } from "../support/snapshot.js";
import { gatedProject } from "../support/trial.js";

const PACKAGE = { "package.json": '{"name":"a","main":"index.js"}' };
const many = (count, make, separator) => Array.from({ length: count }, (_, n) => make(n)).join(separator);
const changes = (before, after, signal) =>
  apiChanges(diffOf({ ...PACKAGE, "index.ts": before }, { "index.ts": after }), signal);
const broken = async (before, after) => (await changes(before, after)).breaking.map(({ name }) => name);

// Compared pair by pair, each of these would take many minutes.
test("a member that a huge union or enum loses is found", async () => {
  const union = (count) => `export type T = ${many(count, (n) => `"m${n}"`, " | ")};`;
  const list = (count) => `export enum E { ${many(count, (n) => `m${n}`, ", ")} }`;
  expect(await broken(union(30_000), union(29_999))).toEqual(["T"]);
  expect(await broken(union(29_999), union(30_000))).toEqual([]);
  expect(await broken(list(5000), list(4999))).toEqual(["E.m4999"]);
});

test("each member of a large union of objects is matched by its tag", async () => {
  const union = (field) => `export type T = ${many(200, (n) => `{ tag: "m${n}"; ${field(n)} }`, " | ")};`;
  const plain = union(() => "");
  expect(
    await broken(
      plain,
      union(() => "x?: 1"),
    ),
  ).toEqual([]);
  expect(
    await broken(
      plain,
      union((n) => (n === 100 ? "x: 1" : "x?: 1")),
    ),
  ).toEqual(["T"]);
});

test("a comparison makes way for a cancel, and ends", async () => {
  const functions = (parameters) => many(5000, (n) => `export function f${n}(${parameters}) {}`, "\n");
  await changes("export const a = 1;", "");
  const cancel = new AbortController();
  setImmediate(() => cancel.abort(new Error("cancelled")));
  await expect(changes(functions("a"), functions("a, b"), cancel.signal)).rejects.toThrow("cancelled");
});

test("the files that could not be compared are named", async () => {
  const large = `export const a = "${"x".repeat(1_000_000)}";`;
  const before = {
    "large.js": large,
    "odd.js": "export const b = 1;",
    "a.test.js": large,
    "link.js": linkTo("odd.js"),
  };
  const after = { "large.js": "", "odd.js": "export {", "a.test.js": "", "link.js": null, "new.js": large };
  expect(uncheckedApi(await apiChanges(diffOf(before, after))).map(({ message }) => message)).toEqual([
    "Not checked for breaking changes: large.js (over 1 MB), odd.js (not parsed).",
  ]);
});

test("a method that a CommonJS object loses is a break", async () => {
  const head = "var res = Object.create(Base.prototype);\nmodule.exports = res;\n";
  const diff = diffOf({ ...PACKAGE, "index.js": `${head}res.status = function () {};` }, { "index.js": head });
  expect((await apiChanges(diff)).breaking).toMatchObject([{ name: "status", before: "res.status()", after: null }]);
});

test("work on a file that the gate skips is accepted with a concern", async () => {
  const source = `exports.a = "${"word ".repeat(210_000)}";\n`;
  const { judge, close } = await gatedProject({ "index.js": `${source}exports.b = 1;\n` }, { checks: [] });
  onTestFinished(close);
  const { verdict } = await judge([{ "index.js": source }]);
  expect(verdict.acceptance.concerns).toMatchObject([{ concern: expect.stringContaining("index.js (over 1 MB)") }]);
});
