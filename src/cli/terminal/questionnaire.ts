import { openSync } from "node:fs";
import { ReadStream, WriteStream } from "node:tty";
import { isCancel, multiselect, select, text } from "@clack/prompts";
import type { UserQuestion } from "../../app/questions.js";
import { isForeground } from "../../system/process/foreground.js";
import { oneLine, printable } from "../../system/text.js";

const DEVICES =
  process.platform === "win32" ? { in: "\\\\.\\CONIN$", out: "\\\\.\\CONOUT$" } : { in: "/dev/tty", out: "/dev/tty" };
const OWN_WORDS = -1;

export interface Terminal {
  input: ReadStream;
  output: WriteStream;
}

/** The user's terminal, even where the calling program has taken the standard streams. Null where there is none. */
export function openTerminal(): Terminal | null {
  if (process.env.TERM === "dumb" || !isForeground()) return null;
  try {
    return {
      input: process.stdin.isTTY ? process.stdin : new ReadStream(openSync(DEVICES.in, "r+")),
      output: process.stderr.isTTY ? process.stderr : new WriteStream(openSync(DEVICES.out, "r+")),
    };
  } catch {
    return null;
  }
}

/** A list for a `multi` question, and otherwise text. Null where the user backs out. */
export async function askOn(terminal: Terminal, asked: UserQuestion): Promise<string | string[] | null> {
  const message = printable(asked.question);
  const choices = asked.options.map((option) => (typeof option === "string" ? { label: option } : option));
  const options = [
    ...choices.map(({ label, description }, value) => ({
      value,
      label: oneLine(label),
      hint: description && oneLine(description),
    })),
    ...(asked.other ? [{ value: OWN_WORDS, label: "something else…" }] : []),
  ];
  const picked =
    choices.length === 0
      ? OWN_WORDS
      : await (asked.multi
          ? multiselect({ ...terminal, message, options })
          : select({ ...terminal, message, options }));
  if (isCancel(picked)) return null;

  const indexes = [picked].flat();
  const answers = choices.flatMap(({ label, value = label }, index) => (indexes.includes(index) ? value : []));
  if (indexes.includes(OWN_WORDS)) {
    const typed = await text({
      ...terminal,
      message: choices.length === 0 ? message : "In your own words",
      validate: (value) => (value?.trim() ? undefined : "Type something, or press Ctrl-C to give no answer."),
    });
    if (isCancel(typed)) return null;
    answers.push(typed.trim());
  }
  return asked.multi ? answers : (answers[0] ?? null);
}
