// The second half of the proof: up and down on invented rows, which must come through as they were.
import { listed } from "../../system/text.js";
import { type Database, SqlFault } from "./engines/database.js";
import { type Contents, SAMPLES } from "./engines/samples.js";
import { type MigrationFinding, place } from "./findings.js";
import type { Sql } from "./proof.js";
import { tokensOf } from "./reading/tokens.js";

export interface Harm {
  /** `lost`: rows are gone, or a column's values are null. `changed`: they are other values. */
  kind: "lost" | "changed";
  table: string;
  column?: string;
  /** The half that did it. */
  file: string;
}

export interface RowTrial {
  harms: Harm[];
  /** Why it shows less than it should. */
  doubt?: MigrationFinding;
}

function holdsAll(found: readonly string[], wanted: readonly string[]): boolean {
  const left = new Map<string, number>();
  for (const value of found) left.set(value, (left.get(value) ?? 0) + 1);
  for (const value of wanted) left.set(value, (left.get(value) ?? 0) - 1);
  return [...left.values()].every((count) => count >= 0);
}

function harmsBetween(before: Contents, after: Contents, file: string): Harm[] {
  return [...before].flatMap(([table, { count, columns }]): Harm[] => {
    const now = after.get(table);
    if (!now) return [];
    if (now.count < count) return [{ kind: "lost", table, file }];
    return [...columns].flatMap(([column, { type, values }]): Harm[] => {
      const kept = now.columns.get(column);
      if (kept?.type !== type || holdsAll(kept.values, values)) return [];
      return [{ kind: kept.values.length < values.length ? "lost" : "changed", table, column, file }];
    });
  });
}

/** `database` stands after the migration. It is of no use afterwards. */
export async function tryWithRows(database: Database, up: Sql, down: Sql): Promise<RowTrial> {
  const harms = new Map<string, Harm>();
  const nameOf = ({ table, column }: Harm) => `${table}\0${column}`;
  const named = new Set(tokensOf(`${up.sql}\n${down.sql}`).map(({ text }) => text));
  const doubtAt = (at: string, why: string): MigrationFinding => ({
    level: "WARN",
    at,
    message: `Not proved with rows: ${why}.`,
  });
  let doubt: MigrationFinding | undefined;
  let [running, isPlain] = [down, true];
  const run = (half: Sql) => {
    running = half;
    return database.run(half.sql);
  };
  try {
    await run(down);
    for (const sample of SAMPLES) {
      isPlain = sample === "full";
      await database.addSample(sample);
      const before = await database.contents();
      const empty = [...before].flatMap(([table, { count }]) =>
        count === 0 && named.has(table.toLowerCase().replace(/.*\./, "")) ? table : [],
      );
      if (isPlain && empty.length > 0)
        doubt = doubtAt(up.file, `gaffer could invent none that ${listed(empty)} accepts`);
      await run(up);
      const early = harmsBetween(before, await database.contents(), up.file);
      await run(down);
      const late = harmsBetween(before, await database.contents(), down.file).map((harm) =>
        early.some((other) => nameOf(other) === nameOf(harm)) ? { ...harm, file: up.file } : harm,
      );
      // What the rollback brings back was only moved. But a mix-up that it undoes was live in between.
      for (const harm of [...early.filter(({ kind }) => kind === "changed"), ...late])
        if (harms.get(nameOf(harm))?.kind !== "lost") harms.set(nameOf(harm), harm);
    }
  } catch (fault) {
    if (!(fault instanceof SqlFault)) throw fault;
    // To refuse nulls or repeats is what a new constraint is for.
    if (isPlain) doubt = doubtAt(place(running.file, fault.line), `on invented ones, it fails: ${fault.message}`);
  }
  return { harms: [...harms.values()], doubt };
}
