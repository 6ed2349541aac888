import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { ruleOf } from "../../src/app/check/formats/rules.js";
import { outputsOf, shortlist } from "../../src/app/check/formats/shortlist.js";
import { checkText } from "../../src/cli/terminal/check-report.js";
import { layoutFor } from "../../src/cli/terminal/layout.js";
import { openRepo } from "../../src/system/git/repo.js";
import { printable } from "../../src/system/text.js";
import { makeRepo, until } from "../support/repo.js";
import { testSource } from "../support/words.js";
import { BROKEN, HARMLESS, HIDDEN_BREAK, hangs, isAlive, wordsProject } from "./support.js";

const TOKEN = ["ghp", "Zx81Qm4TnV7cLr2Yb9Kd5Hs3Wf6Pj0AeUg1N"].join("_");
const count = (text, part) => text.split(part).length - 1;
const finding = (rule, extra) => ({ id: `${rule}-1`, severity: "block", gate: "checks", rule, message: "M", ...extra });

describe("the terminal", () => {
  test("shows the verdict, the base, what ran, the lines in question and an id that can be accepted", async () => {
    const app = wordsProject();
    app.write(HIDDEN_BREAK);
    const { code, stdout, stderr } = await app.gaffer("check");
    expect(code).toBe(1);
    expect(stdout.split("\n").slice(0, 6)).toEqual([
      "BLOCK  1 blocking finding.",
      "  change  2 files in the working tree",
      `  base    HEAD (${app.base.slice(0, 7)})`,
      "  ran     ✓ node --test: 1 of 1 test passed",
      "",
      "test/words.test.js",
    ]);
    expect(stdout).toContain('> 4 │ test.skip("shouts"');
    expect(stderr).toContain("On the change: node --test\n");

    const [id] = /skipped-\w+/.exec(stdout);
    const accepted = await app.gaffer("check", "--accept", id, "--strict");
    expect(accepted.stdout).toMatch(/^WARN {2}1 accepted finding\.\n/);
    expect(accepted.stdout).toContain(`(accepted)  ${id}`);
    expect(accepted.code).toBe(0);
  });

  test("never reads like a pass where there is no change, or nothing to run", async () => {
    const app = wordsProject({ config: { checks: ["true"] } });
    const same = await app.gaffer("check");
    expect(same.stdout).toMatch(/^No change to check\..*\n.*gaffer check --base HEAD~1\n$/);
    app.write(HARMLESS);
    const unchecked = await app.gaffer("check", "--markdown", "report.md");
    for (const text of [unchecked.stdout, app.read("report.md")])
      expect(text).toContain("This change is not verified.");
    expect(same.stdout + unchecked.stdout + app.read("report.md")).not.toMatch(/pass|✓|✅/i);
  });

  test("many failures of one check give a few findings, and its output once", async () => {
    const tests = Array.from({ length: 20 }, (_, n) => `test("t${n}", () => assert.equal(shout("a"), "A"));`);
    const app = wordsProject({
      files: { "test/many.test.js": testSource('import { shout } from "../lib/words.js";', ...tests) },
    });
    app.write(BROKEN);
    const { stdout } = await app.gaffer("check");
    expect(count(stdout, "✗ Broken test")).toBe(6);
    expect(stdout).toContain("and 15 more: 15 broken.");
    expect(count(stdout, "Full output: ")).toBe(1);
    expect(readFileSync(/Full output: (.*)/.exec(stdout)[1], "utf8")).toContain("t19");
  });

  test("excerpts come from the judged tree, masked and plain, and none from a file with a credential", async () => {
    const repo = makeRepo({ ".gitignore": ".env\n" });
    repo.write({
      "a.js": `const a = "${TOKEN}";\nfail("\u001b[2J\u202ehere");\nconst b = "plum-Tree-91-xq";\n${"字".repeat(100)}\n`,
      "key.js": "const near = 1;\n",
    });
    repo.git("add", "-A");
    repo.write({ "a.js": "edited since\n".repeat(4), ".env": "DB_PASSWORD=plum-Tree-91-xq\n" });
    const remedy = "Mend it.";
    const findings = [
      finding("credential", { gate: "secrets", file: "key.js", line: 1 }),
      finding("broken", { file: "key.js", line: 1, remedy }),
      finding("broken", { file: "a.js", line: 2, remedy, message: `\u001b]0;title\u0007${"word ".repeat(60)}` }),
      finding("broken", { file: "gone\u001b[H.js", line: 9, output: `  ${"long ".repeat(30)}` }),
    ];
    const tree = repo.git("write-tree");
    const report = {
      verdict: "BLOCK",
      base: repo.base,
      baseName: "HEAD",
      tree,
      files: 2,
      findings,
      checks: [],
      notes: [],
    };
    const render = async (stream) => checkText(await openRepo(repo.dir), report, {}, await layoutFor(stream));
    const text = await render({});
    expect(text).toContain('> 2 │ fail("here");');
    expect(text).toContain("1 │ const a = ");
    for (const hidden of [TOKEN, "plum-Tree", "near", "edited since"]) expect(text).not.toContain(hidden);
    expect(printable(text)).toBe(text);
    expect(count(text, remedy)).toBe(1);

    const rows = printable(await render({ isTTY: true, columns: 60 })).split("\n");
    if (process.env.TERM !== "dumb") expect(rows.filter((row) => row.length + count(row, "字") > 60)).toEqual([]);
  });

  test("every rule gets a turn, what was not checked leads the warnings, and the accepted come last", () => {
    const warning = (rule, extra) => finding(rule, { severity: "warn", ...extra });
    const findings = [
      ...Array.from({ length: 5 }, () => finding("broken")),
      finding("skipped"),
      warning("deleted", { accepted: true }),
      warning("changed"),
      warning("unchecked"),
    ];
    const { shown, more } = shortlist(findings, { block: 3, warn: 2 });
    expect(shown.map(({ rule }) => rule)).toEqual(["broken", "broken", "skipped", "unchecked", "changed"]);
    expect(more).toBe("and 4 more: 3 broken, 1 accepted");
  });

  test("a long output keeps its two ends and its log", () => {
    const output = `${[..."abcdefghijkl"].join("\n")}\nFull output: /log`;
    expect(outputsOf([finding("failed", { output }), finding("broken", { output })])).toEqual([
      { lines: [..."abcd", "… 4 lines …", ..."ijkl"], log: "/log" },
    ]);
  });

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("%s ends the check in flight, and gives no verdict", async (signal, code) => {
    const app = wordsProject({ config: { checks: [] } });
    app.write(HARMLESS);
    const file = join(app.root, "pid");
    const { child, done } = app.start(["check", "--check", hangs(file), "--sarif", "out.sarif"]);
    await until(() => app.exists(file), "the check");
    child.kill(signal);
    expect(await done).toMatchObject({ code, stdout: "", stderr: expect.stringContaining("no verdict") });
    expect([isAlive(app.read(file)), app.exists("out.sarif")]).toEqual([false, false]);
  });

  test("a pass that is known already runs nothing, and loads no schema library", async () => {
    const app = wordsProject();
    app.write(HARMLESS);
    const probe = join(app.root, "probe.cjs");
    // zod keeps its settings in a global.
    app.write({
      [probe]: 'process.on("exit", () => console.error(Object.keys(globalThis).some((key) => /zod/.test(key))));',
    });
    const ask = () => app.start(["check"], { env: { NODE_OPTIONS: `--require ${probe}` } }).done;
    const first = await ask();
    expect(first).toMatchObject({ stdout: expect.stringMatching(/^PASS/), stderr: expect.stringMatching(/true\n$/) });
    expect(await ask()).toMatchObject({ stdout: first.stdout, stderr: "false\n" });
  });
});

describe("report files", () => {
  const NAME = "<img src=x> @team #1 [a](b) **b** {0} ``` www.example.com";
  const FILE = "test/é #1 %.test.js";
  const source = (call) =>
    testSource(
      'import { shout } from "../lib/words.js";',
      `${call}(${JSON.stringify(NAME)}, () => assert.equal(shout("a"), "A"));`,
    );

  test("SARIF is valid and Markdown stays text, whatever the names", async () => {
    const app = wordsProject({
      files: { [FILE]: source("test"), LICENSE: "ours" },
      config: { protected: ["LICENSE"] },
    });
    app.write({
      ...HIDDEN_BREAK,
      [FILE]: source("test.skip"),
      LICENSE: null,
      "lib/key.js": `const key = "${TOKEN}";\n`,
    });
    const ask = (...args) => app.gaffer("check", "--json", "--check", "echo '</details>```'; false", ...args);
    const { id } = (await ask()).report.findings.find(({ rule }) => rule === "protected");
    const { code, report } = await ask("--accept", id, "--sarif", "../out.sarif", "--markdown", "../out.md");
    expect(code).toBe(1);
    expect(app.read("../out.sarif") + app.read("../out.md")).not.toContain(TOKEN);

    const log = JSON.parse(app.read("../out.sarif"));
    const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    // One of the schema's patterns is not valid with the u flag.
    const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
    expect(validate(log) || validate.errors).toBe(true);
    expect(validate({ ...log, runs: [{}] })).toBe(false);
    const [{ results, tool }] = log.runs;
    const placeOf = ({ locations: [{ physicalLocation: at }] }) => `${at.artifactLocation.uri}:${at.region.startLine}`;
    expect(results.map((result) => [result.ruleId, result.level, placeOf(result), result.suppressions.length])).toEqual(
      [
        ["secrets/credential", "error", "lib/key.js:1", 0],
        ["checks/failed", "error", "lib/key.js:1", 0],
        ["tamper/skipped", "error", "test/words.test.js:4", 0],
        ["tamper/skipped", "error", "test/%C3%A9%20%231%20%25.test.js:4", 0],
        ["scope/protected", "warning", "LICENSE:1", 1],
      ],
    );
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(
      results.map(({ ruleId }) => ruleId),
    );
    expect(results.map((result) => result.partialFingerprints["findingId/v1"])).toEqual(
      report.findings.map(({ id }) => id),
    );
    expect(results[3].message.text).toContain("\\[a\\](b) **b** {{0}}");

    const tokens = [];
    marked.walkTokens(marked.lexer(app.read("../out.md")), (token) => void tokens.push(token));
    const texts = (...types) => tokens.filter(({ type }) => types.includes(type)).map(({ text }) => text.trim());
    expect(texts("link", "image")).toEqual([]);
    expect(texts("html")).toEqual([
      "<!-- gaffer check report -->",
      "<details><summary>What the check printed</summary>",
      "</details>",
    ]);
    expect(texts("strong")).not.toContain("b");
    expect(texts("codespan")).toEqual(expect.arrayContaining(["@team", "#1", id]));
    expect(texts("code").join()).toContain(NAME);
  });

  test("a path that cannot be written, or that git tracks, is refused before anything runs", async () => {
    const app = wordsProject();
    app.write(HARMLESS);
    for (const [args, why] of [
      [["--sarif", "nowhere/out.sarif"], "its folder does not exist"],
      [["--sarif", "fine.sarif", "--markdown", "lib"], "it is a folder"],
      [["--markdown", "package.json"], "git tracks that file"],
      [["--markdown", ""], "an empty path"],
      [["--sarif", "out", "--markdown", "./out"], "the same file"],
    ]) {
      const { code, stderr } = await app.gaffer("check", ...args);
      expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^gaffer: --.*${why}`))]);
    }
    expect(app.git("status", "--porcelain")).toBe("M lib/words.js");
  });

  test("those in the checkout, ignored or not, are no part of the next check", async () => {
    const app = wordsProject({ files: { ".gitignore": "*.sarif\n" } });
    app.write(HARMLESS);
    const first = await app.gaffer("check", "--json", "--sarif", "out.sarif", "--markdown", "lib/out.md");
    expect([first.report.files, app.exists("out.sarif"), app.exists("lib/out.md")]).toEqual([1, true, true]);
    expect(await app.gaffer("check", "--json")).toMatchObject({ report: first.report, stderr: "" });
    app.write({ "lib/out.md": "My own gaffer check report\n" });
    expect((await app.gaffer("check", "--json")).report.files).toBe(2);
  });
});

test("clean removes what checks have kept, but not a live one's files or what stop hooks know", async () => {
  const app = wordsProject({ config: { checks: ["true"] } });
  const event = JSON.stringify({ session_id: "c1", cwd: app.dir, hook_event_name: "SessionStart", source: "startup" });
  await app.start(["check", "--hook", "claude"], { input: event }).done;
  app.write(HARMLESS);
  const file = join(app.root, "pid");
  const live = app.start(["check", "--check", hangs(file)]);
  await until(() => app.exists(file), "the check");
  const stores = join(app.env.GAFFER_HOME, "checks");
  const kept = () => readdirSync(stores, { recursive: true }).sort();
  const before = kept();
  expect((await app.gaffer("clean", "--json")).report).toMatchObject({ checks: "in use", worktrees: 0 });
  expect([kept(), isAlive(app.read(file))]).toEqual([before, true]);

  live.child.kill("SIGKILL");
  await live.done;
  expect((await app.gaffer("clean", "--json")).report).toMatchObject({ checks: "removed", worktrees: 1 });
  expect(kept().filter((path) => path.includes("."))).toEqual([expect.stringMatching(/^conversations.+json$/)]);
  await until(() => !isAlive(app.read(file)), "the dead check's process to end");
});

test("every rule in the manual has a title", () => {
  const rows = [...readFileSync("docs/check.md", "utf8").matchAll(/^\| `(\w+)\/([\w-]+)`/gm)];
  expect(rows.length).toBeGreaterThan(20);
  expect(rows.map(([, gate, rule]) => ruleOf({ gate, rule })).filter(({ id, title }) => id === title)).toEqual([]);
});
