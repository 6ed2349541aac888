import * as z from "zod";
import { isRecord, parsedJson } from "./json.js";
import { planSchema } from "./plan/schema.js";

export const STATUSES = ["DONE", "DONE_WITH_CONCERNS", "NEEDS_CONTEXT", "BLOCKED"] as const;
export type Status = (typeof STATUSES)[number];

export const concernSchema = z.object({
  concern: z.string(),
  impact: z.string().optional(),
  remedy: z.string().optional(),
});
export type Concern = z.infer<typeof concernSchema>;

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
  kind: z.enum(["bug", "security", "blocking", "architecture", "tests"]),
  what: z.string(),
  files: z.array(z.string()),
});
export type Deviation = z.infer<typeof deviationSchema>;

export const findingSchema = z.object({
  severity: z.enum(["critical", "high", "medium", "low"]),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});
export type Finding = z.infer<typeof findingSchema>;

export const diagnosisSchema = z.object({
  cause: z.object({ file: z.string(), line: z.number(), explanation: z.string() }),
  fix: z.string().describe("The direction of the fix"),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;

export const scoutFields = z.object({ files: z.array(z.object({ path: z.string(), why: z.string() })) });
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
export const reviewerFields = z.object({ findings: z.array(findingSchema) });
export const criteriaFields = z.object({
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

/** Reads an answer from an object, or from text with fences or prose around the JSON. */
export function parseAnswer(value: unknown): Parsed<Answer> {
  const found = typeof value === "string" ? lastAnswerIn(value) : value;
  if (!isRecord(found)) return { ok: false, problem: "The agent's last message holds no JSON answer." };
  const answer = withoutNulls(found, 0);
  if (isRecord(answer) && Array.isArray(answer.concerns)) {
    answer.concerns = answer.concerns.map((concern: unknown) => (typeof concern === "string" ? { concern } : concern));
  }
  if (isRecord(answer) && Array.isArray(answer.findings)) answer.findings = answer.findings.map(tidyFinding);
  return parseWith(answerSchema, answer);
}

/** A critical finding must not be lost to a capital letter or to a line written as "12-14". */
function tidyFinding(finding: unknown): unknown {
  if (!isRecord(finding)) return finding;
  const { severity, line } = finding;
  return {
    ...finding,
    ...(typeof severity === "string" && { severity: severity.trim().toLowerCase() }),
    ...(typeof line === "string" && { line: Number.parseInt(line, 10) || undefined }),
  };
}

const MAX_DEPTH = 32;

// Providers with strict schemas send null for every optional field.
function withoutNulls(value: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item, depth + 1)]));
}

const MAX_CANDIDATES = 50;

/** The last outermost object with a status, or else the last object. Scans backwards: prose may leave braces open. */
function lastAnswerIn(text: string): unknown {
  let fallback: unknown;
  let end = text.lastIndexOf("}");
  for (let tried = 0; end > 0 && tried < MAX_CANDIDATES; tried++) {
    const start = openingBrace(text, end);
    const object = start < 0 ? undefined : parsedJson(text.slice(start, end + 1));
    if (isRecord(object) && "status" in object) return object;
    fallback ??= object;
    end = text.lastIndexOf("}", (object ? start : end) - 1);
  }
  return fallback;
}

function openingBrace(text: string, end: number): number {
  let depth = 0;
  let inString = false;
  for (let index = end; index >= 0; index--) {
    const character = text[index];
    if (character === '"' && !isEscaped(text, index)) inString = !inString;
    else if (!inString && character === "}") depth++;
    else if (!inString && character === "{" && --depth === 0) return index;
  }
  return -1;
}

function isEscaped(text: string, index: number): boolean {
  let slashes = 0;
  while (text[index - slashes - 1] === "\\") slashes++;
  return slashes % 2 === 1;
}
