import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { asksLess } from "../../src/plan/bar.js";
import { readReply } from "../../src/run/replies.js";
import { agreedPlanFile, stemOf } from "../../src/stages/planning/files.js";
import { chooseMode } from "../../src/stages/planning/mode.js";
import { optionNamedBy, readEnding } from "../../src/stages/planning/replies.js";
import { widthOf } from "../../src/stages/planning/staffing.js";
import { UsageError } from "../../src/system/errors.js";
import { shellWord } from "../../src/system/shell/quote.js";
import { scratch, writeFiles } from "../support/repo.js";

const [PLAIN, BROAD, RISKY] = ["Add a --quiet flag", "make it better", "Hash passwords in src/users.js"];

test.each([
  [PLAIN, {}, false, "direct"],
  [BROAD, {}, true, "direct"],
  [RISKY, {}, false, "deliberate"],
  ["improve security", {}, true, "deliberate"],
  [BROAD, { yes: true }, false, "direct"],
  [BROAD, { yes: true, interview: true }, false, "direct"],
  [RISKY, { direct: true }, false, "direct"],
  [PLAIN, { interview: true }, true, "direct"],
  [BROAD, { consensus: true }, false, "consensus"],
  [RISKY, { consensus: true, yes: true }, false, "deliberate"],
  [PLAIN, { interactive: true, interview: true }, true, "consensus"],
  [PLAIN, { deliberate: true }, false, "deliberate"],
])("%s with %j", (goal, flags, interview, method) => {
  expect(chooseMode(goal, flags)).toMatchObject({ interview, method });
});

test.each([
  { direct: true, consensus: true },
  { direct: true, interview: true },
  { yes: true, interactive: true },
])("%j contradict each other", (flags) => expect(() => chooseMode(PLAIN, flags)).toThrow(UsageError));

test.each([
  ["Create the plan", "plan", false],
  ["OK, that's enough. Make a plan please!", "plan", false],
  ["Only the CLI. Create the plan.", "plan", true],
  ["Can you generate the plan?", "plan", false],
  ["just do it", "run", false],
  ["Cứ làm đi nhé", "run", false],
  ["don't just do it", null, true],
  ["just do it?", null, true],
  ["do it in the background", null, true],
  ["let users create the plan", null, true],
  ["ok", null, true],
])("in an interview, %j", (reply, ending, answers) => expect(readEnding(reply)).toEqual({ ending, answers }));

test.each([
  ["Run it now, please", "run"],
  ["yes, run the plan with a team", "run as a team"],
  ["skip the review", "skip review"],
  ["send it to review", "review"],
  ["just save it for now", "save"],
  ["run it?", undefined],
  ["don't run it", undefined],
  ["run the tests as well", undefined],
  ["review the plan for races", undefined],
  ["ok", undefined],
])("at a stop, %j", (reply, option) =>
  expect(optionNamedBy(reply, ["review", "skip review", "run", "run as a team", "save"])).toBe(option),
);

test("a version that no critic reads may add to the approved plan, and take nothing from it", () => {
  const [a, b] = [
    { id: "a", files: ["a.js"], checks: ["x"] },
    { id: "b", files: ["lib/*.js"] },
  ];
  const approved = { tasks: [a, b], criteria: [{ text: "A", check: "y" }, { text: "2 s" }] };
  const weaker = (change) => asksLess(approved, { ...approved, ...change });
  expect(weaker({ tasks: [{ ...a, checks: ["x", "z"] }, b, { id: "c", files: ["c.js"] }] })).toBe(false);
  expect(weaker({ tasks: [a] })).toBe(true);
  expect(weaker({ tasks: [{ ...a, checks: ["true"] }, b] })).toBe(true);
  expect(weaker({ tasks: [{ ...a, breaking: ["Removes f()"] }, b] })).toBe(true);
  expect(weaker({ criteria: [{ text: "A", check: "y" }] })).toBe(true);
  expect(weaker({ criteria: [{ text: "A", check: "true" }, { text: "2 s" }] })).toBe(true);
});

test("an option is known whatever its case", () => {
  expect(readReply({ kind: "plan", text: "", options: ["run", "run as a team"] }, "Run as a Team.")).toBe(
    "run as a team",
  );
});

test("a saved plan counts only for its own goal, and only with its test spec", () => {
  const root = scratch();
  const goal = "Rename every helper in the parser so that it reads well, in lib/a.js";
  const save = (...names) =>
    writeFiles(root, Object.fromEntries(names.map((name) => [`.gaffer/plans/${name}.md`, ""])));
  save(`prd-${stemOf(goal)}`);
  expect(agreedPlanFile(root, goal)).toBeNull();
  save(`test-spec-${stemOf(goal)}`);
  expect(agreedPlanFile(root, ` ${goal}\n`)).toContain(`prd-${stemOf(goal)}.md`);
  expect(agreedPlanFile(root, goal.replace("a.js", "b.js"))).toBeNull();
  // A later interview outdates it, and deleting a later plan does not bring it back.
  for (const kind of ["prd", "deep-interview", "test-spec"]) {
    save(`${kind}-${stemOf(goal)}-2`);
    expect(agreedPlanFile(root, goal)).toBeNull();
    rmSync(`${root}/.gaffer/plans/${kind}-${stemOf(goal)}-2.md`);
  }
  expect(stemOf("改善搜索")).not.toBe(stemOf("删除搜索"));
});

test("a team is as wide as dependencies and shared files allow", () => {
  const task = (id, file, ...needs) => ({ id, files: [file], needs });
  expect(widthOf([task("a", "x"), task("b", "y", "a")])).toBe(1);
  expect(widthOf([task("a", "lib/*.js"), task("b", "lib/b.js")])).toBe(1);
  expect(widthOf([task("a", "a"), task("b", "b", "a"), task("c", "c", "a"), task("d", "d", "a")])).toBe(3);
  expect(widthOf(Array.from({ length: 50 }, (_, n) => task(`t${n}`, `f${n}`)))).toBe(8);
});

test.each(["plain/path.md", 'it\'s $(here) `now` "x" \\ * ; !', "~", "日本 語"])(
  "a shell takes %j as one word",
  (word) => {
    expect(execFileSync("sh", ["-c", `printf %s ${shellWord(word, "linux")}`], { encoding: "utf8" })).toBe(word);
  },
);
