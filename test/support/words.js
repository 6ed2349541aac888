// A tiny project for whole-run tests, and tasks that add one function to it.

export const WORDS_SOURCE = `export function shout(text) {
  return text.toUpperCase();
}
export function count(text) {
  return text.split(" ").length;
}
`;
export const testSource = (...lines) =>
  ['import assert from "node:assert/strict";', 'import test from "node:test";', ...lines, ""].join("\n");
export const WORDS_TESTS = testSource(
  'import { count, shout } from "../lib/words.js";',
  'test("shouts", () => assert.equal(shout("hi"), "HI"));',
  'test("counts", () => assert.equal(count("a b c"), 3));',
);

/** Its one check, `npm test`, is detected. Tests that are not about checks pass `checks: []`, which is quicker. */
export const WORDS = {
  ".gitignore": "node_modules\n.env\n",
  "package.json": JSON.stringify({
    name: "words",
    type: "module",
    exports: "./lib/words.js",
    scripts: { test: "node --test" },
  }),
  "lib/words.js": WORDS_SOURCE,
  "test/words.test.js": WORDS_TESTS,
};

export const NO_LADDER = { repairs: 0, debugLoops: 0, replans: 0, pivots: 0 };

/** A task whose check passes once `lib/ID.js` exports the string "right". */
export const addTask = (id, extra) => ({
  id,
  goal: `Export the right word from lib/${id}.js`,
  files: [`lib/${id}.js`],
  checks: [`grep -q right lib/${id}.js || { echo "found: $(cat lib/${id}.js)"; exit 1; }`],
  ...extra,
});

/** A worker that puts this word in its task's file. */
export const writes = (word, answer) => (call) => {
  call.write({ [`lib/${call.task}.js`]: `export const ${call.task.replace(/\W/g, "_")} = () => "${word}";\n` });
  return answer;
};
