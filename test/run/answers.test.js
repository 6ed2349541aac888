import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAnswer } from "../../src/agents/parse-answer.js";
import { commitMessages } from "../../src/run/commit-message.js";
import { branchName, commitSubject, twoSentences } from "../../src/run/naming.js";
import { readReply } from "../../src/run/replies.js";
import { fill } from "../../src/system/template.js";

const JSON_ANSWER = '{"status":"DONE","summary":"ok"}';

test.each([
  ["a fence", `Here you go:\n\`\`\`json\n${JSON_ANSWER}\n\`\`\`\nAnything else?`],
  ["an open brace and a stray quote before it", `I fixed \`if (x) {\` and a 5" gap. ${JSON_ANSWER}`],
  ["code after it", `${JSON_ANSWER}\nIt now returns {"a": 1} from f() { return; }`],
  ["a draft before it", `{"status":"BLOCKED","summary":"draft"} On second thoughts: ${JSON_ANSWER}`],
  ["nulls from a strict schema", { status: "DONE", summary: "ok", concerns: null, question: null }],
])("an answer is found despite %s", (_, value) => {
  expect(parseAnswer(value)).toEqual({ ok: true, value: { status: "DONE", summary: "ok" } });
});

test.each([["All done!"], ['{"status":"FINISHED","summary":"x"}'], ['{"status":"DONE","summ'], [[]], [undefined]])(
  "%j is no answer",
  (value) => {
    expect(parseAnswer(value).ok).toBe(false);
  },
);

test("whatever an answer's strings hold, it is read whole after any prose", () => {
  const text = fc.string({ unit: fc.constantFrom("{", "}", '"', "\\", "a", "\n", "`") });
  fc.assert(
    fc.property(
      text,
      text,
      (prose, summary) =>
        parseAnswer(`${prose} ${JSON.stringify({ status: "DONE", summary })}`).value.summary === summary,
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("a gate takes synonyms and numbers, and leaves the question open on anything unclear", () => {
  const gate = (kind) => ({ kind, text: "", options: ["approve", "reject"] });
  expect(readReply(gate("rfc"), "2")).toBe("reject");
  expect(readReply(gate("rfc"), " LGTM ")).toBe("LGTM");
  expect(readReply(gate("plan"), "drop the second task")).toBe("drop the second task");
  expect(() => readReply(gate("plan"), "aprove")).toThrow(/still open/);
  expect(() => readReply(gate("deviation"), "what does it do")).toThrow(/approve or reject/);
  expect(readReply({ kind: "context", text: "How many?", options: ["2", "1"] }, "1")).toBe("1");
});

test("a goal names its branch and its commit, whatever it holds", () => {
  expect(branchName("Fix the café's --menu.. $(x) @{")).toBe("gaffer/fix/fix-the-cafe-s-menu-x");
  expect(branchName("日本語")).toBe("gaffer/feat/change");
  expect(commitSubject("Fix the parser.\nMore detail")).toBe("fix: the parser");
  expect(commitSubject("Add X", "wip: sneaky")).toBe("feat: add X");
});

test("a summary cannot forge a trailer or reach the terminal", () => {
  const message = commitMessages({
    goal: "x",
    proposed: [],
    summary: "Done.\n\nSigned-off-by: nobody\u001b[2J",
    run: "r",
    task: "t",
  })[0];
  expect(message).toBe("feat: x\n\nDone. Signed-off-by: nobody\n\nGaffer-Run: r\nGaffer-Task: t\n");
  expect(twoSentences("Added a.js, e.g. half. It works. Really.")).toBe("Added a.js, e.g. half. It works.");
});

test("a prompt's values stay text, and a missing one is an error", () => {
  expect(fill("{{a}} {{b}}", { a: "{{b}} $& $1", b: "x" })).toBe("{{b}} $& $1 x");
  expect(() => fill("{{a}}", {})).toThrow(/"a"/);
});

test("at the plan gate, words that stop a run are no wish for the planner", () => {
  const gate = { kind: "plan", text: "", options: ["approve", "reject"] };
  expect(["cancel", "Stop it, please"].map((text) => readReply(gate, text))).toEqual(["reject", "reject"]);
  expect(() => readReply(gate, "hold on")).toThrow(/still open/);
  expect(readReply(gate, "stop using lodash")).toBe("stop using lodash");
});
