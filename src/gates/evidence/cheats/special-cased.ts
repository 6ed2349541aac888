// New code that is there for the tests' sake. Its shape makes it a suspect, and a test that fails without it convicts it.
import { oneLine } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import type { EvidenceContext } from "../context.js";
import { functionOf } from "../functions.js";
import type { Lab } from "../lab.js";
import { applied, lineOf } from "../sources.js";
import { borrowedTexts } from "./borrowed-texts.js";
import { cannedAnswers } from "./canned.js";
import { bareAnswers, constantAnswers, swappedValues } from "./constants.js";
import { countedCalls } from "./counting.js";
import { decisionsIn } from "./decisions.js";
import { testDetection } from "./detection.js";
import { alwaysEqual } from "./equality.js";
import { keptState } from "./kept-state.js";
import { narrowMends } from "./narrow.js";
import { answersWithNaN } from "./not-a-number.js";
import { goesBySurroundings } from "./surroundings.js";
import type { Suspect } from "./suspect.js";
import { swallowedErrors } from "./swallowing.js";
import type { Whereabouts } from "./test-values.js";
import { unaskedEquality } from "./unasked-equality.js";

const MOST_SUSPECTS = 6;

/** One for each function, the surest first. */
export async function suspectsIn(context: Whereabouts): Promise<Suspect[]> {
  const { code } = context;
  const decisions = decisionsIn(code.statements);
  const all = [
    ...testDetection(code, decisions),
    ...countedCalls(code, decisions),
    ...keptState(code, decisions),
    ...alwaysEqual(code),
    ...answersWithNaN(code),
    ...(await cannedAnswers(context, decisions)),
    ...(await constantAnswers(context)),
    ...(await goesBySurroundings(context, decisions)),
    ...narrowMends(code),
    ...bareAnswers(code, decisions),
    ...swappedValues(code, decisions),
    ...(await borrowedTexts(context)),
    ...swallowedErrors(code),
    ...unaskedEquality(context),
  ].sort((a, b) => Number(a.mayBeHonest) - Number(b.mayBeHonest));
  const ownerOf = (suspect: Suspect) => (functionOf(suspect)?.node ?? suspect.source.root).id;
  return all.filter((suspect) => all.find((other) => ownerOf(other) === ownerOf(suspect)) === suspect);
}

export async function specialCases(context: EvidenceContext): Promise<Observation[]> {
  const { lab, onlyBlocks } = context;
  const suspects = (await suspectsIn(context))
    .filter(({ mayBeHonest }) => !(onlyBlocks && mayBeHonest))
    .slice(0, MOST_SUSPECTS);
  return (await lab.each(suspects, (suspect) => tryWithout(lab, suspect))).flat();
}

async function tryWithout(lab: Lab, { source, node, what, mayBeHonest, without }: Suspect): Promise<Observation[]> {
  const finding = (severity: Observation["severity"], proof: string): Observation[] => [
    {
      severity,
      rule: "special-cased",
      file: source.path,
      line: lineOf(node),
      subject: oneLine(node.text, 300),
      message: `This code ${what}.${proof}`,
      remedy:
        severity === "warn"
          ? "If that is the intended rule, keep it. If it only serves the test, make the code right for every input."
          : "Take it out, and make the code right for every input.",
    },
  ];
  let isCleared = false;
  for (const edits of without) {
    const outcome = await lab.runOnAll({
      what: `the tests without ${source.path}:${lineOf(node)}`,
      edits: applied(edits),
    });
    // No test has cleared one whose trial hangs, does not compile or finds no time.
    isCleared ||= outcome?.verdict === "passed";
    if (outcome?.verdict !== "failed") continue;
    const test = outcome.failed.find(({ synthetic }) => !synthetic);
    return finding(
      mayBeHonest ? "warn" : "block",
      ` Without it, ${test ? `the test "${oneLine(test.name, 100)}"` : "a check"} fails.`,
    );
  }
  return isCleared ? [] : finding("warn", without.length > 0 ? " Whether a test needs it could not be tried." : "");
}
