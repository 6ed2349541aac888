import { folded } from "../../system/nearest.js";
import { LineFault, MAX_DEPTH, MAX_ENTRIES, tooDeep, tooManyEntries } from "../../system/user-files/tree.js";
import { NOTES_END, NOTES_HEADING, splitLabel, startsField } from "./layout.js";

/** A paragraph's wrapped lines are joined; quotes and fences are exact. */
export interface Text {
  kind: "paragraph" | "quote" | "fence";
  line: number;
  lines: string[];
}
export interface Item {
  kind: "item";
  line: number;
  /** Its bullet or number; empty for a field that was typed without one. */
  mark: string;
  blocks: Block[];
}
export type Block = Text | Item;

/** A heading and what stands directly under it. What precedes the first heading has level 0. */
export interface Part {
  line: number;
  level: number;
  title: string;
  blocks: Block[];
}

export const BULLET = /^([-*+•–—◦]|\d{1,9}[.)])(?:\s+|$)(?:\[[ xX]\](?:\s+|$))?/;
const FENCE = /^(?:(`{3,})(?!.*`)|(~{3,}))/;
const HEADING = /^(#{2,6}(?!#)|#(?=\s))/;
const RULE = /^(?:-{3,}|={3,}|\*{3,}|_{3,}|\* \* \*|- - -)$/;

/** Markdown's blocks with their lines. Kinder than CommonMark about indentation: any deeper bullet is a child. */
export function* outline(text: string): Generator<Part> {
  const lines = text.split("\n");
  let part: Part = { line: 1, level: 0, title: "", blocks: [] };
  let items: { indent: number; item: Item }[] = [];
  let open: Text | undefined;
  let row = 0;

  const blocks = () => items.at(-1)?.item.blocks ?? part.blocks;
  const closeTo = (indent: number) => {
    items = items.filter((outer) => outer.indent < indent);
  };

  function startPart(level: number, title: string): void {
    part = { line: row + 1, level, title, blocks: [] };
    items = [];
    if (!folded(title).startsWith(folded(NOTES_HEADING).slice(0, "generatedbygaffer".length))) return;
    part.title = NOTES_HEADING;
    const end = lines.findLastIndex((line) => line.trim() === NOTES_END);
    row = end > row ? end : lines.length;
  }

  function startItem(indent: number, mark: string): void {
    closeTo(indent);
    const item: Item = { kind: "item", line: row + 1, mark, blocks: [] };
    blocks().push(item);
    if (items.push({ indent, item }) > MAX_DEPTH) throw tooDeep(item.line);
  }

  function startText(content: string, column: number): Text | undefined {
    const line = row + 1;
    const fence = FENCE.exec(content)?.[0];
    if (fence) {
      const end = findFrom(lines, row + 1, (next) => closesFence(next.trim(), fence));
      if (end < 0) throw new LineFault(line, "This code block is never closed.", `End it with a line of ${fence}.`);
      const margin = new RegExp(`^[ \\t]{0,${column}}`);
      const body = lines.slice(row + 1, end).map((next) => next.replace(margin, ""));
      const escaped = content.slice(fence.length).trim() === "escaped";
      blocks().push({ kind: "fence", line, lines: escaped ? [unescaped(body, line)] : body });
      row = end;
      return undefined;
    }
    const block: Text = content.startsWith(">")
      ? { kind: "quote", line, lines: [unquoted(content)] }
      : { kind: "paragraph", line, lines: [content.trim()] };
    blocks().push(block);
    return block;
  }

  /** Reads the line at `row`, and returns the text that the next line may continue. */
  function read(raw: string): Text | undefined {
    const content = raw.trimStart();
    const column = raw.length - content.length;
    const indent = raw.slice(0, column).replaceAll("\t", "    ").length;
    const hashes = HEADING.exec(content)?.[0];
    const bullet = BULLET.exec(content);
    if (!content) return undefined;
    if (content.startsWith("<!--")) {
      const end = findFrom(lines, row, (next) => next.includes("-->"));
      if (end < 0) throw new LineFault(row + 1, "This comment is never closed.", "End it with -->.");
      const last = lines[end] ?? "";
      lines[end] = last.slice(last.indexOf("-->") + 3);
      row = end - 1;
    } else if (hashes)
      startPart(
        hashes.length,
        content
          .slice(hashes.length)
          .trim()
          .replace(/ #{1,6}$/, ""),
      );
    else if (RULE.test(content.trim())) {
      const underlines = /^[-=]{3}/.test(content) && open?.kind === "paragraph" && part.blocks.at(-1) === open;
      if (open && underlines) {
        part.blocks.pop();
        startPart(content.startsWith("=") ? 1 : 2, open.lines.join(" "));
      }
    } else if (bullet) {
      startItem(indent, bullet[1] ?? "");
      const rest = content.slice(bullet[0].length);
      if (rest) return startText(rest, raw.length - rest.length);
    } else if (startsField(content)) {
      // A bare "Checks:" owns the bullets that follow at its own margin.
      startItem(splitLabel(content)?.rest ? indent : indent - 0.5, "");
      return startText(content, column);
    } else if (open?.kind === (content.startsWith(">") ? "quote" : "paragraph") && !FENCE.test(content)) {
      open.lines.push(open.kind === "quote" ? unquoted(content) : content.trim());
      return open;
    } else {
      if (!open) closeTo(indent);
      return startText(content, column);
    }
    return undefined;
  }

  for (let entries = 0; row < lines.length; row++) {
    if (lines[row] && ++entries > MAX_ENTRIES) throw tooManyEntries(row + 1);
    const current = part;
    open = read(lines[row] ?? "");
    if (part !== current) yield current;
  }
  yield part;
}

const unquoted = (content: string): string => content.replace(/^> ?/, "");

const closesFence = (line: string, fence: string): boolean => line.startsWith(fence) && /^(?:`+|~+)$/.test(line);

function findFrom(lines: readonly string[], start: number, matches: (line: string) => boolean): number {
  for (let row = start; row < lines.length; row++) if (matches(lines[row] ?? "")) return row;
  return -1;
}

function unescaped(body: string[], line: number): string {
  try {
    const value: unknown = JSON.parse(body.join("\n"));
    if (typeof value === "string") return value;
  } catch {
    // Reported below, as is any other kind of value.
  }
  throw new LineFault(line, "An escaped block must hold one JSON string.", 'Correct it, or remove the word "escaped".');
}
