import type { Conversion } from "./conversions.js";

/** What one statement does to the data, in terms that every dialect and every ORM share. */
export type Effect = { line?: number } & (
  | { kind: "create"; table: string }
  | { kind: "drop"; table: string; column?: string }
  | { kind: "rename"; table: string; column?: string; to: string }
  /** `filled`: the rows that exist get a value. `invents`: if not, they get a zero or an empty string, and no error. */
  | { kind: "add"; table: string; column: string; notNull: boolean; filled: boolean; invents?: boolean }
  /** A column becomes NOT NULL. */
  | { kind: "require"; table: string; column: string }
  /** `conversion` is given for types that are not PostgreSQL's. */
  | { kind: "retype"; table: string; column: string; from?: string; to?: string; conversion?: Conversion }
  | { kind: "insert"; table: string }
  | { kind: "delete"; table: string; all: boolean }
  /** `erases`: it sets the column to NULL in every row. `fills`: it touches only rows where the column is NULL. */
  | { kind: "update"; table: string; column: string; erases: boolean; fills: boolean }
  /** Its parent is dropped to be rebuilt, while foreign keys may be enforced. */
  | { kind: "cascade"; table: string; parent: string }
  /** It holds up writes to a table while it reads all of it. */
  | { kind: "lock"; table: string; advice: string }
  /** It may fail on a table that has rows. */
  | { kind: "hazard"; table: string; advice: string }
  /** Code whose effect on rows cannot be read. */
  | { kind: "opaque"; what: string }
);

export const atLine = (effects: readonly Effect[], line: number): Effect[] =>
  effects.map((effect) => ({ ...effect, line }));
