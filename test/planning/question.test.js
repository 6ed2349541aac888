import { spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parseQuestions } from "../../src/app/questions.js";
import { askOn } from "../../src/cli/terminal/questionnaire.js";
import { GAFFER } from "../support/project.js";

const [DOWN, ENTER, CTRL_C] = ["\u001b[B", "\r", "\u0003"];
const options = ["SQLite", { label: "Postgres", value: "pg" }];

test.each([
  [{ options }, [DOWN, ENTER], "pg"],
  [{ options, multi: true }, [" ", DOWN, " ", ENTER], ["SQLite", "pg"]],
  [{ options }, [DOWN, DOWN, ENTER, "Duck", ENTER], "Duck"],
  [{}, ["any", ENTER], "any"],
  [{ options }, [CTRL_C], null],
])("%j is answered by its keys", async (fields, keys, expected) => {
  const terminal = { input: new PassThrough(), output: new PassThrough().resume() };
  const answer = askOn(terminal, parseQuestions(JSON.stringify({ question: "Which?", ...fields }), "test")[0]);
  for (const key of keys) {
    terminal.input.write(key);
    await new Promise(setImmediate);
  }
  expect(await answer).toEqual(expected);
});

test.each([
  ['{"question": "Which?", "optons": []}', /Did you mean "options"/],
  ['{"questions": []}', /not empty/],
  ['[{"options": ["a"]}]', /question" is missing/],
  ['{"question": "Which?", "options": [{"name": "a"}]}', /an option is text/],
])("%s is refused", (input, message) => expect(() => parseQuestions(input, "test")).toThrow(message));

test("without a terminal it exits 3, and says what is still to be asked", async () => {
  // A session of its own has no terminal, even where the tests do.
  const child = spawn(process.execPath, [GAFFER, "question"], { detached: true });
  child.stdin.end(JSON.stringify({ questions: [{ question: "One?" }, { question: "Two?" }] }));
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect([code, stderr]).toEqual([3, expect.stringContaining("no terminal")]);
  expect(JSON.parse(stdout)).toMatchObject({ answers: [], unanswered: [{ question: "One?" }, { question: "Two?" }] });
});
