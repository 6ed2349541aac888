import { packagePath } from "../../../system/locations.js";
import { atLine, type Effect } from "../effects.js";
import { is, outermost, statementsOf, type Token } from "../reading/tokens.js";
import { columnChanges, type Database, SqlFault, type Table, tableChanges } from "./database.js";
import { type HostOptions, startHost } from "./host.js";
import { addSample, contentsOf } from "./samples.js";
import { sqliteDependants, sqliteForms, sqliteSchema, sqliteTables } from "./sqlite-catalogue.js";

/** Rows copied from one table to another, which is how SQLite alters what ALTER TABLE cannot. */
interface Copy {
  into: string;
  /** Every name in the statement. Null for `SELECT *`. */
  names: Set<string> | null;
  isPartial: boolean;
}

const LEAVE_ROWS_OUT = ["where", "limit", "distinct", "group", "except", "intersect", "ignore"];

const kindOf = (error: string): SqlFault["kind"] =>
  /^no such (module|function|collation|tokenizer)|out of memory/.test(error) ? "unsupported" : "wrong";

/** The table that is named after this keyword, less its schema and any conflict clause. */
function tableAfter(words: readonly Token[], keyword: string): string | undefined {
  const at = words.findIndex((word) => is(word, keyword));
  if (at < 0) return undefined;
  const [first, dot, second] = words.slice(at + 1 + (is(words[at + 1], "or") ? 2 : is(words[at + 1], "if") ? 3 : 0));
  return (is(dot, ".") ? second : first)?.text;
}

const verbOf = (words: readonly Token[]) =>
  words.find((word) =>
    ["create", "alter", "drop", "insert", "replace", "update", "delete"].some((verb) => is(word, verb)),
  )?.text;

/** The columns that a SET gives values: `a = 1`, or `(a, b) = (1, 2)`. */
function assignments(tokens: readonly Token[]): { column: string; isNull: boolean }[] {
  const words = outermost(tokens);
  const set = words.findIndex((word) => is(word, "set"));
  return (set < 0 ? [] : words.slice(set)).flatMap((word) => {
    if (!is(word, "set") && !is(word, ",")) return [];
    const rest = tokens.slice(tokens.indexOf(word) + 1);
    const end = is(rest[0], "(") ? rest.findIndex((token) => is(token, ")")) + 1 : 1;
    const columns = is(rest[end], "=") ? rest.slice(0, end).filter(({ kind }) => kind !== "mark") : [];
    return columns.map(({ text }) => ({ column: text, isNull: is(rest[end + 1], "null") }));
  });
}

/** For a statement that SQLite's parser has accepted. */
function rowEffects(tokens: readonly Token[]): Effect[] {
  const words = outermost(tokens);
  const where = words.findIndex((word) => is(word, "where"));
  const verb = verbOf(words);
  if (verb === "delete") return [{ kind: "delete", table: tableAfter(words, "from") ?? "", all: where < 0 }];
  if (verb === "insert" || verb === "replace") {
    const table = tableAfter(words, "into") ?? "";
    const replaces = is(words[words.findIndex((word) => is(word, "into")) - 1], "replace");
    const overwritten = replaces ? ["*"] : assignments(tokens).map(({ column }) => column);
    return [
      { kind: "insert", table },
      ...overwritten.map((column): Effect => ({ kind: "update", table, column, erases: false, fills: false })),
    ];
  }
  if (verb !== "update") return [];
  const condition =
    where < 0
      ? ""
      : words
          .slice(where + 1)
          .map(({ text }) => text)
          .join(" ");
  return assignments(tokens).map(({ column, isNull }) => {
    const [erases, fills] = [where < 0 && isNull, condition === `${column} is null`];
    return { kind: "update", table: tableAfter(words, "update") ?? "", column, erases, fills };
  });
}

function noteCopy(tokens: readonly Token[], copies: Map<string, Copy>): void {
  const words = outermost(tokens);
  const [from, into] = [tableAfter(words, "from"), tableAfter(words, verbOf(words) === "create" ? "table" : "into")];
  if (from === undefined || into === undefined) return;
  const names = words.some((word, at) => is(word, "*") && /^(select|\.|,)$/.test(words[at - 1]?.text ?? ""))
    ? null
    : new Set(tokens.map(({ text }) => text));
  const isPartial = words.some((word) => LEAVE_ROWS_OUT.some((keyword) => is(word, keyword)));
  // Of several copies, the fullest is the heir. The others only take something out of it.
  const sizeOf = (copy: Copy) => (copy.isPartial ? 0 : (copy.names?.size ?? Infinity));
  const [copy, earlier] = [{ into, names, isPartial }, copies.get(from)];
  if (!earlier || sizeOf(copy) >= sizeOf(earlier)) copies.set(from, copy);
}

/** A table that is dropped once its rows are copied lives on in the copy, less what was left out. */
function rebuilt(old: Table, copy: Table, { names, isPartial }: Copy): Effect[] {
  const isCopied = (name: string) => names?.has(name) ?? true;
  const has = ({ columns }: Table, name: string) => columns.some((column) => column.name === name);
  const sources = old.columns.filter(({ name }) => isCopied(name) && !has(copy, name));
  const columns = copy.columns.map((column) => {
    if (!isCopied(column.name)) return { ...column, id: `new ${column.name}` };
    if (has(old, column.name)) return column;
    // A copied column whose name is gone went into a new name that the copy fills.
    return { ...column, id: sources.shift()?.id ?? column.id, hasDefault: true };
  });
  // SQLite converts no value that it cannot keep, so a new type loses nothing.
  const changes = columnChanges(old.name, old.columns, columns).filter(({ kind }) => kind !== "retype");
  const left: Effect[] = isPartial ? [{ kind: "delete", table: old.name, all: false }] : [];
  return [...left, ...changes, { kind: "rename", table: old.name, to: copy.name }];
}

/** SQLite's columns have no ids. One statement that leaves their number as it was can only have renamed. */
function withIds(before: readonly Table[], after: readonly Table[]): Table[] {
  return after.map((table) => {
    const old = before.find(({ id }) => id === table.id)?.columns;
    if (old?.length !== table.columns.length) return table;
    return { ...table, columns: table.columns.map((column, at) => ({ ...column, id: old[at]?.id ?? column.id })) };
  });
}

export const sqliteEntry = (): string => packagePath("dist", "sqlite", "sql-wasm.cjs");

export function openSqlite(options: HostOptions): Database {
  const host = startHost(["sqlite", sqliteEntry()], options, kindOf);

  async function each(sql: string, afterwards: (tokens: Token[], line: number) => Promise<void>): Promise<void> {
    for (const statement of statementsOf(sql)) {
      await host.execute(statement.sql, statement.line);
      await afterwards(statement.tokens, statement.line);
    }
    await host.execute("BEGIN; COMMIT").catch((fault: unknown) => {
      const isOpen = fault instanceof SqlFault && fault.kind === "wrong";
      throw isOpen ? new SqlFault("wrong", "a transaction is never committed") : fault;
    });
  }

  return {
    engine: "SQLite (sql.js)",
    run: (sql) => each(sql, async () => {}),
    async observe(sql) {
      const effects: Effect[] = [];
      const copies = new Map<string, Copy>();
      let keysAreOff = false;
      let tables = await sqliteTables(host);
      await each(sql, async (tokens, line) => {
        const before = tables;
        tables = await sqliteTables(host);
        noteCopy(tokens, copies);
        const [verb, setting, , value] = tokens.map(({ text }) => text);
        if (verb === "pragma" && setting === "foreign_keys") keysAreOff = /^'?(off|0|false|no)'?$/.test(value ?? "");
        const replaced: string[] = [];
        const changes = tableChanges(before, withIds(before, tables)).flatMap((change) => {
          if (change.kind !== "drop" || change.column !== undefined) return change;
          const copy = copies.get(change.table);
          copies.delete(change.table);
          const old = before.find(({ name }) => name === change.table);
          const heir = tables.find(({ name }) => name === copy?.into);
          if (!old || !heir || !copy) return change;
          replaced.push(old.name);
          return rebuilt(old, heir, copy);
        });
        for (const parent of keysAreOff ? [] : replaced)
          for (const table of await sqliteDependants(host, parent)) changes.push({ kind: "cascade", table, parent });
        effects.push(...atLine([...changes, ...rowEffects(tokens)], line));
      });
      return effects;
    },
    schema: () => sqliteSchema(host),
    async addSample(sample) {
      // A check says which values a row may hold, and these rows need only be counted.
      await host.execute("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON");
      await addSample(host, await sqliteForms(host), sample);
    },
    contents: async () => contentsOf(host, await sqliteForms(host)),
    close: host.close,
  };
}
