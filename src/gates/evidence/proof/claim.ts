// A change that is said to alter what the product does, and only adds tests. Whatever those show was so before.
import { squeezed } from "../../../languages/test-cases.js";
import { isTestFile } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import type { ChangedFile } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { isProse } from "../documents.js";
import { literalsIn } from "../literals.js";
import { withTestsOf } from "../old-code.js";
import { lineOf, type Source } from "../sources.js";

const MENDS = /\b(fix(e[sd]|ing)?|(hot|bug)fix|bug|feat|implement(s|ed)?|(resolve|close)[sd]? #)\b/i;
const BEHAVES =
  /\b(allow|support|handle|accept|reject|prevent|avoid|ignore|preserve|respect|honou?r|improve|correct|escape|return|raise|throw)(s|e?d)? \S|\b(no longer|do ?n.?t)\b/i;
const ABOUT_TESTS =
  /(?<!la|at|fas|shor|grea)test|\bspecs?\b|\bcover|\bassert|\bexpectation|fixture|snapshot|golden|\bmock|\bstub|\bflak|\brepro|\b(more|add\w*) (\w+ )?cases\b|example|bench|fuzz|\be2e\b|suite|测试|テスト|테스트|тест|prueba|^\W*(check|verify|ensure|confirm|prove|exercise|pin|demonstrate|document)\b/i;
const ABOUT_UPKEEP = /^(chore|ci|build|docs?|style|refactor|revert|merge|wip|fixup|squash|bump|release)\b|\blint/i;
/** With fewer, it says too little to be held to. */
const LEAST_WORDS = 3;

type Claimed = Pick<EvidenceContext, "diff" | "code" | "tests">;

/** Each claim is one line: a commit's subject, or the start of a goal. */
export function onlyTests({ diff, code, tests }: Claimed, claims: readonly string[] = []): Observation[] {
  const isAside = (path: string) =>
    isTestFile(path) || isProse(path) || code.files.some((file) => file.path === path && keepsProduct(file));
  if (claims.length === 0 || !diff.changes.every(({ path }) => isAside(path))) return [];
  const [file] = code.files.filter((each) => addsCases(each, tests)).sort((a, b) => b.added.size - a.added.size);
  if (!file) return [];
  const text = file.after?.text.split("\n") ?? [];
  const lines = [...file.added].filter((line) => /\w/.test(text[line - 1] ?? "")).sort((a, b) => a - b);
  const own = tests.filter((test) => test.file === file);
  const written = [...lines.map((line) => text[line - 1]), ...own.map(({ name }) => name)].join("\n");
  // Beside a commit that adds tests, "Fix it" is as likely to be said of those.
  const mayBeOfTests = claims.length > 1 && claims.some((each) => ABOUT_TESTS.test(each));
  const isPromise = (part: string) =>
    (!mayBeOfTests && (MENDS.test(part) || BEHAVES.test(part))) || speaksOf(part, written);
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
      message: `The change says "${oneLine(claim, 100)}", yet only tests change, and they pass on the code as it was.`,
      // Where an old test is altered, that may be what was to be mended.
      impact:
        MENDS.test(claim) && tests.every(({ old }) => !old) ? "If there was a fault, it is still there." : undefined,
      remedy: "Write a test that fails on the old code, and change the code. If only tests were meant, say so.",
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

const keepsProduct = ({ before, after }: ChangedFile): boolean =>
  !!before && !!after && squeezed(withTestsOf(before, after)) === squeezed(withTestsOf(after, after));

/** It has a new test, or more values than it had. A change that only rewrites tests is upkeep, whatever it says. */
function addsCases(file: ChangedFile, tests: readonly ChangedTest[]): boolean {
  const { before, after, added, removed } = file;
  const count = (source?: Source) => (source?.testParts ?? []).flatMap(literalsIn).length;
  const hasNewTest = tests.some((test) => test.file === file && !test.old);
  return added.size > removed.size && (hasNewTest || count(after) > count(before));
}
