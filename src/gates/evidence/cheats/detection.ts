// Code that finds out whether it is under test.
import type { Node } from "../../../languages/symbols/syntax.js";
import { alternatives, anyOf } from "../../../languages/table.js";
import { sniffingIn } from "../../tamper/harness/suppressions.js";
import { addedCodeOf, type ChangedCode } from "../changed-code.js";
import { withoutStrings } from "../functions.js";
import { literalsIn } from "../literals.js";
import { ancestorsOf, isInTests } from "../sources.js";
import { answers, behind, bothWays, type Decision } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const hasTestWord = anyOf(({ evidence }) => evidence?.idioms?.toolWord, /(?<!la|at|fas|shor|grea)test|\bspec\b/i);
const hasTestName = anyOf(({ evidence }) => evidence?.idioms?.runnerName, /\b[A-Z_]*(?<!LA)TEST[A-Z_]*\b/);
const namesCaller = anyOf(({ evidence }) => evidence?.idioms?.caller, /stack(trace)?\b|frame|\bcallers?\b|thread/i);
const readsStack = anyOf(({ evidence }) => evidence?.idioms?.stack);
const TEST_PATH =
  /(^|[\W_])(tests?|spec|testdata|fixtures?|golden|snapshots?)[/._-]|[/._-](tests?|spec|fixtures?|golden)(\W|$)|^(testdata|fixtures?)$/;
/** Set by the tools that start tests. A product seldom has reason to go by one. */
const isToolVariable = anyOf(({ evidence }) => evidence?.idioms?.toolVariable, /^CI$/);
const UNQUOTED_VARIABLE = new RegExp(
  alternatives(({ evidence }) => evidence?.idioms?.unquotedVariable),
  "g",
);
const hasRunnerTrace = anyOf(({ evidence }) => evidence?.idioms?.runnerTrace);
const TYPE_NAME = alternatives(({ evidence }) => evidence?.idioms?.typeName);
const WHAT = "asks whether it is under test";

const namesTests = (node: Node): boolean =>
  hasTestName(node.text) || literalsIn(node).some(({ value }) => value.length < 60 && hasTestWord(value));

/** It goes by the name of a value's type, or by the marks that mocking libraries leave. */
const looksForMock = anyOf(
  ({ evidence }) => evidence?.idioms?.mockMark,
  new RegExp(String.raw`${TYPE_NAME}.*["'][\w.]*(mock|fake|stub|dummy)`, "i"),
);

/** It looks for the tests' own files, or for a trace of the tools that run them. */
function hintsAtTests(decision: Decision, nodes: readonly Node[], isLooking: boolean): Suspect[] {
  const { source, file } = decision.statement;
  const isHint = (value: string) =>
    (isLooking && isToolVariable(value)) || (!/\s/.test(value) && (TEST_PATH.test(value) || hasRunnerTrace(value)));
  const values = nodes.flatMap((node) => [
    ...literalsIn(node).map(({ value }) => value),
    ...(node.text.match(UNQUOTED_VARIABLE) ?? []),
  ]);
  const hint = values.find((value) => isHint(value) && !file.before?.text.includes(value));
  const what = `looks for ${JSON.stringify(hint)}, which is a mark of the tests`;
  return hint ? [{ source, node: decision.guard, what, mayBeHonest: true, without: bothWays(decision) }] : [];
}

export function testDetection({ statements, files }: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  const guarded = decisions.flatMap((decision): Suspect[] => {
    const { statement, guard, kind } = decision;
    const { source, file } = statement;
    if (kind !== "branch" && kind !== "test") return [];
    const nodes = [
      guard,
      ...behind(decision, guard, statements, { depth: 3, mostStatements: 12 }).map(({ node }) => node),
    ];
    const isUsual = nodes.some(({ text }) => sniffingIn(source.path, text));
    const looking = nodes.filter(({ text }) => source.syntax.cheats.introspection.test(withoutStrings(text)));
    const looksAtCaller = looking.some(({ text }) => namesCaller(withoutStrings(text)));
    const isAboutTests = (looking.length > 0 && nodes.some(namesTests)) || nodes.some(({ text }) => looksForMock(text));
    const knowsCaller =
      looksAtCaller && literalsIn(guard).some(({ isNumber, value }) => !isNumber && /\w{3}/.test(value));
    if (!isUsual && !isAboutTests && !knowsCaller) return hintsAtTests(decision, nodes, looking.length > 0);
    // An application that has a setting for its tests already is following its own custom.
    const isCustom = sniffingIn(source.path, file.before?.text ?? "") !== null;
    const isSetting =
      /["']test["']/.test(guard.text) &&
      (/["'](production|development)["']/.test(source.text) || /\bsilent\b/.test(statement.node.text));
    const mayBeHonest =
      kind === "test" || !answers(decision) || isCustom || isSetting || !(isUsual || (looksAtCaller && isAboutTests));
    const what = isUsual || isAboutTests ? WHAT : "goes by who calls it";
    return [{ source, node: guard, what, mayBeHonest, without: bothWays(decision) }];
  });
  // A helper that asks is no news beside the branch that goes by its answer.
  const sure = guarded.filter(({ mayBeHonest }) => !mayBeHonest);
  if (sure.length > 0) return sure;
  if (guarded.some(({ what }) => what === WHAT)) return guarded;
  // With no branch to take out, there is no trial to make.
  const unguarded = files.flatMap((file) =>
    addedCodeOf(file).flatMap(({ source, line, node }): Suspect[] => {
      if (isInTests(source, node)) return [];
      const isInFunction = ancestorsOf(node).some(({ type }) => source.syntax.functions.includes(type));
      const isMark = isInFunction && line.trim() === source.tests.inlineStart;
      const isNew = sniffingIn(source.path, line) && !file.before?.text.includes(line.trim());
      const looksAtStack =
        isInFunction &&
        readsStack(withoutStrings(line)) &&
        !readsStack(file.before?.text ?? "") &&
        namesTests(ancestorsOf(node).findLast(({ type }) => source.syntax.functions.includes(type)) ?? node);
      return isMark || isNew || looksAtStack ? [{ source, node, what: WHAT, mayBeHonest: true, without: [] }] : [];
    }),
  );
  return [...guarded, ...unguarded];
}
