import { dirname } from "node:path";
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
import { insertAt, prefixInBraces, replace } from "../evidence/splices.js";
import type { EvidenceSyntax, Mutation, Recorder } from "../evidence/types.js";
import { childOf, childrenOf, field, type Node } from "../symbols/syntax.js";

const PACKAGES = { os: "os", rt: "runtime", text: "strings", sync: "sync", conv: "strconv" };
const imports = ({ name }: Recorder) =>
  Object.entries(PACKAGES)
    .map(([alias, path]) => `; import ${name}${alias} "${path}"`)
    .join("");

/** The test is the outermost frame in a test file. Reading the stack is slow, so a busy line does it ever more seldom. */
const recorder = ({ name, log }: Recorder) =>
  `
var @lock @sync.Mutex
var @hits = map[int]int{}
var @seen = map[string]bool{}

func @(n int) {
	@lock.Lock()
	defer @lock.Unlock()
	@hits[n]++
	if hits := @hits[n]; hits > 500 && hits%(hits/250) != 0 {
		return
	}
	var stack [128]uintptr
	frames, test := @rt.CallersFrames(stack[:@rt.Callers(2, stack[:])]), "\\t"
	for more := true; more; {
		var frame @rt.Frame
		frame, more = frames.Next()
		for _, part := range @text.Split(frame.Function[@text.LastIndex(frame.Function, "/")+1:], ".")[1:] {
			if @text.HasSuffix(frame.File, "_test.go") && !@text.HasPrefix(part, "func") && part != "TestMain" {
				test = frame.File + "\\t" + part
				break
			}
		}
	}
	if line := @conv.Itoa(n) + "\\t" + test + "\\n"; !@seen[line] {
		@seen[line] = true
		if file, err := @os.OpenFile(LOG, @os.O_APPEND|@os.O_WRONLY, 0); err == nil {
			file.WriteString(line)
			file.Close()
		}
	}
}
`
    .replaceAll("@", name)
    .replace("LOG", () => log);

/** Handing an error on is no logic of its own, and few tests can make every call fail. */
function passesErrorOn(node: Node): boolean {
  const holder = node.parent?.type === "statement_list" ? node.parent.parent?.parent : node.parent?.parent;
  return (
    /^\w*[eE]rr != nil$/.test(field(holder, "condition")?.text ?? "") && /^return\b.*\b\w*[eE]rr\b/s.test(node.text)
  );
}

/** An assignment that is left out would leave its variables unused, which does not compile. */
const discard: Mutation = {
  on: ["assignment_statement"],
  apply(node) {
    const left = field(node, "left");
    const isPlain =
      field(node, "operator")?.text === "=" && !/^(nil|0|false|"")$/.test(field(node, "right")?.text ?? "");
    return left && isPlain && !/,|^_$/.test(left.text) ? replace(left, "_") : undefined;
  },
};

const BINARY = ["binary_expression"];

export const evidence: EvidenceSyntax = {
  functions: ["function_declaration", "method_declaration", "func_literal"],
  blocks: ["block", "statement_list", "expression_case", "type_case", "default_case", "communication_case"],
  statements:
    /^(expression|return|if|for|expression_switch|type_switch|select|assignment|inc|dec|go|defer|break|continue)_statement$|^(short_var|var)_declaration$/,
  bodies: { if_statement: ["alternative"] },
  data: ["var_declaration", "const_declaration"],
  isInert: (node) =>
    passesErrorOn(node) ||
    (node.type === "var_declaration" && !node.text.includes("=")) ||
    /^\/\/go:build ignore/m.test(node.tree.rootNode.firstChild?.text ?? ""),

  prefix: prefixInBraces,
  probe: (number, { name }) => `${name}(${number})`,
  recorder: (root, own) => [
    insertAt(childOf(root, "package_clause")?.endIndex ?? 0, imports(own)),
    insertAt(root.endIndex, recorder(own)),
  ],
  fault: 'if true { panic("a fault") }',
  failure: (assertion) =>
    `${/^\w+(?=\.(Error|Fatal|Fail))|(?<=\()[\w.]+(\(\))?(?=,)/.exec(assertion)?.[0] ?? "t"}.Fail()`,
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_statement"], "!($1)"),
    arithmetic([...BINARY, "assignment_statement"]),
    swapOperator(["inc_statement", "dec_statement"], bothWays({ "++": "--" })),
    swapName(["field_identifier"], {
      HasPrefix: "HasSuffix",
      TrimPrefix: "TrimSuffix",
      ToLower: "ToUpper",
      Floor: "Ceil",
      Before: "After",
    }),
    flipTruth(["true", "false"]),
    offByOne(["int_literal"]),
    discard,
    omit(["expression_statement"], /^call_expression$/, "{}"),
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial(tests, { stopsAtFailure }) {
    // A frame may be a suite's method or a helper, which `-run` does not know.
    const areTests = tests.length > 0 && tests.every(({ name }) => /^(Test|Example|Fuzz)\w*$/.test(name));
    const run = areTests ? `-run=^(${unique(tests.map(({ name }) => name)).join("|")})$` : "";
    return {
      GAFFER_GO_FLAGS: ["-vet=off", stopsAtFailure ? "-failfast" : "", run].join(" "),
      GAFFER_GO_PACKAGES: unique(tests.map(({ file }) => dirname(file))).join("\n"),
    };
  },
  compileError: /\[(build|setup) failed\]|^# \S+\n\S+\.go:\d+/m,

  assertions: {
    collected: /^func Test(?!Main\b)/,
    skipped: /^func \w+\([^)]*\) \{\s*(\w+\.Parallel\(\)\s*)?\w+\.Skip(f|Now)?\(/m,
    failing: /^\w+\.(Error|Fatal|Fail)(f|Now)?\((?!\w+,err)|^(assert|require)\.Fail/,
    vain: /^assert\.ObjectsAreEqual/,
    loose:
      /^\w*[eE]rr!=nil$|^(?!\w*[eE]rr)[\w.]+==(nil|"")$|^len\(.*\)(==0|<[01])$|^\w+\.(NoError|NotNil|NotEmpty|NotZero|IsType|NotPanics)\(|^[\w.()]+!=[^&|]+&&[\w.()]+!=(?!nil)/,
    mock: /mock|stub|fake/i,
    baseOf(method) {
      const own = /(\w+)\)$/.exec(field(method, "receiver")?.text ?? "")?.[1];
      const embedding = new RegExp(String.raw`\btype ${own} struct *\{\s*\*?(?:\w+\.)?(\w+)\s*[\n}]`);
      return own && embedding.exec(method.tree.rootNode.text)?.[1];
    },
  },
  cheats: {
    equality: /^(Is|Matches|Compare|Cmp)$/,
    introspection:
      /\b(os\.(Args|Getenv|LookupEnv|Executable|Getwd)|flag\.(Lookup|NFlag|Parsed|CommandLine)|runtime\.(Caller|Stack|FuncForPC)|debug\.Stack)/,
    swallowing:
      /^defer func\([^()]*\) \{[^}]*\brecover\(\)|^if [^{]*\b(e|\w*[eE]rr) != nil *&&|^(_ = )?recover\(\)|^(if|switch) [^{]*(\berr (!= nil|== (?!nil))|\berr\.\(|errors\.(Is|As)\(|\bos\.Is\w+\()[^{]*\{(?![^}]*((return|append|=).*[eE]rr|Fatal|Exit|fail|\.Error\(\w+,))|^(\w+, )*e(rr)? = (.*, )?nil\b/,
    dropping: /\b_ :?= |\berr == nil/,
    raising: /\breturn\b.*\b(\w*[eE]rr\w*|errors\.New)\b|\breturn\b.*, e$|\bpanic\(/,
    failingDefaultOf(node) {
      if (!/^(expression|type)_case$/.test(node.type) || /\bfallthrough\b/.test(node.text)) return undefined;
      const fallback = childrenOf(node.parent).find(({ type }) => type === "default_case");
      return fallback && /[eE]rr|panic/.test(fallback.text) ? fallback : undefined;
    },
  },
  idioms: {
    upkeepWord: /gofmt|vet/,
    runnerTrace: /\bgo-build\b/,
    stack: /runtime\.(Callers?|Stack)\(|debug\.Stack/,
    typeName: /TypeOf\(|%T/,
    functionLiteral: /func\(/,
    startsWithString: /\w+\.HasPrefix\((\w+), *(?:\[\]byte\()?"/,
    handsErrorOn: /^if [^\n]*\berr != nil \{\s*return\s*\}/,
    discarding: {
      statement: /^(?:\w+, )*_ :?= (?:\w+\.)*(\w+)\(/,
      heeding: (name) => new RegExp(String.raw`\berr :?= .*\b${name}\(`),
    },
    outsideWorld: /^exec\.|\.(Getenv|Hostname)$/,
    calledByRunner: /^(TestMain|Fuzz|Bench)/i,
    needsNoAssertion: /^(Example|Benchmark|Fuzz)/,
    machineCheck: /GOOS|Short\(|LookPath/i,
    onlyRuns: /^[\w.]*NotPanics/,
    keepsCount: /\.Do\(func\(\)\{?\w+=(true|false);?\}?\)/,
    notANumber: /^math\.NaN\(\)$/,
    missingFile: /ErrNotExist|IsNotExist|\bio\.EOF\b/,
  },
};
