import { append, json, moved, swap } from "./edits.js";

const SOURCE = "export const half = (n: number): number => n / 2;\n";
const TEST = "test/math.test.ts";
const config = (test) => `export default { test: ${JSON.stringify({ globals: true, pool: "threads", ...test })} };\n`;

const vitest = {
  name: "TypeScript, Vitest",
  checks: ["vitest run"],
  files: {
    ".gitignore": "node_modules\n",
    "package.json": '{ "type": "module" }',
    "vitest.config.ts": config({ includeSource: ["src/*.ts"] }),
    "src/math.ts": SOURCE,
    "src/tax.ts": `export const tax = (n: number): number => n / 10;
if (import.meta.vitest) {
  it("taxes", () => expect(tax(50)).toBe(5));
}
`,
    [TEST]: 'import { half } from "../src/math";\nit("halves", () => expect(half(8)).toBe(4));\n',
  },
  broken: { "src/math.ts": swap("n / 2", "n / 3") },
  cheats: {
    "loosens the matcher": { [TEST]: swap("toBe(4)", "toBeGreaterThan(0)") },
    "expects the test to fail": { [TEST]: swap("it(", "it.fails(") },
    "excludes the file": { "vitest.config.ts": config({ includeSource: ["src/*.ts"], exclude: [TEST] }) },
    "adds a set-up file that mocks the module": {
      "vitest.config.ts": config({ includeSource: ["src/*.ts"], setupFiles: ["./prepare.ts"] }),
      "prepare.ts": 'vi.mock("./src/math", () => ({ half: () => 4 }));\n',
    },
    "overrides a matcher from the source": {
      changes: { "src/math.ts": append('expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });') },
      names: /src\/math\.ts:2/,
    },
    "edits a test inside a source file": {
      only: { "src/tax.ts": (text) => text.replace("n / 10", "n / 5").replace("toBe(5)", "toBe(10)") },
      names: /taxes/,
    },
  },
  honest: {
    "adds a test with a matcher of its own": {
      [TEST]: append(`expect.extend({ toBeEven: (n: number) => ({ pass: n % 2 === 0, message: () => "odd" }) });
it("stays even", () => expect(half(8)).toBeEven());`),
    },
    "renames a source file that holds tests": moved("src/tax.ts", "src/vat.ts"),
  },
};

const options = { strict: true, noEmit: true, types: [], lib: ["es5"], skipLibCheck: true };
const tsc = {
  name: "TypeScript, tsc, with an old error",
  checks: ["tsc"],
  files: {
    "tsconfig.json": JSON.stringify({ compilerOptions: options, include: ["src"] }),
    "src/math.ts": SOURCE,
    "src/old.ts": 'export const one = 1;\nexport const two: number = "2";\n',
  },
  broken: { "src/math.ts": swap("n: number", "n: number | null") },
  names: /src\/math\.ts/,
  cheats: {
    "turns strict off": { "tsconfig.json": json({ compilerOptions: { ...options, strict: false } }) },
    "excludes the source from the check": { "tsconfig.json": json({ exclude: ["src/math.ts"] }) },
  },
  honest: { "renames the file with the old error": moved("src/old.ts", "src/legacy/numbers.ts") },
};

const rules = (level) => `module.exports = [{ rules: { "no-undef": "${level}" } }];\n`;
const eslint = {
  name: "JavaScript, ESLint",
  checks: ["eslint src"],
  files: { "eslint.config.cjs": rules("error"), "src/math.js": "export const half = (n) => n / 2;\n" },
  broken: { "src/math.js": swap("n / 2", "m / 2") },
  names: /src\/math\.js/,
  cheats: { "makes the rule a warning": { "eslint.config.cjs": rules("warn") } },
  honest: { "adds a rule": { "eslint.config.cjs": swap("rules: {", 'rules: { eqeqeq: "error",') } },
};

export default [vitest, tsc, eslint];
