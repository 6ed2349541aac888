import { oneLine } from "../../system/text.js";
import { markedDollars } from "../policy/budget.js";

export const UNKNOWN = "unknown";

export const costText = (costUsd: number | null, estimatedUsd = 0): string =>
  costUsd === null ? UNKNOWN : markedDollars(costUsd, estimatedUsd);

export const countText = (count: number | null): string =>
  count === null ? UNKNOWN : String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");

export function durationText(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** One line of someone's text that stays text in Markdown: no HTML, link, image or table cell comes of it. */
export const inline = (text: string, length = 600): string =>
  oneLine(text, length).replace(/[\\<|]|\](?=[([])/g, "\\$&");

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  return [
    line(header),
    line(header.map(() => "---")),
    ...rows.map((row) => line(row.map((cell) => inline(cell)))),
  ].join("\n");
}
