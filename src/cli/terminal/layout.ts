import type { wrapAnsi } from "fast-wrap-ansi";
import { isTerminal, type Paint, painterFor } from "./style.js";

/** Longer lines are hard to read, however wide the terminal. */
const WIDEST = 110;
const NARROWEST = 20;

type Stream = { isTTY?: boolean; columns?: number };

/** The library's patterns are slow to load, and only a terminal needs them. */
export const layoutFor = async (stream: Stream): Promise<Layout> =>
  new Layout(stream, isTerminal(stream) ? (await import("fast-wrap-ansi")).wrapAnsi : null);

/** Fits text to a terminal. A pipe gets whole lines, which can be searched. */
export class Layout {
  readonly paint: Paint;

  constructor(
    private readonly stream: Stream,
    private readonly wrapper: typeof wrapAnsi | null,
  ) {
    this.paint = painterFor(stream);
  }

  /**
   * Breaks it between words, and indents the lines after the first. A path stays whole, so that it can be clicked.
   * `margin` is what the caller will put before every line.
   */
  wrap(text: string, indent: number, margin = 0): string {
    const lines = this.wrapper?.(text, this.room(indent + margin)) ?? text;
    return lines.replaceAll("\n", `\n${" ".repeat(indent)}`);
  }

  /** Cuts one line to what is left of a row. */
  cut(text: string, indent: number): string {
    if (!this.wrapper) return text;
    const rows = this.wrapper(text, this.room(indent) - 1, { hard: true, wordWrap: false, trim: false });
    const [first, ...rest] = rows.split("\n");
    return `${first}${rest.length > 0 ? "…" : ""}`;
  }

  private room(indent: number): number {
    return Math.max(NARROWEST, Math.min(this.stream.columns || 80, WIDEST) - indent);
  }
}
