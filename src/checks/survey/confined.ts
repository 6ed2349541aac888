// A check that only the sandbox breaks is no old failure. The base is the user's own code, so it can be tried outside.
import { textOf } from "../../system/files.js";
import { clip, unique } from "../../system/text.js";
import { openingFor } from "../../workspace/refusals.js";
import type { Sandbox } from "../../workspace/sandbox.js";
import { compareToBaseline } from "../compare.js";
import { describeTest } from "../digest.js";
import { failedTests, flakyTests } from "../failures.js";
import type { CheckResult, TestResult } from "../result.js";
import type { CheckRunner } from "../runner.js";
import { complaintsOf, UNREACHABLE } from "../trouble.js";
import type { BlindSpot } from "./record.js";

const OFFLINE = new RegExp(`${UNREACHABLE.source}|ENETUNREACH|network is unreachable|fetch failed`, "i");

export interface Confined {
  result: CheckResult;
  spot: BlindSpot | null;
}

/** Takes a result from the base, and gives the one that stands, with what the sandbox keeps from passing in it. */
export async function blameSandbox(sandbox: Sandbox, runner: CheckRunner, result: CheckResult): Promise<Confined> {
  if (!sandbox.isOn || result.ok || result.ended !== "exited") return { result, spot: null };
  if (!sandbox.hasNetwork) return { result, spot: byItsWords(sandbox, result) };
  const outside = (await runner.run(result.command, { alone: true, isUnconfined: true })).result;
  const isWorse = (inside: CheckResult) =>
    (outside.ok && !inside.ok) || (outside.ended === "exited" && compareToBaseline(outside, inside).brokeTests);
  if (!isWorse(result)) return { result, spot: null };
  // It may have been chance, or a download that is now made.
  const again = (await runner.run(result.command, { alone: true })).result;
  if (!isWorse(again)) return { result: again, spot: null };
  const cure = openingFor(sandbox, saidBy(again)) ?? OPEN_OR_OFF;
  return { result: again, spot: spotOf(again, flakyTests(again, outside), cure) };
}

const OPEN_OR_OFF =
  'They pass outside it. Open what they need with "sandbox": { "write": [PATH], "read": [PATH] } in .gaffer/config.json, or set it to "off"';

const saidBy = (result: CheckResult): string => `${complaintsOf([result])}\n${textOf(result.log) ?? ""}`;

/** One who keeps checks off the network does not want them tried on it. */
function byItsWords(sandbox: Sandbox, result: CheckResult): BlindSpot | null {
  const cureOf = (said: string) =>
    openingFor(sandbox, said) ??
    (OFFLINE.test(said) ? 'They need the network. Set "sandbox": "auto" in .gaffer/config.json' : null);
  const cure = cureOf(complaintsOf([result]));
  const tests = failedTests(result).filter(({ message = "" }) => cureOf(message));
  return cure ? spotOf(result, tests, cure) : null;
}

function spotOf(result: CheckResult, tests: readonly TestResult[], cure: string): BlindSpot {
  const files = tests.map(({ file, source }) => file ?? source);
  return {
    project: null,
    commands: [result.command],
    files: files.every(Boolean) ? unique(files.flatMap((file) => file ?? [])) : [],
    tests: tests.map(({ id }) => id),
    cause: "sandbox",
    unknown: [],
    output: clip(tests.slice(0, 3).map(describeTest).join("\n") || result.digest, 2000),
    cure,
  };
}
