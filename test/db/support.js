import { openPostgres } from "../../src/specialists/db/engines/postgres.js";
import { openSqlite } from "../../src/specialists/db/engines/sqlite.js";
import { findingText, verdictOf } from "../../src/specialists/db/findings.js";
import { judgeMigration } from "../../src/specialists/db/judge.js";
import { migrationsIn } from "../../src/specialists/db/migrations.js";
import { transcribe } from "../../src/specialists/db/programs.js";
import { snapshotOf } from "../support/snapshot.js";

export const HOST = { seconds: 900, signal: new AbortController().signal };

export const openFresh = (dialect, scripts) =>
  dialect === "sqlite" ? openSqlite(HOST) : openPostgres(scripts, process.cwd(), HOST);

/** Judges the last migration among these files. */
export async function judged(files, { root = process.cwd(), ...court } = {}) {
  const migration = migrationsIn(Object.keys(files)).at(-1);
  const { findings, ...rest } = await judgeMigration(migration, {
    files: snapshotOf(files),
    open: openFresh,
    transcribe: (programs) => transcribe(programs, root, HOST),
    ...court,
  });
  return { ...rest, verdict: verdictOf(findings), text: findings.map(findingText).join("\n") };
}

/** A first migration, and then the one to judge. A `down` of null is no file. */
export const after = (first, up, down) => ({
  "migrations/9_first/up.sql": first,
  "migrations/10_next/up.sql": up,
  ...(down !== null && { "migrations/10_next/down.sql": down }),
});
