import { paragraphs, section } from "../../system/template.js";
import { bullets, clip } from "../../system/text.js";

const MOST_RECENT = 20;
const LONGEST_NOTE = 1000;
const LONGEST_MANUAL = 4000;

/** The notepad as a host's model gets it, or nothing where it is empty. Priority Context is never cut. */
export function notepadContext(notes: { priority: string; recent: readonly string[]; manual: string }): string {
  const body = paragraphs(
    section("Priority Context", notes.priority),
    section("MANUAL", clip(notes.manual, LONGEST_MANUAL)),
    section("Working Memory", bullets(notes.recent.slice(-MOST_RECENT).map((note) => clip(note, LONGEST_NOTE)))),
  );
  return body && `From this project's notepad, .gaffer/notepad.md, which may hold more:\n\n${body}`;
}
