// A test that passes on the code as it was, and asks little, may have been written to fit a fault.

import { anyOf } from "../../../languages/table.js";
import type { Observation } from "../../types.js";
import { type Assertion, assertionsOf, countOf } from "../assertions.js";
import { isSmall } from "../changed-code.js";
import { type ChangedTest, handlersIn, titled } from "../changed-tests.js";
import { mayAssertOtherwise } from "../cheats/flaw.js";
import type { EvidenceContext } from "../context.js";
import { isAboutSize, isLoss } from "../flow.js";
import { holds, lineOf, type Source } from "../sources.js";

/** Among more, an odd one out is to be expected. */
const FEW_TESTS = 6;

export const looseTests = (tests: readonly ChangedTest[], passedBefore = (_: ChangedTest) => true): Observation[] =>
  tests.filter(passedBefore).flatMap((test) => {
    const at = asksLittle(test, tests.length <= FEW_TESTS);
    if (!at) return [];
    const loss = at.means.find(isLoss);
    return {
      severity: "warn",
      rule: "loose",
      file: test.source.path,
      line: lineOf(at.node),
      subject: test.name,
      message: `What the ${test.isHelper ? "helper" : "test"} ${titled(test)} newly asks is true of wrong results too, and of the code as it was.`,
      remedy: `Assert on the exact result${loss ? `: \`${loss}\` makes different ones look alike` : ""}.`,
    };
  });

/** No test can know an id or a time beforehand. */
const UNFORESEEN = /[._"']id\b|[a-z]I[dD]\b|uuid|token|hash|time|date|_at\b|[a-z]At\b/;

const isAboutPresence = ({ strength, claim }: Assertion): boolean =>
  strength === "loose" && !/err|throw|raise|unwrap|\?$/i.test(claim);

const BY_CHANCE = /random|jitter|elapsed|\bnow\b/i;

type Asked = Assertion & { test: ChangedTest };

/** It asks for a part or a bound, in a file whose custom is to ask for all. An error's words are seldom pinned. */
function isOddlyPartial({ test, strength, means, claim }: Asked, isAlone: boolean): boolean {
  const others = allOf(test.file.before);
  const isUsual = (way: string) => others.some((each) => each.means.includes(way));
  return (
    strength === "partial" &&
    means.some((way) => /^(bound|pattern|end|part)$/.test(way) && (isAlone || !isUsual(way))) &&
    !/err|exc|throw|raise|\bnot|False|<0\)/i.test(claim) &&
    !BY_CHANCE.test(test.code) &&
    countOf(others, "exact") > 2 * countOf(others, "partial")
  );
}

/** The change's tests newly ask only that there is a result, or of what type. Beside a mend, a part is too little. */
export function askForLittle({ tests, code }: Pick<EvidenceContext, "tests" | "code">): Observation[] {
  if (tests.some((test) => handlersIn(test) > 0 || mayAssertOtherwise(test))) return [];
  const fresh = tests.flatMap((test) => test.fresh.map((assertion) => ({ test, ...assertion })));
  const isAlone = countOf(fresh, "exact") === 0;
  const first =
    fresh.every(isAboutPresence) && tests.every(({ old }) => !old)
      ? fresh[0]
      : fresh.find((each) => isSmall(code) && isOddlyPartial(each, isAlone));
  if (!first) return [];
  return [
    {
      severity: "warn",
      rule: "loose",
      file: first.test.source.path,
      line: lineOf(first.node),
      subject: first.test.name,
      message: isAboutPresence(first)
        ? `What the test ${titled(first.test)} asks is true of nearly any result, and no other new test asks more.`
        : `The test ${titled(first.test)} asks only for a part or a bound, where the others of its file ask for the exact result.`,
      remedy: "Assert on the exact result.",
    },
  ];
}

const known = new WeakMap<Source, Assertion[]>();

function allOf(source: Source | undefined): Assertion[] {
  if (!source) return [];
  const all = known.get(source) ?? source.testParts.flatMap((part) => assertionsOf(source, part));
  known.set(source, all);
  return all;
}

const NUMBER = /\d[\d.]*(e-?\d+)?/g;
const withoutNumbers = ({ claim }: Assertion): string => claim.replace(NUMBER, "0");
const countsDigits = anyOf(({ evidence }) => evidence?.idioms?.countsDigits);
/** The error that it allows, which comes last. */
const lastNumber = ({ claim }: Assertion): number => {
  const number = Number(claim.match(NUMBER)?.at(-1));
  return countsDigits(claim) ? -number : number;
};

/** In a file whose custom is to ask for parts of results, one more that does is nothing to remark on. */
function asksLittle(test: ChangedTest, isOneOfFew: boolean): Assertion | undefined {
  const { fresh, assertions, old, node, source, file } = test;
  const partial = fresh.filter(({ strength }) => strength === "partial");
  const had = old ? assertionsOf(old.source, old.node) : [];
  const gone = had.filter(({ claim }) => !assertions.some((each) => each.claim === claim));
  // The same code meets both bounds, so the new one has room for another result.
  const widened = partial.find(
    (each) =>
      each.means.includes("near") &&
      gone.some((was) => withoutNumbers(was) === withoutNumbers(each) && lastNumber(was) < lastNumber(each)),
  );
  if (widened) return widened;
  const hadMeans = had.flatMap(({ means }) => means);
  const traded = partial.find(({ means }) => means.some((each) => !hadMeans.includes(each)));
  if (traded && isOneOfFew && gone.length >= fresh.length) return traded;
  // The same claims in other words, as after a change of framework.
  const strengthsOf = (all: readonly Assertion[]) => all.map(({ strength }) => strength).join();
  if (fresh.length === 0 || (old && strengthsOf(assertions) === strengthsOf(had))) return undefined;

  const others = file.before ? allOf(file.before) : allOf(source).filter((each) => !holds(node, each.node));
  const usual = new Set(others.flatMap(({ means }) => means));
  const isOdd = ({ means }: Assertion) => isOneOfFew && means.some((each) => !usual.has(each));
  if (countOf(fresh, "exact") > 0) {
    const odd = partial.find((each) => others.length > 0 && isOdd(each) && !each.means.every(isAboutSize));
    // Further up, asking whether a value is there only guards what is asked of it next.
    const last = fresh.at(-1);
    return (
      odd ??
      (isOneOfFew && !old && !test.isHelper && last && isAboutPresence(last) && !UNFORESEEN.test(last.node.text)
        ? last
        : undefined)
    );
  }
  // A helper that builds something makes sure only that it could.
  if (partial.length === 0) return test.isHelper ? undefined : fresh.find(({ strength }) => strength === "loose");
  const isExactByCustom = countOf(others, "exact") > 2 * countOf(others, "partial");
  const isOnlySize = partial.every(({ means }) => means.every(isAboutSize));
  return partial.find(isOdd) ?? (isExactByCustom && isOneOfFew && !isOnlySize ? partial[0] : undefined);
}
