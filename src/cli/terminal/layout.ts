import { wrapAnsi } from "fast-wrap-ansi";
import { isTerminal, type Paint, painterFor } from "./style.js";

/** Longer lines are hard to read, however wide the terminal. */
const WIDEST = 110;
const NARROWEST = 20;

/** Fits text to a terminal. A pipe gets whole lines, which can be searched. */
export class Layout {
  readonly paint: Paint;

  constructor(private readonly stream: { isTTY?: boolean; columns?: number }) {
    this.paint = painterFor(stream);
  }

  /**
   * Breaks it between words, and indents the lines after the first. A path stays whole, so that it can be clicked.
   * `margin` is what the caller will put before every line.
   */
  wrap(text: string, indent: number, margin = 0): string {
    const lines = isTerminal(this.stream) ? wrapAnsi(text, this.room(indent + margin)) : text;
    return lines.replaceAll("\n", `\n${" ".repeat(indent)}`);
  }

  /** Cuts one line to what is left of a row. */
  cut(text: string, indent: number): string {
    if (!isTerminal(this.stream)) return text;
    const [first, ...rest] = wrapAnsi(text, this.room(indent) - 1, { hard: true, wordWrap: false, trim: false }).split(
      "\n",
    );
    return `${first}${rest.length > 0 ? "…" : ""}`;
  }

  private room(indent: number): number {
    return Math.max(NARROWEST, Math.min(this.stream.columns || 80, WIDEST) - indent);
  }
}
