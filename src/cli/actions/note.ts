import { refuseInsideRun } from "../../app/inside-run.js";
import { takeNote } from "../../app/notes.js";
import { HEADINGS } from "../../run/notepad/document.js";
import { clearWorkingMemory, pruneNotepad, readNotepad } from "../../run/notepad/index.js";
import { notepadContext } from "../../run/views/notepad.js";
import { UsageError } from "../../system/errors.js";
import { checkoutRoot } from "../../system/git/checkout.js";
import { locate } from "../../system/git/locate.js";
import { plural } from "../../system/text.js";
import { type OutputFlags, output } from "../output.js";

const ACTIONS = ["show", "prune", "clear", "hook"] as const;
const SECTIONS = ["priority", "manual"] as const;

type NoteFlags = OutputFlags & Partial<Record<(typeof ACTIONS | typeof SECTIONS)[number], boolean>>;

export async function note(words: string[], flags: NoteFlags): Promise<void> {
  const [chosen, second] = [...ACTIONS, ...SECTIONS].filter((name) => flags[name]);
  if (second) throw new UsageError(`--${chosen} and --${second} do not go together.`, "Give one of them.");
  const action = ACTIONS.find((name) => name === chosen);
  if (action && words.length > 0)
    throw new UsageError(`--${action} takes no text, so nothing was done.`, `Leave out the text, or --${action}.`);
  if (action === "hook") return sessionStartHook();

  const { root } = await locate(process.cwd());
  if (action === "show" || (!chosen && words.length === 0)) {
    const notepad = readNotepad(root);
    return output(flags, notepad, () => notepad.text.trim() || 'The notepad is empty. Add to it: gaffer note "…"');
  }
  refuseInsideRun(process.cwd());
  if (action) {
    const removed = await (action === "prune" ? pruneNotepad(root) : clearWorkingMemory(root));
    const which = action === "prune" ? " older than 7 days" : "";
    return output(flags, { removed }, () => `Removed ${plural(removed, "note")}${which} from Working Memory.`);
  }
  const taken = await takeNote(root, SECTIONS.find((name) => name === chosen) ?? "working", words.join(" "));
  const pruned = taken.pruned > 0 ? ` Removed ${plural(taken.pruned, "note")} older than 7 days.` : "";
  output(flags, taken, () => `Added to ${HEADINGS[taken.section]}.${pruned}`);
  if (taken.warning) process.stderr.write(`${taken.warning}\n`);
}

/** A host runs this in every folder that it is started in, so it says nothing where there is nothing to say. */
function sessionStartHook(): void {
  const root = checkoutRoot(process.cwd());
  try {
    const additionalContext = root && notepadContext(readNotepad(root));
    if (additionalContext)
      output({ json: true }, { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } }, () => "");
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    output({ json: true }, { systemMessage: `gaffer: ${error.message}` }, () => "");
  }
}
