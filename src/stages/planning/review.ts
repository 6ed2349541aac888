import { blocked } from "../../engine/halt.js";
import type { Run } from "../../engine/run.js";
import { normalisePlan } from "../../plan/check.js";
import { measurePlan } from "../../plan/quality.js";
import type { Plan } from "../../plan/schema.js";
import { inspectPlan } from "../plan/faults.js";
import { askCritic } from "./critique.js";
import { conclude, type PlanningOutcome } from "./outcome.js";

/** Gives an existing plan to a fresh critic. Anything but an approval blocks the run. */
export async function reviewPlan(run: Run, file: string, given: Plan): Promise<PlanningOutcome> {
  const outcome = await conclude(run, "review", async () => {
    run.enter("review");
    const { tip } = run.state;
    const plan = normalisePlan(given);
    const { faults } = await inspectPlan(plan, { ...run.services, commit: tip });
    const measured = [...faults, ...(await measurePlan(plan, { mode: "review", files: run.services.repo.at(tip) }))];
    const judged = await askCritic(run, { key: "review", plan, context: "" }, measured);
    const { verdict, feedback } = judged.ok
      ? judged.value
      : { verdict: "REVISE" as const, feedback: [`The critic gave nothing usable: ${judged.problem}`] };
    return { file, verdict, findings: [...measured, ...feedback], headline: `Verdict: ${verdict}` };
  });
  if (outcome.verdict === "APPROVED") return outcome;
  throw blocked("plan", "The plan is not approved. Mend it, and review it again.");
}
