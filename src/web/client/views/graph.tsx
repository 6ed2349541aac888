import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { countText } from "../../../run/views/format.js";
import { plural } from "../../../system/text.js";
import type { RunView, TaskNode } from "../../api.js";
import { useArrowKeys } from "../lib/arrows.js";
import { edgePath, layOut, NODE, type Placed } from "../lib/graph-layout.js";
import { useViewport } from "../lib/hooks.js";
import { linkTo } from "../lib/route.js";
import { toneOf } from "../lib/tones.js";
import { Card, Empty, Mark } from "./parts.js";
import { TaskMap } from "./task-map.js";

/** From this many tasks on, the graph gets a map and a search field. */
const MANY_TASKS = 25;
const OVERSCAN = 200;
const MOST_EDGES = 600;

const isActive = ({ state }: TaskNode) => state === "running" || state === "failed";

export function TaskGraph({ run, selected }: { run: RunView; selected?: string }) {
  const { tasks, standing } = run;
  const [query, setQuery] = useState("");
  // A new object each time, so that asking for the same task again scrolls again.
  const [wanted, want] = useState<{ id?: string }>({ id: selected ?? tasks.find(isActive)?.id });
  const matching = (words: string) =>
    tasks.filter(({ id, goal }) => `${id} ${goal}`.toLowerCase().includes(words.trim().toLowerCase()));
  const matches = query.trim() === "" ? null : matching(query);
  const showNext = (among: TaskNode[]) =>
    want({ id: among[(among.findIndex(({ id }) => id === wanted.id) + 1) % among.length]?.id });

  const isLarge = tasks.length >= MANY_TASKS;
  const tools = isLarge && (
    <div class="tools">
      <span class="quiet">{matches && `${countText(matches.length)} found`}</span>
      <input
        type="search"
        aria-label="Find a task"
        placeholder="Find a task…"
        value={query}
        onInput={({ currentTarget: { value } }) => {
          setQuery(value);
          if (value.trim() !== "") want({ id: matching(value)[0]?.id });
        }}
        onKeyDown={(event) => event.key === "Enter" && matches && showNext(matches)}
      />
      <button type="button" disabled={!tasks.some(isActive)} onClick={() => showNext(tasks.filter(isActive))}>
        Show active
      </button>
    </div>
  );
  return (
    <Card title="Tasks" tools={tools}>
      {isLarge && <TaskMap run={run} matches={matches} onPick={(id) => want({ id })} />}
      {tasks.length > 0 ? (
        <Canvas run={run} selected={selected} wanted={wanted} isMarking={isLarge} />
      ) : (
        <Empty>{standing === "running" ? "Tasks appear here once there is a plan." : "This run has no tasks."}</Empty>
      )}
    </Card>
  );
}

interface CanvasProps {
  run: RunView;
  selected?: string;
  wanted: { id?: string };
  isMarking: boolean;
}

/** Draws only the tasks that are in view. */
function Canvas({ run, selected, wanted, isMarking }: CanvasProps) {
  const [ref, view] = useViewport<HTMLDivElement>();
  const { nodes, byId, width, height } = useMemo(() => layOut(run.tasks, view.width), [run.tasks, view.width]);
  const attempts = useMemo(() => new Map(run.attempts.map(({ task, number }) => [task, number])), [run.attempts]);
  const [cursorId, setCursor] = useState(wanted.id);
  const cursor = byId.get(cursorId ?? "") ?? nodes[0];

  const isMeasured = view.width > 0;
  useLayoutEffect(() => {
    const node = byId.get(wanted.id ?? "");
    if (!node) return;
    setCursor(node.task.id);
    ref.current?.scrollTo(node.x - (view.width - NODE.width) / 2, node.y - (view.height - NODE.height) / 2);
  }, [wanted, isMeasured]);

  const move = useArrowKeys(ref, nodes, ({ task }) => setCursor(task.id));

  const isInView = ({ x, y }: Placed) =>
    x + NODE.width + OVERSCAN > view.left &&
    x - OVERSCAN < view.left + view.width &&
    y + NODE.height + OVERSCAN > view.top &&
    y - OVERSCAN < view.top + view.height;
  const shown = new Set(nodes.filter((node) => node === cursor || isInView(node)));
  const paths = { plain: [] as string[], selected: [] as string[] };
  for (const node of nodes) {
    for (const need of node.needs) {
      const kind = node.task.id === selected || need.task.id === selected ? "selected" : "plain";
      if ((shown.has(node) || shown.has(need)) && paths[kind].length < MOST_EDGES)
        paths[kind].push(edgePath(need, node));
    }
  }

  return (
    <div ref={ref} class="graph">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg class="edges" width={width} height={height} aria-hidden="true">
          <path d={paths.plain.join("")} />
          <path class="selected" d={paths.selected.join("")} />
        </svg>
        {[...shown].map((node) => {
          const { id, goal, state } = node.task;
          const tone = toneOf(state, run.standing);
          const tries = attempts.get(id) ?? 0;
          return (
            <a
              key={id}
              class={`node ${tone} ${isMarking && id === wanted.id ? "found" : ""}`}
              style={{ left: `${node.x}px`, top: `${node.y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
              href={linkTo({ run: run.id, task: id })}
              title={goal}
              aria-label={`Task ${id}, ${state}: ${goal}`}
              aria-current={id === selected}
              tabIndex={node === cursor ? 0 : -1}
              onFocus={() => setCursor(id)}
              onKeyDown={(event) => move(event, node)}
            >
              <Mark tone={tone} />
              <strong class="cut">{id}</strong>
              <span class="tries">{tries > 1 && plural(tries, "attempt")}</span>
              <span class="quiet cut goal">{goal}</span>
            </a>
          );
        })}
      </div>
    </div>
  );
}
