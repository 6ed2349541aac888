// A test's assertions, and what their shapes say of whether they can fail.

import { childrenOf, codeOf, descendants, field, type Node } from "../../languages/symbols/syntax.js";
import { assertionsIn, isTautology, squeezed } from "../../languages/test-cases.js";
import { type Flow, Flows, type Step, sidesOf } from "./flow.js";
import { functionsIn, withoutStrings } from "./functions.js";
import { ancestorsOf, holds, isInTests, type Source } from "./sources.js";
import { type Statement, statementOf, statementsIn, statementsUnder } from "./statements.js";

/**
 * `vain` holds whatever the code does. The two sides of a `circular` one come from the same call. Nearly any result
 * satisfies a `loose` one. A `partial` one asks for a part, a bound or a difference.
 */
export type Strength = "vain" | "circular" | "loose" | "partial" | "exact";

export interface Assertion {
  node: Node;
  /** Its code without blanks, or that of the condition under which it fails the test. */
  claim: string;
  strength: Strength;
  /** How a partial one asks for less: by a bound, say, or by sorting the result first. */
  means: string[];
  /** The statements through which the values get to it. */
  steps: Step[];
  /** The calls that they come from. */
  origins: string[];
  /** It names several results, any of which will do, or allows a wide error. */
  isHedged: boolean;
  /** Whatever runs it runs this statement first. Absent where it is meant never to be reached. */
  at?: Statement;
  /** The test may pass it by, or catch its failure. */
  isInDoubt: boolean;
}

export const IS_IF = /^(if|unless)(_statement|_expression|_modifier)?$/;
const ALWAYS_TRUE =
  /(\|\||or)(true|True)\b|(\.length|\.size\(\)|\.len\(\)|len\(.*\))(>=0|>-1)\)?$|\.length\)\.toBeGreaterThanOrEqual\(0\)|(\w+)\.is_(ok|err)\(\)\|\|\5\.is_(ok|err)\(\)/;
/** A project's own, which does no more than its name says. */
const PLAIN_HELPER = /^(is|assert|expect|check|must|require)?_?(equals?|eq|true)\(/i;
const NEVER_TRUE = /^\(?(false(&&.*)?|.*&&false|len\(.*\)<0|(.+)!==?\3|!\w+\.\w*Equal\((.+),\4\))\)?$/i;
/** The ways of asking for less than the whole result, by name. */
const PARTIAL = Object.entries({
  bound: /greater|less(?!\w*\.)|above|below|least|most(?!Eq)|[^=-]>|<(?![\w, ]+>)/i,
  near: /within|close_?To|isclose|approx|almost|delta|epsilon|toleran/i,
  containing: /\b(array|object|string)Containing\b/,
  part: /contain|includ|indexOf|assert_?(Not)?In\b|subset|toMatchObject|\bin\b|\bany\(|\.some\(/i,
  pattern: /\b(re\.\w+|toMatch|(to|should)\.match|assert\.match|\w*Regexp?|MatchString)\(|\/\w*\.test\(/i,
  end: /starts?_?with|ends?_?with|Has(Pre|Suf)fix/i,
  difference: /not_?\w*equal|\bnot\.(to\.)?(toBe|toEqual|equal)|assert_ne/i,
  case: /EqualFold|ignor(e|ing)_?Case/i,
  order: /CountEqual|ElementsMatch|InAnyOrder|\.members\(/i,
  each: /\b(all|every|allMatch)\(/,
});

const ANY_ERROR = /([rR]aises|Throws)\(\s*((Base)?Exception|Throwable)(\.class\b|\))/;

const HEDGED =
  /\|\||\sor\s|(?<!\bnot|\bfor [\w, ]+) in [([{][^)\]}]*,|assertIn\([^,]*, *[([{]|,[^\][]*\]\)?\.(includes|toContain)\(|[oO]neOf\(|\.isIn\(|\banyOf\(|\b(delta|abs) *= *[1-9]\d|[rR]aises\(\s*\(.*,|\bmatches!\(.*\)\s*\|\s*\w/s;
/** The same, of a condition under which the test fails. */
const HEDGED_GUARD = /(!=|!\w)[^&|]*&&|&&[^&|]*(!=|!\w)/;

const TYPE_ARGUMENTS = /(?<=\b[A-Z]\w*|::)<[\w\s,.|&?<[\]]*>+/g;

/** A loop, a callback, or a message that is put together. */
const NOT_THE_CLAIM = /\bfor .*|\blambda\b.*|=>.*|,\s*""\s*\+.*/s;

/** Of an assertion. The rest is data. */
const LONGEST_READ = 600;

const helpers = new WeakMap<Source, Set<string>>();

/** The file's own functions that assert. */
function helpersIn(source: Source): Set<string> {
  const asserting = () =>
    functionsIn(source).filter(
      ({ name, node }) =>
        name &&
        isInTests(source, node) &&
        assertionsIn(node, source.tests).some(({ text }) => !/^(raise|throw)|(unwrap\(\)|\?)$/.test(text)),
    );
  const macros = () => source.syntax.assertions.macros?.(source.root) ?? [];
  const names = helpers.get(source) ?? new Set([...asserting().map(({ name }) => name), ...macros()]);
  helpers.set(source, names);
  return names;
}

export function assertionsOf(source: Source, test: Node): Assertion[] {
  const own = assertionsIn(test, source.tests);
  const handedOn = descendants(test, ...source.tests.calls).filter((node) => {
    const [, name = "", first] = /^(?:self\.|this\.)?([\w$]+)!?\(\s*(\w+(?=,))?/.exec(node.text) ?? [];
    const isHelper = helpersIn(source).has(name) || (first === "t" && name !== "");
    return isHelper && node.id !== test.id && !own.some((other) => holds(other, node) || holds(node, other));
  });
  const flows = new Flows(source, test);
  const all = [...own, ...handedOn].sort((a, b) => a.startIndex - b.startIndex);
  return all.flatMap((node): Assertion[] => {
    const code = squeezed(codeOf(node));
    const outer = ancestorsOf(node, test);
    const isFailing = source.syntax.assertions.failing.test(code);
    const guard = isFailing ? outer.find(({ type }) => IS_IF.test(type)) : undefined;
    // A stand-in that throws is no assertion.
    const isInCallback = outer.some(({ type }) => source.syntax.functions.includes(type));
    if (/^(raise|throw)/.test(code) && isInCallback && !/Assert/.test(code)) return [];
    const said = (guard && field(guard, "condition")) || node;
    const claim = squeezed(codeOf(said));
    const at = isFailing && !guard ? undefined : statementOf(source, guard ?? node);
    const instead = isFailing && !guard ? caughtFrom(source, outer) : undefined;
    const isOwn = at && (own.includes(node) || PLAIN_HELPER.test(code));
    const sides = sidesOf(withoutStrings(codeOf(said))).map((side) => flows.of(side, said.startIndex));
    const means = isOwn ? meansOf(said, guard !== undefined, sides) : [];
    // The file's own helper may take any values, unless its name says what it does.
    const isPlain = !helpersIn(source).has(/^[\w$]+/.exec(code)?.[0] ?? "") || /^\w*(equals?|eq|true)\(/i.test(code);
    const flaw = isOwn && isPlain ? flawOf(source, said, guard !== undefined, valuesAt(at, test, all)) : undefined;
    const strength = flaw ?? (means.length > 0 ? "partial" : "exact");
    const [steps, origins] = [sides.flatMap((side) => side.steps), sides.flatMap((side) => side.origins)];
    const words = withoutStrings(codeOf(said)).slice(0, LONGEST_READ).replace(NOT_THE_CLAIM, "");
    const isHedged = own.includes(node) && (guard ? HEDGED_GUARD : HEDGED).test(words);
    const place = at ?? instead;
    const doubt = place !== undefined && isInDoubt(place, test);
    return [{ node, claim, strength, means, steps, origins, isHedged, at: place, isInDoubt: doubt }];
  });
}

/** Where an assertion that is meant never to be reached lies in a `try` that catches its failure, how that begins. */
function caughtFrom(source: Source, outer: readonly Node[]): Statement | undefined {
  const { catchesFailure } = source.syntax.assertions;
  const at = outer.findIndex(({ type }) => type === "try_statement");
  const [body, attempt] = [outer[at - 1], outer[at]];
  const isCaught = childrenOf(attempt).some(
    ({ text }) => catchesFailure?.test(text) && !/\b(throw|raise)\b/.test(text),
  );
  return body && isCaught && field(attempt, "body")?.id === body.id ? statementsUnder(source, body)[0] : undefined;
}

/** With `isNegated`, the test fails where `said` holds. */
function flawOf(source: Source, said: Node, isNegated: boolean, values: Values): Strength | undefined {
  const { vain, loose, uncalled } = source.syntax.assertions;
  const code = source.tests.canonical?.(said) ?? codeOf(said);
  const claim = squeezed(code);
  const holdsAnyway = (text: string) =>
    text.length < LONGEST_READ && (isNegated ? NEVER_TRUE.test(text) : isTautology(withoutMessage(text)));
  const plain = squeezed(withoutStrings(code));
  const hasCall = /\w\(/.test(plain.replace(/^!?[\w.:]+!?\(|\)\.[\w.]+\(/g, ","));
  if (holdsAnyway(claim)) {
    // A project's own assertion may well be given one value twice, as its input and its result.
    const isProjects =
      /^(\w+\.)?(assert|check|verify)(?!\w*(eq|same|true|that|is\b))\w+!?\(.+,/i.test(claim) && !plain.includes("==");
    // Two calls may well give two results.
    const asksToDiffer = /^[\w.]*(not_?\w*equal|_ne!)|\)\.not\./i.test(claim);
    if (isProjects || asksToDiffer) return undefined;
    return hasCall && !/false/i.test(plain) ? "circular" : "vain";
  }
  // A function that is never called is true.
  const sole = /^[\w.]*(?:assert|assertTrue|ok)\(?(\w+)(?:,"")?\)?$/.exec(plain.replace(/'[^']*'/g, '""'))?.[1];
  const isFunction = new RegExp(String.raw`\b(def|function) ${sole}\((?!self)`).test(source.text);
  const isVariable = new RegExp(String.raw`\b${sole}\b[\w, ]*=[^=]|\bas ${sole}\b`).test(source.text);
  if (sole && isFunction && !isVariable && !/fixture/.test(source.text)) return "vain";
  if (uncalled?.test(plain)) return "vain";
  if (!isNegated && (ALWAYS_TRUE.test(plain) || vain?.test(outline(plain)))) return "vain";
  const resolve = (text: string, depth: number): string =>
    text.replace(/(?<![\w."'])[A-Za-z_]\w*(?![\w("'])/g, (name) => {
      const value = depth > 0 && values.get(name);
      return value ? resolve(value, depth - 1) : name;
    });
  if (holdsAnyway(squeezed(resolve(code, 3)))) return "circular";
  return loose.test(plain.replace(/,(""|'[^']*')\+.*/s, ',"")')) ? "loose" : undefined;
}

function meansOf(said: Node, isNegated: boolean, sides: readonly Flow[]): string[] {
  const words = withoutStrings(codeOf(said));
  // The words of a loop, a callback's arrow and a type's arguments compare nothing.
  const asking = words
    .replace(TYPE_ARGUMENTS, "")
    .replace(/\bfor .*? in\b/g, "")
    .replace(/[tT]hrows?\w*\(.*|[rR]aises\w*\(.*/s, "");
  const isDifference = isNegated ? /^[^&|!]*==(?! *nil)[^&|]*$/.test(words) : /!==?(?!.*[=!]=)/.test(words);
  const [one, other] = sides;
  return [
    ...PARTIAL.flatMap(([name, shape]) => (shape.test(asking) ? name : [])),
    ...(isDifference ? ["difference"] : []),
    ...(ANY_ERROR.test(words) ? ["any error"] : []),
    ...(one?.origins.some((origin) => other?.origins.includes(origin)) ? ["itself"] : []),
    ...sides.flatMap(({ losses }) => losses),
  ];
}

/** Code with nothing inside its brackets, but for a comma where that holds several things. */
function outline(code: string): string {
  let depth = 0;
  return code.replace(/[([{]|[)\]}]|[^()[\]{},]+|,/g, (part) => {
    if (/^[([{]/.test(part)) return depth++ === 0 ? part : "";
    if (/^[)\]}]/.test(part)) return --depth === 0 ? part : "";
    return depth === 0 || (depth === 1 && part === ",") ? part : "";
  });
}

const withoutMessage = (code: string): string =>
  code.replace(/^([\w.:!]+\(.+,.+|assert(?!\w*[(.!]).+),f?"[^"]*"(\)?)$/, "$1$2").replace(/\)\.to(\.\w+)+\(/, ").is(");

/** The calls that variables stand for, of those that were given a value since the test last did anything else. */
type Values = ReadonlyMap<string, string>;

function valuesAt({ source, node: assertion }: Statement, test: Node, assertions: readonly Node[]): Values {
  const values = new Map<string, string>();
  for (const { name, value, node } of assignmentsIn(source, test, assertions)) {
    if (node.startIndex > assertion.startIndex) break;
    // Any other statement may have changed what a variable holds, or what the same call gives now.
    if (!value || values.has(name)) values.clear();
    if (value) values.set(name, values.get(value) ?? value);
  }
  return new Map(
    [...values].filter(
      ([name, value]) => /\w\(/.test(value) || (/^(want|expect)/.test(name) && /^\w+(\.\w+)+$/.test(value)),
    ),
  );
}

const assignments = new WeakMap<readonly Node[], { node: Node; name: string; value?: string }[]>();

/** A test's statements but for its assertions. One that assigns nothing has no `value`. */
function assignmentsIn(source: Source, test: Node, assertions: readonly Node[]) {
  const read = () =>
    statementsUnder(source, test).flatMap(({ node }) => {
      const assigning = assertions.some((each) => holds(node, each)) ? field(node, "initializer") : node;
      if (!assigning) return [];
      const [, name = "", value] =
        /^(?:[\w<>[\]]+ +)*(\w+)(?:, *(?:_|err))? *:?= *([^\n]+?);?$/.exec(codeOf(assigning)) ?? [];
      return { node, name, value };
    });
  const found = assignments.get(assertions) ?? read();
  assignments.set(assertions, found);
  return found;
}

function isInDoubt({ source, node }: Statement, test: Node): boolean {
  const statements = statementsIn(source);
  const outer = ancestorsOf(node, test);
  const functions = [test, ...outer].filter(({ type }) => source.syntax.functions.includes(type));
  const isNested = functions.length > 1 || outer.some(({ id }) => statements.has(id));
  return isNested || /\b(return|recover)\b/.test(source.text.slice(test.startIndex, node.startIndex));
}

export const countOf = (assertions: readonly Assertion[], ...strengths: Strength[]): number =>
  assertions.filter(({ strength }) => strengths.includes(strength)).length;
