// SQLite's lexical rules, which also serve to part other dialects into statements.

export interface Token {
  kind: "word" | "name" | "string" | "mark";
  /** Words and quoted names are in lower case, and without their quotes. */
  text: string;
  raw: string;
  start: number;
}

export interface Statement {
  sql: string;
  line: number;
  tokens: Token[];
}

const TOKEN =
  /(--[^\n]*|\/\*[\s\S]*?(?:\*\/|$))|((?:'[^']*')+)|((?:"[^"]*")+|`[^`]*`|\[[^\]\n]+\])|([\p{L}\p{N}_$]+)|\S/gu;

export function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].flatMap(
    ({ 0: raw, 1: comment, 2: string, 3: name, 4: word, index: start }): Token[] => {
      if (comment) return [];
      if (name) return [{ kind: "name", text: name.slice(1, -1).replaceAll('""', '"').toLowerCase(), raw, start }];
      if (word) return [{ kind: "word", text: word.toLowerCase(), raw, start }];
      return [{ kind: string ? "string" : "mark", text: raw, raw, start }];
    },
  );
}

/** Whether a token is this keyword or mark, and not a name or a string that looks like it. */
export const is = (token: Token | undefined, text: string): boolean => token?.text === text && token.kind !== "name";

export const newlinesIn = (text: string): number => text.split("\n").length - 1;

export function statementsOf(sql: string): Statement[] {
  const statements: Statement[] = [];
  let tokens: Token[] = [];
  let [line, counted] = [1, 0];
  const close = (end: number) => {
    const start = tokens[0]?.start;
    if (start === undefined) return;
    line += newlinesIn(sql.slice(counted, start));
    counted = start;
    statements.push({ sql: sql.slice(start, end), line, tokens });
    tokens = [];
  };
  for (const token of tokensOf(sql)) {
    // A trigger's body holds statements of its own, and ends at "; END ;".
    const isTrigger = is(tokens[0], "create") && (is(tokens[1], "trigger") || is(tokens[2], "trigger"));
    if (is(token, ";") && (!isTrigger || (is(tokens.at(-1), "end") && is(tokens.at(-2), ";")))) close(token.start);
    else tokens.push(token);
  }
  close(sql.length);
  return statements;
}

/** The tokens that stand outside all parentheses. */
export function outermost(tokens: readonly Token[]): Token[] {
  let depth = 0;
  return tokens.filter((token) => {
    if (is(token, "(")) depth++;
    if (is(token, ")")) return depth-- < 0;
    return depth === 0;
  });
}
