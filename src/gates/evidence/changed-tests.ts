// The tests that a change adds or alters, each beside what it was and how it did.

import type { CheckResult, TestResult } from "../../checks/result.js";
import type { TestRef } from "../../languages/evidence/types.js";
import { codeOf, type Node } from "../../languages/symbols/syntax.js";
import { squeezed } from "../../languages/test-cases.js";
import { oneLine } from "../../system/text.js";
import { titleOf } from "../tamper/exemption.js";
import { type Assertion, assertionsOf } from "./assertions.js";
import type { ChangedFile } from "./changed-code.js";
import { functionsIn } from "./functions.js";
import { isSample, literalsIn } from "./literals.js";
import { holds, isInTests, lineOf, type Source, withDecorators } from "./sources.js";
import type { Outcome, Trial } from "./trial.js";

export interface WrittenTest {
  source: Source;
  node: Node;
  name: string;
  /** With its annotations, and without its comments. */
  code: string;
}

export interface ChangedTest extends WrittenTest {
  file: ChangedFile;
  /** Absent for a new one. */
  old?: WrittenTest;
  assertions: Assertion[];
  /** Those that it did not have. */
  fresh: Assertion[];
  /** Empty where the runner gives it another name, or none. */
  results: TestResult[];
  /** It only serves tests. */
  isHelper: boolean;
}

function withAnnotations(source: Source, node: Node): string {
  let first = withDecorators(node);
  while (first.previousNamedSibling?.type === "attribute_item") first = first.previousNamedSibling;
  return source.text.slice(first.startIndex, node.startIndex) + codeOf(node);
}

/** Tests and their helpers. Groups of tests are left out. */
function casesIn(source: Source | undefined): WrittenTest[] {
  if (!source) return [];
  const all = source.tests.cases(source.root).filter(({ node }) => isInTests(source, node));
  const isFunction = ({ type }: Node) => source.syntax.functions.includes(type);
  const isTest = ({ node }: (typeof all)[number], at: number) =>
    isFunction(node) || !holds(node, all[at + 1]?.node ?? source.root);
  const tests = all.filter(isTest);
  const others = functionsIn(source).filter(
    ({ node }) => isInTests(source, node) && !tests.some((test) => holds(test.node, node)),
  );
  const helpers = others.filter(({ name }) => name);
  // Such as a test whose title is worked out. It goes by the call that it is given to.
  const nameless = others
    .filter(({ node }) => !helpers.some((helper) => holds(helper.node, node) || holds(node, helper.node)))
    .map(({ node }) => ({
      node,
      name: /^(\w+\.)?(it|test)\(.*?(?=, *(async|function|\())/.exec(node.parent?.parent?.text ?? "")?.[0],
    }))
    .flatMap(({ node, name }) => (name ? { node, name } : []));
  return [...tests, ...helpers, ...nameless].map(({ name, node }) => ({
    source,
    node,
    name,
    code: withAnnotations(source, node),
  }));
}

const MAY_BE_LEFT_OUT = /skip|\bcfg\(|\bignore\b|Disabled|Enabled|assume/i;

const essenceOf = ({ code, name }: WrittenTest): string => squeezed(code.replace(name, ""));

export function changedTests(files: readonly ChangedFile[], results: readonly CheckResult[]): ChangedTest[] {
  const olds = files.flatMap(({ before }) => casesIn(before));
  const unchanged = new Set(olds.map(essenceOf));
  const ran = results.flatMap(({ tests }) => tests).filter(({ synthetic }) => !synthetic);
  const cases = files.flatMap((file) => casesIn(file.after).map((test) => ({ ...test, file })));
  const kept = new Set(cases.map(essenceOf));
  const gone = olds.filter((old) => !kept.has(essenceOf(old)) && !cases.some(({ name }) => name === old.name));
  return cases.flatMap((test): ChangedTest[] => {
    if (unchanged.has(essenceOf(test))) return [];
    const { source, node, name, file } = test;
    const own = ran.filter(
      (each) => (each.file ?? source.path) === source.path && [each.name, titleOf(each)].includes(name),
    );
    const { test: shape, collected, skipped } = source.syntax.assertions;
    const isHelper =
      own.length === 0 &&
      !shape?.test(node.text) &&
      !(ran.length === 0 && collected?.test(test.code) && !MAY_BE_LEFT_OUT.test(test.code)) &&
      !(shape && skipped.test(test.code) && !source.syntax.functions.includes(node.type));
    const namesakes = olds.filter((old) => old.name === name && !kept.has(essenceOf(old)));
    const old = namesakes.find((each) => each.source === file.before) ?? namesakes[0] ?? renamed(test, gone);
    // A new handler may swallow what the old assertions throw.
    const isAsItWas = old && handlersIn(test) <= handlersIn(old);
    const had = new Set(isAsItWas ? assertionsOf(old.source, old.node).map(keyOf) : []);
    const assertions = assertionsOf(source, node);
    return [
      { ...test, old, assertions, fresh: assertions.filter((each) => !had.has(keyOf(each))), results: own, isHelper },
    ];
  });
}

/** The test of that file that is gone, and had the same inputs. */
function renamed({ source, node }: WrittenTest, gone: readonly WrittenTest[]): WrittenTest | undefined {
  const [input] = literalsIn(node).filter((each) => isSample(each) && lineOf(each.node) > lineOf(node));
  return input && gone.find((old) => old.source.path === source.path && old.code.includes(input.node.text));
}

export const handlersIn = ({ code }: WrittenTest): number =>
  code.match(/\b(catch|except|suppress|recover|catch_unwind|rescue)\b/g)?.length ?? 0;

/** One that has been moved into a `try` or an `if` is as good as new. */
const keyOf = ({ claim, isInDoubt }: Assertion): string => `${isInDoubt} ${claim}`;

export const hasPassed = ({ results, source, code }: ChangedTest): boolean =>
  results.length > 0 ? results.some(({ status }) => status === "passed") : !source.syntax.assertions.skipped.test(code);

export const titled = ({ name }: WrittenTest): string => `"${oneLine(name, 100)}"`;

export const refOf = ({ source, name }: WrittenTest): TestRef => ({ file: source.path, name });

/** Runs these tests, and tells which of them pass. */
export function watching(tests: readonly ChangedTest[]): Pick<Trial, "only" | "watch"> {
  const like = tests[0]?.source;
  const isOneLanguage = tests.every(({ source }) => source.syntax === like?.syntax);
  return {
    only:
      like && isOneLanguage && !tests.some(({ isHelper }) => isHelper)
        ? { like: like.path, tests: tests.map(refOf) }
        : undefined,
    watch: tests.flatMap(({ results }) => results.map(({ id }) => id)),
  };
}

/** In a trial that was `watching` it. One that has no result of its own passes only where all do. */
export const passedIn = (outcome: Outcome | null, { results }: ChangedTest): boolean =>
  outcome !== null &&
  (results.length === 0
    ? outcome.verdict === "passed"
    : results.every(({ id, status }) => status !== "passed" || outcome.passed.includes(id)));
