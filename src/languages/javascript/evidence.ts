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
import { around, insertAt, prefixInBraces } from "../evidence/splices.js";
import type { EvidenceSyntax, Recorder } from "../evidence/types.js";
import { descendants, field } from "../symbols/syntax.js";

/** On one line, so that one comment silences the type checker. It imports nothing: a test may have mocked `fs`. */
const recorder = ({ name, log }: Recorder) =>
  `\n// @ts-ignore\nfunction ${name}(n) { try { var g = globalThis, p = g.process, v = g.__vitest_worker__,` +
  ` j = g[Symbol.for("$$jest-matchers-object")], f = v && v.filepath || j && j.state && j.state.testPath,` +
  ` k = n + "\\t" + (f || p.env.GAFFER_TEST || "") + "\\t\\n", s = ${name}["seen"] || (${name}["seen"] = {});` +
  ` if (!s[k]) { s[k] = 1; p.getBuiltinModule("fs").appendFileSync(${log}, k); } } catch (e) {} }\n`;

const BINARY = ["binary_expression"];

export const evidence: EvidenceSyntax = {
  functions: [
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "generator_function",
    "arrow_function",
    "method_definition",
  ],
  blocks: ["program", "statement_block", "switch_case", "switch_default"],
  statements:
    /^(expression|return|throw|if|for|for_in|while|do|switch|try|break|continue|export)_statement$|^(lexical|variable)_declaration$/,
  bodies: {
    if_statement: ["consequence"],
    else_clause: [""],
    for_statement: ["body"],
    for_in_statement: ["body"],
    while_statement: ["body"],
    arrow_function: ["body"],
  },
  data: ["field_definition", "public_field_definition"],
  isInert: (node) =>
    node.type === "export_statement"
      ? !/^(lexical|variable)_/.test(field(node, "declaration")?.type ?? "")
      : /^(["']use \w+["'];?$|super\(|(const|let|var) [^=]*(= require\([^()]*\)[\w.]*)?;?$|(module\.)?exports[\w.]* = [\w\s,{}]+;?$)/.test(
          node.text,
        ) || /^(ambient_declaration|internal_module|module)$/.test(node.parent?.parent?.type ?? ""),
  testParts: (root) =>
    descendants(root, "if_statement").filter((node) => field(node, "condition")?.text === "(import.meta.vitest)"),

  prefix: (node, code, placement) =>
    node.parent?.type === "arrow_function" ? around(node, `(${code}, `, ")") : prefixInBraces(node, code, placement),
  probe: (number, { name }) => `${name}(${number})`,
  recorder: (root, own) => [insertAt(root.endIndex, recorder(own))],
  fault: 'JSON.parse("a fault")',
  // An assertion's own kind of error, in a form that type checkers let through.
  failure: () => `eval('process.getBuiltinModule("assert").fail()')`,
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_statement", "ternary_expression"], "!($1)"),
    arithmetic([...BINARY, "augmented_assignment_expression"]),
    swapOperator(["update_expression"], bothWays({ "++": "--" })),
    swapName(["property_identifier"], {
      startsWith: "endsWith",
      min: "max",
      some: "every",
      floor: "ceil",
      toLowerCase: "toUpperCase",
      trimStart: "trimEnd",
      padStart: "padEnd",
    }),
    flipTruth(["true", "false"]),
    offByOne(["number"]),
    omit(["expression_statement"], /^(call|await|assignment|augmented_assignment)_expression$/, ";"),
    returnNothing(["return_statement"], "undefined"),
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial: (tests) => ({
    GAFFER_JS_FILES: tests.length > 0 ? JSON.stringify([...new Set(tests.map(({ file }) => file))]) : undefined,
  }),
  compileError: /\bTS\d{4}\b|TSError/,

  assertions: {
    test: /^(\w+\.)?(it|test|specify)\b(?!\.(skip|todo|describe))/,
    skipped:
      /^(x(it|test)\b|\w+\.(skip|todo|fails|failing)\(|[^=]*\{ *(skip|todo): *(true|["'`]))|^[^{]*\{\s*(this|t)\.(skip|todo)\(/,
    failing: /^(\w+\.)?fail\(|^assert(\.ok)?\(false[,)]/,
    vain: /^console\.assert|^expect\.(assertions|hasAssertions)|^expect\(,?\)(\.(to|be|deep|not|an?|have))*(\.(to[A-Z]\w*|equals?|eql|include|contain|match|instance[oO]f|throw|property|length\w*))?$/,
    loose:
      /\.(toBeDefined|toBeInstanceOf|toBeTypeOf|not\.toBe(Null|Undefined))\(|^expect\([\w.]+\)\.toBeTruthy|\(typeof|!==?(undefined|null)\)|\.(toBeGreaterThan(OrEqual)?|above|least)\(0\)|\.length>=?0\)|^(assert|assert\.ok|t\.truthy|t\.ok)\(\w+(,".*")?\)$|\.to\.(exist|be\.(ok|an?\())|not(Strict)?Equal\([^,]*,(undefined|null)\)|expect\.any(thing)?\(\w*\)\)$|\|\||\(\[.*\]\)\.toContain\(|\(\[.*\]\.includes\(|toBeOneOf|\.oneOf\(/,
    mock: /mock|stub|spyOn|\.fn\(|sinon|\btd\.|\bdefineProperty\b|\bReflect\.set\b/i,
    uncalled: /^(assert(\.ok)?|\w+\.(ok|truthy))\((async)?(\(\w*\)=>|function\()/,
    silencing:
      /\.catch\((\(\w*\) *=>|\w+ *=>|function *\(\w*\)) *(\{\s*\}|undefined|null|void 0)\)|^\s*await Promise\.allSettled\(/m,
    catchesFailure: /^catch\b/,
  },
  cheats: {
    equality: /^(asymmetricMatch|compare)$/,
    anything:
      /\b(equals?|eql|toBe|toEqual): *\(\w*\) *=> *true\b|\bnew (String|Number|Boolean)\(|\bexpect\.any(thing)?\(|\baddEqualityTesters\(|jest\.asymmetricMatcher|\basymmetricMatch\b(?!\()|\bnew Proxy\(|\bObject\.is *=[^=]|\boverwrite(Method|Property)\(|((require|import)\(|from )["'](chai|expect|should|vitest|@jest\/globals)["']|\bassert\.\w+ *=[^=]|\bSymbol\.(hasInstance|toPrimitive)\b|\bvalueOf *[=:][^=]|\{ *valueOf\(|\.(equals?|eql|(deep|strict)\w*Equal) *=[^=]|(?<!prototype)\.toString *=[^=]|defineProperty\(.*["']should["']|\b(Array|String|Object|RegExp)\.prototype\.\w+ *=[^=]/,
    introspection:
      /\b(env|argv|execArgv|mainModule|global|globalThis|captureStackTrace)\b|\bprocess\.(\w+\.isTTY|listenerCount)|(\.prototype|["'])\.should\b|\bin Object\.prototype|\bError\((\)|.*\.stack\b)|typeof (describe|it|test|suite|expect|jest|vi|before(Each|All)?)\b|require\.(main|cache)|module\.parent/,
    swallowing:
      /^catch\b|^[^\n]*\.catch\(|^finally *\{\s*return\b|^[\w.]+\.(on|once)\(.(error|uncaughtException|unhandledRejection)., *(\(\w*\) *=> *\{\s*\}|noop|function *\(\w*\) *\{\s*\})/,
  },
  idioms: {
    toolWord: /jest|mocha|jasmine|\bava\b|^(describe|it|expect|vi)$/i,
    runnerName:
      /\b[A-Z_]*(JEST|MOCHA)[A-Z_]*\b|\b(global(This)?( as any\))?\??\.|typeof )_*((describe|it|test|suite|specify|expect|vi|(before|after)(Each|All)?)\b|jest|vitest|jasmine|mocha)/,
    toolVariable: /^npm_(lifecycle|command|package)\w*$/,
    unquotedVariable: /(?<=\benv\.)\w+/,
    runnerTrace: /\bnode_modules\W+(mocha|jest|vitest)\b/,
    caller: /Error\(\)/i,
    mockMark: /\b(_isMockFunction|isSinonProxy)\b/,
    typeName: /constructor\.name/,
    testLibrary: /chai|mocha|jest/i,
    absenceCheck: /\w+ +[!=]==? *undefined/,
    typeCheck: /typeof \w+/,
    givesAnswer: /\b(mock(Return|Resolved|Impl)\w*|returns|resolves|callsFake|fn)\b|\bmock\.method\(/,
    outsideWorld: /^Date\./,
    onlyRuns: /^[\w.]*(doesNotThrow|doesNotReject|notThrows)|\.not\.to\.?[tT]hrow/,
    countsDigits: /toBeCloseTo/,
    usualSurroundings: /\bNODE_ENV\b|typeof (window|self|global\w*|process|document)\b(?!\.)/,
    keepsCount: /=>\(\)=>(\w+\+\+|\+\+\w+)/,
    notANumber: /^(Number\.)?NaN$/,
    catchesAll: /^catch *(\(\w+\))? *\{/,
  },
};
