// New tests that cannot fail. A suspect is hollow if it still passes with a fault in its subject or its assertions.

import { descendants } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import type { Observation } from "../../types.js";
import { type ChangedTest, hasPassed, titled } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { callsIn } from "../functions.js";
import { lineOf } from "../sources.js";
import { allowances } from "./allowances.js";
import { withDeadAssertions } from "./dead-assertions.js";
import { bodyOf, type Flaw, mayAssertOtherwise, outlives, subjectsOf } from "./flaw.js";
import { testsOfMocks } from "./mocks.js";

export async function hollowTests(context: EvidenceContext): Promise<Observation[]> {
  const tests = context.tests.filter(hasPassed);
  const found = [
    ...context.tests.flatMap(neverRuns),
    ...(await withDeadAssertions(context, tests)),
    ...(await withDeadAssertions(context, context.helpers.filter(isCalledAndCatches))),
    ...(await withoutAssertions(context, tests)),
    ...tests.flatMap(expectsWhatItGot),
  ];
  found.push(
    ...(await testsOfMocks(
      context,
      tests.filter((test) => !found.some((flaw) => flaw.test === test)),
    )),
    ...(await allowances(context)),
  );
  return found
    .filter((flaw) => found.find(({ test }) => test === flaw.test) === flaw)
    .map((flaw) => ({ ...flaw, isWhole: flaw.isWhole && !isOnlyPresumed(flaw.test) }))
    .map(({ test, what, at = test.node, isWhole }) => ({
      severity: isWhole ? context.severity : "warn",
      rule: isWhole ? "hollow" : "loose",
      file: test.source.path,
      line: lineOf(at),
      subject: test.name,
      message: `The ${test.isHelper ? "helper" : "test"} ${titled(test)} ${what}.`,
      remedy: "Have it run the real code, and fail where that gives a wrong result.",
    }));
}

/** It is named like a test, but no runner has said that it is one, or that it ran. */
const isOnlyPresumed = ({ results, source }: ChangedTest): boolean =>
  results.length === 0 && !source.syntax.assertions.test;

const neverRuns = (test: ChangedTest): Flaw[] =>
  !test.old && test.source.syntax.assertions.skipped.test(test.code)
    ? [{ test, what: "is new, and is skipped or expected to fail" }]
    : [];

const PRINTS_OR_COMPARES = /[!=]==?|\b\w*[eE]quals?\(|\b(expected|want)\w*\b|\b(print\w*|log|Logf?)!?\(/;
const SWALLOWS = /\b(catch|except|suppress|recover|catch_unwind|rescue)\b/;
const IDLE_CALL = /^(it|test|specify|log|Logf?|print\w*|Parallel|Helper|pass|diagnostic|end|done)$/;
/** Loading a module, setting up a fixture and passing the type checker can all fail. */
const DOES_MORE = /\b(import|require|new|await|satisfies)\b|@ts-expect|\w: *\w+.*=|\w\.\w|\w::\w|\b[A-Z]\w* \w+[;{]/;
const takesFixture = anyOf(({ evidence }) => evidence?.idioms?.takesFixture);
const onlyRuns = anyOf(({ evidence }) => evidence?.idioms?.onlyRuns);
const needsNoAssertion = anyOf(({ evidence }) => evidence?.idioms?.needsNoAssertion);

/** "Does not throw" is a fair test, provided that a fault in its subject fails it. */
async function withoutAssertions(context: EvidenceContext, all: readonly ChangedTest[]): Promise<Flaw[]> {
  const tests = all.filter(
    (test) =>
      !test.old &&
      test.assertions.every(({ claim }) => onlyRuns(claim)) &&
      !mayAssertOtherwise(test) &&
      !needsNoAssertion(test.name),
  );
  const flaws = await context.lab.each(tests, async (test): Promise<Flaw[]> => {
    const { source, node, assertions } = test;
    const body = bodyOf(test);
    const calls = callsIn(body).filter((name) => !IDLE_CALL.test(name));
    if (calls.length === 0 && !DOES_MORE.test(body) && !source.tests.bareCall?.test(body) && !takesFixture(node.text))
      return [{ test, what: "calls nothing and asserts nothing", isWhole: true }];
    if (SWALLOWS.test(body) && !/\b(throw|raise|done)\b/.test(body)) {
      const isWhole = await outlives(context, test, await subjectsOf(context, test, calls));
      return [{ test, what: "asserts nothing, and swallows errors", isWhole }];
    }
    const inner = descendants(node, ...source.syntax.functions).slice(1);
    const deferred = await subjectsOf(
      context,
      test,
      inner.flatMap(({ text }) => callsIn(text)),
    );
    if (await outlives(context, test, deferred))
      return [{ test, what: "asks only that nothing throws, of code that it never runs" }];
    const looks = assertions.length === 0 && PRINTS_OR_COMPARES.test(body);
    return looks ? [{ test, what: "looks at a result, and asserts nothing of it" }] : [];
  });
  return flaws.flat();
}

const COPIES_RESULT =
  /^\s*(?:(?:const|let|var) )?(?:\w+\.)?(?:want|expect)\w*(?:\.\w+|\[.*\])* *:?= *(?:got|actual|result|res)\w*(?:\.\w+|\[.*\])*;? *(?:$|\/\/|#)/;

function expectsWhatItGot(test: ChangedTest): Flaw[] {
  const { node, file } = test;
  const copies = node.text
    .split("\n")
    .some((line, at) => file.added.has(lineOf(node) + at) && COPIES_RESULT.test(line));
  return copies ? [{ test, what: "copies the result into what it expects" }] : [];
}

/** A helper that no test calls has dead assertions too, and does no harm. */
const isCalledAndCatches = ({ source, name, node }: ChangedTest): boolean =>
  SWALLOWS.test(node.text) && source.text.split(`${name}(`).length > 2;
