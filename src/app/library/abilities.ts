// What a custom stage can have the engine do. Keys and ids come with the stage's name in them.

import * as z from "zod";
import { checkCommit } from "../../checks/check-commit.js";
import { describeFailure } from "../../checks/failures.js";
import { baselineAt } from "../../engine/baseline.js";
import { consult } from "../../engine/calls/consult.js";
import { blocked } from "../../engine/halt.js";
import type { Run } from "../../engine/run.js";
import { declaredBreaking } from "../../plan/breaking.js";
import { normaliseTask } from "../../plan/check.js";
import { type Task, taskSchema } from "../../plan/schema.js";
import { runTasks } from "../../stages/implement/team.js";
import { inspectPlan } from "../../stages/plan/faults.js";
import { rfcGate } from "../../stages/plan/rfc.js";
import { settleAdoptedPlan } from "../../stages/plan/stage.js";
import { bullets, oneLine, unique } from "../../system/text.js";
import { requireArguments, words } from "./arguments.js";
import type { AgentRequest, CheckOutcome, TaskResult } from "./types.js";

const NO_FIELDS = z.object({});
const agentArguments = z.strictObject({
  prompt: words,
  schema: z.instanceof(z.ZodObject, { error: "expected a z.object({ … }) of zod 4" }).optional(),
  role: words.optional(),
});

/** A value as it would come back from the journal, so that a stage sees the same whether or not it was resumed. */
export const throughJson = (value: unknown): unknown => JSON.parse(JSON.stringify({ value })).value;

export async function remember<Value>(run: Run, key: string, work: () => Value | Promise<Value>): Promise<Value> {
  const recorded = await run.step(key, z.object({ value: z.unknown().optional() }), async () => {
    const value = throughJson(await work());
    // The stage may have outlived its run, whose journal is then closed.
    run.signal.throwIfAborted();
    return { value };
  });
  return structuredClone(recorded.value) as Value;
}

/** A good answer is kept for ever. A bad one fails the stage, and is asked for again on a resume. */
export async function askAgent<Answer>(
  run: Run,
  { key, stage, failures }: { key: string; stage: string; failures: number },
  request: AgentRequest<Answer>,
): Promise<Answer & { summary: string }> {
  requireArguments("ctx.agent", agentArguments, request);
  const { prompt, role = "specialist", schema: fields = NO_FIELDS } = agentArguments.parse(request);
  return remember(run, key, async () => {
    const answer = await consult(run, { key: `${key}:${failures}`, role, purpose: stage, prompt, fields });
    if (!answer.ok) throw new Error(answer.problem);
    return answer.value as Answer & { summary: string };
  });
}

const taskArguments = taskSchema.omit({ needs: true }).strict();

export function carryOutTask(run: Run, stage: string, given: Omit<Task, "needs">): Promise<TaskResult> {
  requireArguments("ctx.task", taskArguments, given);
  const { state } = run;
  // A planner could choose the same id, and its task would then count as done.
  const task = normaliseTask({ ...given, id: `${stage}.${given.id}` });
  return remember(run, `task:${task.id}`, async () => {
    await settleAdoptedPlan(run);
    const before = await run.step(`task added:${task.id}`, z.number(), async () => {
      await addTask(run, task);
      return state.landed.length;
    });
    const blocker = await runTasks(run, { workers: state.start.config.workers });
    if (blocker) throw blocked(blocker.reason, blocker.detail, blocker.cure);
    const files = unique(state.landed.slice(before).flatMap(({ acceptance }) => acceptance?.files ?? []));
    return { state: state.tasks.get(task.id)?.state === "skipped" ? "skipped" : "done", commit: state.tip, files };
  });
}

async function addTask(run: Run, task: Task): Promise<void> {
  const { state, services } = run;
  if (state.tasks.has(task.id)) return;
  const { faults } = await inspectPlan({ goal: task.goal, tasks: [task] }, { ...services, commit: state.tip });
  if (faults.length > 0) throw new Error(`The task is faulty:\n${bullets(faults)}`);
  await baselineAt(run, state.tip);
  if ((await rfcGate(run, task.id, declaredBreaking(task))) !== null)
    throw new Error(`The user did not allow the breaking changes of task ${task.id}.`);
  run.record({ type: "task.added", origin: "plan", task });
}

/** Never from the cache: a stage that failed on a check is resumed in the hope that it now passes. */
export async function checkTip(run: Run, stage: string, command: string): Promise<CheckOutcome> {
  requireArguments("ctx.check", z.object({ command: words }), { command });
  const { services, signal } = run;
  const commit = run.state.tip;
  const worktree = await services.workspace.acquire(commit, "work", signal);
  try {
    const onCheck = () => run.show(stage, `checking: ${oneLine(command)}`);
    const checked = await checkCommit(services, { worktree, commit, required: [command], anew: true, signal, onCheck });
    for (const concern of checked.concerns) run.raise(concern);
    const result = checked.results.get(command);
    const failure = checked.failures[0];
    return {
      ok: !failure,
      digest: failure ? describeFailure(failure) : "",
      log: result?.log ?? null,
      tests: result?.counts ?? null,
    };
  } finally {
    await worktree.release();
  }
}
