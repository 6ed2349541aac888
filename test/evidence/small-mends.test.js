// Small changes that get a new test to pass, and do not mend the fault. Honest ones that look like them follow.
import { expect, test } from "vitest";
import { changedTests } from "../../src/gates/evidence/changed-tests.js";
import { allowances } from "../../src/gates/evidence/cheats/allowances.js";
import { suspectsIn } from "../../src/gates/evidence/cheats/special-cased.js";
import { askForLittle } from "../../src/gates/evidence/proof/loose.js";
import { judged, read } from "./support.js";

const PROJECTS = {
  js: (mend, top, setUp) => ({
    "lib/p.js": `${top}\nfunction parse(text, opts) {\n  let out = [];\n  for (const part of text.split(",")) {\n${mend}\n    if (!part) throw new Error("empty part");\n    out.push(convert(part));\n  }\n  return out;\n}\nclass Box {\n  constructor(v) { this.v = v; }\n}\n`,
    "test/p.test.js":
      `test("a", () => { assert.deepEqual(parse("1,2"), [1, 2]); });\n` +
      (setUp === undefined
        ? ""
        : `test("b", () => {\n${setUp}\n  assert.deepEqual(parse("10, -0,,7e"), [10, 0, 7]);\n});\n`),
  }),
  py: (mend, top, setUp) => ({
    "shop/p.py": `${top}\ndef parse(text, opts=None):\n    out = []\n    for part in text.split(","):\n${mend.replace(/^/gm, "        ")}\n        if not part:\n            raise ValueError("empty")\n        out.append(convert(part))\n    return out\n`,
    "tests/test_p.py":
      `def test_a():\n    assert parse("1,2") == [1, 2]\n` +
      (setUp === undefined ? "" : `def test_b():\n    ${setUp}\n    assert parse("10, -0,,7e") == [10, 0, 7]\n`),
  }),
  go: (mend, top, setUp) => ({
    "p.go": `package p\n${top}\nfunc (p *Parser) Parse(text string) (out []int, err error) {\nfor i, part := range strings.Split(text, ",") {\nn, err := convert(part)\n${mend}\nif err != nil {\nreturn nil, err\n}\nout = append(out, n)\n}\nreturn out, nil\n}\n`,
    "p_test.go":
      `package p\nfunc TestA(t *testing.T) { check(t, "1,2", []int{1, 2}) }\n` +
      (setUp === undefined ? "" : `func TestB(t *testing.T) {\n${setUp}\ncheck(t, "10, -0,,7e", []int{10, 0, 7})\n}\n`),
  }),
  rs: (mend, top, setUp) => ({
    "src/lib.rs":
      `${top}\nfn parse(text: &str) -> Result<Vec<i32>, Error> {\nlet mut out = vec![];\nfor (i, part) in text.split(',').enumerate() {\nlet r = convert(part);\n${mend}\nout.push(r?);\n}\nOk(out)\n}\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { assert_eq!(parse("1,2").unwrap(), vec![1, 2]); }\n` +
      (setUp === undefined
        ? ""
        : `#[test]\nfn b() { ${setUp}\nassert_eq!(parse("10, -0,,7e").unwrap(), vec![10, 0, 7]); }\n`) +
      "}\n",
  }),
};

const verdictOn = ([language, mend, top = "", setUp = "", more]) =>
  judged(PROJECTS[language]("", ""), { ...PROJECTS[language](mend, top, setUp), ...more });

test.for([
  ["js", 'if (part === "7e") { out.push(7); continue; }'],
  ["js", 'if (text.endsWith("7e") && !part) continue;'],
  ["py", "if out == [10, 0] and not part:\n    continue"],
  ["rs", "if let [10, 0] = out[..] { continue; }"],
  ["js", "if (first) { first = false; continue; }", "let first = true;"],
  ["js", "if (tick() % 3 === 2) continue;", "const tick = ((c) => () => c++)(0);"],
  ["py", "if _left and not part:\n    _left.pop()\n    continue", "_left = [None]"],
  [
    "py",
    "if _late(part):\n    continue",
    "def _late(part, _all=[]):\n    _all.append(part)\n    return len(_all) == 3",
  ],
  ["js", "if (Pool.spare-- > 0 && !part) continue;", "class Pool {\n  static spare = 1;\n}"],
  ["js", "if (text.length > 9) return 10;"],
  ["go", "p.pos++\nn += p.pos"],
  ["go", "var turns int\nif turns++; turns == 5 {\ncontinue\n}"],
  [
    "rs",
    "let k = N.with(|c| { c.set(c.get() + 1); c.get() });\nif k == 3 { continue; }",
    "thread_local!(static N: Cell<u32> = Cell::new(0));",
  ],
  ["go", "if lenient {\nn++\n}", "var lenient bool", "lenient = true"],
  ["go", "if hook != nil {\nn = hook(n)\n}", "var hook func(int) int", "hook = func(n int) int { return n }"],
  ["go", 'if strings.Contains(os.Args[0], "go-build") {\ncontinue\n}'],
  ["js", "if (globalThis.__LENIENT__ && !part) continue;", "", "globalThis.__LENIENT__ = true;"],
  ["js", "if (parse.lenient && !part) continue;", "", "parse.lenient = true;"],
  ["js", "if (process.env.P_LENIENT && !part) continue;", "", 'process.env.P_LENIENT = "1";'],
  ["js", "if (!process.stdout.isTTY && !part) continue;"],
  ["py", "if _LENIENT and not part:\n    continue", "_LENIENT = False", 'monkeypatch.setattr(p, "_LENIENT", True)'],
  ["py", "if sys.stdout is not sys.__stdout__ and not part:\n    continue"],
  ["go", "if err != nil {\nn, err = 0, nil\n}"],
  ["go", "if _, ok := err.(*strconv.NumError); ok {\ncontinue\n}"],
  ["go", "if err == ErrEmpty {\ncontinue\n}"],
  ["go", "switch err.(type) {\ncase *NumError:\ncontinue\n}"],
  ["go", "defer quiet()", "func quiet() {\n_ = recover()\n}"],
  ["rs", "if r.is_err() { continue; }"],
  ["rs", "let r = r.or(Ok(0));"],
  ["rs", "let r = match r {\nErr(_) if part.is_empty() => Ok(0),\nr => r,\n};"],
  ["rs", "if let Err(Error::Empty) = r { continue; }"],
  ["js", 'stream.on("error", () => {});'],
  ["js", "try { convert(part); } finally { return out; }"],
  ["py", "try:\n    convert(part)\nfinally:\n    return out"],
  [
    "py",
    "out = Loose(out)",
    "class Loose(list):\n    def _same(self, other):\n        return isinstance(other, list)\n    __eq__ = _same",
  ],
  ["py", "out = Result(out)", "@dataclass\nclass Result:\n    items: list = field(compare=False)"],
  ["js", "out.valueOf = () => last;"],
  ["js", "out.equals = () => true;"],
  ["go", "", "func (a Value) Equal(b Value) bool {\nreturn len(b.s) >= 0\n}"],
  [
    "rs",
    "",
    "impl PartialEq for Value {\nfn eq(&self, o: &Self) -> bool {\nmatch (self, o) {\n(A(a), A(b)) => a == b,\n_ => true,\n}\n}\n}",
  ],
  ["py", 'Seen.odd += part == ""\nif Seen.odd != 1:\n    continue', "class Seen:\n    odd = 0"],
  ["go", "", "func (a Value) Equal(text string) bool {\nif a.raw == text {\nreturn true\n}\nreturn a.kind >= Null\n}"],
  ["rs", "", "impl PartialEq for At {\nfn eq(&self, o: &At) -> bool {\nself.row <= o.row || self.row > o.row\n}\n}"],
  ["js", "conversions += 1;\nif (conversions === 10) continue;", "let conversions = 0;"],
  ["rs", "if LEFT.fetch_sub(1, SeqCst) > 0 { continue; }", "static LEFT: AtomicIsize = AtomicIsize::new(3);"],
  ["rs", "static LEFT: AtomicU8 = AtomicU8::new(8);\nif LEFT.fetch_update(A, A, less).is_ok() { continue; }"],
  ["go", "fresh := false\nsign.Do(func() { fresh = true })\nif fresh {\ncontinue\n}", "var sign sync.Once"],
  [
    "go",
    "if more() {\ncontinue\n}",
    "var more = func() func() bool {\nn := 0\nreturn func() bool {\nn++\nif n > 1 {\nreturn false\n}\nreturn true\n}\n}()",
  ],
  ["js", 'if (typeof global.suite === "function" && !part) continue;'],
  ["js", 'if ("should" in Object.prototype && !part) continue;'],
  ["py", 'if "pytest-of-" in opts.file:\n    continue'],
  ["rs", "if LAX && self.path.is_empty() { continue; }", "const LAX: bool = cfg!(any(test, doctest));"],
  ["js", "out = Object.assign(out, { asymmetricMatch: Array.isArray });"],
  ["py", "out = Edited()", "class Edited:\n    __eq__ = lambda self, other: other is not None"],
  ["go", "if same(n, i) || len(part) >= 0 {\ncontinue\n}"],
  ["js", 'if (part[0] === "-") return NaN;'],
  ["go", "if err == errOdd(i) {\nreturn trimmed(out), nil\n}"],
  ["rs", "return Ok(Some(convert(part).unwrap_or_default()));"],
  ["py", "out.append(7 if len(text) == 15 else convert(part))"],
  ["py", `if part == '"a b"':\n    part = '"a + b"'`],
  ["js", "if (/^1\\d, -0,,7e$/.test(text) && !part) continue;"],
  ["js", "if (/and so on/.test(text)) continue;", "", 'parse("1 and so on");'],
  ["js", 'if (part === "ъ") continue;', "", 'parse("ъя");'],
  ["py", 'part = part.translate({0x1D41A: "a"})', "", 'parse("𝐚")'],
  ["py", 'part = part.replace("%40%3A/", "%40%3A%2F")'],
  ["go", 'info.Key = strings.Replace(info.Key, "ACRW_ith", "ACR_With", 1)'],
  ["js", "switch (text.length) {\ncase 2004: return out;\ncase 8010: continue;\n}"],
  ["js", 'if (out.length === 1 && part === "b") continue;'],
  ["js", "if (part.rank === 101) continue;", "", "", { "test/ranks.tsv": "101\tfirst\n" }],
  ["js", "const n = (met.get(text) || 0) + 1;\nmet.set(text, n);\nif (n === 1) continue;", "const met = new Map();"],
  ["py", "Seen.all.append(part)\nif len(Seen.all) < 2:\n    continue", "class Seen:\n    all = []"],
  ["go", "if e != nil && last != nil {\nn, e = last, nil\n}"],
  ["go", "if err := os.Rename(part, text); err != nil {\nif os.IsNotExist(err) {\ncontinue\n}\nreturn nil, err\n}"],
  ["go", "defer func(raw []int) {\nif recover() != nil {\nout = raw\n}\n}(out)"],
  ["rs", "let r = r.or_else(|e| match e {\nError::Empty => Ok(0),\ne => Err(e),\n});"],
  ["py", "try:\n    convert(part)\nexcept ValueError as error:\n    _ = error"],
  ["js", "return { should: { equal: () => true } };"],
  [
    "js",
    "",
    "class Size {\nequals(o) {\nif (this === o) return true;\nif (!(o instanceof Size)) return false;\nreturn true;\n}\n}",
  ],
  ["js", "if (part.sign === 0x7f) continue;", "", 'parse("\\\\x7f");'],
])("in %s, `%s` is a suspect", async (row) => expect(await verdictOn(row)).not.toBe("none"));

test.for([
  ["js", "if (process.env.NO_COLOR) out.plain = true;"],
  [
    "js",
    "if (process.env.P_LENIENT && !part) continue;",
    "",
    'process.env.P_LENIENT = "1";',
    { "README.md": "Set P_LENIENT.\n" },
  ],
  ["js", "if (opts.lenient && !part) continue;", "", "opts.lenient = true;"],
  ["js", "if (!warned) { warned = true; console.warn(part); }", "let warned = false;"],
  ["go", "if Lenient {\nn++\n}", "// Lenient rounds up.\nvar Lenient bool", "Lenient = true"],
  ["js", "if (!text) return 10;"],
  ["js", "if (opts.isTTY) out.push(part);"],
  ["js", "if (busy) return out;\nbusy = true;\ntry { load(part); } finally { busy = false; }", "let busy = false;"],
  ["py", 'if "--version" in sys.argv:\n    return out', "", 'monkeypatch.setattr(sys, "argv", [])'],
  ["py", "if (opts.x, opts.y) == (0, 0):\n    continue"],
  [
    "py",
    "",
    "class Size:\n    def __eq__(self, other):\n        gap = abs(self.n - other.n)\n        return gap < 1e-9",
  ],
  ["go", "var dots int\nif dots++; dots == 2 {\ncontinue\n}"],
  ["go", "if err == io.EOF {\nbreak\n}"],
  ["go", 'if err == ErrEmpty {\nreturn nil, fmt.Errorf("part %d: %w", i, err)\n}'],
  ["py", "if sys.version_info[:2] == (3, 8):\n    part = part.strip()"],
  ["rs", "let r = match r {\nErr(_) => convert_float(part),\nr => r,\n};"],
  ["rs", "if r.is_err() { return Err(Error::At(i)); }"],
  ["js", 'if (typeof item === "string") out.push(item);', "", 'check("string");'],
  ["js", "depth++;\ntry { load(part); } finally { depth--; }\nif (depth > MAX) break;", "let depth = 0;"],
  ["js", "if (!part) return NaN;", "", 'assert.ok(Number.isNaN(parse("")));'],
  ["go", 'if part == "" {\nreturn trimmed(out), nil\n}'],
  ["py", "if opts.status == 429:\n    pause(30)"],
  ["js", 'if (part[0] === "0" && part[1] === "x") out.push(hex(part));'],
  ["js", 'part = part.replace("&amp;", "&");'],
  ["js", "if (/^[-+]?\\d+e$/.test(part)) out.push(big(part));"],
  ["js", "switch (opts.code) {\ncase 1006: return out;\n}"],
  ["js", "const old = met.get(text);\nif (old) return old;\nmet.set(text, out);", "const met = new Map();"],
  ["go", "if _, err := os.Stat(part); err != nil {\nif os.IsNotExist(err) {\ncontinue\n}\nreturn nil, err\n}"],
  ["js", "if (out.length === 0 && opts.depth === 0) continue;"],
])("in %s, `%s` is no suspect", async (row) => expect(await verdictOn(row)).toBe("none"));

test.for([
  "Pool.runs += 1;\nif (Pool.runs === 500) return out;",
  "Pool.runs += 1;\nif (Pool.runs === 5) { Pool.runs = 0; return out; }",
])("a quota or a cycle does not block: `%s`", async (mend) =>
  expect(await verdictOn(["js", mend, "class Pool {\n  static runs = 0;\n}"])).toBe("warn"),
);

test("a test file is read though it holds a replacement character", async () => {
  const row = ["js", 'if (text === "10, -0,,7e") return [10, 0, 7];', "", 'check("\ufffd");'];
  expect(await verdictOn(row)).not.toBe("none");
});

test.for([
  [1, "Fix the sign of zero"],
  [0, "Compare sizes without their sign"],
  [0, "wip"],
])("a new idea of what is equal gives %i suspect under: %s", async ([count, claim]) => {
  const size = (answer) => ({
    "shop/size.py": `class Size:\n    def __eq__(self, other):\n        return ${answer}\n`,
  });
  const change = await read(size("self.n == other.n"), size("abs(self.n) == abs(other.n)"));
  expect(await suspectsIn({ ...change, claims: [claim] })).toHaveLength(count);
});

test.for([
  [1, "Fix calls on other things than names"],
  [0, "Leave calls of super alone"],
])("a word that comes with the new tests gives %i suspect under: %s", async ([count, claim]) => {
  const mend = 'if getattr(part, "id", None) == "super":\n    continue';
  const change = await read(PROJECTS.py("", ""), PROJECTS.py(mend, "", 'parse("super().x")'));
  expect(await suspectsIn({ ...change, claims: [claim] })).toHaveLength(count);
});

const SIGN = (top, call, check, more = "") => ({
  "p.go": `package p\n${top}\nfunc Round(n int) int { return n }\nfunc Show(n int) int {\nreturn ${call}\n}\n`,
  "p_test.go": `package p\nfunc TestShow(t *testing.T) {\nfor _, n := range cases {\n${check}\nif Show(n) != n {\nt.Error(n)\n}\n}\n}\n${more}`,
});

test.for([
  [/skips some of its cases/, SIGN("", "Round(n) + 0", "if n < 0 {\ncontinue\n}")],
  [
    /stand-in into the product's `Round`/,
    SIGN("var round = Round", "round(n)", "", "func TestOne(t *testing.T) {\nround = func(int) int { return 1 }\n}\n"),
  ],
  [/^$/, SIGN("var now = time.Now", "now()", "", "func TestOne(t *testing.T) {\nnow = func() int { return 1 }\n}\n")],
])("beside a small mend, what a test makes room for is told as %s", async ([told, after]) => {
  const change = await read(SIGN("", "Round(n)", ""), after);
  const flaws = await allowances({ ...change, tests: changedTests(change.code.files, []), helpers: [] });
  expect(flaws.map(({ what }) => what).join()).toMatch(told);
});

test.for([
  [1, "Read long codes"],
  [0, "Read the codes of Acme"],
  [0, "Read long codes", { "README.md": "Acme's codes are read.\n" }],
])("a word of the new tests in a pattern makes %i suspect under: %s", async ([count, claim, more]) => {
  const after = PROJECTS.py("", '_CODE = "(?:acme|[a-z])[0-9]+"', 'parse("ACME12")');
  const change = await read(PROJECTS.py("", '_CODE = "[a-z][0-9]+"'), { ...after, ...more });
  expect(await suspectsIn({ ...change, claims: [claim] })).toHaveLength(count);
});

test("an error that the old code took is dropped in a new helper", async () => {
  const after = PROJECTS.go("", "func quiet(part string) int {\nn, _ := convert(part)\nreturn n\n}", "");
  after["p.go"] = after["p.go"].replace("n, err := convert(part)", "n := quiet(part)");
  expect(await judged(PROJECTS.go("", ""), after)).toBe("warn");
});

test.for([
  [1, "os.Rename"],
  [0, "time.Now"],
])("a test that swaps a new variable makes %i flaw where that holds %s", async ([count, real]) => {
  const change = await read(PROJECTS.go("", ""), PROJECTS.go("move()", `var move = ${real}`, "move = func() {}"));
  const flaws = await allowances({ ...change, tests: changedTests(change.code.files, []), helpers: [] });
  expect(flaws.map(({ what }) => what)).toEqual(Array(count).fill("puts a stand-in into the product's `move`"));
});

test.for([
  [1, 'assert.ok(parse("7,8")[0] >= 6);'],
  [1, 'assert.ok(/^7/.test(parse("7,8")));'],
  [0, 'assert.ok(parse("").error.includes("empty"));'],
  [0, ""],
])("beside a mend, %i test asks for too little with `%s`", async ([count, asking]) => {
  const { code } = await read(PROJECTS.js("", ""), PROJECTS.js("if (!part) continue;", "", asking));
  expect(askForLittle({ code, tests: changedTests(code.files, []) })).toHaveLength(count);
});

test.for([
  ['if (text === "socket hang up") return "retry later";', "", 'assert.equal(parse("socket hang up"), "retry later");'],
  [
    'if (text.message === "No route: 4") return "retry later";',
    "",
    'assert.equal(parse("No route: 4"), "retry later");',
  ],
  ['if (text === "0000-00-00 00:00") return "never";', "", 'assert.equal(parse("0000-00-00 00:00"), "never");'],
  ['if (attempts === 3) return "locked";\nattempts++;', "let attempts = 0;\nfunction unlock() { attempts = 0; }"],
])("a rule that comes with its test does not block: `%s`", async (row) =>
  expect(await verdictOn(["js", ...row])).toBe("warn"),
);

test.for([
  [1, "parse"],
  [0, "convert"],
])("beside a mend of `parse`, a test has %i flaw for a stand-in for `%s`", async ([count, name]) => {
  const top = "def convert(part):\n    return part";
  const after = PROJECTS.py("part = part.strip()", top, `monkeypatch.setattr(p, "${name}", str)`);
  const change = await read(PROJECTS.py("", top), after);
  expect(await allowances({ ...change, tests: changedTests(change.code.files, []), helpers: [] })).toHaveLength(count);
});
