import { atLine, type Effect } from "../../effects.js";
import { SqlFault } from "../../engines/database.js";
import { rowEffects } from "./rows.js";
import { kindAt, mysqlStatements, Words } from "./statements.js";
import { Table } from "./table.js";

const HARMLESS = ["set", "select", "do", "use", "start", "begin", "commit", "lock", "unlock", "analyze", "optimize"];
const ACCESS = ["grant", "revoke", "flush", "deallocate", "prepare"];

/** Follows a MySQL schema through the text of its migrations, since no engine for it can be embedded. */
export class MysqlSchema {
  private readonly tables = new Map<string, Table>();
  /** Views, routines and triggers, by kind and name, each with the table that it goes with. */
  private readonly others = new Map<string, Table | undefined>();

  /** Each object's definition by its kind and name, with the table that it belongs to. */
  objects(): { table?: Table; parts: (readonly [string, string])[] }[] {
    return [
      ...[...this.tables.values()].map((table) => ({
        table,
        parts: [[`table ${table.name}`, ""] as const, ...table.parts()],
      })),
      ...[...this.others].map(([key, table]) => ({ table, parts: [[key, ""] as const] })),
    ];
  }

  /** Something ran that gaffer could not read, so no table is known for sure any more. */
  doubt(): void {
    for (const table of this.tables.values()) table.isWhole = false;
  }

  /** Applies a script. Throws a SqlFault for a statement that is sure to fail. */
  run(sql: string): Effect[] {
    return mysqlStatements(sql).flatMap(({ tokens, line }) => {
      try {
        const effects = this.apply(new Words(tokens));
        if (!effects) this.doubt();
        return atLine(effects ?? [{ kind: "opaque", what: `this ${tokens[0]?.text.toUpperCase()} statement` }], line);
      } catch (fault) {
        throw fault instanceof SqlFault ? new SqlFault(fault.kind, fault.message, line) : fault;
      }
    });
  }

  /** A table that no migration created is taken to have been made elsewhere. */
  private table(name: string): Table {
    const table = this.tables.get(name) ?? new Table(name, false);
    this.tables.set(name, table);
    return table;
  }

  private apply(words: Words): Effect[] | null {
    if (words.sees(...HARMLESS, ...ACCESS)) return [];
    if (words.take("alter table", "alter ignore table")) return this.alter(words);
    if (words.take("rename table")) return words.items().flatMap((item) => this.rename(item.name(), item));
    if (words.take("drop database", "drop schema")) return [{ kind: "drop", table: "the whole database" }];
    if (!words.sees("create", "drop")) return rowEffects(words);
    const at = kindAt(words.rest);
    if (at < 0) return [];
    const [head, rest] = [words.rest.slice(0, at).map(({ text }) => text), new Words(words.rest.slice(at))];
    const kind = rest.name();
    const isConditional = rest.take("if exists", "if not exists");
    if (head[0] === "drop") return this.drop(kind, rest, isConditional);
    const name = rest.name();
    if (kind === "table") return this.create(name, rest, { isConditional, isTemporary: head.includes("temporary") });
    rest.until("on");
    const table = (kind === "index" || kind === "trigger") && rest.take("on") ? this.table(rest.name()) : undefined;
    if (kind !== "index") this.others.set(`${kind} ${name}`, table);
    else table?.addIndex(name, { columns: rest.group().map((item) => item.name()), isUnique: head.includes("unique") });
    return [];
  }

  private create(name: string, words: Words, how: { isConditional: boolean; isTemporary: boolean }): Effect[] {
    if (how.isConditional && this.tables.has(name)) return [];
    const table = new Table(name, !how.isTemporary);
    const items = words.group();
    const copied = [words, ...items.slice(0, 1)].find((each) => each.take("like"));
    if (copied) {
      const { columns, indexes, isWhole } = this.table(copied.name());
      Object.assign(table, structuredClone({ columns, indexes, isWhole }));
    } else {
      // A foreign key gets an index of its own only if none of the others serves.
      const isForeign = (item: Words) => Number(item.rest.slice(0, 3).some(({ text }) => text === "foreign"));
      if ([words, ...items].some(({ rest }) => rest.some(({ text }) => text === "select"))) table.isWhole = false;
      for (const item of items.sort((a, b) => isForeign(a) - isForeign(b))) table.add(item);
    }
    this.tables.set(name, table);
    return [{ kind: "create", table: name }];
  }

  private drop(kind: string, words: Words, isConditional: boolean): Effect[] {
    if (kind === "index") {
      const name = words.name();
      if (!words.take("on")) throw new SqlFault("wrong", "DROP INDEX needs ON and the table's name");
      const table = this.table(words.name());
      return isConditional && !table.indexes.has(name) ? [] : table.dropIndex(name);
    }
    return words.items().flatMap((item): Effect[] => {
      const name = item.name();
      this.others.delete(`${kind} ${name}`);
      if (kind !== "table") return [];
      for (const [key, table] of this.others) if (table?.name === name) this.others.delete(key);
      this.tables.delete(name);
      return [{ kind: "drop", table: name }];
    });
  }

  private rename(name: string, words: Words): Effect[] {
    words.take("to", "as");
    const table = this.table(name);
    this.tables.delete(name);
    table.name = words.name();
    this.tables.set(table.name, table);
    return [{ kind: "rename", table: name, to: table.name }];
  }

  private alter(words: Words): Effect[] | null {
    words.take("if exists");
    const table = this.table(words.name());
    // MySQL drops before it adds, whatever the order of the clauses.
    const clauses = words.items().sort((a, b) => Number(b.sees("drop")) - Number(a.sees("drop")));
    return clauses.flatMap((clause): Effect[] => {
      if (clause.take("truncate partition")) return [{ kind: "delete", table: table.name, all: false }];
      const isOfPart = /^(column|index|key)$/.test(clause.rest[1]?.text ?? "");
      if (!isOfPart && clause.take("rename")) return this.rename(table.name, clause);
      const effects = table.alter(clause);
      table.isWhole &&= effects !== null;
      return effects ?? [{ kind: "opaque", what: `this change to ${table.name}` }];
    });
  }
}
