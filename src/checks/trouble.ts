// Tells tests that ran and failed from tests that could not run. Only the first are old failures.

import { isCompiledByFolder, says } from "../languages/table.js";
import { isNamedAsTest } from "../languages/test-files.js";
import { textOf } from "../system/files.js";
import { clip, oneLine, unique } from "../system/text.js";
import { describeDiagnostic, describeTest } from "./digest.js";
import type { CheckResult, TestResult } from "./result.js";
import { testsRan } from "./totals.js";

export const saysCodeIsMissing = says("missingCode", /command not found|: not found/);
export const MISSING_FILE =
  /ENOENT|No such file or directory|FileNotFound|NoSuchFile|Cannot find module|no matching files found/i;
export const BUSY = /EADDRINUSE|address already in use|port \d* ?is (already )?(in use|allocated)|BindException/i;
export const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|connection refused|could not connect|can't connect to|name resolution|no such host|UnknownHost|Docker (daemon|environment)|too many open files|EMFILE/i;
const JUDGED = /assert|expect|want\b|should|must|not (yet )?implemented|NotImplemented|todo|got\b|!==?|mismatch/i;
/** Where most tests and this many fail without reaching an assertion, they have one cause, which is none of theirs. */
const MANY = 5;
const MOST_SHOWN = 3;

export interface Trouble {
  /** No test ran, or next to none. */
  isTotal: boolean;
  /** Else the files, packages or classes that did not load. */
  files: string[];
  /** What the runner said. */
  output: string;
}

const failedIn = (results: readonly CheckResult[]) =>
  results.flatMap(({ tests }) => tests.filter(({ status }) => status === "failed"));

export const passedIn = (results: readonly CheckResult[]): number =>
  results.reduce((sum, { counts }) => sum + (counts?.passed ?? 0), 0);

/** All that a red result says about why. */
export const complaintsOf = (results: readonly CheckResult[]): string =>
  unique([...failedIn(results).map(({ message = "" }) => message), ...results.map(({ digest }) => digest)]).join("\n");

/** The same, and all that it printed. */
export const saidBy = (result: CheckResult): string => `${complaintsOf([result])}\n${textOf(result.log) ?? ""}`;

export const areAllSkipped = (results: readonly CheckResult[]): boolean =>
  results.some(({ counts }) => counts?.skipped) && results.every((result) => !testsRan(result));

export const isOfMachine = (text: string) =>
  saysCodeIsMissing(text) || [MISSING_FILE, BUSY, UNREACHABLE].some((sign) => sign.test(text));

export const isByAssertion = (message: string): boolean => JUDGED.test(message) && !isOfMachine(message);

function ranAny(result: CheckResult): boolean {
  if (result.ended !== "exited") return false;
  const ran = testsRan(result);
  if (!ran) return ran === undefined && result.ok;
  const failed = ran - passedIn([result]);
  const real = failedIn([result]).filter(({ synthetic }) => !synthetic);
  const messages = result.tests.length > 0 ? real.map(({ message = "" }) => message) : [result.digest];
  const countOf = (is: (message: string) => boolean) => (messages.filter(is).length / (messages.length || 1)) * failed;
  const cutShort = countOf((message) => isOfMachine(message) || (message !== "" && !JUDGED.test(message)));
  return countOf(isOfMachine) < ran && (cutShort < MANY || cutShort * 2 <= ran);
}

function unloadedIn({ tests }: CheckResult): TestResult[] {
  const placeOf = ({ file, id }: TestResult) => file ?? id.split(" > ")[0];
  const loaded = new Set(tests.filter(({ synthetic, status }) => !synthetic && status !== "skipped").map(placeOf));
  return tests.filter((test) => test.synthetic && test.status === "failed" && !loaded.has(placeOf(test)));
}

function outputOf(results: readonly CheckResult[], failures: readonly TestResult[]): string {
  const named = failures
    .filter(({ message }) => message)
    .slice(0, MOST_SHOWN)
    .map(describeTest);
  const diagnostics = results.flatMap((result) => result.diagnostics.filter(({ warning }) => !warning));
  const digests = results.map(({ command, digest }) => digest.trim() || `\`${oneLine(command)}\` ran no test.`);
  const lines = named.length > 0 ? [...named, ...diagnostics.slice(0, MOST_SHOWN).map(describeDiagnostic)] : digests;
  return clip(unique(lines).join("\n"), 2000);
}

/** Why these checks, which together run one project's tests, leave some or all of them unrun. Null if they do not. */
export function troubleOf(all: readonly CheckResult[]): Trouble | null {
  const testing = all.filter(({ runsTests }) => runsTests);
  const results = testing.length > 0 ? testing : all;
  // A step that only has "test" in its name must not vouch for those that show what they ran.
  const telling = results.filter((result) => !result.ok || testsRan(result) !== undefined);
  const isDenied = telling.some((result) => testsRan(result) !== undefined) && !telling.some(ranAny);
  if (isDenied || !results.some(ranAny))
    return { isTotal: true, files: [], output: outputOf(telling, failedIn(telling)) };
  const unloaded = results.flatMap(unloadedIn);
  const files = unique(unloaded.map(({ file, name }) => file ?? name));
  if (unloaded.length > 0) return { isTotal: false, files, output: outputOf(results, unloaded) };
  const cut = results.filter((result) => !result.ok && !result.complete && ranAny(result));
  if (cut.length === 0) return null;
  // Where tests are compiled by folder, a crash ends those of its folder. Elsewhere it may have ended any.
  const sources = failedIn(cut).map(({ source = "" }) =>
    isCompiledByFolder(source) && isNamedAsTest(source) ? source : "",
  );
  const output = `A failure ends the run before every test has had its turn.\n${outputOf(cut, failedIn(cut))}`;
  return { isTotal: false, files: sources.includes("") ? [] : unique(sources), output };
}
