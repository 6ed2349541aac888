import type { TaskNode } from "../../api.js";
import type { Point } from "./arrows.js";

export const NODE = { width: 196, height: 52 };
const GAP = { x: 40, y: 10 };
const MARGIN = 14;

export interface Placed extends Point {
  task: TaskNode;
  needs: Placed[];
}

/** Each task stands to the right of all that it needs. With no dependency at all, tasks fill `width` like words. */
export function layOut(tasks: readonly TaskNode[], width: number) {
  const nodes = tasks.map((task): Placed => ({ task, needs: [], x: 0, y: 0 }));
  const byId = new Map(nodes.map((node) => [node.task.id, node]));
  for (const node of nodes) node.needs = [...new Set(node.task.needs)].flatMap((id) => byId.get(id) ?? []);

  if (nodes.some(({ needs }) => needs.length > 0)) placeInColumns(nodes);
  else {
    const perRow = Math.max(1, Math.floor((width - 2 * MARGIN + GAP.y) / (NODE.width + GAP.y)));
    for (const [index, node] of nodes.entries()) {
      node.x = MARGIN + (index % perRow) * (NODE.width + GAP.y);
      node.y = MARGIN + Math.floor(index / perRow) * (NODE.height + GAP.y);
    }
  }
  const extent = (axis: "x" | "y") => nodes.reduce((most, node) => Math.max(most, node[axis]), 0) + MARGIN;
  return { nodes, byId, width: extent("x") + NODE.width, height: extent("y") + NODE.height };
}

function placeInColumns(nodes: readonly Placed[]): void {
  const height = ({ needs }: Placed) => needs.reduce((sum, { y }) => sum + y, 0) / Math.max(1, needs.length);
  for (const [index, column] of columnsOf(nodes).entries()) {
    // In the order of what they need, so that few lines cross.
    for (const [row, node] of column.sort((a, b) => height(a) - height(b)).entries()) {
      node.x = MARGIN + index * (NODE.width + GAP.x);
      node.y = MARGIN + row * (NODE.height + GAP.y);
    }
  }
}

function columnsOf(nodes: readonly Placed[]): Placed[][] {
  const unplacedNeeds = new Map(nodes.map((node) => [node, node.needs.length]));
  const dependents = new Map(nodes.map((node): [Placed, Placed[]] => [node, []]));
  for (const node of nodes) for (const need of node.needs) dependents.get(need)?.push(node);
  const isReadyNow = (node: Placed) => {
    const left = (unplacedNeeds.get(node) ?? 0) - 1;
    unplacedNeeds.set(node, left);
    return left === 0;
  };

  const columns: Placed[][] = [];
  for (let column = nodes.filter(({ needs }) => needs.length === 0); column.length > 0; ) {
    columns.push(column);
    column = column.flatMap((node) => dependents.get(node)?.filter(isReadyNow) ?? []);
  }
  return columns;
}

export function edgePath(from: Point, to: Point): string {
  const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
  const bend = x2 - GAP.x;
  return `M${x1} ${y1}H${bend}C${bend + GAP.x / 2} ${y1} ${bend + GAP.x / 2} ${y2} ${x2} ${y2}`;
}
