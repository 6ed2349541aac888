import { expect, test } from "vitest";
import { gateReply } from "../../src/run/keywords.js";
import { givesReason, readReply } from "../../src/run/replies.js";

test.each(["reject: shorter", "reject: もっと短くしてください", "reject: make it shorter"])(
  "%j has a reason",
  (reply) => {
    expect([gateReply(reply), givesReason(reply)]).toEqual(["reject", true]);
  },
);

test.each(["reject", "no thanks", "no :("])("%j has no reason", (reply) => {
  expect(givesReason(reply)).toBe(false);
});

const asked = (options, kind = "context") => ({ kind, text: "Where?", options });

test.each([
  ["2", "The API"],
  ["2.", "The API"],
  ["Option 2", "The API"],
  ["#2", "The API"],
  ["2, create the plan", "The API, create the plan"],
  ["2. Just do it", "The API, Just do it"],
  ["2 and create the plan", "The API, and create the plan"],
  ["2) but not yet", "The API, but not yet"],
  ["1 and 3", "The CLI, The docs"],
  ["1, 2 - nothing else", "The CLI, The API, nothing else"],
  ["2，计划", "The API, 计划"],
])("%j picks from the options", (typed, reply) => {
  expect(readReply(asked(["The CLI", "The API", "The docs"]), typed)).toBe(reply);
});

test.each(["2 spaces", "2.5", "1,000 rows", "2:30", "1 - 3", "7, at most", "1. the CLI 2. the rest"])(
  "%j is the user's own words",
  (typed) => {
    expect(readReply(asked(["The CLI", "The API", "The docs"]), typed)).toBe(typed);
  },
);

test("a number is a value among options that are numbers, and a task at the plan gate", () => {
  expect(readReply(asked(["4", "8"]), "2, at most")).toBe("2, at most");
  expect(readReply(asked(["4", "8"]), "option 2, at most")).toBe("8, at most");
  expect(readReply(asked(["approve", "reject"], "plan"), "1, but in lib/")).toBe("1, but in lib/");
});
