import {
  arithmetic,
  bothWays,
  boundary,
  COMPARISONS,
  dropCondition,
  negate,
  omit,
  swapOperator,
} from "../evidence/mutations.js";
import { around, insertAt, replace } from "../evidence/splices.js";
import type { EvidenceSyntax, Mutation, Recorder } from "../evidence/types.js";
import { childrenOf, field, type Node } from "../symbols/syntax.js";

/** On one line, so that no other moves. It opens the log at once, since a test may mock files later. */
const recorder = ({ name, log }: Recorder) =>
  `$${name} = ->(log, outer, seen) { ->(n) { test = ::Thread.current.thread_variable_get(:gaffer_test) ||` +
  ` ::Thread.main.thread_variable_get(:gaffer_test) || outer; (seen[test] ||= {})[n] ||= log.syswrite("#{n}\\t#{test}\\n") } }` +
  `.call(::IO.new(::IO.sysopen(${log.replaceAll("#", "\\#")}, "a"), "a"), ::ENV.to_hash["GAFFER_TEST"], {}); `;

const BLOCKS = ["program", "body_statement", "block_body", "then", "else", "ensure", "begin", "do"];
const MODIFIERS = ["if_modifier", "unless_modifier", "while_modifier", "until_modifier"];
const BINARY = ["binary"];

const DECLARATION =
  /^(require(_relative)?|autoload|private\w*|protected|public|module_function|attr_\w+|include|extend|prepend|alias_method|def_delegators?|warn)(?![\w?!.]| *=)|^VERSION *=|^(nil|self|super)$/;
const ONLY_AS_SCRIPT = /^if (__FILE__ *== *\$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME) *== *__FILE__)/;

const isStatement = (node: Node): boolean =>
  BLOCKS.includes(node.parent?.type ?? "") || field(node.parent, "body")?.id === node.id;

/** It is assigned or returned. The last statement of a body is returned too. */
const isResult = (node: Node): boolean =>
  isStatement(node) || node.parent?.type === "assignment" || node.parent?.parent?.type === "return";

const otherResult = (on: string[], other: (text: string) => string | undefined): Mutation => ({
  on,
  apply(node) {
    const text = isResult(node) ? other(node.text) : undefined;
    return text ? replace(node, text) : undefined;
  },
});

const only = ({ on, apply }: Mutation, applies: (node: Node) => boolean): Mutation => ({
  on,
  apply: (node) => (applies(node) ? apply(node) : undefined),
});

const OPPOSITES = new Map(
  Object.entries(
    bothWays({
      "start_with?": "end_with?",
      "any?": "all?",
      min: "max",
      min_by: "max_by",
      select: "reject",
      floor: "ceil",
      upcase: "downcase",
      lstrip: "rstrip",
      "positive?": "negative?",
    }),
  ),
);

const opposite: Mutation = {
  on: ["call"],
  apply(node) {
    const method = field(node, "method");
    const other = field(node, "receiver") && OPPOSITES.get(method?.text ?? "");
    return method && other ? replace(method, other) : undefined;
  },
};

const returnNil: Mutation = {
  on: ["return"],
  apply(node) {
    const [value] = childrenOf(node);
    return value && !/^(nil|false|self)$|<</.test(value.text) ? replace(value, "nil") : undefined;
  },
};

const appends = (node: Node) => field(node, "operator")?.text === "<<";

export const evidence: EvidenceSyntax = {
  functions: ["method", "singleton_method", "do_block", "block"],
  blocks: BLOCKS,
  statements:
    /^(?!((singleton_)?(method|class)|module|rescue|else|ensure|alias|undef|heredoc_body|uninterpreted|empty_statement|begin_block)$)/,
  // A method's body is a block, unless it follows `=`.
  bodies: Object.fromEntries([...MODIFIERS, "method", "singleton_method"].map((type) => [type, ["body"]])),
  isInert: (node) =>
    DECLARATION.test(node.text) || [node, node.parent?.parent].some((each) => ONLY_AS_SCRIPT.test(each?.text ?? "")),

  prefix: (node, code, { isBare }) =>
    isBare ? around(node, `(${code}; `, ")") : [insertAt(node.startIndex, `${code}; `)],
  probe: (number, { name }) => `$${name}[${number}]`,
  // After the comments, of which the first may be magic.
  recorder: (root, own) => [insertAt(childrenOf(root)[0]?.startIndex ?? 0, recorder(own))],
  fault: '::Kernel.raise("a fault") if true',
  // As with a failed assertion, a plain `rescue` lets it through.
  failure: () => '::Kernel.raise(::Exception, "a fault") if true',
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||", and: "or" })),
    swapOperator(BINARY, { ...COMPARISONS, "===": "!=", "=~": "!~", "!~": "=~" }),
    negate(["if", "unless", "elsif", "if_modifier", "unless_modifier", "conditional"], "!($1)"),
    only(arithmetic([...BINARY, "operator_assignment"]), (node) => !appends(node)),
    opposite,
    otherResult(["true", "false"], (text) => String(text !== "true")),
    otherResult(["integer"], (text) => (/^(0|[1-9]\d{0,2})$/.test(text) ? String(Number(text) + 1) : undefined)),
    only(
      omit(["call", "assignment", "operator_assignment", ...BINARY], /./, "nil"),
      (node) => isStatement(node) && !/<<[~-]?["'A-Z]|\bfreeze$/.test(node.text),
    ),
    returnNil,
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial: (tests) => ({
    GAFFER_RUBY_TESTS:
      tests.map(({ file, name }) => `${file}\t${name.replace(/[\t\n\0]/g, " ")}`).join("\n") || undefined,
  }),
  compileError: /\bSyntaxError\b/,

  assertions: {
    test: /^(it|specify|example|scenario|test)\b/,
    skipped:
      /^x(it|specify|example|scenario)\b|^[^\n]*(, *:(skip|pending)\b|\b(skip|pending): *(true|["']))|^[^\n]*\n\s*(skip|pending)\b(?!.*\b(if|unless)\b)/,
    failing: /^(flunk|raise|fail)|^assert\(?false\b/,
    vain: /^expect\(,?\)$/,
    loose:
      /^(refute_(nil|empty)|assert_(not_nil|kind_of|instance_of|respond_to|nothing_raised))\(|^assert\(@?\w+(,"")?\)$|\.not\.(be_nil|be_empty|raise_error)\(\)$|\)\.(be_truthy\(|be_present\(|raise_error\(\)|(be_an?|be_(a_)?kind_of|be_(an_)?instance_of|respond_to)\([^()]*\)$|be>=?0$)|\.(wont_be_(nil|empty)|must_be_(kind|instance)_of)\(|^assert_includes\(\[.*,.*\],|\)\.or\b|^assert\(.*\|\||^assert_raises\((StandardError|Exception)\)/,
    mock: /mock|stub|double|receive|define_singleton_method/i,
  },
  cheats: {
    equality: /^(==|eql)$/,
    introspection:
      /\b(ENV|ARGV|caller(_locations)?|backtrace|ObjectSpace|(const_)?defined)\b|\$(0|PROGRAM_NAME|LOADED_FEATURES)/,
    swallowing: /^rescue( +(StandardError|Exception))?( *=> *\w+)? *(\n|;|$)|^.* rescue (nil|false)$/,
  },
  idioms: { givesAnswer: /\band_return\b/ },
};
