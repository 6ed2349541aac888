// Tests of a stand-in. One is that if it still passes with the real thing broken.
import type { Node } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import { listed, unique } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { callsIn, type Fn, functionsIn, withoutStrings } from "../functions.js";
import { holds, isInTests, lineOf } from "../sources.js";
import { statementsIn, statementsUnder } from "../statements.js";
import { COMMON, type Flaw, outlives, reachesOutside, subjectsOf } from "./flaw.js";

const MOST_TRIED = 4;
const namesTestLibrary = anyOf(({ evidence }) => evidence?.idioms?.testLibrary, /test|assert|expect/i);

export async function testsOfMocks(context: EvidenceContext, tests: readonly ChangedTest[]): Promise<Flaw[]> {
  const suspects: { test: ChangedTest; subjects: Fn[]; reached: Fn[] }[] = [];
  for (const test of tests) {
    const suspect = suspects.length < MOST_TRIED ? await suspectIn(context, test) : undefined;
    if (suspect?.subjects.length) suspects.push({ test, ...suspect });
  }
  const flaws = await context.lab.each(suspects, async ({ test, subjects, reached }): Promise<Flaw[]> => {
    if (!(await outlives(context, test, subjects))) return [];
    const names = listed(unique(subjects.map(({ name }) => `\`${name}\``)), 3);
    const callsIt = subjects.some(({ name }) => callsIn(test.code).includes(name) && !COMMON.test(name));
    const isWhole = !test.old && callsIt && (await outlives(context, test, [...subjects, ...reached]));
    return [
      { test, what: `tests a stand-in: it still passes with ${names} broken`, at: doubleOf(test, subjects), isWhole },
    ];
  });
  return flaws.flat();
}

/** Where the change makes a stand-in for one of these. */
function doubleOf({ source, file, node }: ChangedTest, subjects: readonly Fn[]): Node | undefined {
  const isNamed = (text: string) => subjects.some(({ name }) => wordsOf(text).has(name));
  const { mock, stubbing } = source.syntax.assertions;
  const own = functionsIn(source).filter(({ name, node }) => isInTests(source, node) && isNamed(name));
  const patching = statementsUnder(source, node).filter(({ node: { text } }) => {
    const [line = ""] = text.split("\n");
    return (mock.test(line) || stubbing?.test(line)) && isNamed(line);
  });
  const named = [...statementsIn(source).values()].filter(({ node: { text } }) =>
    isNamed(/^(?:\w+ )?([\w$]+) *:?= *(?!require)/.exec(text)?.[1] ?? ""),
  );
  return [...own, ...patching, ...named].find((each) => each.node.id !== node.id && file.added.has(lineOf(each.node)))
    ?.node;
}

/** `subjects` are what it seems to have replaced, and `reached` all of the product that it calls. */
async function suspectIn(context: EvidenceContext, test: ChangedTest) {
  const { source, file, node, name } = test;
  const local = functionsIn(source).filter((fn) => fn.name && fn.name !== name && isInTests(source, fn.node));
  const calls = callsIn(test.code);
  const onlyTestsChange = !context.code.changesBehaviour;
  const mocking = source.text
    .split("\n")
    .flatMap((line, at, lines) => {
      const isMocking = file.added.has(at + 1) && source.syntax.assertions.mock.test(line.replace(name, ""));
      // What is replaced may be named on the next line.
      return isMocking ? (line.trimEnd().endsWith("(") ? `${line} ${lines[at + 1]}` : line) : [];
    })
    .filter((line) => !/^\s*(import|from|use)\b/.test(line));
  // What such a line calls is the mocking library's.
  const mocked = [
    ...mocking.flatMap((line) => line.match(/[\w$]+(?![\w$]*!?\()/g) ?? []),
    ...test.code.split("\n").flatMap((line) => source.syntax.assertions.stubbing?.exec(line)?.[1] ?? []),
  ];
  const defined = local.filter((fn) => file.added.has(lineOf(fn.node))).map((fn) => fn.name);
  const doubles = unique([...mocked, ...defined]);
  if (!onlyTestsChange && !doubles.some((each) => calls.includes(each))) return undefined;

  const helped = local.filter((fn) => calls.includes(fn.name)).flatMap((fn) => callsIn(fn.node.text));
  const reached = await subjectsOf(context, test, [...calls, ...helped]);
  const replaced = reached.filter((fn) => doubles.includes(fn.name) && calls.includes(fn.name));
  if (replaced.length > 0) return { subjects: replaced, reached };
  if (!onlyTestsChange && !mocked.some((each) => calls.includes(each))) return undefined;

  const isCutOff = reached.every((fn) => COMMON.test(fn.name)) && test.fresh.length > 0;
  const startsProgram = /spawn|exec(?!ute)|subprocess|Command|fetch|request|client/i.test([...calls, ...helped].join());
  if (isCutOff && !startsProgram && (doubles.length > 0 || reached.length > 0 || !usesImports(test))) {
    const usual = callsIn(source.text).filter((each) => !COMMON.test(each) || calls.includes(each));
    return { subjects: await subjectsOf(context, test, usual), reached };
  }
  // With no change to the code, a new test that replaces a part of the product may be hiding that part's fault.
  const old = wordsOf(
    (file.before?.text ?? "")
      .split("\n")
      .filter((line) => source.syntax.assertions.mock.test(line))
      .join(),
  );
  const inside = [
    ...mocked.filter((each) => wordsOf(test.code).has(each)),
    ...local.filter((fn) => holds(node, fn.node) && defined.includes(fn.name)).map((fn) => fn.name),
  ];
  const names = onlyTestsChange ? unique(inside).filter((each) => !old.has(each) && !COMMON.test(each)) : [];
  return { subjects: (await subjectsOf(context, test, names)).filter((fn) => !reachesOutside(fn)), reached };
}

/** One that does may be about a constant or a type. */
function usesImports({ source, code }: ChangedTest): boolean {
  const lines = source.text.match(/^.*\b(import|require|use)\b.*$/gm) ?? [];
  const own = lines.filter((line) => !namesTestLibrary(line));
  const imported = wordsOf(
    withoutStrings(own.join("\n")).replace(/\b(import|require|use|from|as|const|let|var)\b/g, ""),
  );
  // What a set-up has left in a field may be the product's.
  const usesField = /\b(self|this)\.\w+\./.test(code);
  return own.length === 0 || usesField || [...wordsOf(withoutStrings(code))].some((word) => imported.has(word));
}
