import { createRequire } from "node:module";
import { join } from "node:path";
import * as z from "zod";
import { packagePath } from "../../../system/locations.js";
import { unique } from "../../../system/text.js";
import { atLine, type Effect } from "../effects.js";
import { nodesIn, type ParsedStatement, parsePostgres, rowEffects, textsAt } from "../reading/postgres.js";
import { tokensOf } from "../reading/tokens.js";
import { type Database, SqlFault, tableChanges } from "./database.js";
import { type Host, type HostOptions, startHost } from "./host.js";
import { FOREIGN_KEYS, FORMS, INDEXES, OBJECTS, TABLES } from "./postgres-catalogue.js";
import { addSample, contentsOf, quotedName, quotedText, sampleValue, succeeds } from "./samples.js";

const PGLITE = "@electric-sql/pglite";

const text = z.string();
const columnRow = z.object({ id: z.number(), name: text, type: text, notNull: z.boolean(), hasDefault: z.boolean() });
const tableRow = z.object({ id: text, name: text, columns: z.array(columnRow) });
const indexRow = z.object({ table: text, name: text, columns: z.array(text.nullable()), isPlain: z.boolean() });
const foreignKeyRow = z.object({ table: text, columns: z.array(text) });
const slotRow = columnRow
  .omit({ id: true })
  .extend({ isUnique: z.boolean(), isForeign: z.boolean(), choices: z.array(text), checks: z.array(text) });
const formRow = z.object({ name: text, path: text, slots: z.array(slotRow) });

export function findPglite(root: string): string {
  for (const folder of [packagePath(), root]) {
    try {
      return createRequire(join(folder, "package.json")).resolve(PGLITE);
    } catch {
      // The next place may have it.
    }
  }
  throw new SqlFault(
    "unsupported",
    `the embedded PostgreSQL is not installed. Install it where gaffer is (npm install -g ${PGLITE}) or in this project (npm install -D ${PGLITE})`,
  );
}

function kindOf(error: string, code: string): SqlFault["kind"] {
  // A schema that no migration makes is the platform's, as `auth` is on Supabase.
  const isOutside = code === "3F000" || code === "3D000" || /^extension .* is not available|^collation /.test(error);
  return isOutside || !/^[\dA-Z]{5}$/.test(code) || /^(53|54|58|XX)/.test(code) ? "unsupported" : "wrong";
}

/** Most tools run a file in one transaction, unless it has its own or cannot run in one. */
const needsNoTransaction = ({ node }: ParsedStatement) =>
  ["TransactionStmt", "VacuumStmt", "AlterEnumStmt", "ReindexStmt", "DoStmt", "CallStmt"].some((tag) => tag in node) ||
  JSON.stringify(node).includes('"concurrent":true');

/** Roles belong to the server, so a migration may count on them. */
async function provideRoles(host: Host, statements: readonly ParsedStatement[], known: Set<string>): Promise<void> {
  const nodes = statements.map(({ node }) => node);
  for (const role of textsAt(nodesIn(nodes, "CreateRoleStmt"), "role")) known.add(role);
  for (const role of textsAt(nodes, "rolename")) {
    if (known.has(role) || role.startsWith("pg_")) continue;
    known.add(role);
    // A DO block may have made it.
    await host.execute(`CREATE ROLE "${role.replaceAll('"', '""')}"`).catch(() => {});
  }
}

/** Values that pass a column's checks, sought among those that the checks themselves name. */
async function passingValues(host: Host, { name, type, choices, checks }: z.infer<typeof slotRow>): Promise<string[]> {
  const condition = checks.map((check) => `(${check})`).join(" AND ");
  const named = [...condition.matchAll(/'((?:[^']|'')*)'|\b\d+\b/g)].flatMap(
    ([number, string]) => string?.replaceAll("''", "'") ?? [number, String(Number(number) + 1)],
  );
  const usual = [91, 92, 93, 94].map((number) => sampleValue(type, number));
  const passing: string[] = [];
  for (const value of unique([...choices, ...usual, ...named, "sample", "a@example.com", "b@example.com"])) {
    const row = `SELECT ${quotedText(value)}::${type} AS ${quotedName(name)}${name === "value" ? "" : `, ${quotedText(value)}::${type} AS value`}`;
    if (await succeeds(host.execute(`SELECT 1 / count(*) FROM (${row}) AS sample WHERE ${condition}`)))
      passing.push(value);
    if (passing.length === usual.length) break;
  }
  return passing;
}

/** `scripts` are all that it will run: extensions must be loaded before it starts. `root` is the user's project. */
export function openPostgres(scripts: readonly string[], root: string, options: HostOptions): Database {
  const extensions = scripts.flatMap((sql) => {
    const words = tokensOf(sql).map((token) => token.text);
    return words.flatMap((word, at) => (word === "extension" && words[at + (words[at + 1] === "if" ? 4 : 1)]) || []);
  });
  const names = unique(extensions.map((name) => name.replaceAll("-", "_"))).filter((name) => /^\w+$/.test(name));
  const host = startHost(["postgres", findPglite(root), ...names], options, kindOf);
  const roles = new Set(["postgres"]);

  async function each(sql: string, afterwards: (statement: ParsedStatement) => Promise<void>): Promise<void> {
    const statements = await parsePostgres(sql);
    const last = statements.findLast(({ node }) =>
      /_(BEGIN|START|COMMIT|ROLLBACK)$/.test(nodesIn(node, "TransactionStmt")[0]?.kind ?? ""),
    );
    if (last && /_(BEGIN|START)$/.test(nodesIn(last.node, "TransactionStmt")[0]?.kind ?? ""))
      throw new SqlFault("wrong", "this transaction is never committed", last.line);
    await provideRoles(host, statements, roles);
    const isWrapped = !statements.some(needsNoTransaction);
    if (isWrapped) await host.execute("BEGIN");
    for (const statement of statements) {
      if ("CopyStmt" in statement.node)
        throw new SqlFault("unsupported", "COPY needs data from outside", statement.line);
      await host.execute(statement.sql, statement.line);
      await afterwards(statement);
    }
    if (isWrapped) await host.execute("COMMIT");
    await host.execute("RESET ROLE; RESET ALL; SET search_path = public");
  }

  return {
    engine: "PostgreSQL (PGlite)",
    run: (sql) => each(sql, async () => {}),
    async observe(sql) {
      const effects: Effect[] = [];
      let tables = await host.query(TABLES, tableRow);
      await each(sql, async (statement) => {
        // A query here would take the snapshot that SET TRANSACTION must come before.
        if ("TransactionStmt" in statement.node || "VariableSetStmt" in statement.node) return;
        const before = tables;
        tables = await host.query(TABLES, tableRow);
        const changes = tableChanges(before, tables);
        // Within a DO block, rows are filled between the adding of a column and its NOT NULL.
        const rows = rowEffects(statement);
        const isFilled = (table: string, column: string) =>
          rows.some((row) => row.kind === "update" && row.table === table && row.column === column);
        const settled = changes.map((change) =>
          change.kind === "add" && isFilled(change.table, change.column) ? { ...change, filled: true } : change,
        );
        effects.push(...atLine([...settled, ...rows], statement.line));
      });
      return effects;
    },
    async schema() {
      const objects = await host.query(OBJECTS, z.object({ key: text, definition: text }));
      return {
        objects: new Map(objects.map(({ key, definition }) => [key, definition.replace(/\s+/g, " ")])),
        indexes: await host.query(INDEXES, indexRow),
        foreignKeys: await host.query(FOREIGN_KEYS, foreignKeyRow),
      };
    },
    async addSample(sample) {
      const forms = await host.query(FORMS, formRow);
      for (const slot of forms.flatMap(({ slots }) => slots))
        if (slot.checks.length > 0) slot.choices = await passingValues(host, slot);
      // Without triggers and foreign keys, the tables can be filled in any order.
      await host.execute("SET session_replication_role = replica");
      await addSample(host, forms, sample, "OVERRIDING SYSTEM VALUE");
      await host.execute("RESET session_replication_role");
    },
    contents: async () => contentsOf(host, await host.query(FORMS, formRow)),
    close: host.close,
  };
}
