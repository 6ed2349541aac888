import type { CheckResult } from "../../checks/result.js";
import { describeBlindSpot, reaches, stillBlind, unrunTests } from "../../checks/survey/blind-spots.js";
import { isMeantToBeMended } from "../../engine/blind-spots.js";
import type { Run } from "../../engine/run.js";
import type { RunState } from "../../run/state.js";
import { checksOf, surveyOf } from "../../run/survey.js";
import type { Concern } from "../../system/concern.js";
import { RecoverableError } from "../../system/errors.js";
import { oneLine } from "../../system/text.js";

interface Judged {
  failures: { command: string; detail: string }[];
  concerns: Concern[];
  /** The checks of which all has been said. */
  commands: string[];
}

/** Those that could not even start on the base, and so have no baseline, where the run is to mend that. */
export const checksToBeMended = (state: RunState): string[] =>
  (surveyOf(state)?.blindSpots ?? [])
    .flatMap((spot) => (isMeantToBeMended(state, spot) ? spot.commands : []))
    .filter((command) => !checksOf(state).includes(command));

/** Tests that could not run on the base must run now, unless the change stays clear of them. */
export async function judgeBlindSpots(run: Run, results: readonly CheckResult[]): Promise<Judged> {
  const { state, services } = run;
  const judged: Judged = { failures: [], concerns: [], commands: [] };
  const survey = surveyOf(state);
  if (!survey) return judged;
  const diff = await services.repo.diff(state.start.base, state.tip);
  for (const spot of survey.blindSpots) {
    const output = stillBlind(spot, results);
    if (output === null) continue;
    const what = describeBlindSpot(spot, await services.workspace.projects());
    const changed = diff.changes.map(({ path }) => path);
    if (isMeantToBeMended(state, spot))
      judged.failures.push({ command: "", detail: `${what}. They must run.\n${output}` });
    else if (await reaches(services, survey, spot, changed))
      throw new RecoverableError(`${what}, and the change reaches what they cover:\n${output}\n${spot.cure}.`);
    else if (spot.commands.length > 0) {
      const impact = `The change stays clear of what they cover. ${oneLine(output, 300)}`;
      judged.concerns.push({ concern: `${what}.`, impact, remedy: `${spot.cure}.` });
      if (spot.files.length === 0) judged.commands.push(...spot.commands);
    }
  }
  judged.concerns.push(...(await unrunTests(survey, diff)));
  return judged;
}
