import type { Run } from "../../engine/run.js";
import { renderPlan } from "../../plan/file/render.js";
import type { Plan } from "../../plan/schema.js";
import { savePlanningFile } from "./files.js";

export const saveDraft = (run: Run, plan: Plan): Promise<string> =>
  savePlanningFile(run, "draft", renderPlan(plan, [], "Plan (draft)"));
