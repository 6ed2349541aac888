import type { Effect } from "../effects.js";
import type { Contents, Sample } from "./samples.js";

/**
 * Why SQL did not run. `wrong`: it would fail anywhere.
 * `unsupported`: the embedded engine is at fault, or cannot do it.
 */
export class SqlFault extends Error {
  constructor(
    readonly kind: "wrong" | "unsupported",
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

export interface Schema {
  /** Each object's definition, by its kind and name: `column orders.total`. */
  objects: Map<string, string>;
  /** `columns` is null in the place of an expression. */
  indexes: { table: string; name: string; columns: (string | null)[]; isPlain: boolean }[];
  foreignKeys: { table: string; columns: string[] }[];
}

/** A throwaway database. Its methods throw SqlFaults. */
export interface Database {
  engine: string;
  run(sql: string): Promise<void>;
  /** Runs a script, and says what each statement did. */
  observe(sql: string): Promise<Effect[]>;
  schema(): Promise<Schema>;
  /** Adds invented rows to every table that takes them. */
  addSample(sample: Sample): Promise<void>;
  contents(): Promise<Contents>;
  close(): Promise<void>;
}

export interface Column {
  /** Lasts through one statement, a rename included. */
  id: number | string;
  name: string;
  type: string;
  notNull: boolean;
  hasDefault: boolean;
}

export interface Table {
  id: number | string;
  name: string;
  columns: Column[];
}

export function columnChanges(table: string, before: readonly Column[], after: readonly Column[]): Effect[] {
  const changed = before.flatMap(({ id, name: column, type, notNull }): Effect[] => {
    const now = after.find((each) => each.id === id);
    if (!now) return [{ kind: "drop", table, column }];
    const effects: (Effect | false)[] = [
      now.type !== type && { kind: "retype", table, column, from: type, to: now.type },
      now.notNull && !notNull && { kind: "require", table, column },
      now.name !== column && { kind: "rename", table, column, to: now.name },
    ];
    return effects.filter((effect) => effect !== false);
  });
  const added = after.filter(({ id }) => !before.some((each) => each.id === id));
  return [
    ...changed,
    ...added.map(
      ({ name, notNull, hasDefault }): Effect => ({ kind: "add", table, column: name, notNull, filled: hasDefault }),
    ),
  ];
}

/** What one statement did, from the catalogue before and after it. */
export function tableChanges(before: readonly Table[], after: readonly Table[]): Effect[] {
  const left = new Map(after.map((table) => [table.id, table]));
  const changed = before.flatMap(({ id, name: table, columns }): Effect[] => {
    const now = left.get(id);
    left.delete(id);
    if (!now) return [{ kind: "drop", table }];
    const effects = columnChanges(table, columns, now.columns);
    return now.name === table ? effects : [...effects, { kind: "rename", table, to: now.name }];
  });
  return [...changed, ...[...left.values()].map(({ name }): Effect => ({ kind: "create", table: name }))];
}
