import * as z from "zod";
import { is, type Token, tokensOf } from "../reading/tokens.js";
import type { Schema, Table } from "./database.js";
import type { Host } from "./host.js";
import { type Form, quotedName, quotedText } from "./samples.js";

const text = z.string();
const number = z.number();
const OWN = "m.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";
const OF_TABLES = `WHERE m.type = 'table' AND ${OWN}`;

const COLUMNS = `SELECT lower(m.name) AS "table", m.rootpage, lower(c.name) AS name, lower(c.type) AS type,
  c."notnull" AS required, c.dflt_value AS "default", c.pk, c.hidden
  FROM sqlite_schema m, pragma_table_xinfo(m.name) c ${OF_TABLES} ORDER BY m.name, c.cid`;
const columnRow = z.object({
  table: text,
  rootpage: number,
  name: text,
  type: text,
  required: number,
  default: text.nullable(),
  pk: number,
  hidden: number,
});

const INDEXES = `SELECT lower(m.name) AS "table", lower(i.name) AS name, i.origin, i."unique", i.partial,
  (SELECT json_group_array(lower(name)) FROM pragma_index_info(i.name)) AS columns
  FROM sqlite_schema m, pragma_index_list(m.name) i ${OF_TABLES}`;
const FOREIGN_KEYS = `SELECT lower(m.name) AS "table", json_group_array(lower(k."from")) AS columns,
  lower(k."table") || ' (' || group_concat(lower(coalesce(k."to",
    (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1), ''))) || ') ON UPDATE ' || k.on_update
    || ' ON DELETE ' || k.on_delete AS target
  FROM sqlite_schema m, pragma_foreign_key_list(m.name) k ${OF_TABLES} GROUP BY m.name, k.id`;
const listOf = <Item>(item: z.ZodType<Item>) => text.transform((json): unknown => JSON.parse(json)).pipe(z.array(item));

export async function sqliteTables(host: Host): Promise<Table[]> {
  const tables = new Map<string, Table>();
  for (const row of await host.query(COLUMNS, columnRow)) {
    const { table: name, type, pk } = row;
    const table = tables.get(name) ?? { id: row.rootpage || name, name, columns: [] };
    tables.set(name, table);
    const hasDefault = (row.default ?? "null").toLowerCase() !== "null" || (pk > 0 && type === "integer");
    // A generated column holds no data of its own.
    if (!row.hidden) table.columns.push({ id: row.name, name: row.name, type, notNull: row.required > 0, hasDefault });
  }
  return [...tables.values()];
}

/** The tables that hold rows of their own: no virtual table, and none that serves one. */
export async function sqliteForms(host: Host): Promise<Form[]> {
  const slots = `SELECT lower(m.name) AS "table", lower(c.name) AS name, lower(c.type) AS type, c."notnull" AS required,
    c.dflt_value AS "default", c.pk > 0 OR c.name IN (
      SELECT k.name FROM pragma_index_list(m.name) i, pragma_index_info(i.name) k WHERE i."unique" AND k.name NOT NULL) AS "unique",
    c.name IN (SELECT "from" FROM pragma_foreign_key_list(m.name)) AS "foreign"
    FROM pragma_table_list m, pragma_table_info(m.name) c ${OF_TABLES} AND m.schema = 'main' ORDER BY m.name, c.cid`;
  const slotRow = columnRow
    .omit({ rootpage: true, pk: true, hidden: true })
    .extend({ unique: number, foreign: number });
  const forms = new Map<string, Form>();
  for (const { table, name, type, required, default: value, unique, foreign } of await host.query(slots, slotRow)) {
    const form = forms.get(table) ?? { name: table, path: quotedName(table), slots: [] };
    forms.set(table, form);
    const [notNull, isUnique, isForeign] = [required > 0, unique > 0, foreign > 0];
    form.slots.push({ name, type, notNull, hasDefault: value !== null, isUnique, isForeign, choices: [] });
  }
  return [...forms.values()];
}

/** The tables whose rows are deleted or cut loose with those of this one. */
export async function sqliteDependants(host: Host, parent: string): Promise<string[]> {
  const children = `SELECT DISTINCT lower(m.name) AS name FROM sqlite_schema m, pragma_foreign_key_list(m.name) k
    ${OF_TABLES} AND lower(k."table") = ${quotedText(parent)} AND k.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')`;
  return (await host.query(children, z.object({ name: text }))).map(({ name }) => name);
}

/** The same text however it was quoted, spaced or commented. */
const spelt = (tokens: readonly Token[]) =>
  tokens
    .map((token) => token.text)
    .join(" ")
    .replace(" if not exists ", " ");

/** What the catalogue keeps only as text: checks, collations, generated columns and a table's options. */
function clausesOf(tokens: readonly Token[]): string {
  const clauses = tokens.flatMap((token, at) => {
    if (["autoincrement", "strict", "rowid", "deferred"].some((word) => is(token, word))) return token.text;
    if (is(token, "collate") || is(token, "conflict")) return spelt(tokens.slice(at, at + 2));
    if (!["check", "as"].some((word) => is(token, word)) || !is(tokens[at + 1], "(")) return [];
    let [end, depth] = [at + 1, 0];
    do depth += Number(is(tokens[end], "(")) - Number(is(tokens[end], ")"));
    while (++end < tokens.length && depth > 0);
    return spelt(tokens.slice(at, end));
  });
  return clauses.sort().join(", ");
}

export async function sqliteSchema(host: Host): Promise<Schema> {
  const objects = new Map<string, string>();
  const entries = `SELECT type, lower(name) AS name, sql FROM sqlite_schema m WHERE sql IS NOT NULL AND ${OWN}`;
  for (const { type, name, sql } of await host.query(entries, z.object({ type: text, name: text, sql: text }))) {
    const tokens = tokensOf(sql);
    objects.set(`${type} ${name}`, type === "table" && !is(tokens[1], "virtual") ? clausesOf(tokens) : spelt(tokens));
  }
  const columns = await host.query(COLUMNS, columnRow);
  for (const { table, name, type, required, default: value, pk } of columns) {
    const parts = [
      spelt(tokensOf(type)),
      required && "NOT NULL",
      value && value.toLowerCase() !== "null" && `DEFAULT ${spelt(tokensOf(value))}`,
      pk && `PRIMARY KEY ${pk}`,
    ];
    objects.set(`column ${table}.${name}`, parts.filter(Boolean).join(" "));
  }
  const indexRow = z.object({
    table: text,
    name: text,
    origin: text,
    unique: number,
    partial: number,
    columns: listOf(text.nullable()),
  });
  const indexes = await host.query(INDEXES, indexRow);
  for (const { table, origin, columns: keys } of indexes)
    if (origin === "u") objects.set(`unique constraint ${table} (${keys.join(", ")})`, "");
  const foreignKeys = await host.query(FOREIGN_KEYS, z.object({ table: text, columns: listOf(text), target: text }));
  for (const { table, columns: keys, target } of foreignKeys)
    objects.set(`foreign key ${table} (${keys.join(", ")})`, target);

  // An INTEGER PRIMARY KEY is the table's own order, and is listed as no index.
  const primaryKeys = columns.filter(({ pk }) => pk === 1);
  return {
    objects,
    foreignKeys,
    indexes: [
      ...indexes.map((index) => ({ ...index, isPlain: !index.unique && !index.partial })),
      ...primaryKeys.map(({ table, name }) => ({ table, name: "the primary key", columns: [name], isPlain: false })),
    ],
  };
}
