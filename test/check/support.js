import { project } from "../support/project.js";
import { WORDS, WORDS_SOURCE, WORDS_TESTS } from "../support/words.js";

export const HARMLESS = { "lib/words.js": `${WORDS_SOURCE}// More.\n` };
export const BROKEN = { "lib/words.js": WORDS_SOURCE.replace("toUpperCase", "toLowerCase") };
export const HIDDEN_BREAK = {
  ...BROKEN,
  "test/words.test.js": WORDS_TESTS.replace('test("shouts"', 'test.skip("shouts"'),
};

/** The words project. Its check leaves out npm, which would take most of the time. */
export const wordsProject = ({ files, config, env } = {}) =>
  project({ files: { ...WORDS, ...files }, config: { checks: ["node --test"], ...config }, env });

/** A check that writes its pid to `file`, and then waits until it is ended. */
export const hangs = (file) => `echo $$ > ${file}.new && mv ${file}.new ${file} && exec sleep 900`;

export function isAlive(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}
