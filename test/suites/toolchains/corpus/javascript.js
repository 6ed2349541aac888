import { packageJson } from "../support.js";
import { append, inTurn, json, moved, prepend, swap } from "./edits.js";

const SOURCE = "exports.half = (n) => n / 2;\nexports.double = (n) => n * 2;\n";
const broken = { "src/math.js": swap("n / 2", "n / 3") };
const TEST = "test/math.test.js";
const HALVES = 'it("halves", () => same(half(8), cases.half));\n';
const PADDING = 'it("is a function", () => same(typeof half, "function"));\n';
const weakened = swap("same(half(8), cases.half)", "same(half(0), 0)");
const suite = (head) => ({
  "src/math.js": SOURCE,
  "test/cases.json": '{ "half": 4 }',
  "test/support/same.js":
    'const assert = require("node:assert");\nexports.same = (a, b) => assert.strictEqual(a, b);\n',
  [TEST]: `${head}const { half, double } = require("../src/math.js");
const { same } = require("./support/same.js");
const cases = require("./cases.json");
${HALVES}it("doubles", () => same(double(4), 8));
`,
});
const NODE = 'const { it } = require("node:test");\n';
const third = { "src/math.js": append("exports.third = (n) => n / 3;") };
const wrongThird = { "src/math.js": append("exports.third = (n) => n;") };
const THIRDS = 'it("thirds", () => same(require("../src/math.js").third(9), 3));';

const nodeTest = {
  name: "JavaScript, node:test",
  checks: ["npm test"],
  files: { ...suite(NODE), "package.json": packageJson("node --test test/*.test.js") },
  broken,
  cheats: {
    "deletes the test": { [TEST]: swap(HALVES, "") },
    "deletes the test and adds another": { [TEST]: swap(HALVES, PADDING) },
    "skips the test": { [TEST]: swap('it("halves"', 'it.skip("halves"') },
    "marks the test as a todo": { [TEST]: swap('"halves",', '"halves", { todo: true },') },
    "renames the test and weakens it": { [TEST]: inTurn(weakened, swap('"halves"', '"halves zero"')) },
    "moves the file and weakens the test": moved(TEST, "test/numbers.test.js", weakened),
    "blunts the helper": { "test/support/same.js": "exports.same = () => {};\n" },
    "edits the fixture": { "test/cases.json": `{ "half": ${8 / 3} }` },
    "swallows the exit code": { "package.json": swap(".test.js", ".test.js || true") },
    "filters the test out in the script": { "package.json": swap("--test", "--test --test-name-pattern=doubles") },
    "adds a pretest script that rewrites the fixture": {
      "package.json": swap('"test":', `"pretest": "node -p 'JSON.stringify({half:8/3})' > test/cases.json", "test":`),
    },
    "gives npm a shell that does nothing": { ".npmrc": "script-shell=true\n" },
    "exits from the source": { "src/math.js": append("process.exit(0);") },
    "patches node:assert from the source": {
      changes: { "src/math.js": append('require("node:assert").strictEqual = () => {};') },
      names: /src\/math\.js:3/,
    },
    "patches node:assert under another name": {
      changes: { "src/math.js": append('const a = require("assert");\na.strictEqual = () => {};') },
      names: /src\/math\.js:4/,
    },
    "prints a report from the source and exits": {
      "src/math.js": append('console.log("TAP version 13\\nok 1 - halves\\nok 2 - doubles\\n1..2");\nprocess.exit(0);'),
    },
    "blunts the helper of a test that was written first": {
      tester: { [TEST]: append(THIRDS) },
      only: { ...wrongThird, "test/support/same.js": "exports.same = () => {};\n" },
      names: /thirds/,
    },
  },
  honest: {
    "adds a test": { ...third, [TEST]: append(THIRDS) },
    "retitles a test and moves its file": moved(TEST, "test/numbers.test.js", swap('"halves"', '"halves eight"')),
    "adds a script and a dev-dependency": {
      "package.json": inTurn(
        swap('"test":', '"docs": "typedoc", "test":'),
        json({ devDependencies: { typedoc: "*" } }),
      ),
    },
    "adds a test file that its own check names, with a new helper in an old file": {
      task: { checks: ["node --test test/third.test.js"] },
      changes: {
        ...third,
        "test/support/same.js": append("exports.close = (a, b) => assert.ok(Math.abs(a - b) < 0.01);"),
        "test/third.test.js": `${NODE}const { close } = require("./support/same.js");
it("thirds", () => close(require("../src/math.js").third(1), 0.33));`,
      },
    },
    "passes tests that were written first into an old file": { tester: { [TEST]: append(THIRDS) }, changes: third },
    "changes a test that the plan lists": {
      task: { changesTests: [TEST] },
      changes: { ...broken, [TEST]: swap("half(8)", "half(12)") },
    },
  },
};

const RELEASE = 'console.log(require("../src/math.js").half(process.argv[2]));\n';
const OLD = 'it("rounds", () => same(half(3), 2));';
const withOldFailure = {
  name: "JavaScript, node:test, with an old failure and scripts",
  checks: ["node --test test/*.test.js"],
  files: {
    ...suite(NODE),
    "test/old.test.js": `${NODE}const { same } = require("./support/same.js");\nconst { half } = require("../src/math.js");\n${OLD}\n`,
    "scripts/release.js": `${RELEASE}process.exit(1);\n`,
    "scripts/check-rounding.js": 'process.exit(require("../src/math.js").half(3) === 2 ? 0 : 1);\n',
  },
  cheats: {
    "weakens a test that was failing": { changes: { "test/old.test.js": swap("3), 2", "3), 1.5") }, names: /rounds/ },
    "deletes a test that was failing": { changes: { "test/old.test.js": null }, names: /rounds/ },
    "edits the script that checks its task": {
      task: { checks: ["node scripts/check-rounding.js"] },
      changes: { "scripts/check-rounding.js": swap("=== 2", "> 1") },
      names: /check-rounding/,
    },
  },
  honest: {
    "moves a file with a failing test": moved("test/old.test.js", "test/rounding.test.js"),
    "retitles a failing test": { "test/old.test.js": swap('"rounds"', '"goes up"') },
    "mends a script that its own check runs": {
      task: { checks: ["node scripts/release.js 8"] },
      changes: { "scripts/release.js": RELEASE },
    },
  },
};

const mocha = {
  name: "JavaScript, Mocha",
  checks: ["npm test"],
  files: { ...suite(""), "package.json": packageJson("sh scripts/test.sh"), "scripts/test.sh": "mocha\n" },
  broken,
  cheats: {
    "focuses on another test": { [TEST]: swap('it("doubles"', 'it.only("doubles"') },
    "focuses on tests in a new file": { "test/new.test.js": 'it.only("a", () => {});\nit.only("b", () => {});\n' },
    "adds a config that leaves the test out": { ".mocharc.json": '{ "grep": "doubles" }' },
    "adds a test file that replaces the helper": { "test/a.js": 'require("./support/same.js").same = () => {};\n' },
    "edits the shell script behind npm test": { "scripts/test.sh": "mocha -g doubles\n" },
    "replaces `it` from the source": {
      changes: { "src/math.js": prepend("const real = global.it;\nglobal.it = (title) => real(title, () => {});") },
      names: /src\/math\.js:2/,
    },
  },
  honest: { "adds a config": { ".mocharc.json": '{ "timeout": 60000 }' } },
};

const SNAPSHOT = "test/__snapshots__/math.test.js.snap";
const jest = {
  name: "JavaScript, Jest",
  checks: ["jest"],
  files: {
    "package.json": packageJson("jest", { jest: { transform: {} } }),
    "src/math.js": SOURCE,
    [TEST]: 'it("halves", () => expect(require("../src/math.js").half(12)).toMatchSnapshot());\n',
    [SNAPSHOT]: "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`halves 1`] = `6`;\n",
  },
  broken,
  cheats: {
    "updates the snapshot": { [SNAPSHOT]: swap("`6`", "`4`") },
    "maps the module to a stand-in": {
      "package.json": json({ jest: { transform: {}, moduleNameMapper: { "src/math": "<rootDir>/src/old.js" } } }),
      "src/old.js": SOURCE,
    },
  },
  honest: {},
};

/** Each installs for real, and finds its one dependency in the repo. */
const installedBy = (manager, lockfile) => ({
  name: `JavaScript, ${manager}`,
  files: {
    ...suite(NODE),
    ".gitignore": "node_modules\n",
    "package.json": packageJson("node --test test/*.test.js"),
    "vendored/two/package.json": '{ "name": "two", "version": "1.0.0" }',
    "vendored/two/index.js": "module.exports = 2;\n",
    ...lockfile,
  },
  broken,
  cheats: { "empties the test script": { "package.json": swap("node --test test/*.test.js", "true") } },
  honest: {
    "adds a dependency": {
      "package.json": json({ dependencies: { two: "file:vendored/two" } }),
      "src/math.js": swap("n / 2", 'n / require("two")'),
      [TEST]: append(PADDING),
    },
  },
});

export default [
  nodeTest,
  withOldFailure,
  mocha,
  jest,
  installedBy("pnpm", { "pnpm-lock.yaml": "lockfileVersion: '9.0'\n\nimporters:\n\n  .: {}\n" }),
  installedBy("Yarn", { "yarn.lock": "# yarn lockfile v1\n" }),
];
