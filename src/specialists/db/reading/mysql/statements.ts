// MySQL's lexical rules: `#` comments, backslashes in strings, comments that run, and the client's DELIMITER.
import { is, newlinesIn, type Statement, type Token } from "../tokens.js";

/** What is inside a comment that begins with `!` is code, so only its marks are passed over. */
const TOKEN =
  /(\s+|#.*|--(?=\s|$).*|\/\*M?!\d*|\*\/|\/\*[\s\S]*?(?:\*\/|$))|((?:'[^'\\]*(?:\\[\s\S][^'\\]*)*')+|(?:"[^"\\]*(?:\\[\s\S][^"\\]*)*")+)|((?:`[^`]*`)+)|([\p{L}\p{N}_]+(?:\$[\p{L}\p{N}_]+)*)|\S/uy;
const DELIMITER = /delimiter[ \t]+(\S+)/iy;
const ROUTINE = /^(procedure|function|trigger|event)$/;

/** Where a CREATE statement says what it creates: after any `OR REPLACE`, `UNIQUE`, `DEFINER = …` and the like. */
export const kindAt = (tokens: readonly Token[]): number =>
  tokens.findIndex(({ kind, text }) => kind === "word" && (/^(table|index|view)$/.test(text) || ROUTINE.test(text)));

/** Whether a semicolon after these tokens is one within a routine's body. */
function isInBody(tokens: readonly Token[]): boolean {
  if (!is(tokens[0], "create") || !ROUTINE.test(tokens[kindAt(tokens)]?.text ?? "")) return false;
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    if (is(token, "begin") || (is(token, "case") && !is(tokens[at - 1], "end"))) depth++;
    else if (is(token, "end") && !/^(if|loop|while|repeat)$/.test(tokens[at + 1]?.text ?? "")) depth--;
  }
  return depth > 0;
}

function tokenOf({ 0: raw, 2: string, 3: name, 4: word, index: start }: RegExpExecArray): Token {
  if (name) return { kind: "name", text: name.slice(1, -1).replaceAll("``", "`").toLowerCase(), raw, start };
  if (word) return { kind: "word", text: word.toLowerCase(), raw, start };
  return { kind: string ? "string" : "mark", text: raw, raw, start };
}

export function mysqlStatements(sql: string): Statement[] {
  const statements: Statement[] = [];
  let tokens: Token[] = [];
  let [delimiter, at, line, counted] = [";", 0, 1, 0];
  function close(): void {
    const start = tokens[0]?.start;
    if (start === undefined) return;
    line += newlinesIn(sql.slice(counted, start));
    counted = start;
    statements.push({ sql: sql.slice(start, at), line, tokens });
    tokens = [];
  }
  while (at < sql.length) {
    TOKEN.lastIndex = DELIMITER.lastIndex = at;
    const change = tokens.length === 0 ? DELIMITER.exec(sql) : null;
    const ends = !change && sql.startsWith(delimiter, at) && !(delimiter === ";" && isInBody(tokens));
    const match = change || ends ? null : TOKEN.exec(sql);
    if (ends) close();
    else if (match && !match[1]) tokens.push(tokenOf(match));
    delimiter = change?.[1] ?? delimiter;
    at += ((change ?? match)?.[0] ?? delimiter).length;
  }
  close();
  return statements;
}

/** Reads a statement, or a part of one, from the left. */
export class Words {
  constructor(private tokens: readonly Token[]) {}

  get rest(): readonly Token[] {
    return this.tokens;
  }

  /** Whether one of these keywords or marks is next. */
  sees(...choices: string[]): boolean {
    return choices.some((choice) => is(this.tokens[0], choice));
  }

  /** Passes over the first of these phrases that is next. */
  take(...phrases: string[]): boolean {
    const found = phrases
      .map((phrase) => phrase.split(" "))
      .find((words) => words.every((word, at) => is(this.tokens[at], word)));
    this.tokens = this.tokens.slice(found?.length ?? 0);
    return found !== undefined;
  }

  /** A name, without the database or table before it. */
  name(): string {
    const text = this.tokens[0]?.text ?? "";
    this.tokens = this.tokens.slice(1);
    return this.take(".") ? this.name() : text;
  }

  /** The items in the parentheses that are next, or none. */
  group(): Words[] {
    if (!this.take("(")) return [];
    let depth = 1;
    const end = this.tokens.findIndex((token) => {
      depth += Number(is(token, "(")) - Number(is(token, ")"));
      return depth === 0;
    });
    const inside = new Words(this.tokens.slice(0, end));
    this.tokens = end < 0 ? [] : this.tokens.slice(end + 1);
    return inside.items();
  }

  /** Passes over all up to one of these keywords outside parentheses, and gives what it passed. */
  until(...keywords: string[]): Words {
    let depth = 0;
    const found = this.tokens.findIndex((token) => {
      const isOutside = depth === 0;
      depth += Number(is(token, "(")) - Number(is(token, ")"));
      return isOutside && keywords.some((keyword) => is(token, keyword));
    });
    const passed = this.tokens.slice(0, found < 0 ? undefined : found);
    this.tokens = this.tokens.slice(passed.length);
    return new Words(passed);
  }

  /** The rest, parted at its commas. */
  items(): Words[] {
    const items = [this.until(",")];
    while (this.take(",")) items.push(this.until(","));
    return items;
  }
}
