import { relative } from "node:path";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import type { RunState } from "../../run/state.js";
import { paragraphs } from "../../system/template.js";
import { bullets } from "../../system/text.js";
import type { Result } from "../pipeline.js";
import { verdictSchema } from "./critique.js";

const PREFIX = "plan outcome:";

const planningOutcomeSchema = z.object({
  file: z.string().nullable(),
  verdict: verdictSchema.optional(),
  rounds: z.number().optional(),
  findings: z.array(z.string()),
  /** What comes before the findings in the terminal, and what comes last. */
  headline: z.string(),
  launch: z.string().optional(),
});
export type PlanningOutcome = z.infer<typeof planningOutcomeSchema>;

/** Saves and records what planning has come to. It is a step, since a blocked stage leaves no artifacts. */
export const conclude = (run: Run, key: string, work: () => Promise<PlanningOutcome>): Promise<PlanningOutcome> =>
  run.step(PREFIX + key, planningOutcomeSchema, work);

/** What each of the run's sittings came to, oldest first. */
export const outcomesOf = ({ steps }: RunState): PlanningOutcome[] =>
  [...steps].flatMap(([key, value]) => (key.startsWith(PREFIX) ? planningOutcomeSchema.parse(value) : []));

export function planResult(state: RunState): Result {
  const last = outcomesOf(state).at(-1);
  if (!last) return { fields: { file: null, findings: [] }, text: "" };
  const { headline, launch, ...fields } = last;
  const file = fields.file && relative(process.cwd(), fields.file);
  return {
    fields: { ...fields, file },
    text: paragraphs(
      headline,
      fields.findings.length > 0 && `Findings:\n${bullets(fields.findings)}`,
      file && `The plan is in ${file}${launch ? `\nTo run it: ${launch}` : ""}`,
    ),
  };
}
