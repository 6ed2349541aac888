import * as z from "zod";
import { planSchema } from "../plan/schema.js";
import { concernSchema } from "../system/concern.js";
import { isRecord } from "../system/json.js";

export const STATUSES = ["DONE", "DONE_WITH_CONCERNS", "NEEDS_CONTEXT", "BLOCKED"] as const;
export type Status = (typeof STATUSES)[number];

const common = z.object({
  status: z.enum(STATUSES),
  summary: z.string().describe("Two sentences at most"),
  concerns: z.array(concernSchema).optional().describe("Only what the user should know"),
  question: z
    .object({ unknown: z.string(), why: z.string().optional(), options: z.array(z.string()).optional() })
    .optional()
    .describe("With NEEDS_CONTEXT: what is unknown, why it blocks, and the two likeliest answers"),
  blocker: z.string().optional().describe("With BLOCKED: what stops you and what you tried"),
});

/** What every role answers, with the role's own fields kept but not yet read. */
export const answerSchema = common.loose();
export type Answer = z.infer<typeof answerSchema>;

export const deviationSchema = z.object({
  kind: z
    .enum(["bug", "security", "blocking", "architecture", "tests"])
    .describe(
      "blocking: the task cannot work without it. tests: an existing test is wrong. The user decides on tests and architecture",
    ),
  what: z.string(),
  files: z.array(z.string()),
});
export type Deviation = z.infer<typeof deviationSchema>;

export const reviewFindingSchema = z.object({
  severity: z.enum(["critical", "high", "medium", "low"]),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});
export type ReviewFinding = z.infer<typeof reviewFindingSchema>;

export const diagnosisSchema = z.object({
  cause: z.object({ file: z.string(), line: z.number(), explanation: z.string() }),
  fix: z.string().describe("The direction of the fix"),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;

const oneOrMore = z.preprocess((given) => [given].flat(), z.array(z.string()));
export const scoutFields = z.object({
  files: z.array(z.object({ path: z.string(), why: z.string() })),
  conventions: oneOrMore.optional(),
  traps: oneOrMore.optional(),
  exampleTest: z.string().optional().describe("The path of one existing test file"),
  concerns: common.shape.concerns,
});
/** A scout's findings must not be lost to a badly written choice of skills. */
const tidyPicks = (picks: unknown): unknown =>
  [picks].flat().flatMap((pick) => {
    const { name, why } = isRecord(pick) ? pick : { name: pick, why: "" };
    return typeof name === "string" ? { name, why: typeof why === "string" ? why : "" } : [];
  });
/** For a scout that is shown a catalogue of skills. */
export const choosingScoutFields = scoutFields.extend({
  skills: z.preprocess(tidyPicks, z.array(z.object({ name: z.string(), why: z.string() }))).optional(),
});
export const plannerFields = z.object({
  plan: planSchema.pick({
    goal: true,
    background: true,
    constraints: true,
    tasks: true,
    criteria: true,
    risks: true,
    assumptions: true,
  }),
});
export const workerFields = z.object({
  deviations: z.array(deviationSchema).optional().describe("Changes outside the task's files, and why"),
  commitSubject: z.string().optional().describe("One line, in the style of the project's history"),
});
/** For a judge that is shown the concerns of earlier roles. */
export const mendedFields = z.object({
  mended: z
    .array(z.object({ id: z.string(), evidence: z.string() }))
    .optional()
    .describe("Only if you were given earlier concerns"),
});
export const reviewerFields = z.object({ findings: z.array(reviewFindingSchema), ...mendedFields.shape });
export const criteriaFields = z.object({
  ...mendedFields.shape,
  unmet: z.array(z.string()).describe("Each unmet criterion, quoted, then what is missing"),
  evidence: z.array(z.object({ criterion: z.string(), evidence: z.string() })).optional(),
});
export const classifierFields = z.object({
  intent: z.enum(["steer", "new_task", "clarification", "cancel", "pause", "status", "skip", "ambiguous"]),
});

const jsonSchemas = new WeakMap<z.ZodObject, Record<string, unknown>>();

/** The JSON Schema of a whole answer. A role's own fields may be left out by an agent that asks or is blocked. */
export function jsonSchemaOf(fields: z.ZodObject): Record<string, unknown> {
  const { $schema: _dialect, ...schema } =
    jsonSchemas.get(fields) ?? z.toJSONSchema(common.extend(fields.partial().shape));
  jsonSchemas.set(fields, schema);
  return schema;
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

export function parseWith<T>(schema: z.ZodType<T>, value: unknown): Parsed<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return { ok: true, value: parsed.data };
  const issues = parsed.error.issues
    .slice(0, 8)
    .map(({ path, message }) => `${path.join(".") || "answer"}: ${message}`);
  return { ok: false, problem: `The answer does not fit its schema (${issues.join("; ")}).` };
}
