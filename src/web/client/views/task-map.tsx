import { countText } from "../../../run/views/format.js";
import type { RunView, TaskNode } from "../../api.js";
import { useViewport } from "../lib/hooks.js";
import { type Tone, toneOf } from "../lib/tones.js";
import { Mark } from "./parts.js";

const STATES = ["done", "running", "failed", "skipped", "pending"] as const;
const AREA = 50_000;

interface Props {
  run: RunView;
  /** Where set, the other tasks fade. */
  matches: TaskNode[] | null;
  onPick(id: string): void;
}

/** Every task as one small square, drawn as one path for each state. The keyboard has the graph and its search. */
export function TaskMap({ run: { tasks, standing }, matches, onPick }: Props) {
  const [ref, { width }] = useViewport<HTMLDivElement>();
  const pitch = Math.max(3, Math.min(14, Math.floor(Math.sqrt(Math.min(AREA, width * 90) / tasks.length))));
  const side = pitch - (pitch > 8 ? 2 : 1);
  const perRow = Math.max(1, Math.floor(width / pitch));
  const found = matches && new Set(matches);
  const paths = new Map<Tone | "faded", string>();
  for (const [index, task] of tasks.entries()) {
    const tone = found && !found.has(task) ? "faded" : toneOf(task.state, standing);
    const square = `M${(index % perRow) * pitch} ${Math.floor(index / perRow) * pitch}h${side}v${side}h-${side}z`;
    paths.set(tone, (paths.get(tone) ?? "") + square);
  }
  const taskAt = ({ offsetX, offsetY }: MouseEvent) =>
    tasks[Math.floor(offsetY / pitch) * perRow + Math.min(perRow - 1, Math.floor(offsetX / pitch))];

  return (
    <div class="task-map">
      <div ref={ref}>
        <svg
          class="squares"
          width="100%"
          height={width > 0 ? Math.ceil(tasks.length / perRow) * pitch : 0}
          aria-hidden="true"
          onPointerMove={(event) => ref.current?.setAttribute("title", taskAt(event)?.id ?? "")}
          onClick={(event) => {
            const task = taskAt(event);
            if (task) onPick(task.id);
          }}
        >
          {[...paths].map(([tone, path]) => (
            <path key={tone} class={tone} d={path} />
          ))}
        </svg>
      </div>
      <p class="legend">
        {STATES.map((state) => {
          const count = tasks.filter((task) => task.state === state).length;
          return (
            count > 0 && (
              <span key={state}>
                <Mark tone={toneOf(state, standing)} />
                {countText(count)} {state === "running" && standing !== "running" ? "begun" : state}
              </span>
            )
          );
        })}
      </p>
    </div>
  );
}
