import * as z from "zod";

export const MAX_TASKS = 10_000;

const texts = z.array(z.string());

export const taskSchema = z.object({
  id: z.string(),
  goal: z.string(),
  files: texts.describe("Paths or globs that the task may change"),
  needs: texts.optional().describe("Ids of tasks that must be done first"),
  checks: texts.optional().describe("Shell commands that must exit 0"),
  tests: texts.optional().describe("Test files that a tester writes first"),
  changesTests: texts.optional().describe("Existing tests or runner config that the task must change or remove"),
  breaking: texts.optional().describe("Breaking changes to a public API, a schema or an auth flow"),
  background: z.string().optional(),
  constraints: texts.optional(),
  signatures: texts.optional(),
});
export type Task = z.infer<typeof taskSchema>;

export const planSchema = z.object({
  goal: z.string(),
  background: z.string().optional(),
  constraints: texts.optional(),
  tasks: z.array(taskSchema),
  criteria: z.array(z.object({ text: z.string(), check: z.string().optional() })).optional(),
  claims: z.array(z.object({ text: z.string(), cite: z.string().optional().describe("path or path:line") })).optional(),
  risks: z.array(z.object({ risk: z.string(), mitigation: z.string() })).optional(),
  assumptions: texts.optional(),
  deliberation: z
    .object({
      principles: texts,
      drivers: texts,
      options: z.array(z.object({ name: z.string(), pros: texts, cons: texts })),
      invalidation: z.string().optional().describe("Why only one option is left"),
      premortem: texts.optional(),
      testPlan: z
        .object({ unit: z.string(), integration: z.string(), e2e: z.string(), observability: z.string() })
        .optional(),
    })
    .optional(),
  adr: z
    .object({
      decision: z.string(),
      drivers: texts,
      alternatives: texts,
      why: z.string(),
      consequences: texts,
      followUps: texts,
    })
    .optional(),
  improvements: texts.optional().describe("What this version took in from the architect and the critic"),
});
export type Plan = z.infer<typeof planSchema>;

/** Everything that a task may change. */
export const scopeOf = (task: Task): string[] => [...task.files, ...(task.tests ?? []), ...(task.changesTests ?? [])];
