// A test that needs a part of the product replaced shows nothing of that part. These only warn.
import { isConstructor } from "../../../languages/symbols/outline.js";
import { descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { alternatives, anyOf, languageOf } from "../../../languages/table.js";
import { hasApi } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import { isLogic } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { callsIn, type Fn, functionNamed, functionOf, functionsIn, withoutStrings } from "../functions.js";
import { holds, lineOf, withDecorators } from "../sources.js";
import { assignedBy } from "./decisions.js";
import { COMMON, type Flaw, reachesOutside, subjectsOf } from "./flaw.js";
import { asksAStandIn, asksItsOwnCode, hearsItsOwnEcho } from "./own-answers.js";

const MOST_FILES = 40;
const ASSIGNMENTS = ["assignment", "assignment_expression", "assignment_statement"];

export const standInOf = async (context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> =>
  (await replacesProduct(context, test)) ??
  (await overridesProduct(context, test)) ??
  (await hidesProduct(context, test)) ??
  (await asksItsOwnCode(context, test)) ??
  asksAStandIn(test) ??
  hearsItsOwnEcho(test);

const SETS_FUNCTION =
  /^[\w$]+(\.[\w$]+)* *= *(async )?(lambda|function|func\b|\(?[\w$, ]*\)? *=>|\w*([mM]ock|[fF]ake|[sS]tub))/;
/** It only looks on, or sets the scene. */
const HARMLESS = /^[^(]*\b(setenv|delenv|chdir|assert\w*|expect|verify)\b|^[^(]*\bspy(On)?\([^()]*\);?$|wraps *=/;

/** Beside a mend, a stand-in for a function that the mend leaves alone is one for a helper. */
const mayHideFault = ({ code }: EvidenceContext, name: string): boolean =>
  !code.changesBehaviour || code.statements.some((each) => functionOf(each)?.name === name);

/** A new statement that patches something which the product declares, and which the file has not patched before. */
async function replacesProduct(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { source, file, node } = test;
  const { mock } = source.syntax.assertions;
  const all = [...context.tests, ...context.helpers].filter((each) => each.source === source);
  // What stands in no test, as in a hook or at the top of the file, is put down to the first.
  const ownerOf = (at: Node) => all.find((each) => holds(withDecorators(each.node), at)) ?? all[0];
  const targetOf = ({ text }: Node): string =>
    SETS_FUNCTION.test(text)
      ? (/^[\w$.]+\.[\w$]+|^\w+(?= = func\b)/.exec(text)?.[0] ?? "")
      : mock.test(withoutStrings(text.split("(")[0] ?? "")) || /^\w+\.fn\(/.test(text)
        ? (/\(\s*([^,()]*(\(\))?(,\s*["':][^,()]*)?)/.exec(text)?.[1] ?? "")
        : "";
  const usual = wordsOf((file.before?.text.split("\n") ?? []).filter((line) => mock.test(line)).join());
  for (const at of descendants(
    test === all[0] ? source.root : (node.parent ?? node),
    ...source.tests.calls,
    ...ASSIGNMENTS,
  )) {
    if (
      (at.id === node.id && !test.isHelper) ||
      !file.added.has(lineOf(at)) ||
      ownerOf(at) !== test ||
      HARMLESS.test(at.text)
    )
      continue;
    const module = /^["'](\.\.?\/[^"']*)/.exec(targetOf(at))?.[1];
    if (module && !context.code.changesBehaviour && !file.before?.text.includes(at.text.split("\n")[0] ?? ""))
      return { test, at, what: `puts a stand-in in the place of ${oneLine(module, 100)}` };
    const words = [...wordsOf(targetOf(at))].filter((word) => word.length > 2 && !/^(self|this|prototype)$/.test(word));
    const names = usual.has(words.at(-1) ?? "") ? [] : words.slice(-2).reverse();
    const functions = await subjectsOf(context, test, names);
    if (functions.some((fn) => fn.name === names[0] && reachesOutside(fn))) continue;
    const name = await firstDeclared(context, test, names, functions);
    if (name && mayHideFault(context, name))
      return { test, at, what: `puts a stand-in into the product's \`${name}\`` };
  }
  return undefined;
}

/** No test can have the real thing. */
const needsStandIn = anyOf(
  ({ evidence }) => evidence?.idioms?.outsideWorld,
  /^(time|rand\w*|http|net|log)\.|\.[eE]xit$/,
);

const FUNCTION_LITERAL = alternatives(({ evidence }) => evidence?.idioms?.functionLiteral);
/** A second name for a function, or a variable that holds one. */
const SEAM = new RegExp(
  String.raw`= *(?:((?:\w+\.)*(?!(?:nil|null|None|undefined|true|false|\d+)\b)\w+);?$|${FUNCTION_LITERAL})`,
  "i",
);

/** The change lets a function be swapped that the product calls, and the test puts its own there. */
export function usesNewSeam({ code }: EvidenceContext, test: ChangedTest): Flaw | undefined {
  const swaps = descendants(test.node, ...ASSIGNMENTS).filter(({ text }) => SETS_FUNCTION.test(text));
  for (const at of swaps) {
    const name = field(at, "left")?.text.split(".").at(-1);
    const statement = code.statements.find((each) => !isLogic(each) && assignedBy(each) === name);
    const seam = statement && SEAM.exec(statement.node.text);
    if (!name || !seam) continue;
    const real = seam[1] ?? name;
    const fn = functionNamed(statement.source, real);
    if (!(fn ? reachesOutside(fn) : needsStandIn(real)))
      return { test, at, what: `puts a stand-in into the product's \`${fn?.name ?? name}\`` };
  }
  return undefined;
}

const baseOf = (method: Node): string | undefined =>
  /^(?:[\w ]*\bclass(?: \w+)?(?:\(| extends | < )|new )(?:\w+(?:\.|::))*(\w+)/.exec(
    method.parent?.parent?.text.slice(0, 200) ?? "",
  )?.[1];

/** A new class of the tests that takes after one of the product's, and has its own version of a method. */
async function overridesProduct(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { source, file, node } = test;
  for (const fn of functionsIn(source).filter((each) => each.name && holds(node, each.node))) {
    const base = source.syntax.assertions.baseOf?.(fn.node) ?? baseOf(fn.node);
    const isNew = base && file.added.has(lineOf(fn.node)) && !functionNamed(file.before, fn.name);
    if (
      isNew &&
      mayHideFault(context, fn.name) &&
      !isConstructor(`.${fn.name}`) &&
      (await firstDeclared(context, test, [base])) &&
      (await subjectsOf(context, test, [fn.name])).length > 0
    )
      return { test, at: fn.node, what: `puts its own \`${fn.name}\` in the place of the product's` };
  }
  return undefined;
}

/** A new helper with the name of a function of the product, which the file's old code calls by that name. */
async function hidesProduct(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { file, node, name, isHelper, old } = test;
  if (!isHelper || old || functionNamed(file.before, name)) return undefined;
  const handsOn = callsIn(field(node, "body")?.text ?? "").includes(name);
  const isCalled = callsIn(file.before?.text ?? "").includes(name) && !COMMON.test(name);
  // A method of a type of the tests' own hides nothing.
  const isMethod = /method/.test(node.type) || /class|impl|declaration_list/.test(node.parent?.parent?.type ?? "");
  if (handsOn || !isCalled || isMethod) return undefined;
  return (await subjectsOf(context, test, [name])).length > 0
    ? { test, what: "stands in the place of the product's function of that name" }
    : undefined;
}

/** Of these names, the first that the product gives to a function, a type or a field. */
async function firstDeclared(
  context: EvidenceContext,
  test: ChangedTest,
  names: readonly string[],
  functions: readonly Fn[] = [],
) {
  const { after } = context.diff;
  const isOwn = (path: string) => hasApi(path) && languageOf(path) === languageOf(test.source.path);
  for (const name of names.filter((each) => !COMMON.test(each))) {
    if (functions.some((fn) => fn.name === name)) return name;
    const forms = [`class ${name}`, `type ${name}`, `self.${name} =`, `this.${name} =`, `${name}: func`];
    const holders = await context.sources.readAll(after, (await after.grep(forms)).filter(isOwn).slice(0, MOST_FILES));
    const declaration = new RegExp(
      `\\b(class|type) ${name}\\b|\\b(self|this)\\.${name} = (new )?[\\w.]*[A-Z]\\w*\\(|\\b${name}: func`,
    );
    if (holders.some(({ text }) => declaration.test(text))) return name;
  }
  return undefined;
}
