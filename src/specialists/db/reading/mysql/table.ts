import type { Effect } from "../../effects.js";
import { SqlFault } from "../../engines/database.js";
import { type Column, columnOf, defaultOf, mysqlConversion } from "./columns.js";
import type { Words } from "./statements.js";

interface Index {
  columns: string[];
  isUnique: boolean;
  /** MySQL made it for a foreign key, and drops it when another index can serve. */
  isImplied?: boolean;
}

const KEYS = ["constraint", "primary", "unique", "index", "key", "fulltext", "spatial", "foreign", "check"];
/** Clauses that change neither columns nor keys nor rows. */
const OPTIONS = ["algorithm", "lock", "engine", "comment", "auto_increment", "row_format", "force", "order"];
const DEFAULTS = ["default", "character", "charset", "collate", "disable", "enable"];

const leads = (columns: readonly string[], wanted: readonly string[]) =>
  wanted.every((column, at) => columns[at] === column);

/** A table as the statements so far have left it. */
export class Table {
  columns = new Map<string, Column>();
  indexes = new Map<string, Index>();
  foreignKeys = new Set<string>();

  /** `isWhole`: gaffer has seen, and understood, all that made it. */
  constructor(
    public name: string,
    public isWhole: boolean,
  ) {}

  /** Each of its parts by kind and name, with its definition. */
  parts(): (readonly [string, string])[] {
    const primary = this.indexes.get("primary")?.columns ?? [];
    return [
      ...[...this.columns].map(([name, column]) => {
        const notNull = column.notNull || primary.includes(name) ? " NOT NULL" : "";
        const value = column.default === undefined ? "" : ` DEFAULT ${column.default}`;
        return [`column ${this.name}.${name}`, column.type + notNull + value] as const;
      }),
      ...[...this.indexes].map(
        ([name, { columns, isUnique }]) =>
          [`index ${name} on ${this.name}`, `${isUnique ? "UNIQUE " : ""}(${columns.join(", ")})`] as const,
      ),
      ...[...this.foreignKeys].map((name) => [`foreign key ${name} on ${this.name}`, ""] as const),
    ];
  }

  /** Adds a column or a key, as in CREATE TABLE or after ADD. */
  add(words: Words): Effect[] {
    if (words.sees(...KEYS)) return this.addKey(words);
    words.take("column");
    if (words.sees("(")) return words.group().flatMap((item) => this.add(item));
    const mayExist = words.take("if not exists");
    const name = words.name();
    if (this.columns.has(name)) return mayExist ? [] : this.fail(`${this.name}.${name} already exists`);
    const { notNull, default: value, isComputed } = this.define(name, words);
    const filled = value !== undefined || isComputed;
    return [{ kind: "add", table: this.name, column: name, notNull, filled, invents: true }];
  }

  addIndex(name: string | undefined, index: Index): void {
    for (const [other, { columns, isImplied }] of this.indexes)
      if (isImplied && leads(index.columns, columns)) this.indexes.delete(other);
    const [first = ""] = index.columns;
    let free = first;
    for (let nth = 2; this.indexes.has(free); nth++) free = `${first}_${nth}`;
    this.indexes.set(name ?? free, index);
  }

  dropIndex(name: string): Effect[] {
    if (!this.indexes.delete(name)) this.isWhole = false;
    return [];
  }

  /** Applies one clause of ALTER TABLE. Null where gaffer does not understand it. */
  alter(words: Words): Effect[] | null {
    if (words.take("add")) return words.sees("partition") ? [] : this.add(words);
    if (words.take("drop")) return this.drop(words);
    if (words.sees("modify", "change")) {
      const renames = words.name() === "change";
      words.take("column");
      words.take("if exists");
      const name = words.name();
      const to = renames ? words.name() : name;
      return [...this.redefine(name, words), ...this.renameColumn(name, to)];
    }
    if (words.sees("rename")) {
      const isColumn = words.take("rename column");
      words.take("rename index", "rename key");
      const [name, , to] = [words.name(), words.take("to"), words.name()];
      if (isColumn) return this.renameColumn(name, to);
      const index = this.indexes.get(name);
      if (index) this.indexes.set(to, index);
      return this.dropIndex(name);
    }
    if (!words.take("alter")) return words.sees(...OPTIONS, ...DEFAULTS) ? [] : null;
    if (words.sees("index", "check", "constraint")) return [];
    words.take("column");
    const column = this.columns.get(words.name());
    if (column && words.take("set default")) column.default = defaultOf(words);
    else if (column && words.take("drop default")) column.default = undefined;
    return [];
  }

  private fail(message: string): Effect[] {
    if (this.isWhole) throw new SqlFault("wrong", message);
    return [];
  }

  private define(name: string, words: Words): Column {
    const { column, isPrimary, isUnique } = columnOf(words);
    this.columns.set(name, column);
    if (isPrimary || isUnique) this.addIndex(isPrimary ? "primary" : undefined, { columns: [name], isUnique: true });
    return column;
  }

  private redefine(column: string, words: Words): Effect[] {
    const table = this.name;
    const before = this.columns.get(column);
    if (!before) this.fail(`there is no column ${table}.${column}`);
    const { type: to, notNull } = this.define(column, words);
    const from = before?.type;
    const effects: (Effect | false)[] = [
      from !== to && {
        kind: "retype",
        table,
        column,
        from,
        to,
        ...(from && { conversion: mysqlConversion(from, to) }),
      },
      notNull && before?.notNull === false && { kind: "require", table, column },
    ];
    return effects.filter((effect) => effect !== false);
  }

  private renameColumn(column: string, to: string): Effect[] {
    if (column === to) return [];
    const definition = this.columns.get(column);
    if (!definition) this.fail(`there is no column ${this.name}.${column}`);
    // Two clauses may swap names, which cannot be followed one clause at a time.
    if (this.columns.has(to)) this.isWhole = false;
    this.columns.delete(column);
    if (definition) this.columns.set(to, definition);
    for (const index of this.indexes.values()) index.columns = index.columns.map((at) => (at === column ? to : at));
    return [{ kind: "rename", table: this.name, column, to }];
  }

  private addKey(words: Words): Effect[] {
    const constraint = words.take("constraint") && !words.sees(...KEYS) ? words.name() : undefined;
    const kind = words.name();
    if (kind === "check") return [];
    words.take("key", "index");
    words.take("if not exists");
    const name = words.sees("(", "using") ? undefined : words.name();
    words.until("(");
    const columns = words.group().map((item) => item.name());
    if (kind !== "foreign") {
      const isPrimary = kind === "primary";
      this.addIndex(isPrimary ? kind : (name ?? constraint), { columns, isUnique: isPrimary || kind === "unique" });
      return [];
    }
    const numbers = [...this.foreignKeys].map((key) => Number(/_ibfk_(\d+)$/.exec(key)?.[1] ?? 0));
    this.foreignKeys.add(constraint ?? `${this.name}_ibfk_${Math.max(0, ...numbers) + 1}`);
    if (![...this.indexes.values()].some((index) => leads(index.columns, columns)))
      this.addIndex(constraint ?? name, { columns, isUnique: false, isImplied: true });
    return [];
  }

  private drop(words: Words): Effect[] {
    if (words.take("partition")) return [{ kind: "delete", table: this.name, all: false }];
    if (words.take("primary")) return this.dropIndex("primary");
    if (words.take("check")) return [];
    const kind = words.sees("foreign", "constraint", "index", "key", "column") ? words.name() : "column";
    if (kind === "foreign") words.take("key");
    const mayLack = words.take("if exists");
    const name = words.name();
    if (kind === "index" || kind === "key") return this.dropIndex(name);
    if (kind !== "column") return this.foreignKeys.delete(name) ? [] : this.dropIndex(name);
    if (!this.columns.delete(name) && !mayLack) this.fail(`there is no column ${this.name}.${name}`);
    for (const [key, index] of this.indexes) {
      index.columns = index.columns.filter((column) => column !== name);
      if (index.columns.length === 0) this.indexes.delete(key);
    }
    return [{ kind: "drop", table: this.name, column: name }];
  }
}
