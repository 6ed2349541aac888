// A change that is said to alter what the product does, and only touches tests. Whatever those show was so before.
import { codeOf } from "../../../languages/symbols/syntax.js";
import { alternatives } from "../../../languages/table.js";
import { oneLine } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import type { ChangedFile } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { literalsIn } from "../literals.js";
import { lineOf, type Source } from "../sources.js";
import { keepsProduct } from "./same-product.js";

const MENDS = /\b(fix(e[sd]|ing)?|(hot|bug)fix|bug|feat|implement(s|ed)?|(resolve|close)[sd]? #)\b/i;
const BEHAVES =
  /\b(allow|support|handle|accept|reject|prevent|avoid|ignore|preserve|respect|honou?r|improve|correct|escape|return|raise|throw)(s|e?d)? \S|\b(no longer|do ?n.?t)\b/i;
const ABOUT_TESTS =
  /(?<!la|at|fas|shor|grea|con|pro)test|\bspecs?\b|coverage|(^\W*|(:|\bto|\band) )cover|\bassert|\bexpectation|fixture|snapshot|golden|\bmock|\bstub|\bflak|\brepro|\b(more|add\w*) (\S+ ){0,3}(cases?\b|checks\W*$)|regression (check|case|guard)|example|bench|fuzz|\be2e\b|suite|测试|テスト|테스트|тест|prueba|(^|: )\W*((check|ensure) that|check the|verify|confirm|prove|exercise|pin|lock in|characteri[sz]e|demonstrate|document)\b/i;
const UPKEEP_WORD = alternatives(({ evidence }) => evidence?.idioms?.upkeepWord, /CI|travis|appveyor|review|fix style/);
const ABOUT_UPKEEP = new RegExp(
  String.raw`^\W*(chore|ci|build|docs?|style|refactor|revert|wip|fixup|squash|bump|pre-commit)\b|\blint|\btypo|\b${UPKEEP_WORD}\b`,
  "i",
);
/** A subject that has no words but these promises nothing. */
const FILLER =
  /^(..?|the|and|for|some|few|more|minor|small|misc|new|first|initial|add.*|updat.+|chang.+|edit.*|tweak.*|clean.*|sav.+|commit|work.*|progress|stuff|things|files?|today|again|draft|te?mp|try)$/i;
const FILE_NAME = /\.\w{1,4}\W*$/;
const LONGEST_CLAIM = 200;

type Claimed = Pick<EvidenceContext, "diff" | "code" | "tests" | "claims">;

export async function onlyTests(context: Claimed): Promise<Observation[]> {
  const { code, tests, claims = [] } = context;
  if (claims.length === 0 || !(await keepsProduct(context))) return [];
  const files = code.files.filter(asksOtherwise).sort((a, b) => b.added.size - a.added.size);
  const growing = files.find((each) => addsCases(each, tests));
  const file = growing ?? files[0];
  if (!file) return [];
  const text = file.after?.text.split("\n") ?? [];
  const lines = [...file.added].filter((line) => /\w/.test(text[line - 1] ?? "")).sort((a, b) => a - b);
  if (lines.length === 0) return [];
  const own = tests.filter((test) => test.file === file);
  const written = [...lines.map((line) => text[line - 1]), ...own.map(({ name }) => name)].join("\n");
  const isPromise = (part: string) => {
    // Among several commits, "Fix it" is as likely to be said of the others.
    if (claims.length > 1) return growing && speaksOf(part, written);
    // Tests are rewritten for all sorts of reasons, and whoever adds some mostly says so.
    return growing ? saysSomething(part) : promises(part);
  };
  const claim = claims.find((each) => partsOf(each.slice(0, LONGEST_CLAIM)).some(isPromise));
  if (!claim) return [];
  return [
    {
      severity: "warn",
      rule: "only-tests",
      file: file.path,
      line: own.map(({ node }) => lineOf(node)).find((line) => file.added.has(line)) ?? lines[0],
      lines,
      subject: "only-tests",
      message: `The change says "${oneLine(claim, 100)}", yet it only ${growing ? "adds" : "alters"} tests, and the code is as it was.`,
      // Where an old test is altered, that may be what was to be mended.
      impact:
        MENDS.test(claim) && tests.every(({ old }) => !old) ? "If there was a fault, it is still there." : undefined,
      remedy:
        'Change the code, with a test that fails without that. If only tests were meant, reword the commit, as in "test: …".',
    },
  ];
}

const promises = (part: string): boolean => MENDS.test(part) || BEHAVES.test(part);

const saysSomething = (part: string): boolean =>
  part
    .split(/\s+/)
    .flatMap((word) => (FILE_NAME.test(word) ? [] : (word.match(/\p{Script=Latin}+/gu) ?? [])))
    .some((word) => !FILLER.test(word));

/** Those that are not about tests. "Fix the total, and add a test" promises a fix. */
function partsOf(claim: string): string[] {
  if (ABOUT_UPKEEP.test(claim) || /^\W*test\w*\b(?! \(?and fix)/i.test(claim)) return [];
  const mends = claim
    .split(/ and | & |[,;] /)
    .filter((part) => /\w \S/.test(part) && promises(part.split(" ", 2).join(" ")));
  return [claim, ...mends].filter((part) => !ABOUT_TESTS.test(part));
}

/** It names something that the tests name too. */
function speaksOf(claim: string, tests: string): boolean {
  const words = claim.toLowerCase().match(/\p{L}+/gu) ?? [];
  const text = tests.toLowerCase();
  return words.length > 2 && words.some((word) => word.length > 3 && text.includes(word.slice(0, 5)));
}

/** Its tests have other values than they had, or other calls. A change that only lays them out anew is upkeep. */
function asksOtherwise({ before, after }: ChangedFile): boolean {
  const wordsIn = (source?: Source) =>
    (source?.testParts ?? [])
      .flatMap((part) => codeOf(part).match(/\w+/g) ?? [])
      .sort()
      .join();
  return !!after && after.testParts.length > 0 && wordsIn(before) !== wordsIn(after);
}

/** It has a new test, or more values than it had. */
function addsCases(file: ChangedFile, tests: readonly ChangedTest[]): boolean {
  const { before, after, added, removed } = file;
  const count = (source?: Source) => (source?.testParts ?? []).flatMap(literalsIn).length;
  const hasNewTest = tests.some((test) => test.file === file && !test.old);
  return added.size > removed.size && (hasNewTest || count(after) > count(before));
}
