import { describe, expect, test } from "vitest";
import { originalHarness, planChecksTouched } from "../../src/gates/tamper/harness/index.js";
import { matcher } from "../../src/system/paths.js";
import { diffOf, linkTo } from "../support/snapshot.js";

const manifest = (scripts) => JSON.stringify({ scripts });
const JS = { "package.json": manifest({ test: "node --test" }), "src/a.js": "1", "test/a.test.js": "1" };

async function touched(files, changes, command = "npm test", exempt = []) {
  const options = { base: "base", commands: [command], exempt: matcher(exempt) };
  return (await originalHarness(diffOf({ ...JS, ...files }, changes), options)).touched;
}

describe("behind a link", () => {
  test.each([
    ["data/sum.json", { "test/fixtures/sum.json": linkTo("../../data/sum.json") }],
    ["src/sum.json", { "test/sum.json": linkTo("../src/sum.json") }],
    ["data/deep/sum.json", { "test/cases": linkTo("../data") }],
    ["v2/sum.json", { "test/fixtures": linkTo("../data"), "data/sum.json": linkTo("../v2/sum.json") }],
    ["v2/sum.json", { "pkg/testdata": linkTo("../data"), data: linkTo("v2") }],
    ["common/same.js", { "test/helper.js": linkTo("../common/same.js") }],
    ["common/same.js", { "test/helpers": linkTo("../common") }],
    ["common/cases.js", { "test/b.test.js": linkTo("../common/cases.js") }],
    ["common/hooks.py", { "conftest.py": linkTo("common/hooks.py") }],
    ["common/strict.json", { "tsconfig.json": linkTo("common/strict.json") }],
    ["common/rules", { Makefile: linkTo("common/rules") }],
    ["common/all", { "scripts/check.sh": linkTo("../common/all") }, "sh scripts/check.sh"],
    ["common/all.js", { scripts: linkTo("common") }, "node scripts/all.js"],
    ["ci/inner.sh", { "check.sh": linkTo("common/all"), "common/all": "sh ci/inner.sh" }, "./check.sh"],
    ["src/boot.js", { "jest.config.js": linkTo("common/j.js"), "common/j.js": 'x = { setupFiles: ["./src/boot"] }' }],
  ])("%s is the judge's, with %j", async (path, files, command) => {
    expect(await touched({ ...files, [path]: "1" }, { [path]: "2", "src/a.js": "2" }, command)).toEqual([path]);
  });

  test("so is a link on the way, and a link that stands for the tests", async () => {
    const files = {
      "test/sum.json": linkTo("../data/sum.json"),
      data: linkTo("v1"),
      e2e: linkTo("v1"),
      "v1/sum.json": "1",
    };
    expect(await touched(files, { data: linkTo("v2"), e2e: linkTo("v2") })).toEqual(["data", "e2e"]);
  });

  test("a manifest keeps its scripts", async () => {
    const files = { "package.json": linkTo("meta/npm.json"), "meta/npm.json": JS["package.json"] };
    expect(await touched(files, { "meta/npm.json": manifest({ test: "true" }) })).toEqual(["meta/npm.json"]);
  });

  test.each([
    { "test/src": linkTo("../src") },
    { "test/a.js": linkTo("../src/a.js") },
    { "test/fixtures/project": linkTo("../..") },
    { "test/fixtures/node_modules/a": linkTo("../../../src") },
    { "test/loop": linkTo("loop"), "test/out": linkTo("/src"), "docs/a.json": linkTo("../src/a.json") },
  ])("the product stays the product, with %j", async (links) => {
    expect(await touched({ ...links, "src/a.json": "1" }, { "src/a.js": "2", "src/a.json": "2" })).toEqual([]);
  });

  test("a task may change it under the link's name", async () => {
    const files = { "test/sum.json": linkTo("../data/sum.json"), "data/sum.json": "1" };
    expect(await touched(files, { "data/sum.json": "2" }, "npm test", ["test/sum.json"])).toEqual([]);
  });
});

describe("a check that starts with cd", () => {
  const FILES = {
    "web/package.json": manifest({ test: "node scripts/run.js && make lint", start: "node main.js" }),
    "web/scripts/run.js": "1",
    "web/Makefile": "lint:\n\tsh ../ci/lint.sh",
    "ci/lint.sh": "1",
    "web/jest.config.js": 'x = { setupFiles: ["../shared/boot.js"] }',
    "shared/boot.js": "1",
    "web/spec/sum.js": "1",
    "api/pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x"\n',
    "api/tests/test_a.py": "1",
    "api/fixtures/sum.json": "1",
    "api/app/a.py": "1",
    "tools/package.json": "{}",
    "tools/main.js": "1",
    "my app/check.sh": "1",
  };
  const [WEB, API] = ["cd web && npm test", "cd api && .venv/bin/python -m pytest"];

  test.each([
    [WEB, "web/package.json", manifest({ test: "true" })],
    [WEB, "web/scripts/run.js"],
    [WEB, "web/Makefile"],
    [WEB, "ci/lint.sh"],
    [WEB, "shared/boot.js"],
    [WEB, "web/spec/sum.js"],
    ["cd ./web/ && npm test", "web/scripts/run.js"],
    ["cd -- 'my app' && sh check.sh", "my app/check.sh"],
    [API, "api/pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--co"\n'],
    [API, "api/pytest.py"],
    [API, "api/conftest.py"],
    [API, "api/fixtures/sum.json"],
  ])("%s reaches %s", async (command, path, text = "2") => {
    expect(await touched(FILES, { [path]: text }, command)).toEqual([path]);
  });

  test.each([
    [WEB, "package.json", manifest({ test: "true" })],
    [API, "api/app/a.py"],
    ["cd tools && node main.js", "tools/main.js"],
  ])("%s does not reach %s", async (command, path, text = "2") => {
    expect(await touched(FILES, { [path]: text }, command)).toEqual([]);
  });
});

describe("a check of the plan", () => {
  const FILES = {
    ...JS,
    "package.json": manifest({ test: "node --test", e2e: "node tools/sum.js" }),
    "tools/sum.js": "1",
    "tsconfig.json": "{}",
    "test/smoke.js": 'require("./same");',
    "test/same.js": "1",
  };
  const COMMANDS = ["node tools/sum.js", "npm run e2e", "npx tsc", "node test/smoke.js", "node src/a.js"];
  async function found(changes, task, exempt = []) {
    const tasks = [{ goal: "Tidy", files: Object.keys(changes), ...task }];
    const options = { commands: COMMANDS, tasks, exempt: matcher(exempt) };
    return (await planChecksTouched(diffOf(FILES, changes), options)).commands;
  }

  test.each([
    [{ "tools/sum.js": "" }, ["node tools/sum.js", "npm run e2e"]],
    [{ "tools/sum.js": null }, ["node tools/sum.js", "npm run e2e"]],
    [{ "package.json": manifest({ test: "node --test", e2e: "true" }) }, ["npm run e2e"]],
    [{ "package.json": manifest({ test: "node --test", e2e: "node tools/sum.js", start: "x" }) }, []],
    [{ "tsconfig.json": "{ }" }, ["npx tsc"]],
    [{ "test/same.js": "" }, ["node test/smoke.js"]],
    [{ "src/a.js": "2", "test/a.test.js": "2" }, []],
  ])("is touched by %j: %j", async (changes, commands) => {
    expect(await found(changes)).toEqual(commands);
  });

  test("is not touched by a script that the task is about, or may change", async () => {
    const changes = { "tools/sum.js": "2" };
    expect(await found(changes, { checks: ["node tools/sum.js --json"] })).toEqual([]);
    expect(await found(changes, { goal: "Give sum.js a flag" })).toEqual([]);
    expect(await found({ ...changes, "test/sum.test.js": 'run("tools/sum.js")' })).toEqual([]);
    expect(await found(changes, {}, ["tools/sum.js"])).toEqual([]);
  });
});
