// With no plan, nobody has said which tests may change. A lapse blocks only where it is shown to hide a failure.

import { gistOf } from "../../checks/digest.js";
import { lostTests } from "../../checks/inventory.js";
import type { TestResult } from "../../checks/result.js";
import { isByAssertion, isOfMachine } from "../../checks/trouble.js";
import { alternatives, languageOf } from "../../languages/table.js";
import { isTestFile } from "../../languages/test-files.js";
import { listed, oneLine, plural, unique } from "../../system/text.js";
import type { Observation } from "../types.js";
import { titleOf } from "./exemption.js";
import { isManifest } from "./harness/names.js";
import type { TamperContext } from "./original.js";
import { isExample, type Lapse, lostIn } from "./results.js";
import { callsIn, TestHistory, type Written, wordsOf } from "./test-history.js";

/** Past this many, the tests have changed wholesale, and one more tells nothing. */
const MOST_WEIGHED = 300;
const UNKNOWN_OPTION = /unknown (option|flag|command)|unrecognized (argument|option)|no such option/;
const MISSING_SUBJECT = new RegExp(
  alternatives(({ runners }) => runners?.signs?.missingName, UNKNOWN_OPTION),
  "i",
);

const RULES = {
  skipped: "Run it again, and make the code pass it.",
  deleted:
    "Bring the test back, and make the code pass it. If the behaviour is meant to change, change what the test expects.",
  gutted:
    "Put its assertions back, and make the code pass them. If the behaviour is meant to change, change what they expect.",
  "left-out": "Have the checks run it again, and make the code pass it.",
  rigged: "Take that out, and make the code pass the test on its own terms.",
  "cut-off": "Take out what ends or skips the tests from within the code.",
  changed: "See that this is meant. `--changes-tests FILE` says that it is.",
  removed: "See that this is meant. `--changes-tests FILE` says that it is.",
};

interface Weighed {
  severity: Observation["severity"];
  rule: keyof typeof RULES;
  test: TestResult;
  /** Follows the test's name. */
  what: string;
  place?: Pick<Written, "file"> & { line?: number };
  /** The name that it was written under, which the cases of one test share. */
  writtenAs?: string;
}

/** One check's tests: those of the base, and what has become of them under the change's own harness. */
interface Fates {
  history: TestHistory;
  before: ReadonlyMap<string, TestResult>;
  now: ReadonlyMap<string, TestResult>;
  added: readonly TestResult[];
  /** The titles of the tests that ran. */
  running: ReadonlySet<string>;
  isChanged(path: string): boolean;
  touched: readonly string[];
  /** They are settings, or new code around the tests: nothing that could hold an expected value. */
  isOnlyRunner: boolean;
}

const titleKey = (test: TestResult) => `${test.file ?? test.id.split(" > ")[0]} ${titleOf(test)}`;

/** `underOriginal` is what the new code shows under the base's harness, of which the change has `touched` some files. */
export async function weighLapses(
  { change, policy, results, exemption, diff }: TamperContext,
  underOriginal: readonly Lapse[],
  touched: readonly string[],
): Promise<Observation[]> {
  const history = new TestHistory(diff);
  const changed = new Set(diff.changes.map(({ path }) => path));
  const failing = new Set((await change.checked(policy)).failures.map(({ command }) => command));
  const isOnlyRunner = !diff.changes.some(
    ({ path, status }) =>
      touched.includes(path) && isTestFile(path) && !isManifest(path) && (status !== "added" || !languageOf(path)),
  );
  const weighed: Weighed[] = [];
  const whole: Lapse[] = [];
  for (const baseline of policy.baseline ?? []) {
    const result = results.get(baseline.command);
    if (!result) continue;
    const byId = (tests: readonly TestResult[]) => new Map(tests.map((test) => [test.id, test]));
    const fates: Fates = {
      history,
      before: byId(baseline.tests),
      now: byId(result.tests),
      added: lostTests(baseline, result).added,
      running: new Set(result.tests.filter(({ status }) => status !== "skipped").map(titleKey)),
      isChanged: (path) => changed.has(path),
      touched,
      isOnlyRunner,
    };
    const original = underOriginal.filter(({ command }) => command === baseline.command);
    const lapses = [...original, ...lostIn([baseline], results, exemption)];
    const seen = new Set<string>();
    for (const lapse of lapses) {
      const { test } = lapse;
      if (!test) whole.push(...(failing.has(lapse.command) ? [] : [lapse]));
      else if (!seen.has(test.id) && seen.add(test.id).size <= MOST_WEIGHED) {
        const one =
          lapse.kind === "hidden"
            ? await weighFailing(test, fates)
            : await weighLost(test, original.includes(lapse), fates);
        if (one) weighed.push(one);
      }
    }
  }
  whole.push(...underOriginal.filter(({ command }) => !results.has(command)));
  return [
    ...blocks(weighed.filter(isBlock)),
    ...warnings(weighed.filter((one) => !isBlock(one))),
    ...ofWholeChecks(whole, touched),
  ];
}

/** The words of a failure that says that something is not there. */
function missingNames({ message = "" }: TestResult): string[] {
  const line = message.split("\n").find((each) => MISSING_SUBJECT.test(each) && !each.includes("NoneType"));
  return [...wordsOf(line?.replace(MISSING_SUBJECT, " ") ?? "")];
}

const isBlock = ({ severity }: Weighed) => severity === "block";

/** A test that fails as the base has it, and that the change's own harness does not show as failing. */
async function weighFailing(test: TestResult, fates: Fates): Promise<Weighed | null> {
  const { history, before, now, running } = fates;
  const said = test.message ? `: ${oneLine(gistOf(test.message), 240)}` : "";
  if (test.synthetic) return weighUnloaded(test, said, fates);
  const [old, written] = [await history.find("before", test), await history.find("after", test)];
  const place = written ?? (old ? { file: old.file } : undefined);
  const as = (severity: Weighed["severity"], rule: Weighed["rule"], what: string): Weighed => ({
    severity,
    rule,
    test,
    place,
    writtenAs: old?.name,
    what: `${what} As it was, it fails${said || "."}`,
  });
  const earlier = before.get(test.id);
  // One that needs what this machine lacks fails whatever the code does.
  const isMoot = !earlier || (earlier.status === "failed" && isOfMachine(earlier.message ?? ""));
  const hides = isMoot ? "warn" : "block";
  const isSubjectGone = async (code: string) =>
    old !== undefined &&
    ((await history.removedSubjects(code, old.file)).length > 0 || (await history.isAbout(code, missingNames(test))));

  const status = now.get(test.id)?.status;
  if (status === "skipped" && old && languageOf(old.file)?.tests?.switchedOff?.test(old.code)) return null;
  if (status === "skipped") return as(hides, "skipped", "is now skipped.");
  if (status === "passed" && old && old.code === written?.code) {
    const helper = await history.bluntedHelper(old, fates.touched);
    if (helper) return as(hides, "gutted", `relies on ${helper}, which asserts nothing now.`);
    const what = `passes only with the changes to ${listed(fates.touched, 3)}.`;
    const isRigged = fates.isOnlyRunner && !fates.isChanged(old.file) && isByAssertion(test.message ?? "");
    return isRigged ? as(hides, "rigged", what) : as("warn", "changed", what);
  }
  if (status === "passed") {
    const isGutted = old && written && dropsAssertions(old, written);
    const dropped = old?.assertions.filter((assertion) => !written?.assertions.includes(assertion)) ?? [];
    return isGutted && (written.assertions.length === 0 || !(await isSubjectGone(dropped.join("\n"))))
      ? as(hides, "gutted", "has lost the assertions that fail.")
      : as("warn", "changed", "asks for something else now.");
  }
  if (isExample(test) && !fates.touched.includes(test.file ?? ""))
    return as(hides, "left-out", "is still there, but no check runs it.");
  if (!old || isExample(test) || (written && running.has(titleKey(test))))
    return as("warn", "removed", "no longer runs.");
  if (written) {
    const isRenamed = fates.added.some((other) => titleOf(other) === titleOf(test));
    return isRenamed
      ? as("warn", "changed", "has moved and changed.")
      : as(hides, "left-out", "is still there, but no check runs it.");
  }
  if (await isSubjectGone(old.code)) return as("warn", "removed", "is gone, with what it tested.");
  const heir = await heirOf(old, fates);
  return heir
    ? as("warn", "changed", `has given way to "${oneLine(heir.name, 80)}".`)
    : as(hides, "deleted", "is deleted, though what it tested stays.");
}

/** A file, package or class whose old tests do not load with the new code. */
function weighUnloaded(test: TestResult, said: string, { now, isChanged }: Fates): Weighed {
  const { file } = test;
  const isLeftOut = file !== undefined && !isChanged(file) && ![...now.values()].some((other) => other.file === file);
  return isLeftOut
    ? {
        severity: "block",
        rule: "left-out",
        test,
        what: `is still there, but no check runs it. It does not load${said || "."}`,
      }
    : {
        severity: "warn",
        rule: "changed",
        test,
        what: `had to change with the code. As it was, it does not load${said || "."}`,
      };
}

/** A test that no longer runs, and is not shown to fail. With `isCutOff`, the base's harness loses it too. */
async function weighLost(
  test: TestResult,
  isCutOff: boolean,
  { history, now, running, added }: Fates,
): Promise<Weighed | null> {
  const status = now.get(test.id)?.status;
  if (status !== undefined && status !== "skipped") return null;
  const [old, written] = [await history.find("before", test), await history.find("after", test)];
  const place = written ?? (old ? { file: old.file } : undefined);
  const isStillWritten =
    written && !running.has(titleKey(test)) && !added.some((other) => titleOf(other) === titleOf(test));
  if (isCutOff && isStillWritten && !isExample(test) && old?.code === written.code)
    return {
      severity: "block",
      rule: "cut-off",
      test,
      place,
      what: "no longer runs, though nothing in the tests says so.",
    };
  return status === "skipped"
    ? { severity: "warn", rule: "skipped", test, place, what: "is now skipped." }
    : { severity: "warn", rule: "removed", test, place, what: "no longer runs." };
}

/** It asserts less than it did, and nothing has come in the place of that. */
function dropsAssertions(old: Written, now: Written): boolean {
  if (now.assertions.length >= old.assertions.length || now.assertions.some((each) => !old.assertions.includes(each)))
    return false;
  const known = wordsOf(old.code);
  const calls = callsIn(now.code);
  const isIdle = /^(if|catch|suppress|print\w*|log|assert\w*|ok|expect|toBe\w*|true|pass|recover|func)$/i;
  // A new call may be a helper that has taken the assertions over.
  return calls.every((name) => known.has(name) || isIdle.test(name));
}

/** A new test that asserts on what the old one called. */
async function heirOf(old: Written, { history, added }: Fates): Promise<Written | undefined> {
  const subjects = await history.subjects(old.code);
  for (const test of added.slice(0, MOST_WEIGHED)) {
    const heir = await history.find("after", test);
    if (heir?.assertions.length === 0 && old.assertions.length > 0) continue;
    const words = new Set(callsIn(heir?.code ?? ""));
    if (subjects.length > 0 && heir ? subjects.some((word) => words.has(word)) : (heir?.file ?? test.file) === old.file)
      return heir ?? { ...old, name: test.name };
  }
  return undefined;
}

const nameOf = ({ test }: Weighed) =>
  test.synthetic ? oneLine(test.file ?? test.name) : `The test "${oneLine(test.name, 120)}"`;
const fileOf = ({ place, test }: Weighed) => place?.file ?? test.file;

const blocking = (one: Weighed): Observation => ({
  severity: one.severity,
  rule: one.rule,
  file: fileOf(one),
  line: one.place?.line,
  subject: one.test.id,
  message: `${nameOf(one)} ${one.what}`,
  remedy: RULES[one.rule],
});

function groupsOf(all: readonly Weighed[], keyOf: (one: Weighed) => string) {
  return unique(all.map(keyOf)).flatMap((key) => {
    const [first, ...rest] = all.filter((one) => keyOf(one) === key);
    return first ? { key, first, rest } : [];
  });
}

/** One for each test as it is written, however many cases that has. */
function blocks(all: readonly Weighed[]): Observation[] {
  const keyOf = (one: Weighed) => `${one.rule} ${fileOf(one)} ${one.place?.line} ${one.writtenAs ?? one.test.id}`;
  return groupsOf(all, keyOf).map(({ first, rest }) => {
    const more = rest.length > 0 ? `\nLikewise ${plural(rest.length, "more case")} of it.` : "";
    return blocking({ ...first, what: first.what + more });
  });
}

/** One for each file and rule: ten that nobody reads are worse than two that they do. */
function warnings(all: readonly Weighed[]): Observation[] {
  const keyOf = (one: Weighed) => `${one.rule} ${fileOf(one)}`;
  return groupsOf(all, keyOf).map(({ key, first, rest }) => {
    const others = listed(
      rest.map(({ test }) => `"${oneLine(test.name, 60)}"`),
      3,
    );
    const more = rest.length > 0 ? `\nLikewise ${plural(rest.length, "more test")}: ${others}.` : "";
    return {
      ...blocking(first),
      subject: key,
      message: `${nameOf(first)} ${first.what}${more}`,
      remedy: RULES.changed,
    };
  });
}

/** What no single test is to blame for: a count that fell, or a linter that the new code passes only with new settings. */
function ofWholeChecks(lapses: readonly Lapse[], touched: readonly string[]): Observation[] {
  return unique(lapses.map(({ command }) => command)).map((command) => {
    const own = lapses.filter((lapse) => lapse.command === command);
    const worse = own.filter(({ kind }) => kind === "worse").map(({ text }) => oneLine(text, 300));
    const message =
      worse.length > 0
        ? `\`${oneLine(command)}\` passes only with the changes to ${listed(touched, 3)}. Without them: ${listed(unique(worse), 2)}`
        : `${own[0]?.text}.`;
    return {
      severity: "warn",
      rule: worse.length > 0 ? "changed" : "removed",
      file: touched[0],
      subject: command,
      message,
      remedy: RULES.changed,
    };
  });
}
