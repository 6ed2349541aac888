import { describe, expect, test } from "vitest";
import { apiChanges } from "../../src/languages/symbols/index.js";
import { diffOf } from "../support/snapshot.js";

const WRAP = { "a.go": (code) => `package a\n${code}`, "A.java": (code) => `public class A { ${code} }` };
const broken = async (path, before, after) => {
  const wrap = WRAP[path] ?? String;
  return (await apiChanges(diffOf({ [path]: wrap(before) }, { [path]: wrap(after) }))).breaking.map(({ name }) => name);
};

/** Before, after, and the name that breaks, if any. */
const CASES = {
  "a.js": [
    ["export function f(a) {}", "", "f"],
    ["export function f(a) {}", "export function f(a, b) {}", "f"],
    ["export function f(a, b) {}", "export function f(a) {}", "f"],
    ["export function f(a, b) {}", "export function f(b, a) {}", "f"],
    ["export function f(a = 1) {}", "export function f(a) {}", "f"],
    ["export function f(a) { return a; }", "export async function f(a) { return a; }", "f"],
    ["export class C { m() {} n() {} }", "export class C { n() {} }", "C.m"],
    ["export class C { m() {} }", "", "C"],
    ["export function f(a) { return () => arguments[1]; }", "export function f(a) {}", "f"],
    ["export function f(a) { return { m() { return arguments[1]; } }; }", "export function f(a) {}"],
    ["export class C {}", "export class C { constructor(a) {} }", "C"],
    ["export default function f() {}", "export function f() {}", "default"],
    ["exports.f = () => {}; exports.g = 1;", "exports.g = 1;", "f"],
    ["module.exports = function (a) {};", "module.exports = function (a, b) {};", "default"],
    ['export * from "x"; export const a = 1;', 'export * from "x";', "a"],
    ["export function f(a) {}", "export const f = (renamed, b = 1, ...c) => {};"],
    ["export function f(a) {}", "/** Why. */\nfunction g(\n  a,\n) {}\nexport { g as f };"],
    ["export function f() { return Promise.resolve(1); }", "export async function f() { return 1; }"],
    ["function f(a) {}\nmodule.exports = { f };", "export function f(a) {}"],
    ["exports.f = (a) => a;", "module.exports = build();"],
    ["export class C { m() {} }", "class B { m() {} }\nexport class C extends B {}"],
    ["export class C { _m() {} #n() {} }", "export class C {}"],
    ["export function f(a) {}", "export const f = memoise((a) => {});"],
    ["export function f(a) {}", 'export { f } from "library";'],
    ["export function f(a) {}", "export function f(a) {"],
  ],
  "a.ts": [
    ["export function f(a: string | number) {}", "export function f(a: string) {}", "f"],
    ["export function f(a: string) {}", "export function f(a: number) {}", "f"],
    ["export function f(a: { x: 1 }) {}", "export function f(a: { x: 1; y: 2 }) {}", "f"],
    ["export function f(): string {}", "export function f(): string | null {}", "f"],
    ['export type Mode = "a" | "b";', 'export type Mode = "a";', "Mode"],
    ["export interface I { a?: string }", "export interface I { a: string }", "I.a"],
    ["export interface Options { a?: 1 }", "export interface Options { a?: 1; b: 2 }", "Options"],
    [
      "export interface G {\n  <A>(a: A): A\n  /** Or. */\n  <B>(b: B): B\n}\nexport const g = 1",
      "export interface G {}",
      "g",
    ],
    ["export enum E { A, B }", "export enum E { A }", "E.B"],
    ["export class C { m() {} }", "export class C { private m() {} }", "C.m"],
    ["export function f(a: 1): 1;\nexport function f(a: 2): 2;", "export function f(a: 1): 1;", "f"],
    ["export function f(a: string) {}", "export function f(a: string | number, b?: 1) {}"],
    ["export function f(a, b: any) {}", "export function f(a: string, b: number): void {}"],
    ["export function f(a: string[]) {}", "export function f(a: readonly string[]) {}"],
    ["export interface RunState { n?: number }", "export interface RunState { n: 0 }"],
    ["export function f<T>(a: T): T {}", "export function f<U>(a: U): U {}"],
    ["export function f(a: 'x' | 'y') {}", 'type M =\n  | "y"\n  | "x";\nexport function f(a: M) {}'],
    ["export function f(): Promise<1> {}", "export async function f(): Promise<1> {}"],
    ["export interface I { a: 1 }", "export type I = { a: 1; b: 2 };"],
    ["export interface I { a: 1 }", "interface B { a: 1 }\nexport interface I extends B {}"],
  ],
  "a.py": [
    ["def f(a): pass", "def f(a, b): pass", "f"],
    ["def f(a, *, k=1): pass", "def f(a, *, other=1): pass", "f"],
    ["def f(a, b=1): pass", "def f(a, *, b=1): pass", "f"],
    ["def f(a): pass", "async def f(a): pass", "f"],
    ["def f(a: Optional[int]): pass", "def f(a: int): pass", "f"],
    ["class C:\n    def __init__(self, a): pass", "class C:\n    def __init__(self, a, b): pass", "C.__init__"],
    ["@dataclass\nclass C:\n    a: int", "@dataclass\nclass C:\n    a: int\n    b: int", "C.__init__"],
    ["def f(a): pass", "def f(b: int, c=1, *d, e=2, **g) -> int: pass"],
    ["def f(a: Optional[List[int]]): pass", "def f(a: list[int] | None): pass"],
    ["def f(a) -> str: pass", "def f(a) -> str | None: pass"],
    ["def _f(a): pass\nimport os", ""],
    ["def f(a): pass", "from elsewhere import f"],
    ["def f(a): pass", "def __getattr__(name):\n    if name == 'f': return g"],
    ["class C:\n    @property\n    def p(self): pass", "class C:\n    def __init__(self):\n        self.p = 1"],
  ],
  "a.go": [
    ["func F(a int) {}", "func F(a int64) {}", "F"],
    ["func F() int {}", "func F() (int, error) {}", "F"],
    ["type T struct { A, B int }", "type T struct { A int }", "T.B"],
    ["type I interface { M(a int) }", "type I interface { M(a, b int) }", "I.M"],
    ["func F(a int, b int) (n int) {}", "func F(x, y int, opts ...Option) int {}"],
    ["func F(a interface{}, f func(a int)) {}", "func F(a any, f func(int)) {}"],
    ["type T struct { A int }", "type base struct { A int }\ntype T struct { base }"],
    ["func f() {}\ntype t struct{}\nfunc (t) M() {}", ""],
  ],
  "a.rs": [
    ["pub fn f(a: u8) {}", "pub fn f(a: u16) {}", "f"],
    ["pub fn f() {}", "fn f() {}", "f"],
    ["pub struct S; impl S { pub fn m(&self) {} }", "pub struct S; impl S { pub fn m(&mut self) {} }", "S.m"],
    ["pub enum E { A, B }", "pub enum E { A }", "E.B"],
    [
      "pub fn f<'a>(a: &'a String, v: &Vec<u8>) -> std::fmt::Result {}",
      "pub fn f(mut b: &str, v: &[u8]) -> fmt::Result {}",
    ],
    [
      "pub struct S; impl S { pub fn new(a: String) -> S {} }",
      "pub struct S; impl S { pub fn new(a: impl Into<String>) -> Self {} }",
    ],
    ["pub fn f() {}", "cfg_io! { pub fn f() {} }"],
  ],
  "A.java": [
    ["public void m(int a) {}", "public void m(String a) {}", "A.m"],
    ["public void m() {}", "public void m() throws IOException {}", "A.m"],
    ["public void m() {} public void m(int a) {}", "public void m() {}", "A.m"],
    ["", "public A(int a) {}", "A.<init>"],
    ["public void m(List<String> a) {}", "@Deprecated public int m(final Collection<String> b) {} public void m() {}"],
    ["public void m() {}", "public void m() throws ShopException {}"],
    ["@Override public String toString() {} private void p() {}", ""],
  ],
};

describe.each(Object.entries(CASES))("%s", (path, cases) => {
  test.each(cases.map(([before, after, name]) => [before, after, name]))("%s → %s", async (before, after, name) => {
    expect(await broken(path, before, after)).toEqual(name ? [name] : []);
  });
});

test("a diff that only adds files reads nothing else", async () => {
  const diff = diffOf({}, { "src/half.js": "export const half = (n) => n / 2;" });
  const refuse = () => Promise.reject(new Error("read too much"));
  const changes = await apiChanges({
    ...diff,
    before: { files: refuse, read: refuse, grep: refuse },
    after: { ...diff.after, files: refuse, grep: refuse },
  });
  expect(changes).toEqual({
    signatures: [{ file: "src/half.js", name: "half", text: "function half(n)" }],
    breaking: [],
    skipped: [],
    sensitive: [],
  });
});
