import { looksLikeTests } from "../languages/commands.js";
import { chainOf } from "../system/shell/parse.js";
import { fingerprint, oneLine, plural, unique } from "../system/text.js";
import { describeDiagnostic, describeTest, gistOf } from "./digest.js";
import { failsSooner } from "./failure-lines.js";
import { pairTests, steadyId } from "./pairing.js";
import type { CheckResult, Diagnostic, TestResult } from "./result.js";
import { testsRan } from "./totals.js";
import { isByAssertion, isOfMachine } from "./trouble.js";

export interface Comparison {
  /** One readable line each. Empty means no worse than the baseline. */
  regressions: string[];
  /** The same, each with its place. */
  fresh: Failure[];
  /** Stable keys of the new failures, for telling whether two errors are the same. */
  failing: string[];
  /** A test that passed now fails. */
  brokeTests: boolean;
  /** What failed before and still does. */
  oldFailures: string[];
  /** The tests among those that no longer get as far as their assertion. */
  crashing: TestResult[];
  /** Why this check proves less than it seems. */
  unverified: string | null;
}

export interface Failure {
  key: string;
  text: string;
  file?: string;
  line?: number;
  test?: TestResult;
  /** No test ran on the baseline, so nothing shows that it is new. */
  mayBeOlder?: boolean;
  /** A diagnostic's. */
  rule?: string;
}

const withoutNumbers = (text: string): string => text.replace(/\b\d+(\.\d+)?/g, "#");
const diagnosticKey = ({ file, rule, message }: Diagnostic): string =>
  `${file}: ${rule ? `${rule} ` : ""}${withoutNumbers(message)}`;
const errorsOf = ({ diagnostics }: CheckResult): Diagnostic[] => diagnostics.filter((found) => !found.warning);
const failedCount = ({ tests, counts }: CheckResult): number =>
  tests.length > 0 ? tests.filter((test) => test.status === "failed").length : (counts?.failed ?? 0);
const isExplained = (result: CheckResult): boolean => failedCount(result) > 0 || errorsOf(result).length > 0;
const onlyCounts = ({ tests }: CheckResult): boolean => tests.length === 0;

export const testFailure = (test: TestResult): Failure => ({
  key: steadyId(test),
  text: describeTest(test),
  file: test.file ?? test.source,
  line: test.line,
  test,
});

function newlyCrashes(before: TestResult | undefined, now: TestResult): boolean {
  const gist = gistOf(now.message ?? "");
  return isByAssertion(gistOf(before?.message ?? "")) && gist !== "" && !isByAssertion(gist) && !isOfMachine(gist);
}

function compareTests(baseline: CheckResult, result: CheckResult) {
  const [before, now] = [failedCount(baseline), failedCount(result)];
  if (onlyCounts(result) || (onlyCounts(baseline) && before > 0)) {
    const text = `${plural(now, "test")} of \`${result.command}\` failed`;
    const fresh = now > before ? [outputFailure(result, `${text}, against ${before} before`)] : [];
    const broke = now > before && (result.counts?.passed ?? 0) < (baseline.counts?.passed ?? 0);
    return { fresh, old: now > 0 && before > 0 ? [text] : [], crashing: [], broke };
  }
  const pairs = pairTests(baseline.tests, result.tests);
  const failed = result.tests.filter((test) => test.status === "failed");
  const isOld = (test: TestResult) => {
    const earlier = pairs.get(test);
    return earlier?.status === "failed" && !failsSooner(earlier, test);
  };
  const fresh = failed.filter((test) => !isOld(test));
  const sooner = (test: TestResult) =>
    pairs.get(test)?.status === "failed" ? " (it failed before too, but not at this assertion)" : "";
  const otherwise = (test: TestResult) =>
    test.message?.split("\n")[0] === pairs.get(test)?.message?.split("\n")[0] ? "" : " (in other words than before)";
  const stillThere = new Set(pairs.values());
  const lostFiles = new Set(
    baseline.tests.flatMap((test) => (test.status === "passed" && !stillThere.has(test) ? [test.file] : [])),
  );
  // They may be as old as the failure that hid them, but nothing shows that, and a new one must not slip through.
  const wereHidden = !baseline.ok && !testsRan(baseline);
  const note = wereHidden ? " (no test ran on the baseline, so this may be older than the change)" : "";
  return {
    fresh: fresh.map((test) => ({
      ...testFailure(test),
      text: describeTest(test) + sooner(test) + note,
      mayBeOlder: wereHidden,
    })),
    old: failed.filter(isOld).map((test) => describeTest(test) + otherwise(test)),
    crashing: failed.filter((test) => isOld(test) && newlyCrashes(pairs.get(test), test)),
    broke: fresh.some((test) => (test.synthetic ? lostFiles.has(test.file) : pairs.get(test)?.status === "passed")),
  };
}

/** As multisets without line numbers. Those that kept their line go first, so that the one that is named is the new one. */
function compareDiagnostics(baseline: CheckResult, result: CheckResult) {
  const suspects = result.ok ? [] : isExplained(result) ? errorsOf(result) : result.diagnostics;
  let [earlier, fresh] = [baseline.diagnostics, suspects];
  for (const key of [(found: Diagnostic) => `${found.line} ${diagnosticKey(found)}`, diagnosticKey]) {
    const spare = new Map<string, Diagnostic[]>(earlier.map((found) => [key(found), []]));
    for (const found of earlier) spare.get(key(found))?.push(found);
    fresh = fresh.filter((found) => !spare.get(key(found))?.pop());
    earlier = [...spare.values()].flat();
  }
  const isFresh = new Set(fresh);
  return {
    fresh: fresh.map((found) => ({
      key: diagnosticKey(found),
      text: describeDiagnostic(found),
      file: found.file,
      line: found.line,
      rule: found.rule,
    })),
    old: baseline.ok ? [] : suspects.filter((found) => !isFresh.has(found)).map(describeDiagnostic),
  };
}

const outputFailure = ({ command, digest }: CheckResult, what: string): Failure => ({
  key: `${command}: ${fingerprint(withoutNumbers(digest))}`,
  text: digest ? `${what}: ${oneLine(digest, 400)}` : what,
});

/** How the check as a whole got worse, whatever its tests and diagnostics say. */
function endedWorse(baseline: CheckResult, result: CheckResult): Failure | undefined {
  if (result.ended === baseline.ended || result.ended === "exited") return undefined;
  const name = `\`${result.command}\``;
  if (result.ended === "unstartable") return outputFailure(result, `${name} no longer starts`);
  return { key: `${result.command}: timeout`, text: `${name} ran out of time` };
}

/** How a check with no new failure to its name is still worse. */
function otherwiseWorse(baseline: CheckResult, result: CheckResult): Failure | undefined {
  const worse = (what: string) => outputFailure(result, `\`${result.command}\` ${what}`);
  if (!result.complete && baseline.complete && (baseline.ok || testsRan(baseline) || isExplained(baseline))) {
    return worse("now stops before its report is complete");
  }
  if (result.ok) return undefined;
  if (baseline.ok) return worse("passed before and now fails");
  if (!isExplained(result) && isExplained(baseline)) return worse("now fails for another reason");
  if (testsRan(baseline) && !testsRan(result)) return worse("now fails before any test runs");
  return undefined;
}

function whyUnverified(result: CheckResult): string | null {
  const name = `\`${result.command}\``;
  const ran = testsRan(result);
  if (result.ended === "unstartable") return `${name} cannot start`;
  if (result.ended === "timeout") return `${name} does not finish in time`;
  if (!result.ok && !isExplained(result))
    return `${name} fails, and gaffer cannot read why, so a new failure would not show`;
  if (!result.complete) return `${name} stops before its report is complete, so what comes after is not checked`;
  if (result.runsTests && ran === undefined) return `gaffer cannot tell which tests ${name} ran`;
  if (result.runsTests && ran === 0) return `${name} ran no test`;
  if (onlyCounts(result) && failedCount(result) > 0) {
    return `${name} only counts its failures, so gaffer cannot tell whether they are the old ones`;
  }
  const endsInTests =
    ran && !chainOf(result.command).slice(0, -1).some(looksLikeTests) && looksLikeTests(result.command);
  if (!result.ok && result.command.includes("&&") && !endsInTests)
    return `${name} stops at its first failure, so the rest may not have run`;
  return null;
}

/** Judges a project check: old failures do not block, and do not hide new ones. */
export function compareToBaseline(baseline: CheckResult, result: CheckResult): Comparison {
  const tests = compareTests(baseline, result);
  const diagnostics = compareDiagnostics(baseline, result);
  const named = [endedWorse(baseline, result) ?? [], tests.fresh, diagnostics.fresh].flat();
  const fresh = named.length > 0 ? named : [otherwiseWorse(baseline, result) ?? []].flat();
  return {
    regressions: fresh.map((failure) => failure.text),
    fresh,
    failing: unique(fresh.map((failure) => failure.key)).sort(),
    brokeTests: tests.broke,
    oldFailures: [...tests.old, ...diagnostics.old],
    crashing: tests.crashing,
    unverified: whyUnverified(result),
  };
}

/** A baseline whose diagnostics have gone along with the files that were renamed since. */
export function afterRenames(baseline: CheckResult, renames: ReadonlyMap<string, string>): CheckResult {
  const diagnostics = baseline.diagnostics.map((found) => {
    const file = renames.get(found.file) ?? found.file;
    return { ...found, file, message: found.message.replaceAll(found.file, file) };
  });
  return { ...baseline, diagnostics };
}
