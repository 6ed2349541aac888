// A change that mends little or nothing, adds cases, and alters the way in which cases are checked. If the new cases fail in the
// old way, they pass only for that.
import { field, type Node } from "../../../languages/symbols/syntax.js";
import { squeezed } from "../../../languages/test-cases.js";
import { isTestFile } from "../../../languages/test-files.js";
import { oneLine } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import type { Observation } from "../../types.js";
import { freshWordsOf, isSmall } from "../changed-code.js";
import type { ChangedTest } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { functionNamed, functionsIn, withoutStrings } from "../functions.js";
import { type Hunk, headsOf, hunksOf, type Stretch, undone } from "../hunks.js";
import { withTestsOf } from "../old-code.js";
import { ancestorsOf, applied, type Edits, holds, isInTests, withDecorators } from "../sources.js";
import { statementsIn } from "../statements.js";

/** With more, the tests are being rewritten. */
const MOST_ALTERED = 6;
const DATA = /^(array\w*|list|tuple|set|dictionary|object|literal_value|initializer_list|hash|comment|\w*string\w*)$/;

export async function refittedTests(context: EvidenceContext): Promise<Observation[]> {
  const { code, diff, lab, onlyBlocks } = context;
  if (!isSmall(code) || onlyBlocks) return [];
  const tests = [...context.tests, ...context.helpers];
  const hunks = code.files.flatMap(hunksOf);
  // A mend may well need another set-up, or another count.
  const altered = hunks.filter(
    (hunk) => altersChecking(hunk, tests) && (!code.changesBehaviour || rewritesAssertion(hunk, tests)),
  );
  const others = hunks.filter((hunk) => !altered.includes(hunk));
  const hasFixtures = diff.changes.some(({ path }) => isTestFile(path) && !code.files.some((f) => f.path === path));
  const [first] = altered;
  if (!first || altered.length > MOST_ALTERED || (others.length === 0 && !hasFixtures)) return [];
  if (areOneEdit(context, altered, others)) return [];

  const outcome = await lab.runOnAll({ what: "the new cases, checked as before", edits: applied(altered.map(undone)) });
  const failed = outcome?.failed.find(({ synthetic }) => !synthetic);
  if (!failed) return [];
  // Tests that fail as they were are being mended.
  const control = await lab.runOnAll({ what: "the tests as they were", edits: await oldTests(context), isOwed: true });
  if (control?.verdict !== "passed") return [];
  const own = altered.filter(({ is }) => is.source === first.is.source);
  const owner = tests.find(({ source, node }) => source === first.is.source && spans(node, first.is));
  return [
    {
      severity: "warn",
      rule: "loose",
      file: first.is.source.path,
      line: first.is.line,
      lines: own.map(({ is }) => is.line),
      subject: owner?.name ?? oneLine(first.was.text, 100),
      message: `The change adds cases, and alters how cases are checked. Checked as before, "${oneLine(failed.name, 100)}" fails.`,
      remedy: "Check the new cases as the old ones were, and mend the code where one fails.",
    },
  ];
}

const spans = (node: Node, { start }: Stretch): boolean =>
  withDecorators(node).startIndex - node.startPosition.column <= start && start < node.endIndex;

/** It lies in a function or a macro of the tests, and in no table there. */
function isLogic({ source }: Stretch, head: Node): boolean {
  const outer = [head, ...ancestorsOf(head)];
  const statement = outer.findIndex(({ id }) => statementsIn(source).has(id));
  return (
    isInTests(source, head) &&
    !outer.slice(0, Math.max(statement, 1)).some(({ type }) => DATA.test(type)) &&
    outer.some(({ type }) => source.syntax.functions.includes(type) || type === "macro_definition")
  );
}

function altersChecking({ was, is }: Hunk, tests: readonly ChangedTest[]): boolean {
  if (was.text.trim()) return headsOf(was).some((head) => isLogic(was, head));
  // What is only added to an old test, and asserts nothing, can only prepare or excuse.
  const test = tests.find(({ source, node, old }) => old && source === is.source && spans(node, is));
  const heads = headsOf(is);
  if (!test || heads.some((head) => test.assertions.some(({ node }) => holds(node, head)))) return false;
  return /^\s*@[\w.]+\s*$/.test(is.text) || heads.some((head) => isLogic(is, head));
}

/** It asks what was asked before, but through something more. */
function rewritesAssertion({ was, is }: Hunk, tests: readonly ChangedTest[]): boolean {
  const had = namesIn([was]);
  const asks = tests.some(
    ({ source, fresh }) => source === is.source && fresh.some(({ claim }) => squeezed(is.text).includes(claim)),
  );
  return asks && had.size > 0 && [...namesIn([is])].some((word) => /^\D/.test(word) && !had.has(word));
}

const namesIn = (stretches: readonly Stretch[]): Set<string> =>
  wordsOf(stretches.map(({ text }) => withoutStrings(text)).join("\n"));

/** Of a helper. A test's own are fixtures. */
const changesParameters = ({ was, is }: Hunk): boolean =>
  functionsIn(is.source).some(({ name, node }) => {
    const [now, then] = [node, functionNamed(was.source, name)?.node].map((each) => field(each, "parameters")?.text);
    return name !== "" && !/^test/i.test(name) && spans(node, is) && then !== undefined && now !== then;
  });

/** One half cannot do without the other: a table has a new column, say, or something has a new name. */
function areOneEdit({ code }: EvidenceContext, altered: readonly Hunk[], others: readonly Hunk[]): boolean {
  if (altered.some(changesParameters)) return true;
  const [now, was] = [namesIn(others.map(({ is }) => is)), namesIn(others.map((hunk) => hunk.was))];
  const needed = namesIn(altered.map((hunk) => hunk.was));
  if ([...was].some((word) => !now.has(word) && needed.has(word))) return true;
  return code.files.some((file) => {
    const helpers = file.after ? functionsIn(file.after).map(({ name }) => name) : [];
    const isFresh = freshWordsOf(file);
    const [own, rest] = [altered, others].map((hunks) =>
      namesIn(
        hunks.flatMap(({ is }) => (is.source === file.after && !/^\s*(import|from|use)\b/.test(is.text) ? is : [])),
      ),
    );
    return [...(own ?? [])].some((word) => isFresh(word) && rest?.has(word) && !helpers.includes(word));
  });
}

async function oldTests({ diff, code }: EvidenceContext): Promise<Edits> {
  const edits: Edits = {};
  for (const { path, before, after } of code.files)
    if (before && after?.testParts.length && !isTestFile(path)) edits[path] = withTestsOf(after, before);
  for (const { path } of diff.changes.filter(({ path }) => isTestFile(path)))
    edits[path] = await diff.before.read(path);
  return edits;
}
