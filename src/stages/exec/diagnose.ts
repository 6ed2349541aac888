import { type Diagnosis, diagnosisSchema, type Parsed } from "../../core/answers.js";
import type { TaskState } from "../../core/run/state.js";
import { fill } from "../../core/template.js";
import { oneLine } from "../../core/text.js";
import { briefMarkdown } from "../../core/views/brief.js";
import { consult } from "../../engine/calls/consult.js";
import type { CallOrder } from "../../engine/calls/dispatch.js";
import type { Run } from "../../engine/run.js";
import debuggerPrompt from "../../prompts/debugger.md";
import { locate } from "../citations.js";

export interface DebugRequest extends Pick<CallOrder, "key" | "task" | "signal"> {
  /** The commit that fails. */
  at: string;
  problem: string;
}

/** Asks the debugger. A cause at a line that does not exist is no diagnosis. */
export async function diagnose(run: Run, request: DebugRequest): Promise<Parsed<Diagnosis>> {
  const prompt = fill(debuggerPrompt, { problem: request.problem, knowledge: "" });
  const answer = await consult(run, { ...request, role: "debugger", fields: diagnosisSchema, prompt, strong: true });
  if (!answer.ok) return answer;
  const { cause, fix } = answer.value;
  const file = await locate(run.bench.repo.at(request.at), cause.file, cause.line);
  if (file === null)
    return { ok: false, problem: `The debugger named ${oneLine(cause.file)}:${cause.line}, which does not exist.` };
  return { ok: true, value: { cause: { ...cause, file }, fix } };
}

/** The ladder's debug rung. It is spent whether or not it finds a cause. */
export async function debugTask(run: Run, { task, failures, streak }: TaskState, signal: AbortSignal): Promise<void> {
  const last = streak.at(-1);
  const problem = briefMarkdown({
    goal: task.goal,
    background: [],
    failures,
    constraints: [],
    targets: task.files,
    signatures: [],
  });
  const key = `debug:${last?.seq}:${run.state.debugLoops.get(last?.error ?? "") ?? 0}`;
  const found = await diagnose(run, { key, task: task.id, at: last?.work ?? run.state.tip, problem, signal });
  run.record({ type: "task.diagnosed", task: task.id, diagnosis: found.ok ? found.value : null });
}
