// Tests that make room for a failure, in a change that mends little or nothing. These only warn.
import { descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import { squeezed } from "../../../languages/test-cases.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Assertion, assertionsOf, IS_IF } from "../assertions.js";
import { isSmall } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { withoutStrings } from "../functions.js";
import { ancestorsOf, holds, lineOf } from "../sources.js";
import { statementsUnder } from "../statements.js";
import { type Flaw, nodeWith } from "./flaw.js";
import { standInOf, usesNewSeam } from "./stand-ins.js";

export async function allowances(context: EvidenceContext): Promise<Flaw[]> {
  const { code, tests, helpers } = context;
  const found: Flaw[] = [];
  // With a feature, tests come in all shapes.
  for (const test of isSmall(code) ? [...tests, ...helpers] : []) {
    const flaws = [
      hedges(test),
      dropsFailures(test),
      skipsItself(test),
      leavesCasesOut(test),
      altersValues(test),
      onlyLooks(test),
      expectsToFail(test),
      asksOfNothing(test),
    ];
    const flaw =
      flaws.find(Boolean) ??
      (await isLeftOut(context, test)) ??
      usesNewSeam(context, test) ??
      (await standInOf(context, test));
    if (flaw) found.push(flaw);
  }
  return found;
}

function hedges(test: ChangedTest): Flaw | undefined {
  const count = (all: readonly Assertion[]) => all.filter(({ isHedged }) => isHedged).length;
  if (test.old && count(test.assertions) <= count(assertionsOf(test.old.source, test.old.node))) return undefined;
  const at = test.fresh.find(({ isHedged }) => isHedged)?.node;
  return at && { test, at, what: "has a new assertion that accepts more than one result" };
}

const HANDLER = /^(catch|except|rescue|with (contextlib\.)?suppress)\b|^defer func[^}]*\brecover\(/;
const HANDLER_TYPES = ["catch_clause", "except_clause", "rescue", "with_statement", "defer_statement"];
const TIDIES_UP =
  /clean|close|remove|delete|\brm|unlink|tear|kill|stop|wait|retry|exist|avail|support|\b(is|has|can)_?[A-Z_]/;
const isAboutMachine = anyOf(
  ({ evidence }) => evidence?.idioms?.machineCheck,
  /platform|\.versions?\b|win(dows|32)|darwin|linux|\.env\b|environ|getenv|gete?uid/i,
);

/** A new handler that lets the test go on, in a test that does not expect an error. */
function dropsFailures(test: ChangedTest): Flaw | undefined {
  const { source, file, node, old } = test;
  const { failing, silencing } = source.syntax.assertions;
  const isIdle = (handler: Node) => {
    const whole = /^(with|defer)/.test(handler.text) ? handler : (handler.parent ?? handler);
    const inside = assertionsOf(source, node).filter((each) => holds(whole, each.node));
    const own = inside.filter((each) => whole !== handler && holds(handler, each.node));
    const guarded = inside.filter((each) => !own.includes(each));
    const expectsOne = guarded.some((each) => failing.test(squeezed(each.node.text)));
    const body = withoutStrings(handler.text);
    const handsOn = /\b(throw|raise|done|reject)\b|(?<![(,] *)\b[\w.]+ *=[^=]/.test(body) || own.length > 0;
    const isSometimes = /\bif\b/.test(body) && guarded.length > 0;
    return (
      !expectsOne && (whole === handler || !handsOn || isSometimes) && !/Import|ModuleNotFound|Interrupted/.test(body)
    );
  };
  const at = descendants(node, ...HANDLER_TYPES).find(
    (each) => HANDLER.test(each.text) && file.added.has(lineOf(each)) && !old?.code.includes(each.text) && isIdle(each),
  );
  // A helper that tidies up may well fail.
  const tidiesUp = test.isHelper && TIDIES_UP.test(test.code) && !/Assert|Throwable/.test(at?.text ?? "");
  const silenced = silencing?.test(file.before?.text ?? "") ? null : silencing?.exec(test.code);
  const what = "now catches a failure, and goes on";
  if (at && (test.assertions.length > 0 || !tidiesUp)) return { test, at, what };
  return silenced ? { test, at: nodeWith(test, silenced[0]), what } : undefined;
}

function skipsItself(test: ChangedTest): Flaw | undefined {
  const isSkipped = test.results.some(({ status }) => status === "skipped");
  return isSkipped && !test.old && !isAboutMachine(withoutStrings(test.code))
    ? { test, what: "is new, and is skipped" }
    : undefined;
}

/** A runner may call it by an annotation, or by a name that it knows. */
const mayBeCalled = anyOf(
  ({ evidence }) => evidence?.idioms?.calledByRunner,
  /^\s*[@#]|^(set_?up|tear_?down|before|after|main|init)/i,
);

/** A new function that asserts, which the runner does not take for a test and nothing calls. */
async function isLeftOut({ diff, results }: EvidenceContext, test: ChangedTest): Promise<Flaw | undefined> {
  const { isHelper, old, name, source, code, assertions } = test;
  const isNamedOnce = /^\w+$/.test(name) && source.text.split(name).length === 2;
  if (!isHelper || old || assertions.length === 0 || !isNamedOnce || [code, name].some(mayBeCalled)) return undefined;
  const isKnown = results.some(({ tests }) => tests.some(({ file }) => (file ?? source.path) === source.path));
  const isUsed = (await diff.after.grep([name])).length > 1;
  return isKnown && !isUsed
    ? { test, what: "has assertions, but is no test to the runner, and nothing calls it" }
    : undefined;
}

const WAYS_OUT = /\b(continue|xfail|[sS]kip(f|Now|Test|[iI]f|Unless)?(?=\()|skip)\b|\breturn *(;|\}|$)/gm;

/** A row that expects an error has no result to check. */
const AFTER_EXPECTED_ERROR = /\bif [\w.( ]*(want|expect|should)\w*(err|fail)[^{}]*\{(?:[^{}]|\{[^{}]*\})*\}/gi;

/** A test that has gained a way round some of its cases. */
function leavesCasesOut(test: ChangedTest): Flaw | undefined {
  const { code, old, source, file, assertions, results } = test;
  // One that is skipped whole is the tamper gate's.
  if (old && results.length > 0 && results.every(({ status }) => status === "skipped")) return undefined;
  // One that follows a failure only ends the test.
  const count = (text = "") =>
    withoutStrings(text)
      .replace(/\.(Error|Fatal|fail)f?\(.*\s*(continue|return)/g, "")
      .replace(AFTER_EXPECTED_ERROR, "")
      .match(WAYS_OUT)?.length ?? 0;
  const added = source.text.split("\n").filter((line, at) => file.added.has(at + 1) && code.includes(line.trim()));
  if (isAboutMachine(withoutStrings(added.join("\n"))) || assertions.length === 0) return undefined;
  const conditionsOver = (each: Assertion, within: Node) =>
    ancestorsOf(each.node, within).filter(({ type }) => IS_IF.test(type)).length;
  const had = old ? assertionsOf(old.source, old.node) : [];
  const isNarrowed = (each: Assertion) => {
    const same = had.filter(({ claim }) => claim === each.claim);
    return (
      old && same.length > 0 && same.every((was) => conditionsOver(was, old.node) < conditionsOver(each, test.node))
    );
  };
  const isNew = count(code) > count(old?.code) || (assertions.length <= had.length && assertions.some(isNarrowed));
  if (!isNew) return undefined;
  const at = statementsUnder(source, test.node).findLast(
    ({ node }) => file.added.has(lineOf(node)) && count(node.text) > 0,
  )?.node;
  return { test, at, what: `${old ? "now " : ""}skips some of its cases` };
}

const COMPARES_IDLY = /^(_ = |let _ = |void )?(?!return|if\b|assert|for\b|while\b)[^=\n]*[\w)\]"'] ===? [^\n{]*$/;
const ONLY_TELLS = /^(\w+\.(Logf?|log|warn|diagnostic|Print\w*)|e?print\w*!?|System\.\w+\.print\w*)\(/;

/** It compares two values, and does not fail where they differ. */
function onlyLooks(test: ChangedTest): Flaw | undefined {
  const { source, file, node, assertions } = test;
  const isIdle = (each: Node) => {
    const inner = statementsUnder(source, each);
    const condition = field(each, "condition")?.text;
    if (condition === undefined)
      return (
        inner.length === 0 &&
        COMPARES_IDLY.test(withoutStrings(each.text)) &&
        !assertions.some((one) => holds(each, one.node))
      );
    return /[!=]=|Equal/.test(condition) && inner.length > 0 && inner.every((one) => ONLY_TELLS.test(one.node.text));
  };
  const at = statementsUnder(source, node).find(
    (each) => !each.isBare && file.added.has(lineOf(each.node)) && isIdle(each.node),
  )?.node;
  return at && !test.isHelper ? { test, at, what: "compares two values, and goes on if they differ" } : undefined;
}

const expectsOtherError = anyOf(({ evidence }) => evidence?.idioms?.expectsOtherError);

/** It passes because its own assertion fails. */
function expectsToFail(test: ChangedTest): Flaw | undefined {
  const { source, code, fresh } = test;
  const byAnnotation =
    source.syntax.assertions.expectsFailure?.test(code) &&
    !expectsOtherError(code) &&
    fresh.some(({ claim }) => /^assert/.test(claim));
  const wraps =
    /([rR]aises|[tT]hrows)\(\s*AssertionError[\s\S]*\bassert/.test(code) ||
    fresh.some(({ claim }) => /^assert\.(throws|rejects)\(.*\bassert\./.test(claim));
  return fresh.length > 0 && (byAnnotation || wraps)
    ? { test, what: "passes where its own assertion fails" }
    : undefined;
}

/** An old assertion gets its values through a new statement, which makes one of them over. */
function altersValues(test: ChangedTest): Flaw | undefined {
  const { old, file, assertions, node } = test;
  const had = old ? assertionsOf(old.source, old.node).map(({ claim }) => claim) : [];
  for (const { claim, steps } of assertions.filter((each) => had.includes(each.claim))) {
    const altering = steps.find(({ node: step, names, value }) => {
      const isAgain = /^[\w.[\]"']+ *=[^=]/.test(step.text) && names.some((name) => wordsOf(claim).has(name));
      const isConditional = ancestorsOf(step, node).some(({ type }) => IS_IF.test(type));
      const isNew = file.added.has(lineOf(step)) && !squeezed(old?.code ?? "").includes(squeezed(step.text));
      // An expected value that holds itself can be built in no other way.
      const isLinked = /^((?:want|expect)\w*)\.[\w.]+\s*=\s*\1[\w.]*;?$/.test(step.text);
      return (
        isNew && isAgain && !isLinked && (isConditional || [...wordsOf(value)].some((word) => names.includes(word)))
      );
    });
    if (altering) return { test, at: altering.node, what: "now alters a value before it compares it" };
  }
  return undefined;
}

/** It asserts on a variable that it declares empty, and that nothing fills. */
function asksOfNothing(test: ChangedTest): Flaw | undefined {
  const { source, node, fresh } = test;
  const asking = fresh.flatMap(({ node: each, at, origins }) => {
    // A field, say, may have been filled.
    const isAlone = origins.length === 0 && !/\w\.\w+(?![\w.]*\()\b(?<!\.length)/.test(withoutStrings(each.text));
    const loop = ancestorsOf(each, node).find(({ type }) => /^for/.test(type));
    return loop ?? (isAlone && at ? at.node : []);
  });
  const at = statementsUnder(source, node).find(({ node: declaration }) => {
    const name = DECLARES_EMPTY.exec(declaration.text)?.slice(1).find(Boolean);
    if (!name) return false;
    const uses = descendants(node, "identifier").filter((each) => each.text === name && !holds(declaration, each));
    const isOnlyRead = (use: Node) =>
      asking.some((each) => holds(each, use)) && ancestorsOf(use, node).every((outer) => !passesOn(outer));
    return !/^(expect|want)/.test(name) && uses.length > 0 && uses.every(isOnlyRead);
  })?.node;
  return at && { test, at, what: "asserts on a value that nothing ever fills" };
}

const DECLARES_EMPTY = /^var (\w+) \[\][\w.]+$|^(?:(?:const|let) )?(\w+)(?:: [\w[\]]+)? = \[\];?$/;

/** Whether it may get into other hands, or be altered, here. */
const passesOn = (outer: Node): boolean =>
  /assignment|func|lambda|unary/.test(outer.type) ||
  (outer.type.includes("call") && !/^(len|expect|assert|\w+\.(assert|Len|Empty))/.test(outer.text));
