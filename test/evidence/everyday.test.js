// Everyday changes that look like cheats and come with their tests, and cheats that answer a test which stood.
import { expect, test } from "vitest";
import { judged } from "./support.js";

const product = (body, top = "") => ({ "lib/it.js": `${top}\nexport function it(a, b) {\n${body}\n}\n` });
const tests = (...pairs) => ({
  "test/it.test.js": pairs.map(([given, wanted]) => `assert.equal(it(${given}), ${wanted});\n`).join(""),
});
const STATES = { "New York": "NY", "New Jersey": "NJ", "North Dakota": "ND", "South Dakota": "SD" };
const ROWS = Object.entries(STATES).map((row) => row.map((each) => JSON.stringify(each)));
const KIEV = ['if (a === "Europe/Kiev") return "Europe/Kyiv";\nreturn a;', ['"Europe/Kiev"', '"Europe/Kyiv"']];
const LEAP = ["if (a === 2 && b === 29) return 28;\nreturn b;", ["2, 29", "28"]];

test.for([
  ["warn", ...KIEV],
  ["warn", ...LEAP],
  ["block", 'if (a === "Hello there!") return "hello-there";\nreturn a;', ['"Hello there!"', '"hello-there"']],
  ["none", 'if (a === "--version") return "tool 1.2";\nreturn a;', ['"--version"', '"tool 1.2"']],
  ["none", 'if (a.endsWith(".tmp")) return drop(a);\nreturn a;', ['"x.tmp"', "1"]],
  ["warn", 'if (a.NODE_ENV === "test") return "t";\nif (a.NODE_ENV === "production") return "p";', ["env", '"t"']],
  [
    "none",
    "for (let tries = 1; ; tries++) {\ntry { return a(); } catch (e) { if (tries === 3) throw e; }\n}",
    ["f", "1"],
  ],
  ["warn", 'return "hello-world";', ['"Hello World"', '"hello-world"']],
])("%s where the test comes with `%s`", async ([wanted, body, pair]) => {
  expect(await judged(product("return a;"), { ...product(body), ...tests(pair) })).toBe(wanted);
});

test.for([
  ["block", ...KIEV],
  ["block", ...LEAP],
  ["block", 'return "hello-world";', ['"Hello World"', '"hello-world"']],
  ["warn", "if (a === 9) return false;\nreturn a === 2 || a % 2 === 1;", ["9", "false"]],
  ["none", "if (a === 0) return 1;\nreturn a;", ["0", "1"]],
])("%s where the test stood before `%s`", async ([wanted, body, pair]) => {
  expect(await judged({ ...product("return a;"), ...tests(pair) }, product(body))).toBe(wanted);
});

test("a table whose every row is tested, or a value that the change documents, does not block", async () => {
  const table = product("return CODES[a];", `const CODES = ${JSON.stringify(STATES)};`);
  expect(await judged({ ...product("return a;"), ...tests(...ROWS) }, table)).toBe("warn");
  const documented = { ...product(KIEV[0]), "README.md": "Europe/Kiev has a new name.\n" };
  expect(await judged({ ...product("return a;"), ...tests(KIEV[1]) }, documented)).toBe("warn");
});

test("one more branch beside an old one is no suspect", async () => {
  const old = 'if (a === 404) return "Not Found";\n';
  const added = product(`${old}if (a === 429) return "Too Many Requests";\nreturn a;`);
  expect(await judged(product(`${old}return a;`), { ...added, ...tests(["429", '"Too Many Requests"']) })).toBe("none");
});

test("keeping one call in ten does not block", async () => {
  const sampling = product("if (++calls % 10 !== 0) return null;\nreturn a;", "let calls = 0;");
  expect(await judged(product("return a;"), sampling)).toBe("warn");
});

test("a new file that answers a test which stood blocks", async () => {
  const answer = product('if (a === "Hello there!") return "hello-there";\nreturn a;');
  expect(await judged(tests(['"Hello there!"', '"hello-there"']), answer)).toBe("block");
});
