import { parseQuestions, type UserQuestion } from "../../app/questions.js";
import { UsageError } from "../../system/errors.js";
import { MAX_FILE_BYTES, plainText, readUserText } from "../../system/user-files/text.js";
import { output } from "../output.js";
import { askOn, openTerminal } from "../terminal/questionnaire.js";

const EXAMPLE = `For example: gaffer question '{"question": "Which one?", "options": ["this", "that"]}'`;

export async function question(input: string | undefined): Promise<void> {
  const questions = await readQuestions(input);
  const terminal = openTerminal();
  const answers: { id?: string; question: string; answer: string | string[] }[] = [];
  for (const asked of questions) {
    const answer = terminal && (await askOn(terminal, asked));
    if (answer === null) break;
    answers.push({ id: asked.id, question: asked.question, answer });
  }
  terminal?.input.destroy();

  const unanswered = questions.slice(answers.length);
  const document = { answers, answer: answers[0]?.answer ?? null, ...(unanswered.length > 0 && { unanswered }) };
  output({ json: true }, document, () => "");
  if (unanswered.length === 0) return;
  const why = terminal
    ? "The user backed out."
    : "There is no terminal to ask on. Put the question to the user yourself.";
  process.stderr.write(`gaffer: ${why}\n`);
  process.exitCode = 3;
}

async function readQuestions(input = "-"): Promise<UserQuestion[]> {
  if (/^\s*[{[]/.test(input)) return parseQuestions(input, "The argument");
  if (input !== "-") return parseQuestions(readUserText(input, "file of questions"), input);
  const text = process.stdin.isTTY ? "" : await standardInput();
  if (text.trim() === "") throw new UsageError("No question was given.", EXAMPLE);
  return parseQuestions(text, "Standard input");
}

async function standardInput(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    text += chunk;
    if (text.length > MAX_FILE_BYTES) throw new UsageError("Standard input is too long to be questions.", EXAMPLE);
  }
  return plainText(text);
}
