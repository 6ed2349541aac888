import type { Concern } from "../../core/answers.js";
import type { CheckResult } from "../../core/checks/result.js";
import { Setback } from "../../core/errors.js";
import type { RunState } from "../../core/run/state.js";
import { checksOf, surveyOf } from "../../core/run/survey.js";
import { listed, oneLine, unique } from "../../core/text.js";
import type { Run } from "../../engine/run.js";
import { describeBlindSpot, isMeantToBeMended, reaches, stillBlind } from "../../engine/survey/blind-spots.js";
import { stemOf } from "../../ports/projects/tree.js";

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
  const { state, bench } = run;
  const judged: Judged = { failures: [], concerns: [], commands: [] };
  for (const spot of surveyOf(state)?.blindSpots ?? []) {
    const output = stillBlind(spot, results);
    if (output === null) continue;
    const what = describeBlindSpot(spot, await bench.workspace.projects());
    const changed = (await bench.repo.diff(state.start.base, state.tip)).changes.map(({ path }) => path);
    if (isMeantToBeMended(state, spot))
      judged.failures.push({ command: "", detail: `${what}. They must run.\n${output}` });
    else if (await reaches(run, spot, changed))
      throw new Setback(`${what}, and the change reaches what they cover:\n${output}\n${spot.cure}.`);
    else if (spot.commands.length > 0) {
      const impact = `The change stays clear of what they cover. ${oneLine(output, 300)}`;
      judged.concerns.push({ concern: `${what}.`, impact, remedy: `${spot.cure}.` });
      if (spot.files.length === 0) judged.commands.push(...spot.commands);
    }
  }
  judged.concerns.push(...(await unrunTests(run)));
  return judged;
}

/** Tests that name a changed file, and that no check runs. */
async function unrunTests({ state, bench: { repo } }: Run): Promise<Concern[]> {
  const unrun = surveyOf(state)?.unrun ?? [];
  if (unrun.length === 0) return [];
  const { changes, after } = await repo.diff(state.start.base, state.tip);
  const naming = await after.grep(unique(changes.map(({ path }) => stemOf(path))).filter(Boolean));
  const missed = naming.filter((path) => unrun.includes(path));
  if (missed.length === 0) return [];
  const remedy = 'Run them yourself, or add their command to "checks" in .gaffer/config.json.';
  return [{ concern: `No check runs ${listed(missed, 5)}, which may test the changed code.`, remedy }];
}
