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
import { prefixInBraces } from "../evidence/splices.js";
import type { EvidenceSyntax } from "../evidence/types.js";
import { descendants, type Node, nameOf } from "../symbols/syntax.js";
import { attributesOf, isTestOnly } from "./symbols/outline.js";

/** It brings `std` itself, for crates that go without. Each test has a thread of its own, which bears its name. */
const probe: EvidenceSyntax["probe"] = (number, { log }) =>
  "{ #[allow(warnings)] { extern crate std as s; use s::io::Write as _;" +
  " s::thread_local!(static SEEN: s::cell::Cell<bool> = s::cell::Cell::new(false));" +
  " if !SEEN.try_with(|seen| seen.replace(true)).unwrap_or(true) {" +
  ` let line = s::format!("${number}\\t\\t{}\\n", s::thread::current().name().filter(|name| *name != "main").unwrap_or(""));` +
  ` let _ = s::fs::OpenOptions::new().append(true).open(${log}).and_then(|mut log| log.write_all(line.as_bytes())); } } }`;

/** What the compiler works out cannot write to a log. */
function isConstant(node: Node): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (/^(const_item|static_item|const_block|array_type|enum_item)$/.test(outer.type)) return true;
    if (outer.type === "function_item") return /^[^(]*(\([^)]*\))?[^(]*\bconst\b[^(<]*\bfn\b/.test(outer.text);
  }
  return false;
}

const BINARY = ["binary_expression"];

export const evidence: EvidenceSyntax = {
  functions: ["function_item", "closure_expression"],
  blocks: ["block"],
  statements: /^(?!.*(_item|use_declaration|extern_crate_declaration|macro_definition|empty_statement|label)$)/,
  bodies: { else_clause: [""], match_arm: ["value"] },
  data: ["const_item", "static_item"],
  // Code in front of a statement would take its attributes.
  isInert: (node) =>
    node.previousNamedSibling?.type === "attribute_item" || isConstant(node) || /^(unreachable!|\(\)$)/.test(node.text),
  testParts: (root) =>
    descendants(root, "mod_item", "function_item").filter((item) =>
      item.type === "mod_item" ? isTestOnly(item) : /#\[(\w+::)*test\b/.test(attributesOf(item)),
    ),

  prefix: prefixInBraces,
  probe,
  fault: 'if true { panic!("a fault") }',
  mutations: [
    boundary(BINARY),
    dropCondition(BINARY, "right"),
    dropCondition(BINARY, "left"),
    swapOperator(BINARY, bothWays({ "&&": "||" })),
    swapOperator(BINARY, COMPARISONS),
    negate(["if_expression"], "!($1)"),
    arithmetic([...BINARY, "compound_assignment_expr"]),
    swapName(["field_identifier"], {
      starts_with: "ends_with",
      min: "max",
      any: "all",
      is_some: "is_none",
      is_ok: "is_err",
      trim_start: "trim_end",
    }),
    flipTruth(["boolean_literal"]),
    offByOne(["integer_literal"]),
    omit(["expression_statement"], /^(call|try|assignment)_expression$|^compound_assignment_expr$/, "();"),
  ],
  words: { true: "true", false: "false", and: "&&", or: "||" },

  trial: (tests) => ({
    RUST_BACKTRACE: "0",
    GAFFER_CARGO_TESTS: tests.every(({ name }) => /^[\w:]+$/.test(name))
      ? unique(tests.map(({ name }) => name)).join(" ")
      : "",
  }),
  compileError: /^error: could not compile /m,

  assertions: {
    collected: /^\s*#\[(\w+::)*test\b/m,
    skipped: /^\s*#\[ignore\b/m,
    expectsFailure: /#\[should_panic/,
    failing: /^(panic|unreachable)!|^assert!\(false/,
    loose:
      /^(?!\w*assert).*(\.unwrap\(\)|\?)$|^assert!\((![\w.()]*\.is_empty\(\)|\w+\.is_(ok|some)\(\)|.*\.len\(\)>0|.*\|\|.*)[,)]/,
    mock: /mock|stub|fake/i,
    silencing: /\bcatch_unwind\(.*\)(\.ok\(\))?;|let _ = .*catch_unwind/,
    macros: (root) =>
      descendants(root, "macro_definition")
        .filter(({ text }) => /\b(assert\w*|panic)!/.test(text))
        .map(nameOf),
  },
  cheats: {
    equality: /^(eq|ne|cmp|partial_cmp)$/,
    introspection:
      /\b(env::(var|args|current_exe)|thread::current|Backtrace|(option_)?env!|cfg!\((debug_assertions|(any|all)\(.*\btest\b)|Location::caller)/,
    swallowing:
      /^\|e(rr)?\| match [^;]*=> *Ok\(|^[^\n]*(\bcatch_unwind\b|\.or(_else)?\((\|\w+\| )?Ok\b|\bOk\((\w+|[^\n]*\w\([^\n]*\))\.unwrap_or)|^(if [^{]*(\.is_err\(\)|\blet Err\()[^{]*\{|(Some\()?Err\(([^\n]*\bif\b|[^=]*=> *(\{\s*)?(Ok\([\w:]*(\(\))?\)|None|continue|break|\})))(?![\s\S]*(\bErr\(|\?|print|error!))/,
    dropping: /\b(unwrap_or\w*|or_else)\b|\.ok\(\)|\blet _ =|\bErr\(_|\blet (Ok|Some)\(|^match\b|\.is_(err|ok)\(\)/,
    raising: /\bErr\((?!_)|\b(panic|bail)!|\)\?|\.(unwrap|expect)\(/,
  },
  idioms: {
    upkeepWord: /(rust|cargo )fmt|clippy/,
    toolWord: /\bdeps\b/i,
    toolVariable: /^(CARGO(_\w+)?|debug_assertions)$/,
    unquotedVariable: /\bdebug_assertions\b/,
    stack: /Backtrace::/,
    discarding: {
      statement: /^let _ :?= (?:\w+\.)*(\w+)\(/,
      heeding: (name) => new RegExp(String.raw`\b${name}\(.*\)\?`),
    },
    keepsCount: /\.(set|replace)\(\w+\.get\(\)\+1\)|\.call_once\(\|\|\{?\w+=(true|false);?\}?\)/,
    notANumber: /^f(32|64)::NAN$/,
  },
};
