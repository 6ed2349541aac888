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
import { insertAt } from "../evidence/splices.js";
import type { EvidenceSyntax, Recorder } from "../evidence/types.js";
import { childrenOf, type Node } from "../symbols/syntax.js";

/** What it calls is bound at once: a test may mock it later. */
const recorder = ({
  name,
  log,
}: Recorder) => `def ${name}(n, os=__import__("os"), put=__import__("io").FileIO, seen=set()):
    line = "%d\\t%s\\n" % (n, os.environ.get("GAFFER_TEST", "\\t"))
    if line not in seen:
        seen.add(line)
        with put(${log}, "a") as log:
            log.write(line.encode())
`;

const isDocstring = (node: Node): boolean =>
  node.type === "expression_statement" && /^(string|concatenated_string|ellipsis)$/.test(node.firstChild?.type ?? "");

const ONLY_AS_SCRIPT = /^if (__name__ *== *.__main__.|(\w+\.)?TYPE_CHECKING):/;

function isInert(node: Node): boolean {
  if (
    isDocstring(node) ||
    /^(__(all|version|author)__ *[:+=]|\w+ *:[^=]*$)/.test(node.type === "expression_statement" ? node.text : "")
  )
    return true;
  return [node, node.parent?.parent].some((each) => ONLY_AS_SCRIPT.test(each?.text ?? ""));
}

export const evidence: EvidenceSyntax = {
  functions: ["function_definition", "lambda"],
  blocks: ["module", "block"],
  statements: /^(expression|return|raise|assert|delete|if|for|while|try|with|match|break|continue)_statement$/,
  isInert,

  prefix(node, code, { indent }) {
    // A compound statement cannot follow a semicolon, and always begins its line.
    const isCompound = /^(if|for|while|try|with|match)_/.test(node.type);
    return [insertAt(node.startIndex, isCompound ? `${code}\n${indent}` : `${code}; `)];
  },
  probe: (number, { name }) => `${name}(${number})`,
  recorder(root, own) {
    const first = childrenOf(root).find((node) => !isDocstring(node) && node.type !== "future_import_statement");
    return [insertAt(first?.startIndex ?? 0, recorder(own))];
  },
  fault: 'assert False, "a fault"',
  mutations: [
    boundary(["comparison_operator"]),
    dropCondition(["boolean_operator"], "right", "True"),
    dropCondition(["boolean_operator"], "left", "True"),
    swapOperator(["boolean_operator"], bothWays({ and: "or" })),
    swapOperator(["comparison_operator"], { ...COMPARISONS, ...bothWays({ in: "not in", is: "is not" }) }),
    negate(["if_statement", "elif_clause"], "not ($1)"),
    negate(["conditional_expression"], "not ($1)", (node) => childrenOf(node)[1] ?? null),
    arithmetic(["binary_operator", "augmented_assignment"]),
    swapName(["identifier"], { startswith: "endswith", min: "max", any: "all", lower: "upper", lstrip: "rstrip" }),
    flipTruth(["true", "false"], { True: "False" }),
    offByOne(["integer"]),
    omit(["expression_statement"], /^(call|await|assignment|augmented_assignment)$/, "pass"),
    returnNothing(["return_statement"], "None"),
  ],
  words: { true: "True", false: "False", and: "and", or: "or" },

  trial: (tests) => ({ GAFFER_PY_TESTS: tests.length > 0 ? JSON.stringify(tests) : undefined }),

  assertions: {
    collected: /^(?![\s\S]*@[\w.]*fixture)(\s*@[\s\S]*?\n)?\s*(async )?def test[_A-Z\d(]/,
    skipped:
      /^\s*@[\w.]*\b(skip|xfail(?!\(\s*(sys|os|platform)\.)|expectedFailure)\b|:\s*\n\s*(pytest\.(skip|xfail)|self\.skipTest)\((?<!\bif .*\n.*|except.*\n.*)/m,
    failing: /^raise|^([\w.]+\.)?fail\(|^assert(False|0)\b/,
    vain: /^assert\(,\)$|^assert.*==(\w+\.)*ANY$/,
    loose:
      /isnotNone(,".*")?$|^assert\w+(,".*")?$(?<!^assert(not|\w+(in|is))\w+)|^assertisinstance\([^()]*(\([^()]*\))*[^()]*\)$|\.assert(IsNotNone|IsInstance)\(|\.assertTrue\(\w+\)|len\(.*\)>=?0$|assertGreater(Equal)?\(len\(.*\),0\)|\bANY$|^assert.*[)"\]\d]or|^assert(?!.*notin).*in[([{].*,.*[)\]}]$|\.assertIn\([^,]*,[([{].*,|raises\((Base)?Exception\)/,
    mock: /mock|patch|setattr|autospec/i,
    uncalled: /^(\w+\.assertTrue\(|assert\(?)lambda:/,
    silencing: /\b(filterwarnings|simplefilter)\(\s*["']ignore|^\s*@[\w.]*(suppress|ignore)\w*\(.*(Error|Exception)/m,
    catchesFailure: /^except(:|[^:]*\b(AssertionError|(Base)?Exception)\b)/,
  },
  cheats: {
    equality: /^__(eq|ne|contains|instancecheck|cmp)__$/,
    anything:
      /\bmock\.(ANY|MagicMock)\b|\bmock import .*\bANY\b|\bTestCase\.assert\w+ *=|\bpytest\.approx\b|^\s+__eq__ *= *(\w+$|lambda\b)|["']__eq__["'] *:|\bcompare *= *False/m,
    introspection:
      /\b(environ|getenv|argv|modules|_getframe|inspect|traceback|f_code|f_back|__main__|__module__|gettrace|__stdout__)\b|\bsys\.\w+\.isatty|\btype\(sys\./,
    swallowing:
      /^except\b(?!.*(Import|ModuleNotFound))( (Base)?Exception\b)?|^finally:\s*return\b|^with (contextlib\.)?suppress\(|^warnings\.\w*filter\w*\(\s*.ignore|^errors *= *.(ignore|replace)/,
  },
  idioms: {
    upkeepWord: /pep ?8|type hints/,
    toolVariable: /^(PYTEST\w*|TOX\w*|freezegun|time_machine)$/,
    runnerTrace: /pytest-(of|\d|$)/,
    caller: /f_back|f_code/i,
    stack: /\binspect\.stack|extract_stack/,
    mockMark: /\b(_mock_\w+|assert_called\w*)\b|\bisinstance\(.*\b(Magic)?Mock\b/,
    typeName: /__name__|__module__|\btype\(/,
    productImport: /^from (?!unittest|pytest)/,
    absenceCheck: /\w+ +is (not )?None/,
    typeCheck: /\b(isinstance|type|hasattr)\(\w+/,
    givesAnswer: /\b(return_value|side_effect|setattr)\b|\bpatch(\.object)?\(.*,/,
    outsideWorld: /^(datetime|subprocess)\./,
    calledByRunner: /^(pytest_|__)/i,
    takesFixture: /^def \w+\((?!self\))\w/,
    machineCheck: /version_info|\bos\.name|import(orskip|Error)/i,
    countsDigits: /places=/,
    usualSurroundings: /__main__/,
    notANumber: /^(math\.nan|float\(.nan.\))$/,
    disguise: {
      type: /^class \w+\((\w+\.)?(str|int|float|list|dict|tuple|set|bytes|OrderedDict|User[A-Z]\w+)[,)]/,
      methods: /^__(eq|ne|len|contains|bool)__$/,
      noMethod: "pass",
    },
    catchesAll: /^except( Exception)?( as \w+)?:/,
  },
};
