// Reading back what planning has saved, which the user may have edited since.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import type { Run } from "../../engine/run.js";
import { normalisePlan } from "../../plan/check.js";
import { type Plan, planSchema } from "../../plan/schema.js";
import { UsageError } from "../../system/errors.js";
import { bullets, clip, plural } from "../../system/text.js";
import { readUserText } from "../../system/user-files/text.js";
import { inspectPlan } from "../plan/faults.js";
import { interviewFiles } from "./files.js";

const MOST_FAULTS_SHOWN = 20;
const LONGEST_INTERVIEW = 8000;

/** The sound plan in a file. Otherwise a UsageError says what is wrong with it, and ends with `cure`. */
export async function readSoundPlan(run: Run, path: string, cure: string): Promise<Plan> {
  const { readPlanFile } = await import("../../plan/file/index.js");
  let plan: Plan;
  try {
    plan = normalisePlan(readPlanFile(path));
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(error.problem, `${error.cure}\n${cure}`) : error;
  }
  const { faults } = await inspectPlan(plan, { ...run.services, commit: run.state.tip });
  if (faults.length === 0) return plan;
  const listing = bullets(faults.slice(0, MOST_FAULTS_SHOWN));
  throw new UsageError(`${path} has ${plural(faults.length, "fault")}:\n${listing}`, cure);
}

/** The plan as the user has edited it in the file that it was saved to, or else null. It is read once for a `key`. */
export function editsTo(run: Run, key: string, path: string, saved: Plan): Promise<Plan | null> {
  return run.step(`${key}:edited`, planSchema.nullable(), async () => {
    if (!existsSync(path)) return null;
    const { renderPlan } = await import("../../plan/file/index.js");
    const text = (plan: Plan) => run.services.secrets.mask(renderPlan(plan));
    const cure = `Correct the file, or delete it to drop your edits. Then: gaffer resume --run ${run.id}`;
    const plan = await readSoundPlan(run, path, cure);
    return text(plan) === text(saved) ? null : plan;
  });
}

/** What the goal's latest interview settled, as background for a brief. */
export function interviewBackground({ services, state }: Run): string[] {
  const path = interviewFiles(services.repo.root, state.start.goal).at(-1);
  if (path === undefined) return [];
  const text = clip(readUserText(path, "interview file").trim(), LONGEST_INTERVIEW);
  return [`Settled with the user in ${relative(services.repo.root, path)}:\n${text}`];
}
