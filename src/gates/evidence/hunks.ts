// The stretches of lines that a change puts in the place of others.
import type { Node } from "../../languages/symbols/syntax.js";
import type { ChangedFile } from "./changed-code.js";
import type { Edit, Source } from "./sources.js";

/** Whole lines of one version. An empty one is the place where the other version has some. */
export interface Stretch {
  source: Source;
  line: number;
  start: number;
  text: string;
}

export interface Hunk {
  was: Stretch;
  is: Stretch;
}

/** Empty for a new file, and where the added and the removed lines do not account for the change. */
export function hunksOf({ before, after, added, removed }: ChangedFile): Hunk[] {
  if (!before || !after) return [];
  const [old, now] = [new Lines(before, removed), new Lines(after, added)];
  const hunks: Hunk[] = [];
  for (;;) {
    const [was, is] = [old.changed(), now.changed()];
    if (was.text || is.text) hunks.push({ was, is });
    const kept = old.next();
    if (kept !== now.next()) return [];
    if (!kept) return hunks;
  }
}

class Lines {
  private readonly lines: string[];
  private line = 1;
  private offset = 0;

  constructor(
    private readonly source: Source,
    private readonly marked: ReadonlySet<number>,
  ) {
    this.lines = source.text.split(/(?<=\n)/);
  }

  next(): string {
    const text = this.lines[this.line++ - 1] ?? "";
    this.offset += text.length;
    return text;
  }

  changed(): Stretch {
    const stretch = { source: this.source, line: this.line, start: this.offset, text: "" };
    while (this.marked.has(this.line)) stretch.text += this.next();
    return stretch;
  }
}

export const undone = ({ was, is: { source, start, text } }: Hunk): Edit => ({
  source,
  start,
  end: start + text.length,
  text: was.text,
});

/** The first node of each line that has one. */
export const headsOf = ({ source, line, text }: Stretch): Node[] =>
  text.split("\n").flatMap((each, at) => {
    const column = each.search(/\S/);
    return (column >= 0 && source.root.descendantForPosition({ row: line - 1 + at, column })) || [];
  });
