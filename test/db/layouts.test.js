import { expect, test } from "vitest";
import { destinationFor } from "../../src/specialists/db/destination.js";
import { detectDialect } from "../../src/specialists/db/dialect.js";
import { migrationsIn } from "../../src/specialists/db/migrations.js";
import { snapshotOf } from "../support/snapshot.js";
import { judged } from "./support.js";

const [CREATE, ADD, DROP] = ["CREATE TABLE t (a int);", "ALTER TABLE t ADD b int;", "ALTER TABLE t DROP b;"];
const journal = (...tags) => JSON.stringify({ dialect: "sqlite", entries: tags.map((tag) => ({ tag })) });
const DRIZZLE = {
  "drizzle/0000_a.sql": CREATE,
  "drizzle/0001_b.sql": `${ADD}--> statement-breakpoint`,
  "drizzle/0001_b.down.sql": DROP,
};
const SQLITE = { "go.mod": "require github.com/mattn/go-sqlite3 v1.0.0" };

test.each([
  [
    "Prisma",
    {
      "prisma/migrations/migration_lock.toml": 'provider = "sqlite"',
      "prisma/migrations/1_a/migration.sql": CREATE,
      "prisma/migrations/2_b/migration.sql": ADD,
      "prisma/migrations/2_b/down.sql": DROP,
    },
  ],
  ["Drizzle", { ...DRIZZLE, "drizzle/meta/_journal.json": journal("0000_a", "0001_b") }],
  ["plain SQL", { ...SQLITE, "db/1_a.up.sql": CREATE, "db/2_b.up.sql": ADD, "db/2_b.down.sql": DROP }],
  [
    "plain SQL",
    {
      ...SQLITE,
      "db/1_a.sql": `-- +goose Up\n${CREATE}\n-- +goose Down\nDROP TABLE t;`,
      "db/2_b.sql": `-- migrate:up\n${ADD}\n-- migrate:down\n${DROP}`,
    },
  ],
])("proves a migration of %s", async (layout, files) => {
  expect(await judged(files)).toMatchObject({ layout, verdict: "PASS", provedOn: "SQLite (sql.js)" });
});

test("blocks a Drizzle migration that its journal lacks", async () => {
  expect((await judged({ ...DRIZZLE, "drizzle/meta/_journal.json": journal("0000_a") })).text).toMatch(
    /^BLOCK .*never run it/,
  );
});

const knex = (up, down = 'knex.schema.alterTable("t", (t) => t.dropColumn("b"))') => ({
  "migrations/2024_b.js": `exports.up = (knex) => ${up};\nexports.down = async (knex) => { ${down} };`,
});
const column = (chain) => `knex.schema.alterTable("t", (table) => { table.text("b")${chain}; })`;
const alembic = (up, down = 'op.drop_column("t", "b")') => ({
  "alembic/versions/ab12_b.py": `def upgrade():\n    ${up}\n\ndef downgrade():\n    ${down}\n`,
});
const django = (operation) => ({
  "shop/migrations/0002_b.py": `class Migration(migrations.Migration):\n    operations = [migrations.${operation}]\n`,
});
const mysql = (up) => ({
  "m/1/up.sql": "CREATE TABLE `t` (a int AUTO_INCREMENT) ENGINE=InnoDB;",
  "m/2/up.sql": up,
  "m/2/down.sql": DROP,
});
const ONLY_UNPROVED = /^WARN [^\n]*Not proved[^\n]*$/;

test.each([
  [knex(column('.notNullable().defaultTo("")')), ONLY_UNPROVED],
  [
    knex('knex.schema.createTable("n", (t) => { t.text("a").notNullable(); })', 'await knex.schema.dropTable("n")'),
    ONLY_UNPROVED,
  ],
  [knex(column(".notNullable()")), /BLOCK .*t\.b is added as NOT NULL/],
  [knex(column(""), "// nothing\n"), /BLOCK .*down\(\) does nothing/],
  [knex('knex.raw("TRUNCATE t")'), /BLOCK .*deletes all rows of t/],
  [knex('knex("t").where({ a: 1 }).del()'), /BLOCK .*deletes rows of t/],
  [knex("knex.schema.("), /BLOCK .*does not parse/],
  [alembic('op.add_column("t", sa.Column("b", sa.Text(), nullable=False, server_default=""))'), ONLY_UNPROVED],
  [alembic('op.add_column("t", sa.Column("b", sa.Text(), nullable=False))'), /BLOCK .*t\.b is added as NOT NULL/],
  [
    alembic('with op.batch_alter_table("t") as batch:\n        batch.drop_column("a")'),
    /BLOCK .*drops the column t\.a/,
  ],
  [alembic('op.create_table("n")', "raise NotImplementedError()"), /BLOCK .*downgrade\(\) does nothing/],
  [django('AddField(model_name="t", name="b", field=models.TextField(null=True))'), ONLY_UNPROVED],
  [django('AddField(model_name="t", name="b", field=models.IntegerField())'), /BLOCK .*t\.b is added as NOT NULL/],
  [django('RemoveField("t", "a")'), /BLOCK .*drops the column t\.a/],
  [django("RunPython(fill)"), /BLOCK .*RunPython in line 2 has no reverse/],
  [mysql("ALTER TABLE `t` ADD `b` int;"), ONLY_UNPROVED],
  [mysql("ALTER TABLE `t` ADD `b` int NOT NULL;"), /BLOCK .*t\.b is added as NOT NULL/],
])("reads what it cannot run, and says so: case %#", async (files, finding) => {
  expect(await judged(files)).toMatchObject({ provedOn: null, text: expect.stringMatching(finding) });
});

const NOW = new Date("2025-03-01T12:00:00Z");
const destination = (paths, dir) =>
  destinationFor(snapshotOf(Object.fromEntries(paths.map((path) => [path, ""]))), "Add a name", NOW, dir);

test.each([
  [["test/migrations/1/up.sql"], "migrations/20250301120000_add_a_name/up.sql"],
  [["db/migrations/30250301120000_x/up.sql"], "db/migrations/30250301120001_add_a_name/up.sql"],
  [["db/migrations/000009_x.up.sql"], "db/migrations/000010_add_a_name.down.sql"],
  [["db/migration/V3__x.sql"], "db/migration/U4__add_a_name.sql"],
  [["api/prisma/schema.prisma"], "api/prisma/migrations/20250301120000_add_a_name/migration.sql"],
  [["drizzle/0003_x.sql", "drizzle/meta/_journal.json"], "drizzle/0004_add_a_name.sql"],
  [["knexfile.ts", "migrations/20240101000000_x.ts"], "migrations/20250301120000_add_a_name.ts"],
  [["alembic/env.py", "alembic/versions/ab_x.py"], "alembic/versions/"],
  [["a/migrations/0001_initial.py", "b/migrations/0001_initial.py"], "the app's next migration"],
])("with %j, the worker is sent to %s", async (paths, place) => {
  expect((await destination(paths)).instruction).toContain(place);
});

test("of two folders of migrations, the user picks", async () => {
  const paths = ["a/migrations/1/up.sql", "b/migrations/1/up.sql"];
  await expect(destination(paths)).rejects.toThrow(/--dir/);
  expect((await destination(paths, "b/migrations")).files).toEqual(["b/migrations/**"]);
});

test("migrations run in the order of their timestamps, however those are written", () => {
  const paths = ["2023-01-01-120000_a", "2024-03-13_170000_b", "20250101000000_c"].map((name) => `m/${name}`);
  expect(migrationsIn(paths.toReversed().map((path) => `${path}/up.sql`)).map(({ path }) => path)).toEqual(paths);
});

test.each([
  ["migrations/sqlite", {}, CREATE, "sqlite"],
  ["m", SQLITE, "CREATE TABLE cars (serial TEXT, engine TEXT); UPDATE cars SET engine = 'jsonb';", "sqlite"],
  ["m", SQLITE, "CREATE TABLE t (id serial PRIMARY KEY);", "postgres"],
  ["m", { "package.json": '{ "dependencies": { "mysql2": "3" } }' }, "CREATE TABLE `t` (a int);", "mysql"],
  ["m", {}, "CREATE TABLE t (at DATETIME NOT NULL);", "sqlite"],
  ["m", {}, "-- AUTOINCREMENT\nCREATE TABLE t (blob text);", "postgres"],
])("in %s with %j, %s is %s", async (home, files, sql, dialect) => {
  expect(await detectDialect(snapshotOf(files), home, [sql])).toMatchObject({ dialect });
});

test("SQL in a program's string is read without its escapes", async () => {
  const { text } = await judged(alembic(String.raw`op.execute('DELETE FROM t\nWHERE a = \'b\'')`));
  expect(text).toMatch(/BLOCK .*deletes rows of t/);
});
