import * as z from "zod";
import { diagnosisSchema, type Parsed } from "../../agents/answers.js";
import { type Consultation, consult } from "../../engine/calls/consult.js";
import type { Run } from "../../engine/run.js";
import debuggerPrompt from "../../prompts/debugger.md";
import type { TaskState } from "../../run/state.js";
import { briefMarkdown } from "../../run/views/brief.js";
import { fill, paragraphs } from "../../system/template.js";
import { oneLine } from "../../system/text.js";
import { lineOfQuote, locate } from "../citations.js";
import { planForTasks } from "../plan-context.js";
import { recall, remember } from "./knowledge-base.js";

const hypothesisSchema = z.object({
  hypothesis: z.string(),
  verdict: z.enum(["confirmed", "ruled_out", "open"]),
  evidence: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});

/** Only `cause` and `fix` are required. */
export const findingsSchema = diagnosisSchema.extend({
  cause: diagnosisSchema.shape.cause.extend({ code: z.string().optional().describe("That line, copied exactly") }),
  hypotheses: z.array(hypothesisSchema).optional(),
  severity: z.enum(["critical", "high", "medium", "low"]).optional(),
  confidence: z.enum(["high", "medium", "low"]).optional(),
  earlierAttempts: z.array(z.string()).optional(),
  reproduction: z.string().optional().describe("Only if asked for: a shell command that fails because of this"),
});
export type Findings = z.infer<typeof findingsSchema>;

export interface DebugRequest extends Pick<Consultation<Findings>, "key" | "task" | "signal" | "use"> {
  /** The commit that fails. */
  at: string;
  problem: string;
  /** What to look up in the knowledge base. */
  symptom: string;
}

/** Asks the debugger once. An answer that cites a line that does not exist is no diagnosis. */
export async function diagnose(run: Run, { problem, symptom, ...order }: DebugRequest): Promise<Parsed<Findings>> {
  const prompt = async () => fill(debuggerPrompt, { problem, knowledge: recall(run, symptom) });
  const answer = await consult(run, { ...order, role: "debugger", fields: findingsSchema, prompt, strong: true });
  if (!answer.ok) return answer;
  const { summary: _summary, cause, ...findings } = answer.value;
  const files = run.services.repo.at(order.at);
  const refuse = (file: string, line: number | undefined, why = "does not exist"): Parsed<Findings> => ({
    ok: false,
    problem: `The debugger named ${oneLine(file)}${line === undefined ? "" : `:${line}`}, which ${why}.`,
  });

  const file = Number.isInteger(cause.line) ? await locate(files, cause.file, cause.line) : null;
  if (file === null) return refuse(cause.file, cause.line);
  const text = await files.read(file);
  // The answer has been masked, so a line that holds a credential is quoted that way.
  const shown = text === null ? null : run.services.secrets.mask(text);
  const line = shown !== null && cause.code?.trim() ? lineOfQuote(shown, cause.code, cause.line) : cause.line;
  if (line === null) return refuse(file, cause.line, `does not hold \`${oneLine(cause.code ?? "")}\``);

  const { hypotheses = [] } = findings;
  for (const cited of hypotheses) {
    if (cited.file && (await locate(files, cited.file, cited.line)) === null) return refuse(cited.file, cited.line);
  }
  if (hypotheses.length > 0 && !hypotheses.some(({ verdict }) => verdict === "confirmed"))
    return { ok: false, problem: `The debugger named ${file}:${line}, but confirmed none of its hypotheses.` };
  const code = oneLine(shown?.split("\n")[line - 1] ?? "");
  return { ok: true, value: { ...findings, cause: { ...cause, file, line, code } } };
}

/** The ladder's debug rung. It is spent whether or not it finds a cause. */
export async function debugTask(run: Run, { task, failures, streak }: TaskState, signal: AbortSignal): Promise<void> {
  const last = streak.at(-1);
  const brief = briefMarkdown({
    goal: task.goal,
    background: [],
    failures,
    constraints: [],
    targets: task.files,
    signatures: [],
  });
  const found = await diagnose(run, {
    key: `debug:${last?.seq}:${run.state.debugLoops.get(last?.error ?? "") ?? 0}`,
    task: task.id,
    at: last?.work ?? run.state.tip,
    problem: paragraphs(brief, planForTasks(run, [task])),
    symptom: `${task.goal}\n${last?.detail ?? ""}`,
    signal,
  });
  const diagnosis = found.ok ? diagnosisSchema.parse(found.value) : null;
  run.record({ type: "task.diagnosed", task: task.id, diagnosis });
}

/** A diagnosis from the ladder is worth keeping only once the fix that followed it has landed. */
export function rememberFix(run: Run, { task, state, failures, commit }: TaskState): void {
  const last = failures.at(-1);
  if (state !== "done" || commit === null || !last?.diagnosis) return;
  remember(run, {
    ...last.diagnosis,
    source: `task ${task.id}`,
    symptom: `${oneLine(task.goal, 100)}: ${last.detail}`,
    outcome: `fixed in ${commit.slice(0, 12)}`,
  });
}
