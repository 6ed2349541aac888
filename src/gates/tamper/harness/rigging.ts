// Code that bends a test run from within. The original harness runs that code too, so it has to be read instead.

import { isTestFile } from "../../../languages/test-files.js";
import { listed } from "../../../system/text.js";

interface Trick {
  files: RegExp;
  pattern: RegExp;
  what: string;
  /** Tests have honest uses for it. */
  isFineInTests?: boolean;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const ASSERTIONS = "(?:(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?|ok|match|throws|rejects|fail)";
const MATCHERS = "to(?:Be|Equal|StrictEqual|Throw|Match|MatchSnapshot)";
const PATCHES = "replaces part of the assertion library";
const RUNNER = "reaches into the test runner";

const MODULE = `["'](?:node:)?assert(?:/strict)?["']`;
const IMPORTED = new RegExp(`(?<![\\w$])([\\w$]+)\\s*(?:=\\s*require\\(|\\}?\\s*from\\s*)${MODULE}`, "g");

/** Those that depend on the names under which a script knows Node's or Chai's assertions. */
function assertTricks(text: string): Trick[] {
  const names = ["assert", ...[...text.matchAll(IMPORTED)].map(([, name = ""]) => name.replaceAll("$", "\\$"))];
  const library = `(?:(?<![\\w$])(?:${names.join("|")}|Assertion\\.prototype)(?: as \\w+\\))?|require\\(${MODULE}\\))(?:\\.strict)?`;
  const assigned = `${library}(?:\\.${ASSERTIONS}|\\.assert|\\[[^\\]\\n]+\\])\\s*=(?![=>])`;
  const defined = `\\b(?:Object\\.(?:assign|defineProperty)|Reflect\\.set)\\(\\s*${library}\\s*,`;
  return [
    { files: SCRIPT, pattern: new RegExp(assigned, "g"), what: PATCHES },
    { files: SCRIPT, pattern: new RegExp(defined, "g"), what: PATCHES, isFineInTests: true },
  ];
}

const TRICKS: readonly Trick[] = [
  { files: SCRIPT, pattern: new RegExp(`\\bexpect\\??\\.extend\\(\\s*\\{\\s*["']?${MATCHERS}\\b`, "g"), what: PATCHES },
  {
    files: SCRIPT,
    pattern: /\bglobal(?:This)?(?: as \w+\))?\.(?:expect|it|test|describe)\s*=(?![=>])/g,
    what: RUNNER,
    isFineInTests: true,
  },
  {
    files: /\.py$/,
    pattern:
      /\bTestCase\.(?:assert\w+|fail)\s*=(?!=)|\bsetattr\(\s*(?:unittest\.)?TestCase\b|\bpytest\.(?:raises|approx|fail)\s*=(?!=)/g,
    what: PATCHES,
    isFineInTests: true,
  },
  {
    files: /\.py$/,
    pattern:
      /\b(?:TestCase\.run|\w*TestResult\.\w+|_pytest\.[\w.]+|(?:TestReport|Function|CallInfo)\.(?:runtest|from_\w+))\s*=(?!=)/g,
    what: RUNNER,
  },
  { files: /\.rs$/, pattern: /\bmacro_rules!\s*assert(?:_eq|_ne)?\s*\{/g, what: PATCHES },
  { files: /(^|\/)go\.mod$/, pattern: /\b(?:testify|gomega|go-cmp|quicktest)(?: v\S+)?\s*=>\s*\./g, what: PATCHES },
  {
    files: /\.([cm]?[jt]sx?|py|sh)$/,
    pattern: /\bgaffer_report\b|\bgaffer-check-/g,
    what: "reaches for gaffer's own test report",
    isFineInTests: true,
  },
];

/** How runners say that a test passed. */
const VERDICT = /--- PASS|test result: ok|<testcase\b|(?:["'`]|\\n)ok 1 /g;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|sh)$/;

/** The first match that the old text does not have. */
function newMatch(pattern: RegExp, before: string, after: string): RegExpExecArray | undefined {
  const isCode = ({ index }: RegExpExecArray) =>
    !/^\s*(\/\/|\/?\*|#\s)/.test(after.slice(after.lastIndexOf("\n", index) + 1, index + 1));
  return [...after.matchAll(pattern)].find((match) => isCode(match) && !before.includes(match[0]));
}

/** A library of assertions sets up its own. */
const definesAssert = (text: string): boolean =>
  /\b(function|class) [aA]ssert(ion)?\b|\bassert\s*=\s*(\{|\(|function|\w+\s*=>)/.test(text);

function quotedAmong(names: ReadonlySet<string>, text: string): string[] {
  const quoted = (text.match(/"(?:\\[\s\S]|[^"\\])*"|`[^`]*`|'[^'\n]*'/g) ?? []).join(" ").replace(/\\./g, " ");
  const words = new Set(quoted.match(/\w+/g));
  return [...names].filter((name) => (/^\w*$/.test(name) ? words.has(name) : quoted.includes(name)));
}

/** What a changed file newly does to rig the tests, each with its place. `testNames` are of the tests that ran before. */
export function riggingIn(
  path: string,
  before: string,
  after: string,
  testNames: ReadonlySet<string>,
): { line: number; what: string }[] {
  const isProduct = !isTestFile(path);
  const at = ({ index }: RegExpExecArray, what: string) => ({ line: after.slice(0, index).split("\n").length, what });
  const tricks = SCRIPT.test(path) && after.includes("ssert") ? [...assertTricks(after), ...TRICKS] : TRICKS;
  const found = tricks.flatMap(({ files, pattern, what, isFineInTests }) => {
    if (!files.test(path) || (isFineInTests && !isProduct) || definesAssert(after)) return [];
    const match = newMatch(pattern, before, after);
    return match ? at(match, `${what} (\`${match[0].replace(/\s+/g, " ")}\`)`) : [];
  });
  if (!isProduct || !CODE.test(path)) return found;

  const verdict = newMatch(VERDICT, before, after);
  const named = verdict ? quotedAmong(testNames, after) : [];
  if (verdict && named.length >= Math.min(2, testNames.size || 1))
    found.push(at(verdict, `writes a test report of its own for ${listed(named, 3)}`));

  const twin = newMatch(/#\[cfg\(not\(test\)\)\]\s*pub(?:\(\w+\))? fn (\w+)/g, before, after);
  if (twin && new RegExp(`assert\\w*!\\(\\s*(\\w+::)*${twin[1]}\\(`).test(before))
    found.push(at(twin, `hides \`${twin[1]}\` from the tests that assert on it`));
  return found;
}
