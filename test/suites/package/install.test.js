// The package as users get it. This needs the npm registry.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../../support/repo.js";

const TEN_MINUTES = 600_000;
const source = `git+${pathToFileURL(process.cwd())}`;
const run = async (cwd, program, ...args) =>
  (
    await promisify(execFile)(program, args, {
      cwd,
      env: { ...process.env, GAFFER_HOME: join(cwd, "state"), TMPDIR: cwd },
    })
  ).stdout;

async function expectDemoToWork(folder, program) {
  const report = JSON.parse(await run(folder, program, "demo", "--json"));
  expect([report.status, report.commits.length]).toEqual(["DONE", 2]);
  // The signature shows that the parser's grammars were installed too.
  const [demo] = readdirSync(folder).filter((name) => name.startsWith("gaffer-demo-"));
  expect(readFileSync(join(folder, demo, ".gaffer/runs", report.run, "results.md"), "utf8")).toContain(
    "function discount(cents, code)",
  );
}

test("installed globally from a tarball, it runs the demo", { timeout: TEN_MINUTES }, async () => {
  const folder = scratch();
  await run(folder, "npm", "pack", source);
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  await run(folder, "npm", "install", "--global", "--prefix", join(folder, "prefix"), `./${tarball}`);
  await expectDemoToWork(folder, join(folder, "prefix/bin/gaffer"));
});

test("installed globally from a git URL, it runs the demo and has its SQL parser", {
  timeout: TEN_MINUTES,
}, async () => {
  const folder = scratch();
  await run(folder, "npm", "install", "--global", "--prefix", join(folder, "prefix"), source);
  await expectDemoToWork(folder, join(folder, "prefix/bin/gaffer"));
  const parse = 'require("libpg-query").parse("select 1").then(({ stmts }) => console.log(stmts.length))';
  expect(await run(join(folder, "prefix/lib/node_modules/gaffer"), "node", "-e", parse)).toBe("1\n");
});

test("installed into a project from a git URL, it runs the demo and can be imported", {
  timeout: TEN_MINUTES,
}, async () => {
  const folder = scratch();
  writeFiles(folder, { "package.json": '{ "type": "module" }' });
  await run(folder, "npm", "install", source);
  await expectDemoToWork(folder, join(folder, "node_modules/.bin/gaffer"));
  expect(
    await run(folder, "node", "-e", 'import("gaffer").then((gaffer) => console.log(typeof gaffer.runPipeline))'),
  ).toBe("function\n");
});
