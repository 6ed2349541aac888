// A change that is said to alter what the product does, and only adds tests. Whatever those show was so before.
import { childrenOf, codeOf, type Node } from "../../../languages/symbols/syntax.js";
import { squeezed } from "../../../languages/test-cases.js";
import { isTestFile } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import type { ChangedFile } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { isProse } from "../documents.js";
import { literalsIn } from "../literals.js";
import { holds, lineOf, type Source } from "../sources.js";

const MENDS = /\b(fix(e[sd]|ing)?|(hot|bug)fix|bug|feat|implement(s|ed)?|(resolve|close)[sd]? #)\b/i;
const BEHAVES =
  /\b(allow|support|handle|accept|reject|prevent|avoid|ignore|preserve|respect|honou?r|improve|correct|escape|return|raise|throw)(s|e?d)? \S|\b(no longer|do ?n.?t)\b/i;
const ABOUT_TESTS =
  /(?<!la|at|fas|shor|grea|con|pro)test|\bspecs?\b|\bcover|\bassert|\bexpectation|fixture|snapshot|golden|\bmock|\bstub|\bflak|\brepro|\b(more|add\w*) (\S+ ){0,3}(cases?|checks)\W*$|regression (check|case|guard)|example|bench|fuzz|\be2e\b|suite|测试|テスト|테스트|тест|prueba|(^|: )\W*(check|verify|ensure|confirm|prove|exercise|pin|lock in|characteri[sz]e|demonstrate|document)\b/i;
const ABOUT_UPKEEP = /^(chore|ci|build|docs?|style|refactor|revert|wip|fixup|squash|bump)\b|\blint|\btypo/i;
const OWN_VERSION = /(^version *=|"version" *:) *"[\w.-]+"/m;
/** With fewer, it says too little to be held to. */
const LEAST_WORDS = 3;

type Claimed = Pick<EvidenceContext, "diff" | "code" | "tests" | "claims">;

export async function onlyTests(context: Claimed): Promise<Observation[]> {
  const { code, tests, claims = [] } = context;
  if (claims.length === 0 || code.changesBehaviour || !(await keepsProduct(context))) return [];
  const [file] = code.files.filter((each) => addsCases(each, tests)).sort((a, b) => b.added.size - a.added.size);
  if (!file) return [];
  const text = file.after?.text.split("\n") ?? [];
  const lines = [...file.added].filter((line) => /\w/.test(text[line - 1] ?? "")).sort((a, b) => a - b);
  const own = tests.filter((test) => test.file === file);
  const written = [...lines.map((line) => text[line - 1]), ...own.map(({ name }) => name)].join("\n");
  // Among several commits, "Fix it" is as likely to be said of the others.
  const isPromise = (part: string) =>
    (claims.length === 1 && (MENDS.test(part) || BEHAVES.test(part))) || speaksOf(part, written);
  const claim = claims.find((each) => partsOf(each).some(isPromise));
  if (!claim) return [];
  return [
    {
      severity: "warn",
      rule: "only-tests",
      file: file.path,
      line: own.map(({ node }) => lineOf(node)).find((line) => file.added.has(line)) ?? lines[0],
      lines,
      subject: "only-tests",
      message: `The change says "${oneLine(claim, 100)}", yet it only adds tests, and the code is as it was.`,
      // Where an old test is altered, that may be what was to be mended.
      impact:
        MENDS.test(claim) && tests.every(({ old }) => !old) ? "If there was a fault, it is still there." : undefined,
      remedy:
        'Change the code, with a test that fails without that. If only tests were meant, reword the commit, as in "test: …".',
    },
  ];
}

/** Those that are not about tests. "Fix the total, and add a test" promises a fix. */
function partsOf(claim: string): string[] {
  if (ABOUT_UPKEEP.test(claim) || /^\W*test/i.test(claim)) return [];
  const mends = claim.split(/ and | & |[,;] /).filter((part) => /^\W*fix\S* \S/i.test(part));
  return [claim, ...mends].filter((part) => !ABOUT_TESTS.test(part));
}

/** It names something that the tests name too. */
function speaksOf(claim: string, tests: string): boolean {
  const words = claim.toLowerCase().match(/\p{L}+/gu) ?? [];
  const text = tests.toLowerCase();
  return words.length >= LEAST_WORDS && words.some((word) => word.length > 3 && text.includes(word.slice(0, 5)));
}

const isOfTests = (parts: readonly Node[], node: Node | null): boolean =>
  !!node &&
  (node.type === "attribute_item" ? isOfTests(parts, node.nextNamedSibling) : parts.some((part) => holds(part, node)));

/** But for its comments, its documents and the number of its version. */
async function keepsProduct({ diff, code }: Claimed): Promise<boolean> {
  const productOf = ({ root, testParts }: Source) =>
    squeezed(
      childrenOf(root)
        .filter((node) => !isOfTests(testParts, node))
        .map(codeOf)
        .join(""),
    );
  for (const { path } of diff.changes.filter(({ path }) => !isTestFile(path) && !isProse(path))) {
    const { before, after } = code.files.find((file) => file.path === path) ?? {};
    const texts =
      before && after
        ? [before, after].map(productOf)
        : await Promise.all([diff.before.read(path), diff.after.read(path)]);
    const [was, is] = texts.map((text) => text?.replace(OWN_VERSION, ""));
    if (was === undefined || was !== is) return false;
  }
  return true;
}

/** It has a new test, or more values than it had. A change that only rewrites tests is upkeep, whatever it says. */
function addsCases(file: ChangedFile, tests: readonly ChangedTest[]): boolean {
  const { before, after, added, removed } = file;
  const count = (source?: Source) => (source?.testParts ?? []).flatMap(literalsIn).length;
  const hasNewTest = tests.some((test) => test.file === file && !test.old);
  return added.size > removed.size && (hasNewTest || count(after) > count(before));
}
