import { existsSync } from "node:fs";
import { UsageError } from "../../system/errors.js";
import { withLock } from "../../system/process/lock.js";
import { ensureGafferDir, gafferPath, writeWhole } from "../../system/project-files.js";
import { printable } from "../../system/text.js";
import { MEGABYTE, plainText, readTextAsSaved } from "../../system/user-files/text.js";
import { HEADINGS, isStructure, type NoteSection, type Piece, piecesOf } from "./document.js";

export type { NoteSection };

export interface Notepad {
  /** The whole file. */
  text: string;
  priority: string;
  /** Working Memory's notes of the last 7 days with their times, then whatever the user wrote there without one. */
  recent: string[];
  manual: string;
}

/** More than other files may hold, since it grows by itself, and must be read to be pruned. */
const MOST_BYTES = 32 * MEGABYTE;
const MOST_LINES = 1_000_000;
const PRIORITY_CHARACTERS = 500;
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const BLANK_NOTEPAD = `# Notepad\n${Object.values(HEADINGS)
  .map((heading) => `\n## ${heading}\n`)
  .join("")}`;

const notepadPath = (root: string) => gafferPath(root, "notepad.md");
const joined = (pieces: Piece[]) => pieces.map(({ text }) => text).join("");
const indented = (text: string) => text.replace(/\n(?!\n)/g, "\n  ");

function hasTooManyLines(text: string): boolean {
  const lineEnd = /\r\n?|\n/g;
  let lines = 0;
  while (lines <= MOST_LINES && lineEnd.test(text)) lines++;
  return lines > MOST_LINES;
}

function load(root: string): string {
  const path = notepadPath(root);
  const text = existsSync(path) ? readTextAsSaved(path, "notepad", MOST_BYTES) : "";
  if (!hasTooManyLines(text)) return text;
  throw new UsageError(
    `The notepad ${path} has more than the limit of ${MOST_LINES.toLocaleString("en")} lines.`,
    "Shorten it.",
  );
}

function untimedText(pieces: Piece[], section: NoteSection): string {
  const own = pieces.filter((piece) => piece.section === section && !piece.heading && piece.time === undefined);
  return plainText(joined(own)).trim();
}

export function readNotepad(root: string, now = Date.now()): Notepad {
  const text = printable(plainText(load(root)));
  const pieces = piecesOf(text);
  const timed = pieces.filter(({ time }) => time !== undefined && now - time <= KEPT_MS);
  const recent = [...timed.map((note) => note.text.replace(/\n {2}/g, "\n").trim()), untimedText(pieces, "working")];
  return {
    text,
    priority: untimedText(pieces, "priority"),
    recent: recent.filter(Boolean),
    manual: untimedText(pieces, "manual"),
  };
}

export async function addNote(root: string, section: NoteSection, text: string): Promise<{ warning?: string }> {
  const note = printable(plainText(text)).trim();
  if (!note) throw new UsageError("The note is empty.", 'Give its text, as in: gaffer note "Staging uses port 8080"');
  return locked(root, () => {
    const saved = load(root);
    const updated = withNote(saved.trim() ? saved : BLANK_NOTEPAD, section, note);
    if (Buffer.byteLength(updated) > MOST_BYTES || hasTooManyLines(updated)) {
      throw new UsageError("The notepad has no room for this note.", "Run gaffer note --prune, or shorten the note.");
    }
    writeWhole(notepadPath(root), updated);
    const length = section === "priority" ? [...untimedText(piecesOf(updated), section)].length : 0;
    if (length <= PRIORITY_CHARACTERS) return {};
    return {
      warning: `Priority Context has ${length} characters, more than the advised ${PRIORITY_CHARACTERS}. All of it goes into every prompt; shorten it in .gaffer/notepad.md.`,
    };
  });
}

function withNote(text: string, section: NoteSection, note: string): string {
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const pieces = piecesOf(text);
  const last = pieces.findLastIndex((piece) => piece.section === section && piece.text.trim());
  const at = last < 0 ? pieces.length : last + 1;
  const before = joined(pieces.slice(0, at));
  let entry = note.split("\n").some(isStructure) ? `- ${indented(note)}` : note;
  if (section === "working") entry = `[${new Date().toISOString()}] ${indented(note)}`;
  if (last < 0) entry = `\n## ${HEADINGS[section]}\n${entry}`;
  else if (section !== "working" && !pieces[last]?.heading) entry = `\n${entry}`;
  const added = `${/[\r\n]/.test(before.slice(-1)) ? "" : "\n"}${entry}\n`;
  return before + added.replaceAll("\n", newline) + joined(pieces.slice(at));
}

/** Removes Working Memory's notes that are over 7 days old, and returns their number. */
export const pruneNotepad = (root: string): Promise<number> => removeNotes(root, Date.now() - KEPT_MS);

/** Removes all of Working Memory's timestamped notes, and returns their number. */
export const clearWorkingMemory = (root: string): Promise<number> => removeNotes(root, Number.POSITIVE_INFINITY);

async function removeNotes(root: string, before: number): Promise<number> {
  if (!existsSync(notepadPath(root))) return 0;
  return locked(root, () => {
    const pieces = piecesOf(load(root));
    const kept = pieces.filter(({ time }) => time === undefined || time >= before);
    if (kept.length < pieces.length) writeWhole(notepadPath(root), joined(kept));
    return pieces.length - kept.length;
  });
}

function locked<T>(root: string, work: () => T): Promise<T> {
  ensureGafferDir(root);
  return withLock(gafferPath(root, "notepad.lock"), work);
}
