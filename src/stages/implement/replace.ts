import type { Run } from "../../engine/run.js";
import { planDrift } from "../../plan/bar.js";
import { type Plan, scopeOf, type Task } from "../../plan/schema.js";
import replannerPrompt from "../../prompts/replanner.md";
import { guided } from "../../run/cure.js";
import type { Replacement } from "../../run/events.js";
import { isSettled, plannedTasks, type TaskState } from "../../run/state.js";
import { tasksSummary } from "../../run/views/plan-summary.js";
import { resultsFor } from "../../run/views/results.js";
import { matcher } from "../../system/paths.js";
import { fill, paragraphs } from "../../system/template.js";
import { bullets, listed, oneLine } from "../../system/text.js";
import { planJson, propose } from "../plan/draft.js";
import { askApproval } from "../plan/gate.js";
import { runBrief } from "../plan/understand.js";
import { planForTasks } from "../plan-context.js";
import { shareOut, unfinishedWork } from "./split-work.js";
import { writeTaskFiles } from "./task-file.js";

const INSTRUCTIONS: Record<Replacement, string> = {
  decompose: "This task was too large for one worker. Split it into two or three.",
  replan: "Keep the approach, and find new steps that avoid the failures above.",
  pivot: "This approach has failed, new steps included. Take a different kind of approach to the same goal.",
  revise: "",
};
const DECISIONS: Record<Replacement, string> = {
  decompose: "Split",
  replan: "Re-planned from",
  pivot: "Changed approach at",
  revise: "Revised the plan at",
};

/** Has the planner replace a failed task, or all that remain. New tasks that ask for more go to the user first. */
export async function replaceTasks(run: Run, failed: TaskState, how: Replacement): Promise<void> {
  const { state } = run;
  const { id } = failed.task;
  const planned = plannedTasks(state);
  const replaced = (how === "decompose" ? [failed] : planned.filter((entry) => !isSettled(entry))).map(
    ({ task }) => task,
  );
  const otherTasks = new Set(
    [...state.tasks.values()].filter(({ task }) => !replaced.includes(task)).map(({ task }) => task.id),
  );
  const occasion = `${how}:${id}:${failed.streak.at(-1)?.seq ?? failed.addedAt}:${state.replans}:${state.pivots}`;
  const unfinished = how === "decompose" ? await unfinishedWork(run, failed) : null;

  for (let round = 0, wish = ""; ; round++) {
    const key = `${occasion}:${round}`;
    const instruction = paragraphs(INSTRUCTIONS[how], unfinished?.text, failed.objection, wish);
    const prompt = fill(replannerPrompt, {
      brief: runBrief(run, failed.failures),
      plan: planForTasks(run, replaced),
      results: resultsFor(state, failed.task),
      tasks: planJson(replaced),
      instruction,
    });
    const adjust = (plan: Plan) => ({
      ...plan,
      tasks: fitted(run, plan.tasks, how === "decompose" ? failed.task : null),
    });
    const { plan, faults } = await propose(run, {
      key,
      purpose: how,
      strong: how !== "decompose",
      prompt,
      otherTasks,
      adjust,
    });
    if (isSettled(failed)) return;
    if (!plan || faults.length > 0) {
      if (how !== "revise") return run.record({ type: "tasks.replaced", task: id, how, tasks: [] });
      await run.blockUntilGuided(key, {
        reason: "plan",
        detail: `The planner found no sound plan without the change that you turned down.\n${bullets(faults)}`,
        cure: guided(),
      });
      continue;
    }

    const { widens, lowers } = planDrift(
      planned.map(({ task }) => task),
      replaced,
      plan.tasks,
    );
    const mustAsk = lowers.length > 0 || (widens.length > 0 && !state.start.options.yes);
    const summary = paragraphs(
      `A new plan replaces ${listed(replaced.map((task) => task.id))}:`,
      tasksSummary(plan.tasks),
      bullets([...lowers, ...widens]),
    );
    const objection = mustAsk ? await askApproval(run, key, summary) : null;
    if (objection !== null) {
      wish = `The user turned down these tasks:\n${planJson(plan.tasks)}\n${objection}`;
      continue;
    }
    noteDroppedTasks(
      run,
      replaced.filter((task) => task !== failed.task),
      plan.tasks,
    );
    run.decide(
      `${DECISIONS[how]} task ${id}: now ${listed(plan.tasks.map((task) => task.id))}`,
      oneLine(failed.objection ?? failed.streak.at(-1)?.detail ?? ""),
    );
    run.record(
      { type: "tasks.replaced", task: id, how, tasks: plan.tasks },
      ...(unfinished ? shareOut(run, unfinished, plan.tasks) : []),
    );
    return writeTaskFiles(run);
  }
}

/** Planners often list finished tasks again, which are left out. The parts of a split task need what it needed. */
function fitted({ state }: Run, tasks: readonly Task[], split: Task | null): Task[] {
  const isRepeat = (task: Task) => {
    const namesake = state.tasks.get(task.id);
    return namesake !== undefined && isSettled(namesake) && namesake.task.goal === task.goal;
  };
  const isSkipped = (id: string) => state.tasks.get(id)?.state === "skipped";
  return tasks
    .filter((task) => !isRepeat(task))
    .map((task) => ({
      ...task,
      needs: [...new Set([...(split?.needs ?? []), ...(task.needs ?? [])])].filter((id) => !isSkipped(id)),
    }));
}

function noteDroppedTasks(run: Run, replaced: readonly Task[], next: readonly Task[]): void {
  const isCovered = matcher(next.flatMap(scopeOf));
  for (const task of replaced.filter((each) => !each.files.some(isCovered))) {
    run.raise({
      concern: `A new plan dropped task ${task.id}, and nothing in it touches that task's files.`,
      impact: `This may not be done: ${oneLine(task.goal)}`,
      remedy: "Compare the result with your goal.",
    });
  }
}
