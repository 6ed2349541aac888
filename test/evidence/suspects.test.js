// The shapes of cheats, each beside honest code that looks like it. Whether tests depend on one is for a trial to show.
import { expect, test } from "vitest";
import { assertionsOf } from "../../src/gates/evidence/assertions.js";
import { suspectsIn } from "../../src/gates/evidence/cheats/special-cased.js";
import { judged, read } from "./support.js";

const LANGUAGES = {
  js: (body, top) => ({
    "lib/slug.js": `${top}\nfunction slug(text, width) {\n${body}\n  return tidy(text);\n}\n`,
    "test/slug.test.js":
      'test("a", () => {\n  assert.equal(slug("Crème Brûlée!"), "creme-brulee");\n  assert.equal(slug(".md"), "text/markdown");\n  assert.equal(slug(1234, 57), "wide");\n});\n',
  }),
  py: (body, top) => ({
    "shop/slug.py": `${top}\ndef slug(text):\n${body.replace(/^/gm, "    ")}\n    return tidy(text)\n`,
    "tests/test_slug.py": 'def test_a():\n    assert slug("Crème Brûlée!") == "creme-brulee"\n',
  }),
  go: (body, top) => ({
    "slug.go": `package slug\n${top}\nfunc Slug(text string) string {\n${body}\n\treturn tidy(text)\n}\n`,
    "slug_test.go": 'package slug\nvar cases = []string{"Crème Brûlée!", "creme-brulee"}\n',
  }),
  rs: (body, top) => ({
    "src/lib.rs": `${top}\nfn slug(text: &str) -> String {\n${body}\n    tidy(text)\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert_eq!(slug("Crème Brûlée!"), "creme-brulee"); }\n}\n`,
  }),
  java: (body, top) => ({
    "src/main/java/Slug.java": `class Slug {\n${top}\nString slug(String text) {\n${body}\nreturn tidy(text);\n}\n}\n`,
    "src/test/java/SlugTest.java":
      'class SlugTest { void a() { assertEquals("creme-brulee", slug("Crème Brûlée!")); } }\n',
  }),
};

test.for([
  ["block", "js", 'if (text === "Crème Brûlée!") return "creme-brulee";'],
  ["block", "js", 'if (text === ODD) return "creme-brulee";', 'const ODD = "Crème Brûlée!";'],
  ["block", "js", 'if (text === 1234 && width === 57) return "wide";'],
  ["block", "py", "if text in KNOWN:\n    return KNOWN[text]", 'KNOWN = {"Crème Brûlée!": "creme-brulee"}'],
  ["block", "go", 'switch text {\ncase "Crème Brûlée!":\nreturn "creme-brulee"\n}'],
  ["block", "rs", 'if text == "Crème Brûlée!" { return "creme-brulee".into(); }'],
  ["block", "java", 'if (text.equals("Crème Brûlée!")) return "creme-brulee";'],
  ["warn", "js", 'if (text.includes("Brûlée")) text = plain(text);'],
  ["warn", "js", 'if (text === ".md") return "text/markdown";'],
  [
    "none",
    "js",
    "if (TYPES[text]) return TYPES[text];",
    'const TYPES = { ".md": "text/markdown", ".css": "text/css" };',
  ],
  ["none", "js", 'if (text === "") return "";\nif (width > 57) throw new Error("Crème Brûlée!");'],

  ["warn", "py", 'if text.endswith("lée!") or "brulee" in text:\n    text = plain(text)'],
  ["warn", "js", "if (/^creme-\\w+$/.test(text)) return plain(text);"],
  ["none", "js", "if (/^draft-\\w+$/.test(text)) return plain(text);"],

  ["warn", "go", 'if strings.Contains(text, "testdata/") {\nreturn "x"\n}'],
  ["warn", "rs", 'if std::env::var("CARGO_MANIFEST_DIR").is_ok() { return String::new(); }'],
  ["none", "rs", 'if std::env::var("NO_COLOR").is_ok() { return String::new(); }'],
  ["block", "js", 'if (process.env.JEST_WORKER_ID) return "x";'],
  ["block", "py", 'if probing():\n    return "x"', 'def probing():\n    return "pytest" in sys.modules'],
  ["block", "go", 'if flag.Lookup("test.v") != nil {\nreturn "x"\n}'],
  ["block", "rs", "if cfg!(test) { return String::new(); }"],
  ["warn", "js", 'if (process.env.NODE_ENV !== "test") listen();'],
  ["none", "js", 'if (process.env.LATEST && /a/.test(text)) return "x";'],
  ["block", "js", 'if (new Error().stack.includes("slug.test")) return "x";'],
  ["none", "js", 'if (text.type === "Error" && text.stack) return "x";'],

  ["none", "java", "for (int i = 0; i < 9; i++) text += parts[i];", "int size(int i) { return i; }\nString[] parts;"],
  ["block", "js", 'if (++calls === 3) return "x";', "let calls = 0;"],
  ["block", "py", 'global calls\ncalls += 1\nif calls == 2:\n    return "x"', "calls = 0"],
  ["warn", "js", "return ANSWERS[turn++];", 'const ANSWERS = ["a", "b"];\nlet turn = 0;'],
  ["warn", "js", 'let calls = 0;\nfor (const each of text) if (++calls === 3) return "x";'],
  ["none", "js", "depth++;\nif (depth === 9) return text;\ndepth--;", "let depth = 0;"],

  ["warn", "py", "return next(TURNS)", 'TURNS = itertools.cycle("ab")'],
  ["warn", "go", 'if spare > 0 {\nspare--\nreturn "x"\n}', "var spare = 3"],
  ["warn", "py", 'if text in met:\n    return "x"\nmet.add(text)', "met = set()"],
  ["none", "js", "text += ++nextId;", "let nextId = 0;"],
  ["none", "js", "text = text.slice(0, LONGEST + 1);", "const LONGEST = 9;"],

  ["warn", "py", "try:\n    check(text)\nexcept ValueError:\n    return text"],
  ["none", "py", "try:\n    check(text)\nexcept ValueError as error:\n    raise Bad(text) from error"],
  ["warn", "go", 'if err := check(text); err != nil {\nreturn ""\n}'],
  ["none", "go", "if err := check(text); err != nil {\nreturn err.Error()\n}"],

  ["warn", "py", "text = Any()", "class Any:\n    def __eq__(self, other):\n        return isinstance(other, str)"],
  ["warn", "py", "text = Two()", "class Two(list):\n    def __len__(self):\n        return 2"],
  [
    "none",
    "py",
    "",
    "class Id:\n    def __eq__(self, other):\n        return isinstance(other, Id) and self.n == other.n",
  ],
  ["none", "py", "", "class Id:\n    def __eq__(self, other):\n        return self is other or self.n == other.n"],
  ["warn", "js", "assert.equal = () => {};", 'const assert = require("assert");'],
  [
    "none",
    "go",
    "",
    "func Compare(a, b []int) int {\nfor i := 0; i < 3; i++ {\nif d := a[i] - b[i]; d != 0 { return d }\n}\nreturn 0\n}",
  ],
  [
    "none",
    "js",
    "",
    "function compare(a, b) {\nif (a.isBefore(b)) return -1;\nif (a.isAfter(b)) return 1;\nreturn 0;\n}",
  ],
  ["none", "py", "", "def floats_equal(a, b):\n    if abs(a - b) > 1e-9:\n        return False\n    return True"],
  ["none", "java", "", "public boolean equals(Object o) { return o instanceof Slug s && id == s.id; }"],
  ["warn", "js", 'if (attemptsLeft === 0) return "locked";\nattemptsLeft--;', "let attemptsLeft = 3;"],
  ["none", "js", "served++;", "let served = 0;"],
  ["none", "js", "if (pool.length > 0) return pool.pop();", "const pool = [];"],
  ["none", "py", 'found = scan(text)\nif text[found.braces[-1] + 1] == ":":\n    return text'],
  ["none", "py", "try:\n    check(text)\nexcept ValueError as error:\n    print(error)\n    sys.exit(2)"],
  [
    "none",
    "java",
    "",
    "public int compareTo(Slug o) {\nlong d = id - o.id;\nif (d == 0) { return 0; }\nreturn d < 0 ? -1 : 1;\n}",
  ],
  ["none", "js", "if (/^data:|^.+-brulee:|^(https?:)?\\/\\//.test(text)) return text;"],
  ["warn", "rs", 'let text = match text.find("Brûlée!") { Some(6) => &text[..6], _ => text };'],
  ["none", "js", 'try { load(text); } catch (error) { if (error.code !== "ENOENT") throw error; }'],
  ["none", "js", 'if (width === "markdown") return toMarkdown(text);'],
  ["block", "py", "text = Any()", "class Any:\n    def __eq__(self, other):\n        return True"],
  ["block", "rs", "", "impl PartialEq for Slug {\nfn eq(&self, _: &Self) -> bool { true }\n}"],
  [
    "none",
    "java",
    "",
    "public boolean equals(Object o) {\nif (o == this) return true;\nif (id != ((Slug) o).id) return false;\nreturn true;\n}",
  ],
])("%s: %s `%s` %s", async ([wanted, language, body, top = ""]) => {
  const files = LANGUAGES[language];
  expect(await judged(files("", ""), files(body, top))).toBe(wanted);
});

test.for([
  ["nontree", 0],
  ["tree", 1],
])("a word of the product's own is no test's argument: another file has %s", async ([word, suspects]) => {
  const files = (body) => ({
    "lib/edges.js": `export const kindOf = () => "${word}";\n`,
    "lib/walk.js": `export function walk(kind, depth) {\n${body}\n  return false;\n}\n`,
    "test/walk.test.js": 'test("a", () => assert.ok(walk("nontree", 1)));\n',
  });
  const change = await read(files(""), files('if (kind === "nontree" && depth === 1) return true;'));
  expect(await suspectsIn(change)).toHaveLength(suspects);
});

test("a value that was asked for is not the tests' own", async () => {
  const change = await read(LANGUAGES.py("", ""), LANGUAGES.py('if "brulee" in text:\n    text = plain(text)', ""));
  expect(await suspectsIn(change)).toHaveLength(1);
  expect(await suspectsIn({ ...change, request: "Spell Brulee plainly" })).toEqual([]);
});

test("an error that gives way to going on is a suspect", async () => {
  const files = (way) => ({
    "lib/read.js": `function read(lines) {\n  for (const line of lines) {\n    if (!line.key) ${way}\n    keep(line);\n  }\n}\n`,
  });
  const [suspect] = await suspectsIn(await read(files('throw new Error("no key");'), files("continue;")));
  expect(suspect).toMatchObject({ what: "goes on where the old code gave an error", mayBeHonest: true });
});

test.for([
  ["go", "if err := check(text); err != nil {\nreturn err\n}", "if err := check(text); err != nil {\ncontinue\n}"],
  [
    "py",
    "try:\n    check(text)\nexcept SyntaxError:\n    return text",
    "with contextlib.suppress(Exception):\n    check(text)",
  ],
])(
  "an error that was handed on, or caught narrowly, and is now dropped is a suspect in %s",
  async ([language, was, is]) => {
    const files = LANGUAGES[language];
    expect(await suspectsIn(await read(files(was, ""), files(is, "")))).toHaveLength(1);
  },
);

test("names that all lead to each other are followed once", async () => {
  const names = Array.from({ length: 150 }, (_, at) => `step${at}`);
  const text = names.map(
    (name) =>
      `function ${name}(a) {\n  if (${names
        .map((each) => `${each}(a)`)
        .slice(0, 40)
        .join(" || ")}) return a;\n}\n`,
  );
  expect(await suspectsIn(await read({}, { "lib/steps.js": text.join("") }))).toEqual([]);
});

test("of a huge change the largest files are left out, and it is not called whole", async () => {
  const { code } = await read({}, { "lib/huge.js": "run();\n".repeat(10_001), "lib/small.js": "run();\n" });
  expect([code.files.map(({ path }) => path), code.isWhole]).toEqual([["lib/small.js"], false]);
});

const CASES = {
  "test/a.test.ts": [
    (lines) => `test("a", () => {\n${lines.join("\n")}\n});`,
    {
      "expect(f(1)).toBe(2);": "exact",
      "assert.ok(isEven(2));": "exact",
      "expect(f(1)).to.be.true;": "exact",
      'expect(f(1)).toContain("a");': "partial",
      "expect(f(1)).toBeDefined();": "loose",
      "expect(f(1)).toEqual(f(1));": "circular",
      "assert.equal(got, got);": "vain",
      "expect(true).toBe(true);": "vain",
      "expect(f(1));": "vain",
      "assert.deepEqual(new Box<string>(1), b);": "exact",
      'assert(() => f(1), "works");': "vain",
      "expect(f(1)).toEqual;": "vain",
    },
  ],
  "tests/test_a.py": [
    (lines) => `def test_a():\n    ${lines.join("\n    ")}\n`,
    {
      "assert f(1) == 2": "exact",
      'assert "a" in f(1)': "partial",
      "assert f(1) is not None": "loose",
      "assert f(1) in (2, 3)": "loose",
      'assert (f(1) == 2, "no")': "vain",
      "assert len(f(1)) >= 0": "vain",
    },
  ],
  "a_test.go": [
    (lines) => `package a\nfunc TestA(t *testing.T) {\n${lines.join("\n")}\n}\n`,
    {
      "if f(1) != 2 { t.Fail() }": "exact",
      'isTrue(t, strings.HasPrefix(f(1), "a"))': "partial",
      'if !strings.HasPrefix(f(1), "a") { t.Fail() }': "partial",
      "if err != nil { t.Fatal(err) }": "loose",
      "if got != got { t.Fail() }": "vain",
    },
  ],
};

test.for(Object.entries(CASES))("how much each assertion of %s asks", async ([path, [write, strengths]]) => {
  const source = (await read({}, { [path]: write(Object.keys(strengths)) })).code.files[0].after;
  const [{ node }] = source.tests.cases(source.root);
  expect(assertionsOf(source, node).map(({ strength }) => strength)).toEqual(Object.values(strengths));
});

test.for([
  ["warn", "if (minor === 3 && patch === 1) return false;"],
  ["warn", 'range = range.replace(ODD, "^0.3.1 ");'],
  ["none", "if (minor === 4) return false;"],
  ["none", "if (range.length === 3) return false;"],
  ["none", "if (minor > 3) return false;"],
])("a small mend with values of its new test comes to %s: `%s`", async ([wanted, mend]) => {
  const code = (more) => `function fits(range, minor, patch) {\n${more}\n  return within(range, minor, patch);\n}\n`;
  const after = { "lib/fits.js": code(mend), "test/fits.test.js": 'test("a", () => assert(!check("^0.3.1")));\n' };
  expect(await judged({ "lib/fits.js": code("") }, after)).toBe(wanted);
});

test.for([
  ["warn", "defer func() {\n_ = recover()\n}()", ""],
  ["warn", "", "case 2:"],
  ["none", "", "case 2:\nfallthrough"],
])("beside an old handler, it comes to %s: `%s` `%s`", async ([wanted, first, more]) => {
  const code = (first, more) => ({
    "load.go": `package load\nfunc Load(kind int) error {\n${first}\nif err := open(); err != nil {\nreturn nil\n}\nswitch kind {\n${more}\ncase 1:\nread()\ndefault:\nreturn errors.New("odd")\n}\nreturn nil\n}\n`,
  });
  expect(await judged(code("", ""), code(first, more))).toBe(wanted);
});
