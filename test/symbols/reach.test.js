import { expect, test } from "vitest";
import { apiChanges } from "../../src/languages/symbols/index.js";
import { diffOf } from "../support/snapshot.js";

/** Each breakage as `name`, `public name` or `name used by files`. */
const told = async (files, changes) =>
  (await apiChanges(diffOf(files, changes))).breaking.map(
    ({ name, isPublic, usedBy }) =>
      `${isPublic ? "public " : ""}${name}${usedBy.length > 0 ? ` used by ${usedBy}` : ""}`,
  );

const F = "export function f(a) {}\n";
const npm = (manifest) => ({
  "package.json": JSON.stringify({ name: "shop", ...manifest }),
  "src/index.ts": 'export * from "./a.js";',
  "src/a.ts": F,
  "src/b.ts": F,
});
const SHOP = npm({ exports: { ".": { types: "./dist/index.d.ts", import: "./dist/index.js" } } });
const PY = {
  "pyproject.toml": '[project]\nname = "shop"',
  "src/shop/__init__.py": "from .core import f",
  "src/shop/core.py": "def f(a): pass\ndef g(a): pass",
};
const GO = {
  "go.mod": "module x.test/shop",
  "a/a.go": "package a\nfunc F() {}",
  "internal/b/b.go": "package b\nfunc F() {}",
};
const RS = {
  "Cargo.toml": '[package]\nname = "shop"',
  "src/lib.rs": "pub mod a;\nmod b;\npub use b::{g, S};\nmod c;",
  "src/a.rs": "pub fn f() {}",
  "src/b.rs": "pub fn g() {}\npub fn h() {}\npub struct S;",
  "src/c.rs": "impl S { pub fn m() {} }",
};
const java = (name, body) => ({
  [`src/main/java/${name.replaceAll(".", "/")}/A.java`]: `package ${name};\npublic class A { ${body} }`,
});

test.each([
  ["an export of the entry", SHOP, { "src/a.ts": "" }, ["public f"]],
  ["a deleted module", SHOP, { "src/a.ts": null, "src/index.ts": "" }, ["public f"]],
  ["a dropped re-export", SHOP, { "src/index.ts": "" }, ["public f"]],
  ["a module that the entry doesn't reach", SHOP, { "src/b.ts": "" }, ["f"]],
  ["a private app", npm({ private: true }), { "src/a.ts": "" }, ["f"]],
  ["a subpath pattern", npm({ exports: { "./*": "./dist/*.js" } }), { "src/b.ts": "" }, ["public f"]],
  [
    "a dropped subpath",
    npm({ exports: { "./b": "./dist/b.js" } }),
    { "package.json": '{"name":"shop","exports":{".":"./dist/index.js"}}' },
    ["public f"],
  ],
  ["a move with a re-export", SHOP, { "src/a.ts": 'export { f } from "./c.js";', "src/c.ts": F }, []],
  [
    "a move behind the entry",
    SHOP,
    { "src/a.ts": null, "src/c.ts": F, "src/index.ts": 'export * from "./c.js";' },
    ["f"],
  ],
  ["a change of extension", SHOP, { "src/a.ts": null, "src/a.js": F }, []],
  ["an entry that no longer parses", SHOP, { "src/index.ts": "export {" }, []],
  [
    "re-exports in a circle",
    { ...SHOP, "src/a.ts": `${F}export * from "./index.js";` },
    { "src/a.ts": 'export * from "./index.js";' },
    ["public f"],
  ],
  [
    "an example",
    { "examples/a.js": F, "scripts/a.js": F, "test/a.js": F },
    { "examples/a.js": "", "scripts/a.js": "", "test/a.js": "" },
    [],
  ],
  [
    "CommonJS",
    {
      "package.json": '{"name":"shop"}',
      "index.js": 'module.exports = require("./lib/a");',
      "lib/a.js": "exports.f = 1;",
    },
    { "lib/a.js": "" },
    ["public f"],
  ],
  [
    "users in JavaScript",
    {
      ...SHOP,
      "tsconfig.json": '{"compilerOptions":{"paths":{"@/*":["./src/*"]}}}',
      "src/named.ts": 'import { f as g } from "@/b";\ng(1);',
      "src/whole.js": 'const b = require("./b");\nb.f(1);',
      "src/other.ts": 'import { f } from "./a.js";\nf(1);',
      "src/prose.ts": 'import * as b from "./b.js";\n// b.f(1)\nb.g("b.f");',
      "src/b.test.ts": 'import { f } from "./b.js";\nf(1);',
    },
    { "src/b.ts": "" },
    ["f used by src/named.ts,src/whole.js"],
  ],
  [
    "a caller that never passed the lost parameter",
    {
      "a.js": "export function f(a, b) {}",
      "u.js": 'import { f } from "./a.js";\nf(g(1, 2));',
      "v.js": 'import { f } from "./a.js";\nf(1, 2);',
    },
    { "a.js": F },
    ["f used by v.js"],
  ],
  [
    "a method's users",
    {
      "a.js": "export default class { m() {} }",
      "u.js": 'import A from "./a.js";\nnew A().m();',
      "v.js": 'import A from "./a.js";\nnew A();',
    },
    { "a.js": "export default class {}" },
    ["default.m used by u.js"],
  ],
  ["Python's re-export", PY, { "src/shop/core.py": "def f(a, b): pass\ndef g(a): pass" }, ["public f"]],
  ["what __init__ leaves out", PY, { "src/shop/core.py": "def f(a): pass" }, ["g"]],
  ["an empty __init__", { ...PY, "src/shop/__init__.py": "" }, { "src/shop/core.py": "def f(a): pass" }, ["public g"]],
  ["Python with no distribution", { "shop/__init__.py": "", "shop/a.py": "def f(): pass" }, { "shop/a.py": "" }, ["f"]],
  [
    "users in Python",
    {
      ...PY,
      "src/shop/u.py": "from . import core\ncore.g(1)",
      "src/shop/v.py": "from shop.core import g\ng(1)",
      "src/shop/w.py": "def g(): pass\ng()",
    },
    { "src/shop/core.py": "def f(a): pass" },
    ["g used by src/shop/u.py,src/shop/v.py"],
  ],
  ["a Go package", GO, { "a/a.go": "package a" }, ["public F"]],
  [
    "a Go file for a fuzzer",
    { ...GO, "a/z.go": "// +build gofuzz\n\npackage a\nfunc Z() {}" },
    { "a/z.go": null },
    ["Z"],
  ],
  [
    "a Go file for Linux",
    { ...GO, "a/z.go": "//go:build linux\n\npackage a\nfunc Z() {}" },
    { "a/z.go": null },
    ["public Z"],
  ],
  ["a move within it", GO, { "a/a.go": null, "a/c.go": "package a\nfunc F() {}" }, []],
  [
    "Go's internal",
    {
      ...GO,
      "main.go": 'package main\nimport "x.test/shop/internal/b"\nfunc main() { b.F() }',
      "c.go": 'package main\nimport "x.test/shop/a"\nfunc c() { a.F() }',
    },
    { "internal/b/b.go": "package b" },
    ["F used by main.go"],
  ],
  ["a pub mod", RS, { "src/a.rs": "" }, ["public f"]],
  ["pub to pub(crate)", RS, { "src/a.rs": "pub(crate) fn f() {}" }, ["public a.f"]],
  [
    "pub use",
    { ...RS, "src/a.rs": "fn u() { crate::b::h(); }" },
    { "src/b.rs": "pub fn g(a: u8) {}\npub struct S;" },
    ["public g", "h used by src/a.rs"],
  ],
  ["an impl in another file", RS, { "src/c.rs": "" }, ["public S.m"]],
  ["an impl that moves", RS, { "src/c.rs": "", "src/a.rs": "pub fn f() {}\nimpl S { pub fn m() {} }" }, []],
  ["Java", java("com.example", "public void m() {}"), java("com.example", ""), ["public A.m"]],
  ["Java's package-private", java("shop", "void m() {}"), java("shop", ""), ["A.m"]],
  [
    "Java's internal",
    {
      ...java("shop.internal", "public void m() {}"),
      "src/main/java/U.java": "import shop.internal.A;\nclass U { void u(A a) { a.m(); } }",
    },
    java("shop.internal", ""),
    ["A.m used by src/main/java/U.java"],
  ],
])("%s", async (_name, files, changes, expected) => {
  expect(await told(files, changes)).toEqual(expected);
});
