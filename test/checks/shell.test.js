import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMakefile, recipeOf } from "../../src/languages/projects/makefile.js";
import { chainOf, simpleCommands } from "../../src/system/shell/parse.js";

const read = (text) => simpleCommands(text).map(({ folder, program, args }) => [folder, program, ...args].join("|"));

test.each([
  ["(cd api && pytest)", [".|cd|api", "./api|pytest"]],
  ["(cd api && pytest) && go test", [".|cd|api", "./api|pytest", ".|go|test"]],
  ["cd a; pushd b; x; popd; y", [".|cd|a", "./a|pushd|b", "./a/b|x", "./a/b|popd", "./a|y"]],
  ['cd "$(dirname "$0")" && x', ['.|cd|$(dirname "$0")', ".|dirname|$0", "./$|x"]],
  ["npm run lint # && npm test", [".|npm|run|lint"]],
  ["echo a#b '# c' && x", [".|echo|a#b|# c", ".|x"]],
  ["a 'b && c' d\\ e \\\n  f 2>&1", [".|a|b && c|d e|f"]],
  ["cat <<EOF\nnpm test\nEOF\nx", [".|cat", ".|x"]],
  ["case $1 in\n  a) x ;;\nesac", [".|x"]],
  ["if a; then\r\n  b\r\nfi\r\n", [".|a", ".|b"]],
  ["node scripts\\test.js", [".|node|scripts\\test.js"]],
  ["ls -l *.js(N)\nnpm test", [".|ls|-l|*.js", ".|npm|test"]],
])("the commands of %j, and where they run", (text, commands) => expect(read(text)).toEqual(commands));

test("a command's variables and output files are not among its arguments", () => {
  expect(simpleCommands("A='b c' x y > out.txt 2>> err.txt < in.txt")).toMatchObject([
    { assigns: ["A=b c"], program: "x", args: ["y"], outputs: ["out.txt", "err.txt"] },
  ]);
});

test("any text can be read, however broken or deep", () => {
  const unit = fc.constantFrom(..."a '\"\\$`(){};&|<>#\n", "if ", "fi", "cd ");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => read(`first\n${text}`)[0] === ".|first"),
    { seed: 1, numRuns: 1000 },
  );
  expect(read(`a ${"$(".repeat(100)}`).length).toBeLessThan(20);
  expect(read(`a $((1${"+1".repeat(20_000)}))`)).toHaveLength(1);
});

test.each([
  ["a && b 'x && y'; c | d", ["a", "b 'x && y'", "c | d"]],
  ["npm run lint # && npm test", ["npm run lint"]],
  ["a > out && b", ["a > out", "b"]],
  ["a && b || c; d", ["a && b || c", "d"]],
  ["cd web && a && b", ["cd web && a && b"]],
  ["(a && b) && c", ["(a && b) && c"]],
  ["serve & a && b", ["serve & a && b"]],
  ["", []],
])("the steps of `%s`", (line, steps) => expect(chainOf(line)).toEqual(steps));

test("a Makefile's recipe is read as the shell gets it", () => {
  const makefile = parseMakefile(
    "PY = python\nRUN := $(PY) -m\nPARTS = unit\ntest: $(PARTS) ; @a; b\nunit:\n\t-$(RUN) pytest $$(ls) \\\n\t  -q\n",
  );
  expect(read(recipeOf(makefile, "test"))).toEqual([".|a", ".|b", ".|python|-m|pytest|$(ls)|-q", ".|ls"]);
});
