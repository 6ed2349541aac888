import { folded } from "../../system/nearest.js";

export type NoteSection = "priority" | "working" | "manual";

export const HEADINGS: Record<NoteSection, string> = {
  priority: "Priority Context",
  working: "Working Memory",
  manual: "MANUAL",
};

/** A heading, a fenced block, a timestamped note or any other line, exactly as it stands in the file. */
export interface Piece {
  text: string;
  section: NoteSection | undefined;
  heading: boolean;
  /** When a note in Working Memory was written. */
  time?: number;
}

// gaffer indents a note's later lines by two spaces, so nothing that deep is structure.
const HEADING = /^\ufeff? ?(#{2,6}(?!#)|#(?=\s))(.*)/;
const FENCE = /^\ufeff? ?(`{3,}(?!.*`)|~{3,})/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const CONTINUATION = /^(?: {2}|\t)/;
const STAMP = /^(?:[-*+] )?\[(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-]\d\d:?\d\d)?)?\](?!\()/;

const NAMES: Record<string, NoteSection> = {
  prioritycontext: "priority",
  priority: "priority",
  workingmemory: "working",
  manual: "manual",
  manualnotes: "manual",
};

function sectionNamed(title: string): NoteSection | undefined {
  const name = folded(title.slice(0, 100).replace(/\(.*\)/, ""));
  return Object.hasOwn(NAMES, name) ? NAMES[name] : undefined;
}

/** Whether a line, written at the margin, could change how the lines around it are read. */
export const isStructure = (line: string): boolean =>
  [HEADING, FENCE, UNDERLINE].some((pattern) => pattern.test(line)) || line.includes("<!--");

/** Cuts the notepad into pieces that, joined, are the same text. */
export function piecesOf(text: string): Piece[] {
  const lines = text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const pieces: Piece[] = [];
  let section: NoteSection | undefined;
  let level = 0;
  for (let row = 0, end = 1; row < lines.length; row = end, end = row + 1) {
    const line = lines[row] ?? "";
    const fence = FENCE.exec(line)?.[1];
    const time = section === "working" ? timeOf(line) : undefined;
    const found = fence || time !== undefined ? undefined : headingAt(lines, row, section);
    const heading = found !== undefined && (found.section !== undefined || found.level <= level);
    if (found && heading) ({ section, level, end } = found);
    else if (fence) end = endOfFence(lines, row, fence);
    else if (time !== undefined) end = endOfNote(lines, row);
    pieces.push({ text: lines.slice(row, end).join(""), section, heading, ...(time === undefined ? {} : { time }) });
  }
  return pieces;
}

function headingAt(lines: string[], row: number, current: NoteSection | undefined) {
  const [line = "", next = ""] = [lines[row], lines[row + 1]];
  const [, hashes, title = ""] = HEADING.exec(line) ?? [];
  if (hashes) return { section: sectionNamed(title), level: hashes.length, end: row + 1 };
  if (!line.trim() || CONTINUATION.test(line) || !UNDERLINE.test(next)) return undefined;
  // Dashes under a line may be just a rule. In doubt, nothing after them is pruned, and no priority note is lost.
  const section = sectionNamed(line);
  return section || current === "working" ? { section, level: next.startsWith("=") ? 1 : 2, end: row + 2 } : undefined;
}

function timeOf(line: string): number | undefined {
  const [, day, clock = "00:00", zone = ""] = STAMP.exec(line) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}

/** A fence that is never closed is one plain line, or it would hide every later section. */
function endOfFence(lines: string[], start: number, fence: string): number {
  for (let row = start + 1; row < lines.length; row++) {
    const line = lines[row] ?? "";
    if (FENCE.exec(line)?.[1]?.startsWith(fence) && /^(?:`+|~+)$/.test(line.trim())) return row + 1;
  }
  return start + 1;
}

function endOfNote(lines: string[], start: number): number {
  let end = start + 1;
  for (let row = end; row < lines.length; row++) {
    const line = lines[row] ?? "";
    if (!line.trim()) continue;
    if (!CONTINUATION.test(line)) break;
    end = row + 1;
  }
  return end;
}
