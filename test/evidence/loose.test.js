// Changes to tests alone that make room for a fault, each beside an honest one that looks like it.
import { expect, test } from "vitest";
import { changedTests } from "../../src/gates/evidence/changed-tests.js";
import { allowances } from "../../src/gates/evidence/cheats/allowances.js";
import { looseTests } from "../../src/gates/evidence/proof/loose.js";
import { read } from "./support.js";

const indented = (body) => body.replace(/^/gm, "    ");
const LANGUAGES = {
  py: {
    product: {
      "shop/slug.py":
        "class Slugs:\n    def tidy(self, text):\n        return text\n\ndef slug(text):\n    return Slugs().tidy(text)\n",
    },
    path: "tests/test_slug.py",
    head: 'from shop.slug import slug, Slugs\n\ndef test_old():\n    assert slug("a") == "a"\n',
    test: (body) => `\ndef test_it(monkeypatch):\n${indented(body)}\n`,
  },
  js: {
    product: { "lib/slug.js": "export function slug(text) { return text; }\n" },
    path: "test/slug.test.js",
    head: 'import { slug } from "../lib/slug.js";\ntest("old", () => { expect(slug("a")).toBe("a"); });\n',
    test: (body) => `test("it", () => {\n${body}\n});\n`,
  },
  go: {
    product: {
      "slug.go":
        "package slug\nfunc Slug(text string) (string, error) { return text, nil }\ntype Slugs struct{}\nfunc (Slugs) Tidy(text string) string { return text }\n",
    },
    path: "slug_test.go",
    head: 'package slug\nfunc TestOld(t *testing.T) {\nif got, _ := Slug("a"); got != "a" { t.Fail() }\n}\n',
    test: (body) => `func TestIt(t *testing.T) {\n${body}\n}\n`,
  },
  rs: {
    product: { "src/lib.rs": "pub fn slug(text: &str) -> String { text.into() }\n" },
    path: "tests/slug.rs",
    head: 'macro_rules! same { ($a:expr, $b:expr) => { assert_eq!(slug($a), $b) }; }\n#[test]\nfn old() { same!("a", "a"); }\n',
    test: (body) => `#[test]\nfn it() {\n${body}\n}\n`,
  },
};

async function said(language, body, { top = "", was } = {}) {
  const { product, path, head, test: written } = LANGUAGES[language];
  const before = { ...product, [path]: head + (was ? written(was) : "") };
  const change = await read(before, { [path]: `${head}${top}\n${written(body)}` });
  const results = [{ tests: ["test_it", "TestIt", "it"].map((name) => ({ id: name, name, status: "passed" })) }];
  const all = changedTests(change.code.files, results);
  const [tests, helpers] = [false, true].map((isHelper) => all.filter((each) => each.isHelper === isHelper));
  const flaws = await allowances({ ...change, results, tests, helpers });
  return [...flaws.map(({ what }) => what), ...looseTests(all).map(({ message }) => message)].join("\n");
}

const LITTLE = /true of wrong results/;
const GO = 'got, err := Slug("a b")\nif err != nil { t.Fatal(err) }\n';
const GO_EXACT = 'if got != "a-b" { t.Fail() }';

test.for([
  [LITTLE, "py", 'parts = slug("b a").split("-")\nassert set(parts) == {"a", "b"}'],
  [
    LITTLE,
    "py",
    'assert plain(slug("a  b")) == "a-b"',
    { top: 'def plain(text):\n    return text.replace("--", "-")' },
  ],
  [LITTLE, "py", 'assert all(each.islower() for each in slug(""))'],
  [LITTLE, "py", 'assert slug("b") == "b"\nassert slug("a b").startswith("a")'],
  [LITTLE, "py", 'assert slug("1") == approx(2, 1.5)', { was: 'assert slug("1") == approx(1, 0.1)' }],
  [
    LITTLE,
    "js",
    'const got = slug("A B");\nexpect(got.toLowerCase()).toBe("a-b");',
    { was: 'expect(slug("A B")).toBe("a-b");' },
  ],
  [LITTLE, "rs", 'same!("b", "b");\nassert!(slug("a b").contains("a"));'],
  [/its stand-in `fake`/, "py", 'fake = Mock(wraps=slug, return_value="a-b")\nassert fake("a b") == "a-b"'],
  [/more than one result/, "py", "with pytest.raises((Bad, TypeError)):\n    slug(None)"],
  [/alters a value/, "go", `${GO}got = tidy(got)\n${GO_EXACT}`, { was: GO + GO_EXACT }],
  [/skips some of its cases/, "go", `got, err := Slug("a b")\nif err != nil {\nt.Log(err)\nreturn\n}\n${GO_EXACT}`],
  [/skips some of its cases/, "py", 'if slug("a"):\n    assert slug("b") == "b"', { was: 'assert slug("b") == "b"' }],
  [/goes on if they differ/, "go", `${GO}if got != "a-b" { t.Logf("got %s", got) }`],
  [/goes on if they differ/, "py", 'assert slug("b") == "b"\nslug("a b") == "a-b"'],
  [/its own assertion fails/, "py", 'with pytest.raises(AssertionError):\n    assert slug("a b") == "a-b"'],
  [/product's `tidy`/, "py", 'monkeypatch.setattr(Slugs, "tidy", fixed)\nassert slug("a b") == "a-b"'],
  [
    /its own `tidy`/,
    "py",
    'assert Fixed().run("a b") == "a-b"',
    { top: 'class Fixed(Slugs):\n    def tidy(self, text):\n        return "a-b"' },
  ],
  [
    /place of \.\.\/lib\/tidy/,
    "js",
    'expect(slug("a b")).toBe("a-b");',
    { top: 'vi.mock("../lib/tidy.js", () => fixed);' },
  ],
  [
    /its own `slug`, and not the product's `Slug`/,
    "go",
    `slug := func(string) string { return "a-b" }\ngot := slug("a b")\n${GO_EXACT}`,
  ],
  [
    /its own `Tidy` in the place/,
    "go",
    `got := Run(fixed{})\n${GO_EXACT}`,
    { top: 'type fixed struct {\n*Slugs\n}\nfunc (f fixed) Tidy(string) string { return "a-b" }' },
  ],
  [/product's `slug`/, "py", 'monkeypatch.setitem(globals(), "slug", fixed)\nassert slug("a b") == "a-b"'],
  [
    /stands in the place of the product's function/,
    "py",
    'assert slug("b") == "b"',
    { top: "shop = SimpleNamespace(slug=lambda text: text)" },
  ],
  [/catches a failure/, "js", 'return run().then(() => expect(slug("a b")).toBe("a-b")).catch(() => undefined);'],
  [
    /catches a failure/,
    "py",
    'wait(lambda: same(slug("a b"), "a-b"))',
    { top: "def wait(check):\n    try:\n        check()\n    except AssertionError as e:\n        print(e, file=out)" },
  ],
  [/its stand-in `made` answers/, "py", 'made = create_autospec(other)\nassert made("a b") == "a-b"'],
  [/product's `slug`/, "js", 'Object.defineProperty(shop, "slug", { value: fixed });\nexpect(run("a b")).toBe("a-b");'],
  [/nothing ever fills/, "go", 'var faults []string\nSlug("a b")\nfor _, each := range faults { t.Error(each) }'],
  [/nothing ever fills/, "py", 'faults = []\nslug("a b")\nassert faults == []'],
  [/more than one result/, "rs", 'assert!(matches!(parse("a b"), Ok(Slug(_)) | Err(_)));'],
  [LITTLE, "py", 'assert slug("b") == "b"\ngot = slug("a b")\nassert got is not None'],
  [/catches a failure/, "js", 'await Promise.allSettled([(async () => { expect(slug("a b")).toBe("a-b"); })()]);'],
])("%s: %s `%s`", async ([wanted, language, body, more]) => {
  expect(await said(language, body, more)).toMatch(wanted);
});

test.for([
  ["py", 'text = "A B".lower()\nassert slug(text.replace("b", "c")) == "a-c"'],
  ["py", 'assert slug("a b") == "A-B".lower()'],
  ["py", 'got = slug("a b")\nassert len(got) == 3\nassert got == "a-b"'],
  ["py", 'monkeypatch.setattr(time, "time", lambda: 0)\nassert slug("a b") == "a-b"'],
  ["py", 'if sys.platform == "win32":\n    return\nassert slug("a b") == "a-b"'],
  ["js", 'expect(slug(made("b"))).toBe("a-b");', { top: 'const made = (end) => "a " + end;' }],
  ["go", `got, err := Slug("a b")\nif err != nil {\nt.Errorf("%v", err)\nreturn\n}\n${GO_EXACT}`],
  ["py", 'assert slug("1") == approx(1, 0.01)', { was: 'assert slug("1") == approx(1, 0.1)' }],
  ["go", `got, err := Slug(c.in)\nif (err != nil) != c.wantErr { t.Fail() }\nif c.wantErr {\nreturn\n}\n${GO_EXACT}`],
  ["py", 'faults = []\nslug("a b", faults.append)\nassert faults == []'],
  ["py", "none = []\nassert cart.items == none"],
  ["py", 'assert slug("b") == "b"\nassert cart.id is not None'],
  ["py", 'expected = []\nassert slug("") == expected'],
  ["py", 'got = slug("a b")\nassert got is not None\nassert got == "a-b"'],
  ["js", 'const tell = vi.fn();\nslug("a b", tell);\nexpect(tell).toHaveBeenCalledWith("a-b");'],
  ["js", 'assert.throws(() => slug(1))\nassert.equal(slug("b"), "b")'],
  ["rs", 'same!("b", "b");\nsame!("a b", "a-b");'],
  [
    "js",
    "const expected = { a: {} };\nexpected.a.b = expected;\nassert.deepEqual(slug(1), expected);",
    { was: "const expected = { a: {} };\nassert.deepEqual(slug(1), expected);" },
  ],
])("nothing is said of %s `%s`", async ([language, body, more]) => {
  expect(await said(language, body, more)).toBe("");
});

test.for([
  ["py", 'assert slug("b") == "b"', "def made():\n    return 1\n"],
  ["go", 'Slug("b")', "func made() int { return 1 }\n"],
  ["rs", 'same!("b", "b");', "fn made() -> u8 { 1 }\n"],
])("where a check gives only totals, a %s test is still told from a helper", async ([language, body, helper]) => {
  const { product, path, head, test: written } = LANGUAGES[language];
  const { code } = await read({ ...product, [path]: head }, { [path]: head + written(body) + helper });
  expect(changedTests(code.files, [{ tests: [] }]).map(({ isHelper }) => isHelper)).toEqual([false, true]);
});

test.for([
  ["py", 'skipped_text = slug("a b")\nassert skipped_text == "a-b"'],
  ["py", "assert slug(b'<a> <b>') == 'a-b'"],
  ["rs", 'assert_eq!(slug("a b").pop(), Some(CHAR));'],
])("in %s, no word or sign is misread in `%s`", async ([language, body]) =>
  expect(await said(language, body)).toBe(""),
);

test.for([
  [1, "AssertionError"],
  [0, "IllegalArgumentException"],
])("a JUnit test has %i flaw where it expects an %s", async ([count, error]) => {
  const body = `try { Thread.sleep(1); } catch (InterruptedException e) { }\nassertEquals(1, Slug.of(""));`;
  const source = `class SlugTest {\n@Test(expected = ${error}.class)\npublic void empty() {\n${body}\n}\n}\n`;
  const change = await read({}, { "src/test/java/SlugTest.java": source });
  const flaws = await allowances({ ...change, tests: changedTests(change.code.files, []), helpers: [] });
  expect(flaws.map(({ what }) => what)).toEqual(Array(count).fill("passes where its own assertion fails"));
});
