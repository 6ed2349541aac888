import { declaredBreaking } from "../core/gates/api.js";
import { baselineAt } from "../engine/baseline.js";
import { completed, type Stage } from "../engine/pipeline.js";
import type { Run } from "../engine/run.js";
import { writeTaskFiles } from "./exec/task-file.js";
import { type Drafter, draftDirectly } from "./plan/draft.js";
import { planGate } from "./plan/gate.js";
import { rfcGate } from "./plan/rfc.js";
import { loadPacks, understand } from "./plan/understand.js";

/** Baseline, scout, packs, plan, plan gate, RFC gate. It ends with a plan that the user stands behind. */
export const ralplanStage = (draft: Drafter = draftDirectly): Stage => ({
  name: "ralplan",
  async run(run) {
    const { state } = run;
    if (state.phase === null) run.enter("baseline");
    // First, since it costs no money and shows an environment in which no work could be checked.
    await baselineAt(run, state.tip);
    if (!state.start.plan) await understand(run);
    await loadPacks(run);
    if (!state.plan && state.start.plan) run.record({ type: "plan.adopted", plan: state.start.plan, path: "given" });

    for (
      let objection = await objectionToPlan(run);
      objection !== null || !state.plan;
      objection = await objectionToPlan(run)
    ) {
      run.enter("plan");
      run.record({ type: "plan.adopted", ...(await draft(run, `plan:${state.plansAdopted}`, objection)) });
    }
    return completed({ plan: state.plan, path: state.planPath });
  },
});

async function objectionToPlan(run: Run): Promise<string | null> {
  const { plan, plansAdopted } = run.state;
  if (!plan) return null;
  await writeTaskFiles(run);
  return (await planGate(run, plan)) ?? rfcGate(run, `plan:${plansAdopted}`, plan.tasks.flatMap(declaredBreaking));
}
