import { isCancel, select, text } from "@clack/prompts";
import type { Question } from "../../run/records.js";
import { oneLine, printable } from "../../system/text.js";

const OWN_WORDS: Partial<Record<Question["kind"], string>> = {
  plan: "change it…",
  context: "something else…",
  failure: "give guidance…",
};
const HEADINGS: Partial<Record<Question["kind"], string>> = {
  plan: "Go ahead with this plan?",
  rfc: "Allow this breaking change?",
  deviation: "Allow it?",
};

const [IN_OWN_WORDS, LATER] = [-1, -2];

/**
 * Asks in the terminal. Null where the user backs out, which leaves the question open. `wasTyping`: the question
 * cuts into a line of theirs, whose Enter must not answer it.
 */
export async function promptFor(question: Question, wasTyping = false): Promise<string | null> {
  const output = process.stderr;
  output.write(`\n${printable(question.text)}\n\n`);
  const ownWords = question.options.includes("change") ? undefined : OWN_WORDS[question.kind];
  const options = question.options.map((option, index) => ({ value: index, label: oneLine(option) }));
  if (options.length > 0) {
    // A stray Enter must not deploy to production or drop a column.
    const startsOnLater = wasTyping || question.kind === "deviation";
    const message = HEADINGS[question.kind] ?? "Your answer";
    const picked = await select({
      message,
      output,
      options: [
        ...(startsOnLater ? [{ value: LATER, label: "answer later" }] : []),
        ...options,
        ...(ownWords ? [{ value: IN_OWN_WORDS, label: ownWords }] : []),
      ],
    });
    if (isCancel(picked) || picked === LATER) return null;
    if (picked >= 0) return question.options[picked] ?? null;
  }
  const typed = await text({
    message: "In your own words",
    output,
    validate: (value) => (value?.trim() ? undefined : "Type something, or press Ctrl-C to answer later."),
  });
  return isCancel(typed) ? null : typed;
}
