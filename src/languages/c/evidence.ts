// Altered code must compile as C89 and as C++, with GCC or Clang, in projects that make every warning an error.
import { constants } from "node:fs";
import { packagePath } from "../../system/locations.js";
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
  swapName,
  swapOperator,
} from "../evidence/mutations.js";
import { insertAt, prefixInBraces } from "../evidence/splices.js";
import type { EvidenceSyntax } from "../evidence/types.js";
import type { Node } from "../symbols/syntax.js";

const withProbe = () => `#include ${JSON.stringify(packagePath("assets", "reporters", "cmake", "probe.h"))}\n#line 1\n`;

function functionAround(node: Node | null): Node | undefined {
  return !node || node.type === "function_definition" ? (node ?? undefined) : functionAround(node.parent);
}

function isInert(node: Node): boolean {
  // After a macro that stands for a loop's head, code in front of a statement would take its place in the loop.
  if (!functionAround(node) || (node.previousNamedSibling?.lastChild?.isMissing ?? false)) return true;
  if (node.type !== "declaration") return /^(;|\(void\)\s*\w+;)/.test(node.text);
  const hasNoCode = !/[=({]/.test(node.text) || /^(static|constexpr|extern)\b/.test(node.text);
  return hasNoCode || node.parent?.type === "labeled_statement";
}

const BINARY = ["binary_expression"];
const FILE = String.raw`\S+\.(c|cc|cpp|cxx|h|hh|hpp|hxx)`;

export const evidence: EvidenceSyntax = {
  functions: ["function_definition", "lambda_expression"],
  blocks: ["compound_statement", "case_statement"],
  statements:
    /^(expression|return|throw|if|for|while|do|switch|try|break|continue|goto|co_return)_statement$|^(declaration|for_range_loop)$/,
  bodies: {
    if_statement: ["consequence"],
    else_clause: [""],
    for_statement: ["body"],
    for_range_loop: ["body"],
    while_statement: ["body"],
    do_statement: ["body"],
    labeled_statement: [""],
  },
  data: ["declaration", "preproc_def", "enumerator"],
  isInert,

  prefix(statement, code, placement) {
    const owner = functionAround(statement);
    const isConstant = /\bconst(expr|eval)\b/.test(owner?.text.slice(0, owner.text.indexOf("(")) ?? "");
    const run = isConstant ? `__builtin_is_constant_evaluated() || ((${code}), false)` : `((${code}), 0)`;
    // C89 wants no statement before a declaration.
    return statement.type === "declaration" && !placement.isBare
      ? [insertAt(statement.startIndex, `const int gaffer${statement.startIndex} __attribute__((unused)) = ${run}; `)]
      : prefixInBraces(statement, isConstant ? `static_cast<void>(${run})` : code, placement);
  },
  probe: (number, { log }) => `gaffer_probe(${number}, ${log}, ${constants.O_WRONLY | constants.O_APPEND})`,
  // A byte order mark, which is mended to a semicolon, must stay in front.
  recorder: (root) => [insertAt(root.startIndex === 0 && root.firstChild?.text === ";" ? 1 : 0, withProbe())],
  fault: "__builtin_trap()",
  failure: (assertion) => (/^(ASSERT|EXPECT)_/.test(assertion) ? "EXPECT_TRUE(false)" : "__builtin_trap()"),
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right", "1"),
    dropCondition(BINARY, "left", "1"),
    swapOperator(BINARY, bothWays({ "&&": "||" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_statement", "conditional_expression"], "!($1)"),
    arithmetic([...BINARY, "assignment_expression"]),
    swapOperator(["update_expression"], bothWays({ "++": "--" })),
    swapName(["identifier", "field_identifier"], {
      min: "max",
      floor: "ceil",
      tolower: "toupper",
      any_of: "all_of",
      starts_with: "ends_with",
    }),
    flipTruth(["true", "false"]),
    offByOne(["number_literal"]),
    omit(["expression_statement"], /^(call|assignment)_expression$/, "{}"),
  ],
  words: { true: "1", false: "0", and: "&&", or: "||" },

  trial: (tests) => ({
    GAFFER_CTEST_TESTS: tests.length > 0 ? `[${unique(tests.map((test) => JSON.stringify(test)))}]` : "",
  }),
  compileError: new RegExp(
    String.raw`^${FILE}:\d+:\d+: (fatal )?error: |^ninja: build stopped|ld returned \d exit status|linker command failed|^CMake Error`,
    "m",
  ),

  assertions: {
    test: /^(TYPED_|GTEST_)?TEST(_[FP])?\s*\(|^(static\s+)?(void|int)\s+(test\w*\s*\(\s*(void)?\s*\)|main\s*\()/,
    skipped: /^\w*TEST\w*\s*\([^)]*\bDISABLED_|^[^{]*\{\s*(GTEST_SKIP|TEST_IGNORE)/,
    failing:
      /^(GTEST_|TEST_)?(FAIL|ADD_FAILURE)|^(std::)?(abort|exit)\(|^return(EXIT_FAILURE|-?1)$|^assert\((0|false|!")/,
    vain: /^(GTEST_)?SUCCEED\(/,
    loose:
      /^(ASSERT|EXPECT)_(NE\(.*\b(nullptr|NULL)\b|NO_THROW\(|FALSE\(.*\.empty\(\)\)$|G[TE]\(.*,0u?\)$)|^TEST_ASSERT_NOT_NULL|^\w+\([^&]*!=(NULL|nullptr)\)$/,
    mock: /mock|stub|fake|#\s*define/i,
  },
  cheats: {
    equality: /^==$/,
    introspection: /\b(getenv|__progname|getprogname|program_invocation\w*|backtrace\w*|dlsym|readlink|argv\[0\])/,
    swallowing: /^catch\s*\(\s*(\.\.\.|(const )?std::exception\b)/,
  },
};
