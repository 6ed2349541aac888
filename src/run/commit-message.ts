import { PLACEHOLDER } from "../config/message-form.js";
import { paragraphs } from "../system/template.js";
import { oneLine, printable, unique } from "../system/text.js";
import { commitSubject } from "./naming.js";

const WIDTH = 72;
const LONGEST_LINE = 100;
const SHORT_SUBJECT = 50;

export interface MessageParts {
  goal: string;
  /** Subjects in the project's own style, the likeliest first. */
  proposed: readonly (string | undefined)[];
  summary: string;
  run: string;
  task: string;
  form?: string;
}

/** The message, and then ever plainer ones for a hook that refuses it. */
export function commitMessages({ goal, proposed, summary, run, task, form = "{subject}" }: MessageParts): string[] {
  const write = (subject: string, body: string, own: readonly string[]) => {
    const values: Record<string, string> = { subject, description: descriptionOf(subject), task };
    const filled = printable(form).replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
    const [first, ...trailers] = filled.split("\n").filter((line) => line.trim() !== "");
    return `${paragraphs(first, body, [...trailers, ...own].join("\n"))}\n`;
  };
  const trailers = [`Gaffer-Run: ${run}`, oneLine(`Gaffer-Task: ${task}`, LONGEST_LINE)];
  const short = oneLine(commitSubject(goal), SHORT_SUBJECT);
  const sentence = descriptionOf(short).replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
  return unique([
    ...[...proposed, undefined].map((subject) => write(commitSubject(goal, subject), wrapped(summary), trailers)),
    ...[short, sentence].map((subject) => write(subject, "", [])),
  ]);
}

const descriptionOf = (subject: string): string => subject.replace(/^\w+(\([^)]*\))?!?: /, "");

/** A line that began so would be read as a trailer, a footer, a comment or the end of the message. */
const UNFIT_START = /^([^\p{L}\p{N}]|BREAKING$|.*:$)/u;

/** An agent's summary as one paragraph, so that it can pose as neither subject nor trailers. */
function wrapped(summary: string): string {
  const pieces: string[] = [];
  for (const word of oneLine(summary, 600).split(" "))
    pieces.push(pieces.length > 0 && UNFIT_START.test(word) ? `${pieces.pop()} ${word}` : word);
  const lines: string[] = [];
  for (const piece of pieces) {
    const last = lines.at(-1);
    lines.push(last !== undefined && last.length + piece.length < WIDTH ? `${lines.pop()} ${piece}` : piece);
  }
  // Text without spaces has to break somewhere, and linters count a character outside the basic plane twice.
  const cut = new RegExp(`.{1,${LONGEST_LINE}}(?<![\\ud800-\\udbff])`, "g");
  return lines.flatMap((line) => line.match(cut) ?? []).join("\n");
}
