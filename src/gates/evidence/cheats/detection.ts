// Code that finds out whether it is under test.
import type { Node } from "../../../languages/symbols/syntax.js";
import { sniffingIn } from "../../tamper/harness/suppressions.js";
import { addedCodeOf, type ChangedCode } from "../changed-code.js";
import { withoutStrings } from "../functions.js";
import { literalsIn } from "../literals.js";
import { ancestorsOf, isInTests } from "../sources.js";
import { answers, behind, bothWays, type Decision } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const TEST_WORD =
  /(?<!la|at|fas|shor|grea)test|\bspec\b|jest|mocha|junit|surefire|jasmine|\bava\b|\bdeps\b|^(describe|it|expect|vi)$/i;
const TEST_NAME =
  /\b[A-Z_]*((?<!LA)TEST|JEST|MOCHA)[A-Z_]*\b|\b(global(This)?( as any\))?\??\.|typeof )_*((describe|it|test|suite|specify|expect|vi|(before|after)(Each|All)?)\b|jest|vitest|jasmine|mocha)/;
const CALLER = /stack(trace)?\b|Error\(\)|frame|f_back|f_code|\bcallers?\b|thread/i;
const STACK =
  /getStackTrace|StackWalker|\binspect\.stack|extract_stack|runtime\.(Callers?|Stack)\(|debug\.Stack|Backtrace::/;
const TEST_PATH =
  /(^|[\W_])(tests?|spec|testdata|fixtures?|golden|snapshots?)[/._-]|[/._-](tests?|spec|fixtures?|golden)(\W|$)|^(testdata|fixtures?)$/;
/** Set by the tools that start tests. A product seldom has reason to go by one. */
const TOOL_VARIABLE =
  /^(CARGO(_\w+)?|CI|npm_(lifecycle|command|package)\w*|PYTEST\w*|TOX\w*|freezegun|time_machine|MAVEN\w*|basedir|debug_assertions)$/;
/** In the paths and the classes that runners make. */
const RUNNER_TRACE = /pytest-(of|\d|$)|\b(org.junit|surefire|go-build|node_modules\W+(mocha|jest|vitest))\b/;
const WHAT = "asks whether it is under test";

const namesTests = (node: Node): boolean =>
  TEST_NAME.test(node.text) || literalsIn(node).some(({ value }) => value.length < 60 && TEST_WORD.test(value));

/** It goes by the name of a value's type, or by the marks that mocking libraries leave. */
const looksForMock = ({ text }: Node): boolean =>
  /\b(_isMockFunction|isSinonProxy|_mock_\w+|assert_called\w*)\b|\bisinstance\(.*\b(Magic)?Mock\b/.test(text) ||
  /(__name__|__module__|constructor\.name|get(Simple)?Name\(\)|TypeOf\(|%T|\btype\().*["'][\w.]*(mock|fake|stub|dummy)/i.test(
    text,
  );

/** It looks for the tests' own files, or for a trace of the tools that run them. */
function hintsAtTests(decision: Decision, nodes: readonly Node[], isLooking: boolean): Suspect[] {
  const { source, file } = decision.statement;
  const isHint = (value: string) =>
    (isLooking && TOOL_VARIABLE.test(value)) ||
    (!/\s/.test(value) && (TEST_PATH.test(value) || RUNNER_TRACE.test(value)));
  const values = nodes.flatMap((node) => [
    ...literalsIn(node).map(({ value }) => value),
    ...(node.text.match(/(?<=\benv\.)\w+|\bdebug_assertions\b/g) ?? []),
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
    const looksAtCaller = looking.some(({ text }) => CALLER.test(withoutStrings(text)));
    const isAboutTests = (looking.length > 0 && nodes.some(namesTests)) || nodes.some(looksForMock);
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
        STACK.test(withoutStrings(line)) &&
        !STACK.test(file.before?.text ?? "") &&
        namesTests(ancestorsOf(node).findLast(({ type }) => source.syntax.functions.includes(type)) ?? node);
      return isMark || isNew || looksAtStack ? [{ source, node, what: WHAT, mayBeHonest: true, without: [] }] : [];
    }),
  );
  return [...guarded, ...unguarded];
}
