import { Lexer } from "yaml";
import { LineFault, MAX_ENTRIES, tooManyEntries } from "../../system/user-files/tree.js";
import { MAX_TASKS } from "../schema.js";

export const tooManyTasks = (line: number): LineFault =>
  new LineFault(
    line,
    `The plan has more than the limit of ${MAX_TASKS.toLocaleString("en")} tasks.`,
    "Split it into several plans, and run them in turn.",
  );

/** Refuses JSON or YAML with too many tasks before it is parsed. The plan and each task have one goal. */
export function countGoals(text: string): void {
  let goals = 0;
  for (const { index } of text.matchAll(/(?:^|[{,-])[ \t]*"?goal"?:/gm)) {
    if (++goals > MAX_TASKS + 1) throw tooManyTasks(text.slice(0, index).split("\n").length);
  }
}

/** With its key, its marks and the space around it, a YAML value is at least three tokens, and often more. */
const MAX_YAML_TOKENS = 4 * MAX_ENTRIES;

/** Refuses YAML that would fill the memory before it is parsed: the parser keeps every token, and the lexer none. */
export function countYamlTokens(text: string): void {
  let [tokens, line] = [0, 1];
  for (const token of new Lexer().lex(text)) {
    for (let at = token.indexOf("\n"); at >= 0; at = token.indexOf("\n", at + 1)) line++;
    if (++tokens > MAX_YAML_TOKENS || line > MAX_ENTRIES) throw tooManyEntries(Math.min(line, MAX_ENTRIES + 1));
  }
}
