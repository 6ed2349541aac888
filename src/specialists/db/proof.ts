import type { Snapshot } from "../../system/git/snapshot.js";
import { listed, oneLine } from "../../system/text.js";
import type { Effect } from "./effects.js";
import { type Database, type Schema, SqlFault } from "./engines/database.js";
import { type MigrationFinding, place, unproved } from "./findings.js";
import { madeOutside } from "./outside.js";
import { type RowTrial, tryWithRows } from "./rows.js";

export interface Sql {
  file: string;
  sql: string;
}

export interface Proof {
  findings: MigrationFinding[];
  isProved: boolean;
  /** What each half did, where it ran. */
  up?: Effect[];
  down?: Effect[];
  rows?: RowTrial;
}

export const MOST_DIFFERENCES = 6;

export function differences(wanted: Pick<Schema, "objects">, found: Pick<Schema, "objects">): string[] {
  const shown = (definition: string, other: string) => {
    const parting = [...definition].findIndex((letter, at) => letter !== other[at]);
    const from = definition.length > 120 ? Math.max(0, parting - 40) : 0;
    return `\`${from > 0 ? "…" : ""}${oneLine(definition.slice(from), 120)}\``;
  };
  const left = [...found.objects.keys()].filter((key) => !wanted.objects.has(key)).map((key) => `${key} is left over`);
  const changed = [...wanted.objects].flatMap(([key, before]) => {
    const now = found.objects.get(key);
    if (now === undefined) return `${key} is missing`;
    return now === before ? [] : `${key} is ${shown(now, before)}, not ${shown(before, now)}`;
  });
  return [...left, ...changed];
}

function indexAdvice(before: Schema, after: Schema): string[] {
  const leads = (columns: readonly (string | null)[], wanted: readonly (string | null)[]) =>
    wanted.every((column) => column !== null && columns.slice(0, wanted.length).includes(column));
  const adviceOn = ({ indexes, foreignKeys }: Schema) => [
    ...foreignKeys
      .filter((key) => !indexes.some(({ table, columns }) => table === key.table && leads(columns, key.columns)))
      .map(
        ({ table, columns }) =>
          `Index ${table} (${columns.join(", ")}): joins and deletes along this foreign key read the whole table.`,
      ),
    ...indexes.flatMap((index) => {
      const twin = indexes.find(
        (other) =>
          other !== index &&
          other.table === index.table &&
          other.columns.join() === index.columns.join() &&
          leads(other.columns, index.columns),
      );
      return index.isPlain && twin
        ? `The index ${index.name} has the same columns as ${twin.name}, so one may be needless.`
        : [];
    }),
  ];
  const known = new Set(adviceOn(before));
  return adviceOn(after).filter((advice) => !known.has(advice));
}

/** Runs the earlier migrations, then up, down and up, and compares the schemas between. `down` is null where there is none. */
export async function prove(
  database: Database,
  earlier: readonly Sql[],
  up: Sql,
  down: Sql | null,
  files: Snapshot,
): Promise<Proof> {
  const proof: Proof = { findings: [], isProved: false };
  let running = { file: up.file, what: "the engine does not start", isOwn: false };
  let before: Schema | undefined;
  const block = (file: string, message: string, found: readonly string[]) =>
    proof.findings.push({ level: "BLOCK", at: file, message: `${message}: ${listed(found, MOST_DIFFERENCES)}.` });
  try {
    await database.run("");
    for (const { file, sql } of earlier) {
      running = { file, what: "this earlier migration fails", isOwn: false };
      await database.run(sql);
    }
    running = { file: up.file, what: "the migration fails", isOwn: true };
    before = await database.schema();
    proof.up = await database.observe(up.sql);
    const after = await database.schema();
    for (const message of indexAdvice(before, after)) proof.findings.push({ level: "ADVICE", at: up.file, message });
    if (!down) return proof;

    running = { file: down.file, what: "the rollback fails", isOwn: true };
    proof.down = await database.observe(down.sql);
    const unrestored = differences(before, await database.schema());
    // Others may use an extension, so careful people leave it installed.
    const serious = unrestored.filter((difference) => !/^extension .* is left over$/.test(difference));
    if (serious.length > 0) {
      block(down.file, "The rollback does not restore the schema", serious);
      return proof;
    }
    for (const difference of unrestored)
      proof.findings.push({ level: "ADVICE", at: down.file, message: `After the rollback, ${difference}.` });

    running = { file: up.file, what: "after the rollback, the migration fails", isOwn: true };
    await database.run(up.sql);
    const drift = differences(after, await database.schema());
    if (drift.length > 0) block(up.file, "After the rollback, the migration gives another schema", drift);
    proof.isProved = drift.length === 0;
    if (proof.isProved) proof.rows = await tryWithRows(database, up, down);
  } catch (fault) {
    if (!(fault instanceof SqlFault)) throw fault;
    const at = place(running.file, fault.line);
    const failure = `on ${database.engine}, ${running.what}: ${fault.message}.`;
    const outside = before && !proof.up && (await madeOutside(fault.message, before, { files, earlier, up }));
    if (outside) proof.findings.push(unproved(at, `${failure} ${outside}`));
    else if (!running.isOwn || fault.kind === "unsupported") proof.findings.push(unproved(at, failure));
    else proof.findings.push({ level: "BLOCK", at, message: `O${failure.slice(1)}` });
  }
  return proof;
}
