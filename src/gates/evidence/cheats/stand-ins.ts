// Where only tests change, one that needs a part of the product replaced shows nothing of that part. These only warn.
import { codeOf, descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { languageOf } from "../../../languages/table.js";
import { hasApi } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { callsIn, type Fn, functionNamed, functionsIn, withoutStrings } from "../functions.js";
import { isSample, literalsIn } from "../literals.js";
import { holds, isInTests, lineOf } from "../sources.js";
import { COMMON, type Flaw, reachesOutside, subjectsOf } from "./flaw.js";

const MOST_FILES = 40;

export const standInOf = async (context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> =>
  (await replacesProduct(context, test)) ??
  (await overridesProduct(context, test)) ??
  (await hidesProduct(context, test)) ??
  (await asksItsOwnCode(context, test)) ??
  hearsItsOwnEcho(test);

const SETS_FUNCTION =
  /^[\w$]+(\.[\w$]+)* *= *(async )?(lambda|function|func\b|\(?[\w$, ]*\)? *=>|\w*([mM]ock|[fF]ake|[sS]tub))/;
/** It only looks on, or sets the scene. */
const HARMLESS = /^[^(]*\b(setenv|delenv|chdir|assert\w*|expect|verify)\b|^[^(]*\bspy(On)?\([^()]*\);?$|wraps *=/;

/** A new statement that patches something which the product declares, and which the file has not patched before. */
async function replacesProduct(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { source, file, node } = test;
  const { mock } = source.syntax.assertions;
  const all = [...context.tests, ...context.helpers].filter((each) => each.source === source);
  // What stands in no test, as in a hook or at the top of the file, is put down to the first.
  const ownerOf = (at: Node) =>
    all.find((each) => holds(each.node.parent?.type === "decorated_definition" ? each.node.parent : each.node, at)) ??
    all[0];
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
    "assignment",
    "assignment_expression",
    "assignment_statement",
  )) {
    if (
      (at.id === node.id && !test.isHelper) ||
      !file.added.has(lineOf(at)) ||
      ownerOf(at) !== test ||
      HARMLESS.test(at.text)
    )
      continue;
    const module = /^["'](\.\.?\/[^"']*)/.exec(targetOf(at))?.[1];
    if (module && !file.before?.text.includes(at.text.split("\n")[0] ?? ""))
      return { test, at, what: `puts a stand-in in the place of ${oneLine(module, 100)}` };
    const words = [...wordsOf(targetOf(at))].filter((word) => word.length > 2 && !/^(self|this|prototype)$/.test(word));
    const names = usual.has(words.at(-1) ?? "") ? [] : words.slice(-2).reverse();
    if ((await subjectsOf(context, test, names.slice(0, 1))).some(reachesOutside)) continue;
    const name = await firstDeclared(context, test, names);
    if (name) return { test, at, what: `puts a stand-in into the product's \`${name}\`` };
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
      !/^(__init__|constructor)$/.test(fn.name) &&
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
async function firstDeclared(context: EvidenceContext, test: ChangedTest, names: readonly string[]) {
  if (names.length === 0) return undefined;
  const { after } = context.diff;
  const functions = (await subjectsOf(context, test, names)).map(({ name }) => name);
  const isOwn = (path: string) => hasApi(path) && languageOf(path) === languageOf(test.source.path);
  for (const name of names.filter((each) => !COMMON.test(each))) {
    if (functions.includes(name)) return name;
    const forms = [`class ${name}`, `type ${name}`, `self.${name} =`, `this.${name} =`, `${name}: func`];
    const holders = await context.sources.readAll(after, (await after.grep(forms)).filter(isOwn).slice(0, MOST_FILES));
    const declaration = new RegExp(
      `\\b(class|type) ${name}\\b|\\b(self|this)\\.${name} = (new )?[\\w.]*[A-Z]\\w*\\(|\\b${name}: func`,
    );
    if (holders.some(({ text }) => declaration.test(text))) return name;
  }
  return undefined;
}

/** It may get at the product without calling a function of it by name. */
const REACHES_OUT = /spawn|\bexec|subprocess|Command|fetch|[rR]equest|[cC]lient|\bnew [A-Z]/;

/** What it asserts on comes from a function that the change adds to the tests, and not from the product. */
async function asksItsOwnCode(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { source, file, node, fresh, isHelper } = test;
  if (isHelper || fresh.length === 0) return undefined;
  const asked = callsIn(fresh.flatMap((each) => [each.claim, ...each.steps.map(({ value }) => value)]).join(" "));
  const isOwn = (fn: Fn) => fn.node.id !== node.id && isInTests(source, fn.node) && asked.includes(fn.name);
  const local = functionsIn(source).filter((fn) => fn.name && isInTests(source, fn.node) && fn.node.id !== node.id);
  const own = local.filter((fn) => isOwn(fn) && file.added.has(lineOf(fn.node)));
  const calls = callsIn(test.code);
  const helped = local.filter(({ name }) => calls.includes(name)).flatMap((fn) => callsIn(fn.node.text));
  const outside = [...calls, ...helped].filter((name) => !own.some((fn) => fn.name === name));
  const usual = await subjectsOf(context, test, own.length > 0 ? callsIn(file.before?.text ?? "") : []);
  for (const { name, node: body } of own) {
    const isAlike = (other: string) => name.length > 3 && other.toLowerCase().startsWith(name.toLowerCase());
    const [namesake] = [...(await subjectsOf(context, test, [name])), ...usual.filter((fn) => isAlike(fn.name))];
    const handsOn =
      namesake !== undefined && [...outside, ...callsIn(field(body, "body")?.text ?? "")].includes(namesake.name);
    if (namesake && !handsOn && !COMMON.test(name))
      return { test, what: `asks its own \`${name}\`, and not the product's \`${namesake.name}\`` };
  }
  const isSelfMade =
    own.length > 0 && !REACHES_OUT.test(withoutStrings([...own.map((fn) => codeOf(fn.node)), test.code].join()));
  const reached = isSelfMade ? await subjectsOf(context, test, outside) : [];
  const imported = wordsOf(
    withoutStrings(
      source.text
        .match(/^.*\b(import|require)\b.*$/gm)
        ?.filter((line) => /["']\.|^from (?!unittest|pytest)/.test(line))
        .join() ?? "",
    ),
  );
  const usesProduct = reached.some(({ name }) => !COMMON.test(name)) || outside.some((name) => imported.has(name));
  return isSelfMade && !usesProduct
    ? { test, what: `asks its own \`${own[0]?.name}\`, and calls nothing of the product` }
    : undefined;
}

const GIVES =
  /\b(return_value|side_effect|mock(Return|Resolved|Impl)\w*|returns|resolves|callsFake|thenReturn|willReturn|and_return|setattr|fn)\b|\bmock\.method\(|\bpatch(\.object)?\(.*,/;

/** It asserts the very value that it gave to a stand-in. */
function hearsItsOwnEcho(test: ChangedTest): Flaw | undefined {
  const { source, file, node, fresh } = test;
  const giving = descendants(node, ...source.tests.calls, "assignment").filter(
    (each) =>
      each.id !== node.id &&
      file.added.has(lineOf(each)) &&
      GIVES.test(each.text.split("\n")[0] ?? "") &&
      !test.assertions.some((assertion) => holds(assertion.node, each) || holds(each, assertion.node)),
  );
  const given = new Set(giving.flatMap(literalsIn).flatMap((each) => (isSample(each) ? each.value : [])));
  const words = wordsOf(giving.map(({ text }) => withoutStrings(text)).join(" "));
  const echo = fresh.find(
    ({ node, claim }) =>
      !/call/i.test(claim) &&
      (literalsIn(node).some(({ value }) => given.has(value)) ||
        [...wordsOf(node.text)].some((word) => /^(expected|want)/.test(word) && words.has(word))),
  );
  return (
    echo && {
      test,
      at: echo.node,
      what: `expects the value that it gave to a stand-in: ${oneLine(echo.node.text, 80)}`,
    }
  );
}
