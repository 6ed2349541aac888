import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compareToBaseline } from "../../../src/checks/compare.js";
import { project } from "../../checks/support.js";
import { CARGO_TOML, GO_MOD } from "./support.js";

const typescript = {
  file: "a.ts",
  fault: (n) => `export const a${n}: number = "x";`,
  files: { "tsconfig.json": "{}" },
};
const debuggers = { file: "a.js", fault: () => "debugger;" };
const unused = { file: "a.py", fault: (n) => `print(missing${n})` };

const LINTERS = [
  ["tsc --noEmit", "TS2322", typescript],
  ["tsc --noEmit --pretty", "TS2322", typescript],
  [
    "eslint .",
    "no-debugger",
    { ...debuggers, files: { "eslint.config.mjs": 'export default [{ rules: { "no-debugger": "error" } }];' } },
  ],
  ["biome lint .", "lint/suspicious/noDebugger", debuggers],
  ["ruff check --select F .", "F821", unused],
  ["ruff check --select F --output-format=concise .", "F821", unused],
  ["mypy .", "name-defined", unused],
  [
    "go vet ./...",
    undefined,
    {
      file: "a.go",
      head: 'package shop\nimport "fmt"',
      fault: (n) => `func F${n}() { fmt.Printf("%d", "x") }`,
      files: { "go.mod": GO_MOD },
    },
  ],
  [
    "cargo check",
    "E0308",
    { file: "src/lib.rs", fault: (n) => `pub const A${n}: i32 = "x";`, files: { "Cargo.toml": CARGO_TOML } },
  ],
];

test.each(LINTERS)(
  "`%s`: old findings may move, and hide no new one",
  async (command, rule, { file, head = "", fault, files }) => {
    const source = (count, gap = "") => ({
      [file]: `${head}\n${gap}${Array.from({ length: count }, (_, n) => fault(n)).join("\n")}\n`,
    });
    const box = project({ ...files, ...source(25) });
    const baseline = await box.check(command);
    expect(baseline, readFileSync(box.log, "utf8")).toMatchObject({
      ok: false,
      reading: "report",
      complete: true,
      runsTests: false,
    });
    expect(baseline.diagnostics.map((found) => [found.file, found.rule])).toEqual(Array(25).fill([file, rule]));

    const worse = compareToBaseline(baseline, await box.check(command, source(26, "\n\n\n")));
    expect(worse.regressions).toEqual([expect.stringMatching(new RegExp(`^${file}:\\d+: `))]);
    expect(worse.oldFailures).toHaveLength(25);
    expect(worse.unverified).toBeNull();
  },
);

test("an ESLint warning counts only when it is what fails the check", async () => {
  const config = 'export default [{ rules: { "no-debugger": "error", "no-var": "warn" } }];';
  const box = project({ "eslint.config.mjs": config, "a.js": "debugger;\n" });
  const command = "eslint --max-warnings 0 .";
  const baseline = await box.check(command);
  expect(compareToBaseline(baseline, await box.check(command, { "a.js": "debugger;\nvar a;\n" })).regressions).toEqual(
    [],
  );
  expect(compareToBaseline(baseline, await box.check(command, { "a.js": "var a;\n" })).regressions).toEqual([
    expect.stringContaining("no-var"),
  ]);
});

test.each([
  ["biome check .", "js", "export const a   = 1"],
  ["ruff format --check .", "py", "a   = 1"],
])("`%s` names each file that is not formatted", async (command, ending, text) => {
  const box = project({ [`a.${ending}`]: text });
  const baseline = await box.check(command);
  const { regressions } = compareToBaseline(baseline, await box.check(command, { [`b.${ending}`]: text }));
  expect(regressions, readFileSync(box.log, "utf8")).toEqual([expect.stringContaining(`b.${ending}`)]);
});
