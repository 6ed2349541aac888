import { parse } from "node:path";
import { unique } from "../../system/text.js";
import {
  arithmetic,
  bothWays,
  boundary,
  COMPARISONS,
  dropCondition,
  flipTruth,
  negate,
  offByOne,
  omit,
  returnNothing,
  swapName,
  swapOperator,
} from "../evidence/mutations.js";
import { insertAt, prefixInBraces } from "../evidence/splices.js";
import type { EvidenceSyntax, Recorder, TestRef } from "../evidence/types.js";
import { childrenOf, field, type Node } from "../symbols/syntax.js";

/**
 * The test is that of the test case on the stack.
 * Reading the stack is slow, so a busy line does it ever more seldom. A file may be included twice.
 */
const recorder = ({ name, log }: Recorder) =>
  String.raw` if (!\function_exists(__NAMESPACE__ . '\\${name}')) { function ${name}($n) {
  static $hits = [], $seen = [];
  $count = $hits[$n] = isset($hits[$n]) ? $hits[$n] + 1 : 1;
  if ($count > 500 && $count % (int) ($count / 250)) return;
  $line = "$n\t\t\n";
  foreach (\debug_backtrace(\DEBUG_BACKTRACE_IGNORE_ARGS | \DEBUG_BACKTRACE_PROVIDE_OBJECT) as $frame)
    if (isset($frame['object']) && $frame['object'] instanceof \PHPUnit\Framework\TestCase) {
      $test = $frame['object'];
      $method = \method_exists($test, 'nameWithDataSet') ? $test->name() : $test->getName(false);
      if ($method) $line = "$n\t" . (new \ReflectionClass($test))->getFileName() . "\t$method\n";
      break;
    }
  if (!isset($seen[$line])) $seen[$line] = \file_put_contents(LOG, $line, \FILE_APPEND);
} } `
    .replace("LOG", () => log.replaceAll("$", "\\$"))
    .replace(/\n */g, " ");

/** Only `declare` and `namespace` must come first. */
function startOfCode(root: Node): number {
  const nodes = childrenOf(root);
  const space = nodes.find(({ type }) => type === "namespace_definition");
  const opening =
    space ?? nodes.findLast(({ type }) => type === "declare_statement") ?? nodes.find(({ type }) => type === "php_tag");
  return (field(space, "body")?.firstChild ?? opening)?.endIndex ?? 0;
}

/** PHPUnit matches it against `Namespace\Class::method with data set #0`. A test may be inherited, so its name is enough. */
function filterFor(tests: readonly TestRef[]): string | undefined {
  const literal = (text: string) => text.replace(/[^\w\x80-\uffff]/g, "\\$&");
  const ways = tests.map(({ file, name }) => (name ? `::${literal(name)}\\b` : `\\b${literal(parse(file).name)}::`));
  return ways.length > 0 ? `/${unique(ways).join("|")}/` : undefined;
}

const BINARY = ["binary_expression"];
const TYPED = /^(method_declaration|function_definition|anonymous_function)$/;

/** Where a type forbids null, PHP itself would catch the fault. */
function mayReturnNull(node: Node): boolean {
  let holder = node.parent;
  while (holder && !TYPED.test(holder.type)) holder = holder.parent;
  return (
    !/^(?!.*(\?|null|mixed))./i.test(field(holder, "return_type")?.text ?? "") && !/^return \$this;/.test(node.text)
  );
}

const returnNull = returnNothing(["return_statement"], "null");

export const evidence: EvidenceSyntax = {
  opening: "<?php ",
  functions: ["function_definition", "method_declaration", "anonymous_function", "arrow_function"],
  blocks: ["program", "compound_statement", "colon_block", "case_statement", "default_statement"],
  statements: /^(expression|return|if|for|foreach|while|do|switch|try|break|continue|echo|unset|exit)_statement$/,
  bodies: Object.fromEntries(
    ["if_statement", "else_if_clause", "else_clause", "foreach_statement", "while_statement"].map((type) => [
      type,
      ["body"],
    ]),
  ),
  data: ["const_declaration", "property_declaration", "function_static_declaration"],
  isInert: (node) =>
    /^((require|include)(_once)?\b|@?trigger_error\()/.test(node.text) ||
    // A stand-in for what an older PHP lacks.
    (node.parent?.type === "program" && /^if \(.*! ?\\?(function|class|interface|trait)_exists\(/.test(node.text)) ||
    // In a template, `<?=` takes no statement.
    /<\?=$/.test(node.previousNamedSibling?.text ?? ""),

  prefix: prefixInBraces,
  probe: (number, { name }) => `${name}(${number})`,
  recorder: (root, own) => [insertAt(startOfCode(root), recorder(own))],
  fault: 'throw new \\RuntimeException("a fault")',
  failure: () => '\\PHPUnit\\Framework\\Assert::fail("a fault")',
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||", and: "or" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_statement", "else_if_clause"], "!($1)"),
    // In `a ?: b` the condition is the result too.
    negate(["conditional_expression"], "!($1)", (node) => field(node, "body") && field(node, "condition")),
    arithmetic([...BINARY, "augmented_assignment_expression"]),
    swapOperator(["update_expression"], bothWays({ "++": "--" })),
    swapName(["name"], {
      str_starts_with: "str_ends_with",
      min: "max",
      floor: "ceil",
      strtolower: "strtoupper",
      mb_strtolower: "mb_strtoupper",
      ltrim: "rtrim",
      array_shift: "array_pop",
    }),
    flipTruth(["boolean"]),
    offByOne(["integer"]),
    omit(["expression_statement"], /(call|assignment)_expression$/, ";"),
    { ...returnNull, apply: (node) => (mayReturnNull(node) ? returnNull.apply(node) : undefined) },
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial: (tests) => ({ GAFFER_PHP_FILTER: filterFor(tests) }),
  compileError: /\bParse error: |\bParseError\b/,

  assertions: {
    skipped: /^[^{]*\{\s*(\$this->|self::|static::)markTest(Skipped|Incomplete)\(/,
    expectsFailure: /\bexpect(Exception|Error|Warning|Output)/,
    failing: /^(\$this->|\w+::)(fail\(|assertTrue\(false[,)])/,
    loose:
      /^assert(NotNull|NotEmpty|NotFalse|InstanceOf|Is(Array|String|Int|Float|Bool|Numeric|Object|Callable|Iterable))\(|^assertGreaterThan(OrEqual)?\(0,|^assertTrue\((is_\w+\(|.*\|\|)|^assertContains\([^,]*,\[.*,.*\]\)|>expectException\(\\?(Exception|Throwable)::/,
    mock: /mock|stub|prophesize|->method\(/i,
  },
  cheats: {
    equality: /^compareTo$/,
    introspection:
      /\b(getenv|debug_backtrace|defined|class_exists|get_included_files|getTrace\w*)\b|\$(_SERVER|_ENV|argv)\b/,
    swallowing: /^catch\s*\(\s*\\?(Throwable|Exception)\b/,
  },
  idioms: { givesAnswer: /\bwillReturn\b/ },
};
