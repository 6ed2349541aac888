import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { lineOfQuote } from "../../src/stages/citations.js";
import { shellWord } from "../../src/system/shell/quote.js";
import { project } from "../support/project.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

const KNOWLEDGE = ".gaffer/debug/knowledge-base.md";
const cause = (extra) => ({
  cause: { file: "lib/words.js", line: 5, explanation: "It's split on one `$space`", ...extra },
  fix: "Split on any whitespace",
  hypotheses: [
    { hypothesis: "The separator", verdict: "confirmed", evidence: "One space" },
    { hypothesis: "The caller", verdict: "ruled_out", evidence: "It passes the text on" },
  ],
});
const debugging = (roles, config) => project({ files: WORDS, config: { checks: [], ...config }, roles });

test("it runs the reproduction on uncommitted work, corrects the line, changes nothing, and offers a run that pastes", async () => {
  const box = debugging({
    debugger(call) {
      call.write({ "lib/words.js": "" });
      return cause({ line: 2, code: 'return text.split(" ").length;' });
    },
  });
  box.write({ "notes.txt": "three, not two" });
  const repro = "cat notes.txt; echo x > litter.txt; exit 1";
  const { code, stdout } = await box.gaffer("debug", "count() miscounts tabs", "--repro", repro);

  expect([code, box.git("status", "--porcelain"), box.git("branch", "--list", "gaffer/*")]).toEqual([
    0,
    "?? notes.txt",
    "",
  ]);
  expect(box.calls("debugger")[0].prompt).toContain("three, not two");
  expect(stdout).toContain("lib/words.js:5");
  const offered = stdout.trimEnd().split("\n").at(-1).replace("Next: ", "");
  const pasted = execFileSync("sh", ["-c", `gaffer() { printf '%s\\n' "$@"; }; ${offered}`], { encoding: "utf8" });
  expect(pasted.split("\n")).toEqual([
    "run",
    expect.stringContaining("It's split on one `$space`"),
    "--check",
    repro,
    "",
  ]);

  await box.gaffer("debug", "tabs are miscounted again");
  expect(box.calls("debugger")[1].prompt).toContain("Split on any whitespace");
});

test("a line that is not there, a cause out of scope and an unconfirmed guess use up its three cycles", async () => {
  const guess = { hypothesis: "Tabs", verdict: "open", evidence: "None" };
  const box = debugging({
    debugger: [
      () => cause({ code: "text.split(/never/)" }),
      () => cause({ file: "test/words.test.js" }),
      () => ({ ...cause(), hypotheses: [guess] }),
      () => cause(),
    ],
  });
  const { code, report } = await box.gaffer("debug", "count() is off", "--scope", "lib", "--json");
  expect([code, report.status, box.calls().length, box.exists(KNOWLEDGE)]).toEqual([1, "BLOCKED", 3, false]);
  expect(report.blocker.detail).toMatch(/does not hold.*outside its scope.*confirmed none/s);
  expect(report.blocker.detail.split("\n").at(-1)).toBe(`To go on: gaffer resume --run ${report.run} "your guidance"`);

  const resumed = await box.gaffer("resume", "look at count", "--json");
  expect([resumed.report.status, resumed.report.cause.line]).toEqual(["DONE_WITH_CONCERNS", 5]);
});

test("the debugger's own reproduction runs only once the user approves", async () => {
  const box = debugging({
    debugger: () => ({ ...cause(), reproduction: `touch '${box.root}/ran'; echo count is 1; exit 1` }),
  });
  const asked = await box.gaffer("debug", "count() is off", "--json");
  expect([asked.code, box.exists("../ran")]).toEqual([3, false]);
  const { report } = await box.gaffer("answer", "approve", "--json");
  expect([report.status, report.reproduction.outcome, box.exists("../ran"), box.calls().length]).toEqual([
    "DONE",
    "failed",
    true,
    2,
  ]);
  expect(box.calls()[1].prompt).toMatch(/Output:\n`+\ncount is 1/);
});

test("a wish for another reproduction goes to the debugger", async () => {
  const box = debugging({ debugger: ({ nth }) => ({ ...cause(), reproduction: `exit ${nth + 1}` }) });
  await box.gaffer("debug", "count() is off");
  const { report } = await box.gaffer("answer", "use a string with tabs", "--json");
  expect(box.calls()[1]?.prompt).toContain("use a string with tabs");
  expect(report.question.text).toContain("exit 2");
});

test("a check that fails for another reason does not stand in for a refused reproduction", async () => {
  const box = debugging(
    { debugger: () => ({ ...cause(), reproduction: "exit 2" }) },
    { checks: ["grep -q absent lib/words.js"] },
  );
  await box.gaffer("debug", "count() is off");
  const { report } = await box.gaffer("answer", "reject", "--json");
  expect([report.status, report.reproduction]).toEqual(["DONE_WITH_CONCERNS", null]);
});

test.each([
  [undefined, /not reproduced: nothing ties the failure of `grep -q absent package.json`/, false],
  ["grep -q absent package.json", /mentions neither the symptom nor lib\/words\.js/, true],
])("an unrelated failing check is a concern, where the debugger names %s", async (reproduction, concern, isOffered) => {
  const box = debugging(
    { debugger: () => ({ ...cause(), reproduction }) },
    { checks: ["grep -q absent package.json"] },
  );
  const { report } = await box.gaffer("debug", "count() is off", "--json");
  expect([report.status, report.fixCommand.includes("--check")]).toEqual(["DONE_WITH_CONCERNS", isOffered]);
  expect(JSON.stringify(report.concerns)).toMatch(concern);
});

test("--yes runs the debugger's command and says so, and an agent that knows no hypotheses is asked once", async () => {
  const box = debugging({
    debugger: () => ({ ...cause(), hypotheses: undefined, reproduction: "echo count is 1; exit 1" }),
  });
  const { report } = await box.gaffer("debug", "count() is off", "--yes", "--json");
  expect(box.calls().map(({ prompt }) => prompt.includes("may be right"))).toEqual([false, true, true]);
  expect(report).toMatchObject({ status: "DONE_WITH_CONCERNS", reproduction: { outcome: "failed" } });
  expect(JSON.stringify(report.concerns)).toContain("against no other");
  expect(JSON.stringify(report.decisions)).toContain("echo count is 1");
});

test("one hypothesis, one given twice, and one with no test are each refused", async () => {
  const [first, second] = cause().hypotheses;
  const answers = [[first], [first, first], [first, { ...second, evidence: " " }]];
  const box = debugging({ debugger: ({ nth }) => ({ ...cause(), hypotheses: answers[nth] }) });
  const { report } = await box.gaffer("debug", "count() is off", "--json");
  expect([report.status, box.calls().length]).toEqual(["BLOCKED", 3]);
  expect(report.blocker.detail).toContain("two or three different");
});

test("a command that crashes before it reaches the fault is no reproduction", async () => {
  const commands = [`node -e 'require("./words.js").count("a")'`, "node -e 'count(('", "node -e 'count(1)'"];
  const box = debugging({ debugger: ({ nth }) => ({ ...cause(), reproduction: commands[nth] }) });
  const { report } = await box.gaffer("debug", "count() is off", "--yes", "--json");
  expect(report.status).toBe("BLOCKED");
  expect(report.blocker.detail).toMatch(/no reproduction.*Cannot find module.*SyntaxError.*ReferenceError/s);
  expect(box.calls()[1].prompt).toContain("Cannot find module './words.js'");
});

test.each([
  ["count() is off", "DONE_WITH_CONCERNS", false],
  ["the app does not start", "DONE", true],
])("a --repro that cannot load its module, where %s", async (symptom, status, isOffered) => {
  const box = debugging({ debugger: () => cause() });
  const { report } = await box.gaffer("debug", symptom, "--repro", `node -e 'require("absent")'`, "--json");
  expect([report.status, report.fixCommand.includes("--check")]).toEqual([status, isOffered]);
});

test("the debugger may take back a reproduction once it has seen the output", async () => {
  const commands = ["echo count: no disk; exit 1", "echo count is 1; exit 1"];
  const box = debugging({ debugger: ({ nth }) => ({ ...cause(), reproduction: commands[Math.min(nth, 1)] }) });
  const { report } = await box.gaffer("debug", "count() is off", "--yes", "--json");
  expect([report.status, report.reproduction.output, box.calls().length]).toEqual(["DONE", "count is 1", 3]);
});

test("the ladder's diagnosis enters the knowledge base only when its fix has landed", async () => {
  const box = debugging(
    {
      worker: [writes("wrong"), writes("wrong"), writes("right")],
      debugger(call) {
        expect(box.exists(KNOWLEDGE)).toBe(false);
        return { cause: { file: "lib/a.js", line: 1, explanation: "Wrong word" }, fix: `Idea ${call.nth + 1}` };
      },
    },
    { limits: { ...NO_LADDER, debugLoops: 3 } },
  );
  const { report } = await box.runPlan([addTask("a")]);
  expect(box.calls("debugger")).toHaveLength(2);
  expect(box.read(KNOWLEDGE).match(/Idea \d|fixed in \w+/g)).toEqual([
    "Idea 2",
    `fixed in ${report.commit.slice(0, 12)}`,
  ]);
});

test.each([
  ["b(1,\n2)", 9, 2],
  ["a()", 5, 5],
  ["a()", 2, 1],
  ["c()", 1, null],
  [" ", 1, null],
])("the quote %j, cited at line %i, is at %s", (quote, cited, line) =>
  expect(lineOfQuote("a()\n  b(1,\r\n    2)\n\na()", quote, cited)).toBe(line),
);

test("PowerShell's quotes are doubled, curly ones too", () =>
  expect(shellWord("it's ‘$x’", "win32")).toBe("'it''s ‘‘$x’’'"));

test("a command that fails for want of its own script is no reproduction", async () => {
  const box = debugging({
    debugger: [
      (call) => {
        call.write({ "tabs.js": "process.exit(1);" });
        return { ...cause(), reproduction: "node tabs.js" };
      },
      () => ({ ...cause(), reproduction: "cd lib && node -r ./words.js -e 'process.exit(1)'" }),
    ],
  });
  expect(await box.gaffer("debug", "tabs are miscounted", "--repro", "node tpyo.js")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("tpyo.js does not exist"),
  });

  const { report } = await box.gaffer("debug", "tabs are miscounted", "--yes", "--json");
  expect(box.calls("debugger")[1].prompt).toContain("tabs.js does not exist");
  expect(report.reproduction).toMatchObject({ outcome: "failed", command: expect.stringContaining("words.js") });
});
