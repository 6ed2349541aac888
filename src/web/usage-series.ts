import type { EventOf } from "../run/events.js";
import type { Spend } from "../run/state.js";
import type { UsagePoint } from "./api.js";

const MOST_POINTS = 120;

/** A run's model turns, as few enough points to draw: whenever they outgrow that, neighbours merge. */
export class UsageSeries {
  points: UsagePoint[] = [];
  private turnsPerPoint = 1;

  add({ workedMs, inputTokens, outputTokens }: EventOf<"call.metered">, total: Spend): void {
    const point: UsagePoint = {
      at: workedMs,
      turns: inputTokens + outputTokens > 0 ? 1 : 0,
      inputTokens,
      outputTokens,
      totalTokens: total.inputTokens + total.outputTokens,
      totalCostUsd: total.costUsd ?? 0,
    };
    const last = this.points.at(-1);
    if (last && last.turns + point.turns <= this.turnsPerPoint) this.points.splice(-1, 1, merge(last, point));
    else this.points.push(point);

    if (this.points.length <= MOST_POINTS) return;
    this.turnsPerPoint *= 2;
    this.points = this.points.flatMap((each, index, all) => (index % 2 === 0 ? merge(each, all[index + 1]) : []));
  }
}

function merge(first: UsagePoint, second: UsagePoint | undefined): UsagePoint {
  if (!second) return first;
  const turns = first.turns + second.turns;
  const mean = (field: "inputTokens" | "outputTokens") =>
    (first[field] * first.turns + second[field] * second.turns) / Math.max(1, turns);
  return { ...second, turns, inputTokens: mean("inputTokens"), outputTokens: mean("outputTokens") };
}
