import type { Node } from "../../../languages/symbols/syntax.js";
import { assertionsIn } from "../../../languages/test-cases.js";
import { isTestFile } from "../../../languages/test-files.js";
import { unique } from "../../../system/text.js";
import { type ChangedTest, passedIn, titled, watching } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { callsIn, type Fn, productFunctions, statementsOf, withoutStrings } from "../functions.js";
import { applied, type Source } from "../sources.js";
import { faultsAt } from "../statements.js";

/** Why a test, or what is new in it, shows nothing. */
export interface Flaw {
  test: ChangedTest;
  /** Follows the test's name. */
  what: string;
  at?: Node;
  /** The test is new, and nothing in it can fail. */
  isWhole?: boolean;
}

/** Collections have these too, so such a call need not be the product's. */
export const COMMON =
  /^(get|put|set|add|size|len|keys|values|push|append|pop|map|join|split|replace|format|new|from|into|\w*[sS]tring|equals?|Error)$/;

const OUTSIDE =
  /^_?(fetch|download|send|post|connect|now|today|sleep|random|prompt)|\b(requests|urlopen|http|socket|subprocess|random|axios|fetch|spawn|smtplib|sleep)\b|\b(time\.time|[dD]ate(time)?\.now|time\.Now)\(/;

/** A function that reaches the network, the clock or chance is what stand-ins are for. */
export const reachesOutside = ({ name, node }: Fn): boolean =>
  OUTSIDE.test(name) || OUTSIDE.test(withoutStrings(node.text));

export const subjectsOf = ({ sources, diff }: EvidenceContext, { source }: ChangedTest, names: readonly string[]) =>
  productFunctions(sources, diff.after, source, names);

/** Whether a test passes though these functions throw. */
export async function outlives({ lab }: EvidenceContext, test: ChangedTest, subjects: readonly Fn[]): Promise<boolean> {
  const faults = faultsAt(unique(subjects.flatMap((fn) => statementsOf(fn)[0] ?? [])));
  if (faults.length === 0) return false;
  const what = `${titled(test)} with its subject broken`;
  return passedIn(await lab.run({ what, edits: applied(faults), ...watching([test]) }), test);
}

/** Where some code first stands in a test. */
export function nodeWith({ source, node }: ChangedTest, code: string): Node | undefined {
  const at = node.text.indexOf(code.trim());
  return (at >= 0 && source.root.descendantForIndex(node.startIndex + at)) || undefined;
}

export const bodyOf = ({ node }: ChangedTest): string => withoutStrings(node.text).replace(/^.*?([{:]|=>|\n)/, "");

const TESTS_PER_ASSERTION = 4;
const styles = new WeakMap<Source, boolean>();

/** Hardly any of its tests has an assertion that gaffer can tell. */
function hasUnknownStyle(source: Source): boolean {
  const { root, tests } = source;
  const isUnknown =
    styles.get(source) ?? (assertionsIn(root, tests).length + 1) * TESTS_PER_ASSERTION <= tests.cases(root).length;
  styles.set(source, isUnknown);
  return isUnknown;
}

/** A library may assert in ways that gaffer does not know. */
export function mayAssertOtherwise(test: ChangedTest): boolean {
  const { before } = test.file;
  if (before && isTestFile(before.path) && hasUnknownStyle(before)) return true;
  const rest = test.assertions.reduce((text, { node }) => text.replace(withoutStrings(node.text), ""), bodyOf(test));
  return (
    /\.should\b|\w\(t[,)]/.test(rest) ||
    callsIn(rest).some((name) => /assert|expect|should|verif|check|must|snapshot|compare|same/i.test(name))
  );
}
