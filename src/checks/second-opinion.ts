// A failure may be chance, another check's doing or the machine's. Only what is the change's doing costs a repair.
import { setTimeout as sleep } from "node:timers/promises";
import type { Concern } from "../system/concern.js";
import { RecoverableError } from "../system/errors.js";
import { oneLine } from "../system/text.js";
import { type CheckFailure, failedTests, flakyTests } from "./failures.js";
import { steadyId } from "./pairing.js";
import type { CheckResult, TestResult } from "./result.js";
import type { CheckRunner } from "./runner.js";
import type { CheckServices } from "./services.js";
import { countsOf } from "./totals.js";
import { BUSY, complaintsOf, UNREACHABLE } from "./trouble.js";

const BASELINE_RERUNS = 2;
/** A test that fails every other time passes this many in a row once in 32. */
const SAMPLES = 5;
/** An agent's own test run may hold a port for a moment. */
const PORT_WAITS_MS = [0, 2000, 6000];

export interface Settled {
  result: CheckResult;
  concerns: Concern[];
}

export type Runs = Pick<CheckRunner, "run">;

export interface Question {
  services: CheckServices;
  runner: Runs;
  command: string;
  signal: AbortSignal;
  /** Nothing runs it after this, so a crowd neither excuses a failure nor is left to cause one. */
  isFinal?: boolean;
  failureOf(result: CheckResult): CheckFailure | null;
  /** Does something with the code from before the change, and comes back. Undefined where that cannot be run. */
  onBase<T>(work: (runner: Runs) => Promise<T>): Promise<T | undefined>;
}

const flakyConcern = (test: string): Concern => ({
  concern: `${oneLine(test)} is flaky: it failed and then passed on the same code.`,
  impact: "It may fail for you or in CI, and its passing proves little.",
  remedy: "Find what it depends on besides the code: time, order or the network.",
});

/** Runs a check for a baseline, in which a flaky failure would excuse a real one. */
export async function steadyBaseline(services: CheckServices, runner: CheckRunner, command: string): Promise<Settled> {
  let { result } = await runner.run(command);
  const concerns: Concern[] = [];
  for (let round = 0; round < BASELINE_RERUNS; round++) {
    if (result.ended !== "exited" || failedTests(result).every(({ synthetic }) => synthetic)) break;
    const again = (await runner.run(command, { alone: true })).result;
    const flaky = [...flakyTests(result, again), ...flakyTests(again, result)];
    for (const test of flaky) services.flaky.add(steadyId(test));
    concerns.push(...flaky.map(({ id }) => flakyConcern(`The test ${id}`)));
    if (failedTests(again).length >= failedTests(result).length) break;
    result = again;
  }
  return { result, concerns };
}

/** What is wrong with a result, by key: the tests that it blames, or else the check as a whole. */
function culpritsOf({ command, failureOf }: Question, result: CheckResult): Map<string, TestResult | null> {
  const identity = new Set(failureOf(result)?.identity);
  const blamed = failedTests(result).filter((test) => identity.has(test.id) || identity.has(steadyId(test)));
  if (identity.size === 0 || blamed.length > 0) return new Map(blamed.map((test) => [steadyId(test), test]));
  return new Map([[command, null]]);
}

/** What the runner said of these culprits, or of the same tests in another result. */
function complaintsAbout(keys: ReadonlyMap<string, unknown>, result: CheckResult): string {
  if (keys.has(result.command)) return result.ok ? "" : complaintsOf([result]);
  const same = failedTests(result).filter((test) => keys.has(steadyId(test)));
  return same.map(({ message = result.digest }) => message).join("\n");
}

/** Runs a check, and runs it again for as long as its failure is in doubt. */
export async function withSecondOpinion(question: Question): Promise<Settled> {
  const { services, runner, command, signal } = question;
  let ran = await runner.run(command);
  if (question.isFinal && ran.wasCrowded && ran.result.ended === "timeout")
    ran = await runner.run(command, { alone: true });
  const { result: first, wasCrowded } = ran;
  const culprits = culpritsOf(question, first);
  if (culprits.size === 0 || first.ended !== "exited") return { result: first, concerns: [] };
  const isBusy = (result: CheckResult) => BUSY.test(complaintsAbout(culpritsOf(question, result), result));
  const isAboutTests = first.runsTests && ![...culprits.values()].every((test) => test?.synthetic);
  if (!isAboutTests && !wasCrowded && !isBusy(first)) return blameChange(question, first);

  let latest = first;
  for (const wait of PORT_WAITS_MS) {
    await sleep(wait, null, { signal }).catch(() => signal.throwIfAborted());
    latest = (await runner.run(command, { alone: true })).result;
    if (!isBusy(latest)) break;
  }
  const again = culpritsOf(question, latest);
  if (again.size === 0 && (wasCrowded || isBusy(first))) services.turns.fromNowOnOneAtATime();
  if (again.size === 0 && (isBusy(first) || !isAboutTests)) return { result: latest, concerns: [] };
  const isSteady = [...again.keys()].some((key) => culprits.has(key) && !services.flaky.has(key));
  if (isSteady || latest.ended !== "exited" || !isAboutTests) return blameChange(question, latest);
  return sample(question, [first, latest], wasCrowded && !question.isFinal);
}

/** A failure that looks like the machine's is the change's only if the code from before it is still fine. */
async function blameChange(question: Question, result: CheckResult): Promise<Settled> {
  const culprits = culpritsOf(question, result);
  const sign = [BUSY, UNREACHABLE].find((each) => each.test(complaintsAbout(culprits, result)));
  const base = sign && (await question.onBase((runner) => runner.run(question.command, { alone: true })));
  const said = base && complaintsAbout(culprits, base.result);
  if (!sign || !said || !sign.test(said)) return { result, concerns: [] };
  throw new RecoverableError(
    `\`${oneLine(question.command)}\` now fails without the change too, so no worker can mend it:\n${oneLine(said, 600)}`,
    sign === BUSY ? "Stop the program that holds the port, then" : "See that what the tests connect to is up, then",
  );
}

/** One failure is chance. Two are the change's doing, unless the test is as unsteady without it. */
async function sample(question: Question, runs: CheckResult[], wasCrowded: boolean): Promise<Settled> {
  const { services, runner, command } = question;
  const failures = () => runs.flatMap((result) => [...culpritsOf(question, result)]);
  const count = (key: string) => failures().filter(([other]) => other === key).length;
  const keys = () => [...new Map(failures()).keys()];
  const repeated = () => keys().filter((key) => count(key) > 1 && !services.flaky.has(key));
  const isExplained = () => keys().every((key) => services.flaky.has(key) && count(key) < runs.length);
  while (runs.length < 2 + SAMPLES && repeated().length === 0 && !isExplained())
    runs.push((await runner.run(command, { alone: true })).result);

  if (repeated().length > 0) await question.onBase((base) => findFlaky(question, base, repeated));
  const guilty = keys().find((key) => count(key) === runs.length || repeated().includes(key));
  if (guilty !== undefined) {
    const result = runs.findLast((each) => culpritsOf(question, each).has(guilty)) ?? (runs[0] as CheckResult);
    const tally = `It failed in ${count(guilty)} of ${runs.length} runs on the same code.`;
    return { result: { ...result, digest: `${tally}\n${result.digest}` }, concerns: [] };
  }
  const isCrowdsDoing = wasCrowded && failures().length === culpritsOf(question, runs[0] as CheckResult).size;
  const concerns = [...new Map(failures())].map(([, test]) =>
    flakyConcern(test ? `The test ${test.id}` : `\`${command}\``),
  );
  const clean = runs.findLast((result) => culpritsOf(question, result).size === 0);
  return { result: clean ?? excused(runs.at(-1) as CheckResult, keys()), concerns: isCrowdsDoing ? [] : concerns };
}

/** Runs the code from before the change until each of these has failed there too, or it is clear that they do not. */
async function findFlaky({ services, command }: Question, base: Runs, open: () => string[]): Promise<void> {
  for (let round = 0; round <= SAMPLES && open().length > 0; round++) {
    const { result } = await base.run(command, { alone: true });
    const failed = result.ok ? [] : [command, ...failedTests(result).map(steadyId)];
    for (const key of open()) if (failed.includes(key)) services.flaky.add(key);
  }
}

/** For a suite so unsteady that no run was clean: each of these tests passed in another. */
function excused(result: CheckResult, keys: readonly string[]): CheckResult {
  const tests = result.tests.map(
    (test): TestResult =>
      test.status === "failed" && keys.includes(steadyId(test)) ? { ...test, status: "passed" } : test,
  );
  const counts = countsOf(tests);
  return { ...result, tests, counts, ok: result.complete && tests.length > 0 && counts.failed === 0 };
}
