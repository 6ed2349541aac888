import type { Plan } from "../../core/plan/schema.js";
import type { Run } from "../../engine/run.js";
import { renderPlan } from "../../ports/plan-file/render.js";
import { savePlanningFile } from "./files.js";

export const saveDraft = (run: Run, plan: Plan): Promise<string> =>
  savePlanningFile(run, "draft", renderPlan(plan, [], "Plan (draft)"));
