import type { Point } from "../../plan/points.js";
import { bullets } from "../../system/text.js";

const TITLES: Record<Point["kind"], string> = {
  criterion: "Job done when",
  risk: "Risks",
  assumption: "Assumptions",
  decision: "Decisions",
  constraint: "Constraints",
};

export const pointsText = (points: readonly Point[]): string =>
  Object.entries(TITLES)
    .flatMap(([kind, title]) => {
      const texts = points.filter((point) => point.kind === kind).map(({ text }) => text);
      return texts.length > 0 ? `${title}:\n${bullets(texts)}` : [];
    })
    .join("\n");

/** The first points that fit in `room` characters. The kinds take turns, so that no long list crowds out the others. */
export function fitting(points: readonly Point[], room: number): Point[] {
  const queues = Object.keys(TITLES).map((kind) => points.filter((point) => point.kind === kind).slice(0, room / 10));
  const kept: Point[] = [];
  let left = room;
  for (let turn = 0; queues.some((queue) => turn < queue.length); turn++) {
    for (const point of queues.flatMap((queue) => queue[turn] ?? [])) {
      if (point.text.length > left) continue;
      kept.push(point);
      left -= point.text.length + 3;
    }
  }
  return kept;
}
