import { addNote, type NoteSection, pruneNotepad } from "../run/notepad/index.js";

/** Adds a note, and takes the chance to drop Working Memory's old ones. */
export async function takeNote(
  root: string,
  section: NoteSection,
  text: string,
): Promise<{ section: NoteSection; pruned: number; warning?: string }> {
  const { warning } = await addNote(root, section, text);
  return { section, pruned: await pruneNotepad(root), warning };
}
