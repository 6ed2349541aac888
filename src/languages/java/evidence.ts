import { basename } from "node:path";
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
import type { EvidenceSyntax, Recorder } from "../evidence/types.js";

/** The test is the outermost frame in a file that is named like one. A busy line reads the stack ever more seldom. */
const recorder = ({ name, log }: Recorder) => `
final class ${name} {
  private static final java.util.Map<java.lang.Integer, int[]> HITS = new java.util.HashMap<java.lang.Integer, int[]>();
  private static final java.util.Set<java.lang.String> SEEN = new java.util.HashSet<java.lang.String>();
  static synchronized void at(int n) {
    if (!HITS.containsKey(n)) HITS.put(n, new int[1]);
    int hits = ++HITS.get(n)[0];
    if (hits > 200 && hits % (hits / 100) != 0) return;
    java.lang.String test = "";
    for (java.lang.StackTraceElement frame : new java.lang.Throwable().getStackTrace()) {
      if (frame.getClassName().matches("(org\\\\.junit|junit|org\\\\.testng)\\\\..*")) break;
      if (("" + frame.getFileName()).matches("(Test[A-Z].*|.*Tests?)\\\\.java")) test = frame.getFileName();
    }
    java.lang.String line = n + "\\t" + test + "\\t\\n";
    if (!SEEN.add(line)) return;
    try {
      java.io.OutputStream log = new java.io.FileOutputStream(${log}, true);
      log.write(line.getBytes("UTF-8"));
      log.close();
    } catch (java.io.IOException error) {
      SEEN.remove(line);
    }
  }
}
`;

/** Maven's plugins that judge how the code looks, or measure it. */
const SKIPPED = [
  "jacoco",
  "checkstyle",
  "spotless.check",
  "formatter",
  "fmt",
  "pmd",
  "spotbugs",
  "enforcer",
  "license",
];
const BINARY = ["binary_expression"];

export const evidence: EvidenceSyntax = {
  functions: ["method_declaration", "constructor_declaration", "lambda_expression"],
  blocks: ["block", "constructor_body", "switch_block_statement_group"],
  statements:
    /^(expression|return|throw|yield|if|for|enhanced_for|while|do|try|try_with_resources|synchronized|break|continue)_statement$|^(local_variable_declaration|switch_expression)$/,
  bodies: {
    if_statement: ["consequence", "alternative"],
    for_statement: ["body"],
    enhanced_for_statement: ["body"],
    while_statement: ["body"],
  },
  data: ["field_declaration", "enum_constant"],
  isInert: (node) => node.type === "local_variable_declaration" && !node.text.includes("="),

  prefix: prefixInBraces,
  probe: (number, { name }) => `${name}.at(${number})`,
  recorder: (root, own) => [insertAt(root.endIndex, recorder(own))],
  fault: 'if (true) throw new AssertionError("a fault")',
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_statement", "ternary_expression"], "!($1)"),
    arithmetic([...BINARY, "assignment_expression"]),
    swapOperator(["update_expression"], bothWays({ "++": "--" })),
    swapName(["identifier"], {
      startsWith: "endsWith",
      min: "max",
      anyMatch: "allMatch",
      floor: "ceil",
      toLowerCase: "toUpperCase",
    }),
    flipTruth(["true", "false"]),
    offByOne(["decimal_integer_literal"]),
    omit(["expression_statement"], /^(method_invocation|assignment_expression)$/, ";"),
    returnNothing(["return_statement"], "null"),
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial(tests, { stopsAtFailure }) {
    const classes = unique(tests.map(({ file }) => `${basename(file, ".java")}*`));
    const properties = [
      ...SKIPPED.map((plugin) => `${plugin}.skip=true`),
      ...(stopsAtFailure ? ["surefire.skipAfterFailureCount=1"] : []),
      ...(classes.length > 0
        ? [`test=${classes.join()}`, "surefire.failIfNoSpecifiedTests=false", "failIfNoTests=false"]
        : []),
    ];
    // Maven is done before its optimising compiler has paid for itself.
    const options = [process.env.MAVEN_OPTS, "-XX:TieredStopAtLevel=1", ...properties.map((each) => `-D${each}`)];
    return { MAVEN_OPTS: options.filter(Boolean).join(" ") };
  },
  compileError: /COMPILATION ERROR|Compilation fail/,

  assertions: {
    collected: /^\s*@(Parameterized)?Test\b/m,
    skipped: /^\s*@(Disabled|Ignore)\b|assumeTrue\(false/m,
    expectsFailure: /@Test\s*\([^)]*\bexpected/,
    failing: /^throw|^(\w+\.)*fail\(/,
    vain: /^assertThat\(\)$/,
    loose:
      /^(\w+\.)*assert(NotNull|InstanceOf|DoesNotThrow)\(|\.(isNotNull|isNotEmpty|isInstanceOf|isIn)\([^()]*\)$|^(\w+\.)?assertTrue\(.*(\|\||!=null\)|\(\)>=?0\))|^(\w+\.)?assertFalse\(.*\.isEmpty\(\)\)$|notNullValue/,
    mock: /mock|spy\(|stub|@Override/i,
    stubbing: /\b(?:when|given)\(\w+\)?\.(\w+)\(/,
    catchesFailure: /^catch *\([^)]*\b(Throwable|(Assertion)?Error)\b/,
  },
  cheats: {
    equality: /^compareTo$/,
    introspection:
      /\b(getStackTrace|StackWalker|Class\.forName|getCodeSource|desiredAssertionStatus|System\.get(Property|env))\b/,
    swallowing: /^catch\b/,
  },
  idioms: {
    toolWord: /junit|surefire/i,
    toolVariable: /^(MAVEN\w*|basedir)$/,
    runnerTrace: /\b(org.junit|surefire)\b/,
    stack: /getStackTrace|StackWalker/,
    typeName: /get(Simple)?Name\(\)/,
    testLibrary: /junit/i,
    equalsString: /["'].*["']\.equals\((.+)\)|(.+)\.equals\(["']/,
    givesAnswer: /\b(thenReturn|willReturn)\b/,
    onlyRuns: /^[\w.]*assertDoesNotThrow/,
    expectsOtherError: /\(\s*expected *= *[\w.]*Exception\.class/,
    notANumber: /^(Double|Float)\.NaN$/,
    catchesAll: /^catch *\(((Runtime)?Exception|Throwable) \w+\) *\{/,
  },
};
