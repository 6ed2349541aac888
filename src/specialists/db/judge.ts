import { posix } from "node:path";
import * as z from "zod";
import type { Snapshot } from "../../system/git/snapshot.js";
import { parsedJson } from "../../system/json.js";
import { oneLine } from "../../system/text.js";
import { type Dialect, type DialectChoice, detectDialect } from "./dialect.js";
import type { Effect } from "./effects.js";
import { type Database, SqlFault } from "./engines/database.js";
import { type Judgement, type MigrationFinding, place, unproved } from "./findings.js";
import { drizzleJournal, isCode, type Migration, migrationsIn, scriptsOf } from "./migrations.js";
import type { Programs, Transcript } from "./programs.js";
import { type Proof, prove, type Sql } from "./proof.js";
import type { Reading } from "./reading/calls.js";
import { readCode } from "./reading/code.js";
import { traceMysql } from "./reading/mysql/trial.js";
import { parsePostgres, readEffects } from "./reading/postgres.js";
import { statementsOf } from "./reading/tokens.js";
import { judgeEffects } from "./rules.js";

export interface Court {
  files: Snapshot;
  /** The user's choice. */
  dialect?: Dialect;
  /** A new, empty database for these scripts. Throws a SqlFault where its engine is not installed. */
  open(dialect: "postgres" | "sqlite", scripts: readonly string[]): Database;
  /** The SQL that these programs send. Throws a SqlFault where they cannot be started. */
  transcribe(programs: Programs): Promise<Transcript>;
}

type Outcome = Pick<Judgement, "provedOn" | "findings">;
type Attempt = { proof: Proof; engine: string | null; sent?: string };

const noProof = (finding: MigrationFinding): Attempt => ({
  proof: { findings: [finding], isProved: false },
  engine: null,
});
const noEngine = (at: string, { why }: DialectChoice) =>
  unproved(at, `gaffer has engines for PostgreSQL and SQLite only, and this is neither (${why}).`);
const block = (at: string, message: string): MigrationFinding => ({ level: "BLOCK", at, message });
const refused = (at: string, message: string): Outcome => ({ provedOn: null, findings: [block(at, message)] });

export async function judgeMigration(migration: Migration, court: Court): Promise<Judgement> {
  const outcome = await (isCode(migration.layout) ? judgeCode(migration, court) : judgeSql(migration, court));
  return { migration: migration.path, layout: migration.layout, ...outcome };
}

async function judgeCode(migration: Migration, court: Court): Promise<Outcome> {
  const { layout, up: file } = migration;
  const text = (await court.files.read(file)) ?? "";
  const reading = await readCode(
    layout,
    file,
    text,
    layout === "Django" ? await textsBefore(migration, court.files) : [],
  );
  if (!reading) return refused(file, `It does not parse as a migration for ${layout}.`);
  const oneWay = reading.irreversible ? [block(file, `There is no rollback: ${reading.irreversible}.`)] : [];
  const { proof, engine, sent = "" } = await proveProgram(migration, court, oneWay.length === 0);
  const gap = proof.isProved ? partNotRun(file, text, reading, sent) : null;

  const read = judgeEffects({ file, effects: reading.up }, { file, effects: proof.down ? [] : reading.down });
  const ran = judgeEffects({ file, effects: proof.up ?? [] }, { file, effects: proof.down ?? [] }, proof.rows);
  // The lines of the SQL that it sent are not the program's, but the text may have told the same with its line.
  const isSame = (a: MigrationFinding, b: MigrationFinding) => a.message.toLowerCase() === b.message.toLowerCase();
  const seen = [...ran, ...proof.findings].map((finding) => ({
    ...finding,
    at: read.find((other) => isSame(other, finding))?.at ?? finding.at.replace(/:\d+$/, ""),
  }));
  // A loss in a branch that did not run here may still happen on the user's database.
  const unseen = read.filter(
    (finding) => (!proof.down || finding.loss) && !seen.some((other) => isSame(other, finding)),
  );
  return {
    provedOn: proof.isProved && !gap ? engine : null,
    findings: [...oneWay, ...unseen, ...seen, ...(gap ? [gap] : [])],
  };
}

/** Django gives only a field's new definition, so its old one must be found in the app's earlier migrations. */
async function textsBefore({ home, layout, path }: Migration, files: Snapshot): Promise<string[]> {
  const siblings = migrationsIn(await files.files()).filter((each) => each.home === home && each.layout === layout);
  const end = siblings.findIndex((each) => each.path === path);
  return Promise.all(siblings.slice(0, Math.max(0, end)).map(async ({ up }) => (await files.read(up)) ?? ""));
}

/** A proof covers only the branches that ran. `sent` is the SQL of the up half. */
function partNotRun(
  file: string,
  text: string,
  { up, asksAt, acts }: Reading<Effect>,
  sent: string,
): MigrationFinding | null {
  if (asksAt !== undefined)
    return unproved(place(file, asksAt), "it depends on where it runs, and gaffer ran it with no environment.");
  const words = new Set(sent.toLowerCase().match(/\w+/g));
  const skipped = up.find((effect) => {
    // SQLite drops a column by a rebuild that never names it.
    const name = effect.kind === "add" ? effect.column : "table" in effect ? effect.table : "";
    // The reading gives a variable's name where it finds no string.
    return /^\w+$/.test(name) && new RegExp(`["'\`]${name}["'\`]`).test(text) && !words.has(name.toLowerCase());
  });
  if (!skipped && !(acts && words.size === 0)) return null;
  return unproved(
    place(file, skipped?.line),
    "this sent no SQL here. It is in a branch that was not taken, or is never awaited.",
  );
}

async function proveProgram({ layout, home, up: file }: Migration, court: Court, hasDown: boolean): Promise<Attempt> {
  const { files } = court;
  const unable = (why: string, at = file) =>
    noProof(unproved(at, `${why}. Run up, down and up on a scratch database yourself.`));
  if (layout !== "Knex" && layout !== "Alembic")
    return unable(`${layout} migrations need the project's settings, which gaffer never loads`);
  const choice = await chooseDialect(court, home, []);
  const { dialect } = choice;
  if (choice.isGuess) return noProof(unproved(file, "nothing shows which database it is for. Pass --dialect."));
  if (dialect !== "postgres" && dialect !== "sqlite") return noProof(noEngine(file, choice));

  const siblings = migrationsIn(await files.files()).flatMap((each) =>
    each.home === home && each.layout === layout ? each.up : [],
  );
  const others = layout === "Knex" ? siblings.slice(0, siblings.indexOf(file)) : siblings.filter((up) => up !== file);
  const migrations = await Promise.all(
    [...others, file].map(async (path) => ({
      file: path,
      text: ((await files.read(path)) ?? "").replace(/^\ufeff/, ""),
    })),
  );
  let transcript: Transcript;
  try {
    transcript = await court.transcribe({ layout, dialect, migrations });
  } catch (fault) {
    if (fault instanceof SqlFault) return noProof(unproved(file, `${fault.message}.`));
    throw fault;
  }
  const { failure } = transcript;
  const scripts = transcript.scripts.map((script) => ({ ...script, sql: script.statements.join("\n;\n") }));
  const [up, down = null] = scripts.filter((script) => script.file === file);
  const stoppedAt = scripts.at(-1)?.file ?? file;
  if (failure && (hasDown || !down))
    return unable(
      `${stoppedAt === file ? "it" : "this earlier migration"} cannot run by itself: ${oneLine(failure.message, 300)}`,
      stoppedAt,
    );
  if (!up) return unable(`on ${dialect}, this earlier migration fails`, stoppedAt);

  const earlier = scripts.filter((script) => script.file !== file);
  const { proof, engine } = await attemptProof(court, choice, earlier, up, hasDown ? down : null);
  if (up.readsRows || down?.readsRows) proof.up?.push({ kind: "opaque", what: "code that acts on the rows it reads" });
  if (hasDown && !down && proof.findings.every(({ level }) => level === "ADVICE"))
    return unable(`a statement fails when ${layout} runs it, and not when gaffer does`);
  return { proof, engine, sent: up.sql };
}

const chooseDialect = async (
  { dialect, files }: Court,
  home: string,
  scripts: readonly string[],
): Promise<DialectChoice> => (dialect ? { dialect, why: "--dialect says so" } : detectDialect(files, home, scripts));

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
  const choice = await chooseDialect(court, migration.home, all);
  const { proof, engine } = await attemptProof(court, choice, earlier, up, hasDown ? down : null);
  const failsToRun = proof.findings.some(({ level }) => level === "BLOCK") && !proof.down;
  const guess: MigrationFinding = {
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
  choice: DialectChoice,
  earlier: readonly Sql[],
  up: Sql,
  down: Sql | null,
): Promise<Attempt> {
  const { dialect } = choice;
  if (dialect === "mysql") {
    const traced = traceMysql(earlier, up, down);
    return { proof: { ...traced, findings: [...traced.findings, noEngine(up.file, choice)] }, engine: null };
  }
  if (dialect === "other") return noProof(noEngine(up.file, choice));
  const own = down ? [up, down] : [up];
  // A syntax error needs no engine to find.
  for (const { file, sql } of dialect === "postgres" ? own : []) {
    const fault = await parsePostgres(sql).then(
      () => null,
      (error: unknown) => error,
    );
    if (fault instanceof SqlFault)
      return noProof(block(place(file, fault.line), `PostgreSQL cannot parse it: ${fault.message}.`));
  }
  let database: Database;
  try {
    database = court.open(
      dialect,
      [...earlier, ...own].map(({ sql }) => sql),
    );
  } catch (fault) {
    if (fault instanceof SqlFault) return noProof(unproved(up.file, `${fault.message}.`));
    throw fault;
  }
  try {
    return { proof: await prove(database, earlier, up, down, court.files), engine: database.engine };
  } finally {
    await database.close();
  }
}

const journalSchema = z.object({ entries: z.array(z.object({ tag: z.string() })) });

async function unlisted({ layout, home, path, up }: Migration, files: Snapshot): Promise<MigrationFinding[]> {
  if (layout !== "Drizzle" || path !== up) return [];
  const journal = journalSchema.safeParse(parsedJson((await files.read(drizzleJournal(home))) ?? "")).data;
  const isListed = journal?.entries.some(({ tag }) => tag === posix.basename(up, ".sql"));
  return isListed ? [] : [block(up, `${drizzleJournal(home)} does not list it, so Drizzle would never run it.`)];
}
