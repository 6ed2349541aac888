import { paragraphs } from "../../system/template.js";
import { bullets, oneLine } from "../../system/text.js";
import { isSettled, plannedTasks, type RunState, type TaskState } from "../state.js";
import { inline } from "./format.js";
import { outagesOf, outageText, percentDone } from "./report.js";

/** `3 of 5 (id)`, for the first task that is not through. */
function position(state: RunState): string {
  const tasks = plannedTasks(state);
  const index = tasks.findIndex((entry) => !isSettled(entry));
  if (index < 0) return tasks.length === 0 ? "none yet" : `all ${tasks.length} through`;
  return `${index + 1} of ${tasks.length} (${tasks[index]?.task.id})`;
}

export const progressLine = (state: RunState): string =>
  [
    `Phase: ${state.phase ?? "starting"}. Task: ${position(state)}. ${percentDone(state)}% done.`,
    ...(state.stop ? [] : outagesOf(state).map(outageText)),
  ].join(" ");

/** `.gaffer/.continue-here.md` */
export function continueHere(state: RunState, wipFiles: readonly string[]): string {
  const tasks = plannedTasks(state);
  const named = ({ task }: TaskState) => `${task.id}: ${oneLine(task.goal)}`;
  const lists = {
    Completed: tasks.filter((entry) => entry.state === "done").map(named),
    Remaining: tasks.filter((entry) => !isSettled(entry)).map(named),
    Decisions: [...state.decisions].map(([decision, reason]) => `${decision}: ${reason}`),
    Blockers: tasks.flatMap((entry) => (isSettled(entry) ? [] : (entry.streak.at(-1)?.detail ?? []))),
    "WIP Files": wipFiles,
  };
  return `${paragraphs(
    `# Continue here\nGo on with: gaffer resume --run ${state.start.run}`,
    `## Phase\n${inline(state.phase ?? "starting")}`,
    `## Task\n${inline(position(state))}`,
    ...Object.entries(lists).map(
      ([title, items]) => `## ${title}\n${bullets(items.map((item) => inline(item))) || "None."}`,
    ),
  )}\n`;
}
