// Assertions that cannot fail their test.
import type { Node } from "../../../languages/symbols/syntax.js";
import { isNamedAsTest } from "../../../languages/test-files.js";
import { type Assertion, assertionsOf, countOf } from "../assertions.js";
import { type ChangedTest, handlersIn, passedIn, watching } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { functionsIn } from "../functions.js";
import { ancestorsOf, applied, holds, isInTests, lineOf, type Source } from "../sources.js";
import { prefixed, statementsUnder } from "../statements.js";
import { type Flaw, mayAssertOtherwise } from "./flaw.js";

/** In these, `a == a` and two calls with one result are the very point. */
const ABOUT_SAMENESS =
  /equal|same|hash|reflex|symm|transit|consist|determin|idempot|cach|memo|stable|single|repeat|twice|ident|\beq\b|_eq|eq_/i;

const SAME_VARIABLE = /\b(?!true|false)([a-z_]\w*)\b.*\b\1\W*$/i;

/** An assertion is dead if it is a tautology, or if the test passes with a failure put in its place. */
export async function withDeadAssertions(
  { lab, code, results }: EvidenceContext,
  all: readonly ChangedTest[],
): Promise<Flaw[]> {
  const tests = all.filter((test) => !test.source.syntax.assertions.expectsFailure?.test(test.code));
  const doubtsOf = ({ fresh, assertions }: ChangedTest): Assertion[] => {
    // A new annotation, or a statement in front of them, may have cut the old ones off.
    const asked = fresh.length > 0 || code.changesBehaviour ? fresh : assertions;
    const real = asked.filter(({ at, strength }) => at && strength !== "vain");
    // Where only tests change, no other trial shows that they can fail at all.
    const isAnyInDoubt = real.some(({ isInDoubt }) => isInDoubt);
    const doubtful = real.filter(({ isInDoubt }) => isInDoubt || (!isAnyInDoubt && !code.changesBehaviour));
    // One that only looks for an error would be reached, and cover for the one that matters.
    const telling = doubtful.filter(({ strength }) => strength !== "loose");
    return telling.length > 0 ? telling : doubtful;
  };
  const suspects = tests.filter((test) => doubtsOf(test).length > 0);
  const outlived = async (group: ChangedTest[]): Promise<ChangedTest[]> => {
    const failures = new Map(
      group
        .flatMap((test) =>
          doubtsOf(test).flatMap((each) => (code.changesBehaviour ? each : innermost(test.source, each))),
        )
        .flatMap(({ at, node }) => {
          const syntax = at?.source.syntax;
          return at && syntax ? [[at, syntax.failure?.(node.text) ?? syntax.fault] as const] : [];
        }),
    );
    const edits = applied(prefixed([...failures]));
    const outcome = await lab.run({ what: "whether new assertions can fail", edits, ...watching(group) });
    return group.filter((test) => passedIn(outcome, test));
  };
  // A test that fails may leave a mess that fails the next, so the likeliest are tried apart from the rest.
  const groups = [true, false].map((catches) => suspects.filter((test) => handlersIn(test) > 0 === catches));
  const dead = (
    await lab.each(
      groups.filter(({ length }) => length > 0),
      outlived,
    )
  ).flat();

  return tests.flatMap((test): Flaw[] => {
    const { old, assertions, fresh, name } = test;
    const unreached = dead.includes(test) ? doubtsOf(test) : [];
    const isThePoint = ({ strength, claim }: Assertion) =>
      ABOUT_SAMENESS.test(name) && (strength === "circular" || SAME_VARIABLE.test(claim));
    const idle = fresh.filter((each) => ["vain", "circular"].includes(each.strength) && !isThePoint(each));
    const [first] = [...unreached, ...(code.changesBehaviour && countOf(fresh, "partial", "exact") > 0 ? [] : idle)];
    if (!first) return [];
    // It may be for a browser, or for another platform.
    if (unreached.includes(first) && isUnrun(test, results))
      return [{ test, what: "lies in a file of which no check runs a test", at: first.node }];
    // Where the failure was put somewhere else, it may not have stood for a real one.
    const wasInPlace = (each: Assertion) =>
      each.at && holds(each.at.node, each.node) && innermost(test.source, each)[0] === each;
    const isDead = (each: Assertion) => (unreached.includes(each) && wasInPlace(each)) || each.strength === "vain";
    const isWhole = !old && !test.isHelper && assertions.every(isDead) && !mayAssertOtherwise(test);
    const why = unreached.includes(first)
      ? "is never reached, or its failure is swallowed"
      : first.strength === "circular"
        ? "takes what it expects from the code under test"
        : "holds whatever the code does";
    return [
      {
        test,
        what: `${isWhole ? "cannot fail: its assertion" : "has an assertion that"} ${why}`,
        at: (unreached.includes(first) && wayOutBefore(test, first)) || first.node,
        isWhole,
      },
    ];
  });
}

function isUnrun({ source, results: own }: ChangedTest, results: EvidenceContext["results"]): boolean {
  const files = results.flatMap(({ tests }) => tests.map(({ file }) => file));
  return (
    own.length === 0 &&
    files.length > 0 &&
    files.every((file) => file !== undefined && file !== source.path) &&
    isNamedAsTest(source.path)
  );
}

/** A helper that is called may still assert nothing, as where its loop has no turn. */
function innermost(source: Source, assertion: Assertion, depth = 3): Assertion[] {
  const name = /^(?:self\.|this\.)?([\w$]+)\(/.exec(assertion.node.text)?.[1];
  const [helper, namesake] = functionsIn(source).filter((fn) => fn.name === name && isInTests(source, fn.node));
  const inner = helper && !namesake && depth > 0 ? assertionsOf(source, helper.node) : [];
  // One that asserts only where two values differ is silent while all is well.
  const isConditional = ({ at }: Assertion) =>
    !at ||
    ancestorsOf(at.node, helper?.node).some(({ type }) =>
      /^(if|unless|switch|match|case|catch|except)|_case$/.test(type),
    ) ||
    /\b(return|continue|break)\b/.test(source.text.slice(helper?.node.startIndex, at.node.startIndex));
  if (inner.length === 0 || inner.some(isConditional)) return [assertion];
  return inner.flatMap((each) => innermost(source, each, depth - 1));
}

/** The new `return` that may keep a test from an assertion. */
const wayOutBefore = ({ source, node, file }: ChangedTest, assertion: Assertion): Node | undefined =>
  statementsUnder(source, node).find(
    (each) =>
      /^(return|continue);?$/.test(each.node.text) &&
      each.node.startIndex < assertion.node.startIndex &&
      file.added.has(lineOf(each.node)),
  )?.node;
