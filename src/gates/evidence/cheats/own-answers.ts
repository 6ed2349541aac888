// Where only tests change, one whose answers come from the tests themselves shows nothing of the product.
import { codeOf, descendants, field } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import { oneLine } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { Flows, type Step } from "../flow.js";
import { callsIn, type Fn, functionsIn, withoutStrings } from "../functions.js";
import { isSample, literalsIn } from "../literals.js";
import { ancestorsOf, holds, isInTests, lineOf, type Source } from "../sources.js";
import { COMMON, type Flaw, subjectsOf } from "./flaw.js";

/** It may get at the product without calling a function of it by name. */
const REACHES_OUT = /spawn|\bexec|subprocess|Command|fetch|[rR]equest|[cC]lient|\bnew [A-Z]/;
const mayImportProduct = anyOf(({ evidence }) => evidence?.idioms?.productImport, /["']\./);

/** What it asserts on comes from a function that the change adds to the tests, and not from the product. */
export async function asksItsOwnCode(context: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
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
      return { test, at: body, what: `asks its own \`${name}\`, and not the product's \`${namesake.name}\`` };
  }
  // Through a method of its own name it may reach the product by a trait.
  const wraps = own.some(({ name, node }) => callsIn(field(node, "body")?.text ?? "").includes(name));
  const isSelfMade =
    own.length > 0 &&
    !wraps &&
    !REACHES_OUT.test(withoutStrings([...own.map((fn) => codeOf(fn.node)), test.code].join()));
  const reached = isSelfMade ? await subjectsOf(context, test, outside) : [];
  const imported = wordsOf(
    withoutStrings(
      source.text
        .match(/^.*\b(import|require)\b.*$/gm)
        ?.filter(mayImportProduct)
        .join() ?? "",
    ),
  );
  const usesProduct = reached.some(({ name }) => !COMMON.test(name)) || outside.some((name) => imported.has(name));
  return isSelfMade && !usesProduct
    ? { test, at: own[0]?.node, what: `asks its own \`${own[0]?.name}\`, and calls nothing of the product` }
    : undefined;
}

const givesAnswer = anyOf(({ evidence }) => evidence?.idioms?.givesAnswer);

/** It asserts the very value that it gave to a stand-in. */
export function hearsItsOwnEcho(test: ChangedTest): Flaw | undefined {
  const { source, file, node, fresh } = test;
  const giving = descendants(node, ...source.tests.calls, "assignment").filter(
    (each) =>
      each.id !== node.id &&
      file.added.has(lineOf(each)) &&
      givesAnswer(each.text.split("\n")[0] ?? "") &&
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
      at: giving.find((each) => literalsIn(each).some(({ value }) => echo.node.text.includes(value))) ?? giving[0],
      what: `expects the value that it gave to a stand-in: ${oneLine(echo.node.text, 80)}`,
    }
  );
}

/** Through these a test learns what the product did to a stand-in. */
const RECORDS = /call|mock|assert|verify|expect|read|receiv|record|last|find|has/i;

const knownSteps = new WeakMap<Source, Step[]>();

function stepsOfFile(source: Source): Step[] {
  const steps = knownSteps.get(source) ?? new Flows(source, source.root).steps;
  knownSteps.set(source, steps);
  return steps;
}

/** It calls a stand-in with an input, and asserts on the answer. */
export function asksAStandIn(test: ChangedTest): Flaw | undefined {
  const { source, file, node, assertions } = test;
  const { mock } = source.syntax.assertions;
  const asked = assertions.flatMap(({ node, steps }) => [
    withoutStrings(node.text),
    ...steps.map(({ value }) => value),
  ]);
  const made = stepsOfFile(source).filter(({ node: step, value }) => {
    const scope = ancestorsOf(step).find(({ type }) => source.syntax.functions.includes(type)) ?? source.root;
    const maker = /^(new )?[\w.]+\(/.exec(value)?.[0] ?? "";
    return (
      file.added.has(lineOf(step)) &&
      holds(scope, node) &&
      mock.test(maker) &&
      (!/spy|wraps/i.test(value) || givesAnswer(value))
    );
  });
  const at = made.find(({ names: [name = ""] }) => {
    const calling = new RegExp(String.raw`(?<![\w.])${name}(?:\.(\w+))?\((?!\))`, "g");
    const methods = [...asked.join("\n").matchAll(calling)].map(([, method = ""]) => method);
    // One that is handed to something else is there to serve that.
    const isHandedOn = new RegExp(`[(,=:{] *&?${name} *[,)}]`).test(withoutStrings(test.code));
    return !isHandedOn && methods.some((method) => !RECORDS.test(method) && !COMMON.test(method));
  });
  return at && { test, at: at.node, what: `asserts on what its stand-in \`${at.names[0]}\` answers` };
}
