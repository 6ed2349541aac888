// The parts of a saved plan that gaffer works out itself: who would do the work, and how to start it.

import type { Config } from "../../config/schema.js";
import type { PlanNote } from "../../plan/file/render.js";
import { isRisky } from "../../plan/request.js";
import { type Plan, scopeOf, type Task } from "../../plan/schema.js";
import { cast } from "../../run/policy/agent-choice.js";
import { markdownTable } from "../../run/views/format.js";
import { overlap } from "../../system/paths.js";
import { shellWord } from "../../system/shell/quote.js";
import { fenced, paragraphs } from "../../system/template.js";
import { bullets, plural } from "../../system/text.js";

const LARGEST_TEAM = 8;
const JOBS = {
  tester: "writes a step's tests first, which must fail",
  worker: "carries out one step, in a worktree of its own",
  debugger: "finds the cause when repairs keep failing the same way",
  planner: "splits or re-plans a step that is stuck",
  reviewer: "reviews the whole change for logic, security and quality",
  architect: "judges the criteria that no command proves",
};

/** The most tasks that a full team would have under way at once, if all took equally long. */
export function widthOf(tasks: readonly Task[]): number {
  const done = new Set<string>();
  let widest = 1;
  for (let left = tasks; left.length > 0 && widest < LARGEST_TEAM; left = left.filter(({ id }) => !done.has(id))) {
    const wave: Task[] = [];
    for (const task of left) {
      const isReady = (task.needs ?? []).every((id) => done.has(id));
      if (isReady && !overlap(scopeOf(task), wave.flatMap(scopeOf))) wave.push(task);
      if (wave.length === LARGEST_TEAM) break;
    }
    if (wave.length === 0) break;
    for (const { id } of wave) done.add(id);
    widest = Math.max(widest, wave.length);
  }
  return widest;
}

/** With as many of the configured workers as the plan can keep busy. */
export const advisedLaunch = (plan: Plan, file: string, config: Config): string =>
  launchCommand(file, Math.min(config.workers, widthOf(plan.tasks)), config);

/** With the plan's full path, so that it works from any folder of the repo, and with the agent that planned. */
function launchCommand(file: string, workers: number, { agent, model }: Config): string {
  const choice = [...(agent ? ["--agent", agent] : []), ...(model ? ["--model", model] : [])];
  return ["gaffer", "run", "--plan", file, "--workers", String(workers), ...choice]
    .map((word) => shellWord(word, process.platform))
    .join(" ");
}

export function staffingNotes(plan: Plan, file: string, config: Config): PlanNote[] {
  const width = widthOf(plan.tasks);
  const roster = Object.entries(JOBS).map(([role, job]) => {
    const { agent, model } = cast(config, role);
    return [role, model ? `${agent} (${model})` : agent, job];
  });
  const isDelicate = isRisky(plan.goal) || plan.tasks.some((task) => task.breaking?.length);
  const isUnchecked = plan.tasks.some((task) => !task.checks?.length && !task.tests?.length);
  const reasoning = isDelicate
    ? "high: the work is risky or breaks something"
    : isUnchecked
      ? "high: a step has no check of its own"
      : "medium: every step has a check or tests";
  const gain =
    width > 1
      ? `${plural(width, "step")} can run at once: they share no file and do not need each other`
      : "no gain here: no two steps can run at once";
  const staffing = [
    ["single worker", "1", "3", reasoning, `${plural(plan.tasks.length, "step")} in order, each seeing the last`],
    ["team", String(Math.max(2, width)), "3", reasoning, gain],
  ];
  return [
    { title: "Roster", body: markdownTable(["role", "agent", "job"], roster) },
    { title: "Staffing", body: markdownTable(["way", "workers", "reviewers", "reasoning", "why"], staffing) },
    {
      title: "Launch",
      body: paragraphs(
        "With a single worker:",
        fenced(launchCommand(file, 1, config)),
        width > 1 && `As a team:\n\n${fenced(launchCommand(file, width, config))}`,
      ),
    },
    {
      title: "What the team must prove",
      body: bullets([
        "Each step passes its own checks, and the project's, on the combined tree before it lands.",
        "No critical or high finding of the three reviews stands.",
        "Every acceptance criterion holds in a clean checkout of the final commit.",
      ]),
    },
  ];
}
