import { posix } from "node:path";
import * as z from "zod";
import { parsedJson } from "../../core/json.js";
import type { Snapshot } from "../../core/snapshot.js";
import { type Dialect, type DialectChoice, detectDialect } from "./dialect.js";
import { type Database, SqlFault } from "./engines/database.js";
import { type Finding, type Judgement, place, unproved } from "./findings.js";
import { drizzleJournal, isCode, type Migration, migrationsIn, scriptsOf } from "./migrations.js";
import { type Proof, prove, type Sql } from "./proof.js";
import { readCode } from "./reading/code.js";
import { parsePostgres, readEffects } from "./reading/postgres.js";
import { statementsOf } from "./reading/tokens.js";
import { judgeEffects } from "./rules.js";

export interface Court {
  files: Snapshot;
  /** The user's choice. */
  dialect?: Dialect;
  /** A new, empty database for these scripts. Throws a SqlFault where its engine is not installed. */
  open(dialect: "postgres" | "sqlite", scripts: readonly string[]): Database;
}

type Outcome = Pick<Judgement, "provedOn" | "findings">;

const block = (at: string, message: string): Finding => ({ level: "BLOCK", at, message });
const refused = (at: string, message: string): Outcome => ({ provedOn: null, findings: [block(at, message)] });

export async function judgeMigration(migration: Migration, court: Court): Promise<Judgement> {
  const outcome = await (isCode(migration.layout) ? judgeCode(migration, court.files) : judgeSql(migration, court));
  return { migration: migration.path, layout: migration.layout, ...outcome };
}

async function judgeCode({ layout, up: file }: Migration, files: Snapshot): Promise<Outcome> {
  const reading = await readCode(layout, file, (await files.read(file)) ?? "");
  if (!reading) return refused(file, `It does not parse as a migration for ${layout}.`);
  const findings = [
    ...(reading.irreversible ? [block(file, `There is no rollback: ${reading.irreversible}.`)] : []),
    ...judgeEffects({ file, effects: reading.up }, { file, effects: reading.down }),
    unproved(
      file,
      `${layout} migrations are programs, which gaffer reads and never runs. Run up, down and up on a scratch database yourself.`,
    ),
  ];
  return { provedOn: null, findings };
}

async function judgeSql(migration: Migration, court: Court): Promise<Outcome> {
  const { files } = court;
  const scripts = await scriptsOf(migration, files);
  if (scripts.up.sql === null)
    return refused(migration.up, "It cannot be read: it is a link, too large, or not UTF-8 text.");
  const up = { file: scripts.up.file, sql: scripts.up.sql };
  const down = { file: scripts.down.file, sql: scripts.down.sql ?? "" };
  if (statementsOf(up.sql).length === 0) return refused(up.file, "The migration is empty.");

  const hasDown = statementsOf(down.sql).length > 0;
  const earlier = await historyOf(migration, files);
  const all = [...earlier, up, down].map(({ sql }) => sql);
  const choice = court.dialect
    ? { dialect: court.dialect, why: "--dialect says so" }
    : await detectDialect(files, migration.home, all);
  const { proof, engine } = await attemptProof(court, choice, earlier, up, hasDown ? down : null);
  const failsToRun = proof.findings.some(({ level }) => level === "BLOCK") && !proof.down;
  const guess: Finding = {
    level: "ADVICE",
    at: up.file,
    message: `It was read as ${choice.dialect}, since ${choice.why}. If that is wrong, pass --dialect.`,
  };
  return {
    provedOn: proof.isProved ? engine : null,
    findings: [
      ...(hasDown
        ? []
        : [
            block(
              down.file,
              `There is no rollback: ${scripts.down.sql === null ? "this file is missing" : "it holds no statement"}.`,
            ),
          ]),
      ...(await unlisted(migration, files)),
      ...judgeEffects(
        { file: up.file, effects: proof.up ?? (await readEffects(up.sql)) },
        // Read from the text alone, a rollback's DROP cannot be matched with what the migration made.
        { file: down.file, effects: proof.down ?? [] },
        proof.rows,
      ),
      ...proof.findings,
      ...(failsToRun && !court.dialect ? [guess] : []),
    ],
  };
}

async function historyOf(migration: Migration, files: Snapshot): Promise<Sql[]> {
  const siblings = migrationsIn(await files.files()).filter(
    ({ home, layout }) => home === migration.home && !isCode(layout),
  );
  const history: Sql[] = [];
  for (const each of siblings.slice(
    0,
    siblings.findIndex(({ path }) => path === migration.path),
  )) {
    const { file, sql } = (await scriptsOf(each, files)).up;
    history.push({ file, sql: sql ?? "" });
  }
  return history;
}

async function attemptProof(
  court: Court,
  { dialect, why }: DialectChoice,
  earlier: readonly Sql[],
  up: Sql,
  down: Sql | null,
): Promise<{ proof: Proof; engine: string | null }> {
  const none = (finding: Finding) => ({ proof: { findings: [finding], isProved: false }, engine: null });
  if (dialect !== "postgres" && dialect !== "sqlite")
    return none(unproved(up.file, `gaffer has engines for PostgreSQL and SQLite only, and this is neither (${why}).`));
  const own = down ? [up, down] : [up];
  // A syntax error needs no engine to find.
  for (const { file, sql } of dialect === "postgres" ? own : []) {
    const fault = await parsePostgres(sql).then(
      () => null,
      (error: unknown) => error,
    );
    if (fault instanceof SqlFault)
      return none(block(place(file, fault.line), `PostgreSQL cannot parse it: ${fault.message}.`));
  }
  let database: Database;
  try {
    database = court.open(
      dialect,
      [...earlier, ...own].map(({ sql }) => sql),
    );
  } catch (fault) {
    if (fault instanceof SqlFault) return none(unproved(up.file, `${fault.message}.`));
    throw fault;
  }
  try {
    return { proof: await prove(database, earlier, up, down), engine: database.engine };
  } finally {
    await database.close();
  }
}

const journalSchema = z.object({ entries: z.array(z.object({ tag: z.string() })) });

async function unlisted({ layout, home, path, up }: Migration, files: Snapshot): Promise<Finding[]> {
  if (layout !== "Drizzle" || path !== up) return [];
  const journal = journalSchema.safeParse(parsedJson((await files.read(drizzleJournal(home))) ?? "")).data;
  const isListed = journal?.entries.some(({ tag }) => tag === posix.basename(up, ".sql"));
  return isListed ? [] : [block(up, `${drizzleJournal(home)} does not list it, so Drizzle would never run it.`)];
}
