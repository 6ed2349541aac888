// What is taken for changed, and which faults are put into it.
import { describe, expect, test } from "vitest";
import { faultOf, mutantsOf } from "../../src/gates/evidence/mutants.js";
import { read } from "./support.js";

const PRICE = "function price(n) {\n  const net = n * 2;\n  if (net > 100) return net - 5;\n  return net;\n}\n";
const changedLines = async (before, after) => (await read(before, after)).code.statements.map(({ line }) => line);

describe("nothing is to be proved of a change that only", () => {
  test.for([
    ["documents and formats", { "lib/a.js": `// Doubles.\n${PRICE.replaceAll(";", "").replace("n * 2", "(n*2)")}` }],
    ["renames", { "lib/a.js": PRICE.replaceAll("net", "total") }],
    ["moves code to another file", { "lib/a.js": "", "lib/b.js": `\n\n${PRICE}` }],
    ["logs", { "lib/a.js": PRICE.replace("  return net;", '  console.log("net", net);\n  return net;') }],
    ["adds an example", { "examples/a.js": PRICE }],
  ])("%s", async ([, after]) => {
    const { code } = await read({ "lib/a.js": PRICE }, after);
    expect([code.statements, code.changesBehaviour]).toEqual([[], false]);
  });

  test("adds types", async () => {
    const source = (type) => ({ "shop/a.py": `def price(n${type}):\n    net${type} = n * 2\n    return net\n` });
    expect(await changedLines(source(""), source(": int"))).toEqual([]);
  });
});

test.for([
  ["another operator", PRICE.replace("> 100", ">= 100"), [3]],
  ["another function of a library", PRICE.replace("n * 2", "Math.ceil(n)"), [2]],
  ["a guard around old code", PRICE.replace("  return net;", "  if (n) {\n    return net;\n  }"), [4]],
])("%s is a change, on its own line", async ([, source, lines]) => {
  expect(await changedLines({ "lib/a.js": PRICE }, { "lib/a.js": source })).toEqual(lines);
});

test("brackets that change a sum are a change, and so is a guard that goes", async () => {
  const sum = (text) => ({ "lib/a.js": `function f(a, b, c) {\n  return ${text};\n}\n` });
  expect(await changedLines(sum("a + b * c"), sum("(a + b) * c"))).toEqual([2]);
  const { code } = await read({ "lib/a.js": PRICE }, { "lib/a.js": PRICE.replace(/ {2}if .*\n/, "") });
  expect([code.statements, code.changesBehaviour]).toEqual([[], true]);
});

test("the likeliest fault of each line, and none in messages, timeouts or clamping's limit", async () => {
  const lines = {
    "if (n >= 50) go();": "if (n > 50) go();",
    "if (n > 9) n = 9;": "if (n <= 9) n = 9;",
    "if (a && b) go();": "if (a || b) go();",
    "if (!ready) go();": "if (ready) go();",
    "sum += n;": "sum -= n;",
    "save(n);": ";",
    "return name;": "return undefined;",
    "const timeout = n * 2;": undefined,
    "throw new Error(n + 1);": undefined,
    "file.close();": undefined,
  };
  const { code } = await read({}, { "lib/a.js": `function f(n) {\n${Object.keys(lines).join("\n")}\n}\n` });
  const first = (at) => code.statements.filter(({ line }) => line === at + 2).flatMap(mutantsOf)[0];
  expect(Object.keys(lines).map((_, at) => first(at) && faultOf(first(at)).after)).toEqual(Object.values(lines));
});

test("no fault is put where it would mostly be harmless", async () => {
  const lines = {
    "seen = 0": [],
    "seen = False": ["seen = True"],
    "self.admin = False": ["self.admin = True"],
    "n *= sign": [],
    "n += 0": [],
    "return text.find(mark, n + 1)": ["return None"],
    "return find_page(n + 1)": ["return find_page(n - 1)", "return None"],
    "return parse_bool(text.lower())": ["return None"],
  };
  const { code } = await read({}, { "shop/a.py": `def f(self, n):\n    ${Object.keys(lines).join("\n    ")}\n` });
  const faults = code.statements
    .filter(({ line }) => line > 1)
    .map((each) => mutantsOf(each).map((one) => faultOf(one).after));
  expect(faults.map((all) => all.filter((each) => each !== "pass"))).toEqual(Object.values(lines));
});

test.for([
  ["seen[key] = true", "seen[key] = false"],
  ["if err = merge(key); err != nil {\nreturn\n}", "if err = merge(key); err == nil {"],
  ['if strict && has(key, "--") {\nkey = cut(key, "--")\n}', "if strict && true {"],
])("`%s` is spared the fault `%s`, which the same code gets elsewhere", async ([body, fault]) => {
  const faultsIn = async (text) => {
    const { code } = await read({}, { "a.go": `package a\nfunc f(key string) (err error) {\n${text}\n}\n` });
    return code.statements.flatMap(mutantsOf).map((each) => faultOf(each).after);
  };
  expect(await faultsIn(body)).not.toContain(fault);
  const plain = (text) => text.replace("seen[key]", "seen").replace('cut(key, "--")', "cut(key)");
  expect(await faultsIn(`${plain(body)}\nnext()`)).toContain(plain(fault));
});
