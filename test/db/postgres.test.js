import { afterAll, describe, expect, test } from "vitest";
import { SqlFault } from "../../src/specialists/db/engines/database.js";
import { after, judged, openFresh } from "./support.js";

const FIRST = `
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE users (id serial PRIMARY KEY, name varchar(50) NOT NULL DEFAULT 'anon', feels mood, owed numeric(10,2) CHECK (owed >= 0));
CREATE INDEX users_name ON users (name);
CREATE VIEW ids AS SELECT id FROM users;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE TRIGGER touched BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION touch();
CREATE TABLE notes (body text);`;
const ADD = "ALTER TABLE users ADD COLUMN age int";
const DROP = "ALTER TABLE users DROP COLUMN age;";

// PostgreSQL takes seconds to start, so these cases share one and empty it between them.
const shared = openFresh("postgres", ['CREATE EXTENSION IF NOT EXISTS "uuid-ossp"']);
afterAll(() => shared.close());
const empty = async () => {
  await shared.run("ROLLBACK");
  await shared.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
};
const judge = (files) => judged(files, { open: () => ({ ...shared, close: empty }) });

describe("on a real PostgreSQL", () => {
  test.each([
    ["a nullable column", `${ADD};`, DROP],
    ["a default", `${ADD} NOT NULL DEFAULT 0; ALTER TABLE users ALTER age DROP DEFAULT;`, DROP],
    ["a backfill", `${ADD}; UPDATE users SET age = 0; ALTER TABLE users ALTER age SET NOT NULL;`, DROP],
    [
      "words in strings and comments",
      `-- DROP TABLE users;\n${ADD}; COMMENT ON COLUMN users.age IS 'é; TRUNCATE users';`,
      DROP,
    ],
    ["a table of its own", "CREATE TABLE t (a int); ALTER TABLE t ADD b int NOT NULL; DELETE FROM t;", "DROP TABLE t;"],
    [
      "a wider type",
      "ALTER TABLE users ALTER owed TYPE numeric(14,4);",
      "ALTER TABLE users ALTER owed TYPE numeric(10,2);",
    ],
    ["a concurrent index", "CREATE INDEX CONCURRENTLY i ON users (owed);", "DROP INDEX CONCURRENTLY i;"],
    ["a grant to the server's role", `BEGIN; ${ADD}; GRANT SELECT ON users TO app; COMMIT;`, DROP],
    [
      "an extension",
      'CREATE EXTENSION IF NOT EXISTS "uuid-ossp"; CREATE TABLE t (id uuid DEFAULT uuid_generate_v4());',
      "DROP TABLE t;",
    ],
    [
      "a plain cast",
      "ALTER TABLE users ALTER name TYPE text USING name::text;",
      "ALTER TABLE users ALTER name TYPE varchar(50);",
    ],
    ["seed rows", "INSERT INTO notes VALUES ('a');", "DELETE FROM notes WHERE body = 'a';"],
  ])("passes %s", async (_, up, down) => {
    expect(await judge(after(FIRST, up, down))).toMatchObject({ verdict: "PASS", provedOn: "PostgreSQL (PGlite)" });
  });

  test.each([
    [`${ADD};`, null, /no rollback: this file is missing/],
    [`${ADD};`, "/* later */ ;", /no rollback: it holds no statement/],
    [`${ADD};`, "SELECT 1;", /column users\.age is left over/],
    [`\n\n${ADD} NOT NULL;`, DROP, /up\.sql:3: users\.age is added as NOT NULL with no default/],
    [`${ADD} NOT NULL DEFAULT NULL;`, DROP, /NOT NULL with no default/],
    [`${ADD}; ALTER TABLE users ALTER age SET NOT NULL;`, DROP, /NOT NULL with no default/],
    [
      "ALTER TABLE users ALTER name SET DEFAULT 'x';",
      "ALTER TABLE users ALTER name DROP DEFAULT;",
      /column users\.name is .*not .*anon/,
    ],
    [
      "ALTER TABLE users DROP CONSTRAINT users_owed_check;",
      "SELECT 1;",
      /constraint users\.users_owed_check is missing/,
    ],
    ["DROP INDEX users_name;", "CREATE INDEX users_name ON users (name DESC);", /index users_name is .*DESC/],
    ["ALTER TYPE mood ADD VALUE IF NOT EXISTS 'meh';", "SELECT 1;", /enum mood is .*meh/],
    ["DROP VIEW ids;", "CREATE VIEW ids AS SELECT id FROM users WHERE id > 1;", /view ids is/],
    [
      "DROP FUNCTION touch CASCADE;",
      "SELECT 1;",
      /(?=.*trigger users\.touched is missing)(?=.*function touch\(\) is missing)/,
    ],
    ["DROP TABLE notes;", "CREATE TABLE notes (body text);", /Data loss: it drops notes/],
    ["DROP TYPE mood CASCADE;", "SELECT 1;", /drops the column users\.feels/],
    ["TRUNCATE notes;", "SELECT 1;", /deletes all rows of notes/],
    ["WITH gone AS (DELETE FROM notes WHERE body = '' RETURNING 1) SELECT 1;", "SELECT 1;", /deletes rows of notes/],
    ["DO $$ BEGIN IF true THEN DELETE FROM notes; END IF; END $$;", "SELECT 1;", /deletes all rows of notes/],
    ["DO $$ BEGIN EXECUTE 'DROP TABLE ' || 'notes'; END $$;", "CREATE TABLE notes (body text);", /drops notes/],
    ["UPDATE notes SET body = NULL;", "SELECT 1;", /erases notes\.body/],
    [
      "ALTER TABLE users ALTER owed TYPE int;",
      "ALTER TABLE users ALTER owed TYPE numeric(10,2);",
      /Data loss: it changes the type/,
    ],
    [
      "ALTER TABLE notes ADD a int;",
      "DROP TABLE notes; CREATE TABLE notes (body text);",
      /down\.sql:1: Data loss: it drops notes/,
    ],
    ["SELECT 1;\nALTER TABLE ghosts ADD a int;", "SELECT 1;", /up\.sql:2: .*"ghosts" does not exist/],
    ["SELECT 'é';\nCREATE TABEL t ();", "SELECT 1;", /up\.sql:2: PostgreSQL cannot parse it/],
    ["INSERT INTO users (id) VALUES (1);", "SELECT 1;", /after the rollback, the migration fails: duplicate key/],
    ["INSERT INTO notes VALUES ('a');", "DELETE FROM notes WHERE body <> '';", /down\.sql: .*loses rows of notes/],
    [
      "CREATE FUNCTION tidy() RETURNS void LANGUAGE sql AS 'DELETE FROM users'; SELECT tidy();",
      "DROP FUNCTION tidy;",
      /up\.sql: .*loses rows of users/,
    ],
    ["ALTER TABLE users ALTER owed TYPE numeric(10,2) USING NULL;", "SELECT 1;", /loses values of users\.owed/],
    [`BEGIN; ${ADD};`, DROP, /never committed/],
  ])("blocks %s / %s", async (up, down, finding) => {
    const { verdict, text } = await judge(after(FIRST, up, down));
    expect(text).toMatch(finding);
    expect(verdict).toBe("BLOCK");
  });

  test.each([
    [
      FIRST,
      "ALTER TABLE notes RENAME body TO said;",
      "ALTER TABLE notes RENAME said TO body;",
      /notes\.body is renamed/,
    ],
    [
      FIRST,
      "ALTER TABLE notes ALTER body SET NOT NULL;",
      "ALTER TABLE notes ALTER body DROP NOT NULL;",
      /becomes NOT NULL/,
    ],
    [FIRST, `${ADD} DEFAULT 0 UNIQUE;`, DROP, /Not proved with rows: .*unique index/],
    ["CREATE TABLE users (at point NOT NULL);", `${ADD};`, DROP, /could invent none that users accepts/],
    [FIRST, "CREATE EXTENSION postgis;", "DROP EXTENSION postgis;", /Not proved: .*not available/],
    [FIRST, "COPY notes TO PROGRAM 'true';", "SELECT 1;", /Not proved: .*COPY/],
    ["SELECT nothing();", `${ADD};`, DROP, /9_first\/up\.sql:1: Not proved: .*earlier migration fails/],
  ])("warns of case %#", async (first, up, down, finding) => {
    const { verdict, text } = await judge(after(first, up, down));
    expect(text).toMatch(finding);
    expect(verdict).toBe("WARN");
  });

  test("invents rows for keys, checks, domains and enums, and finds them again", async () => {
    const first = `${FIRST} CREATE DOMAIN stars AS int CHECK (VALUE BETWEEN 1 AND 5);
      CREATE TABLE "Reviews" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, author int NOT NULL REFERENCES users,
        state text NOT NULL CHECK (state IN ('new', 'seen')), given stars NOT NULL, feels mood NOT NULL, key uuid NOT NULL,
        tags text[] NOT NULL, extra jsonb NOT NULL, at timestamptz NOT NULL, open boolean NOT NULL, flag char NOT NULL);`;
    const key = 'ALTER TABLE "Reviews" ADD CONSTRAINT again FOREIGN KEY (author) REFERENCES users;';
    const result = await judge(after(first, key, 'ALTER TABLE "Reviews" DROP CONSTRAINT again;'));
    expect(result.verdict, result.text).toBe("PASS");
  });

  test("advises on indexes, and still passes", async () => {
    const up = "CREATE TABLE posts (author int REFERENCES users); CREATE INDEX again ON users (id);";
    const { verdict, text } = await judge(after(FIRST, up, "DROP TABLE posts; DROP INDEX again;"));
    expect(text).toMatch(/Index posts \(author\)/);
    expect(text).toMatch(/again has the same columns as users_pkey/);
    expect(text).toMatch(/CONCURRENTLY/);
    expect(verdict).toBe("PASS");
  });

  test.each([
    ["ALTER TABLE legacy.t ADD a int;", "CREATE SCHEMA legacy;", "create table legacy.t ();"],
    ["ALTER TABLE users ADD a hue;", "", "CREATE TYPE hue AS ENUM ('red');"],
    ["SELECT stamp(1);", "", "CREATE OR REPLACE FUNCTION public.stamp(int) RETURNS int RETURN 1;"],
    ["ALTER TABLE users ADD a citext;", "", "CREATE EXTENSION citext;"],
  ])("%s is unproved where a file outside the migrations makes what it needs", async (up, more, base) => {
    const files = after(FIRST, more + up, "SELECT 1;");
    expect((await judge(files)).verdict).toBe("BLOCK");
    const { verdict, text } = await judge({ ...files, "init.sql": base });
    expect([verdict, text]).toEqual(["WARN", expect.stringMatching(/Not proved: .*init\.sql creates/)]);
  });

  test.each([
    "INSERT INTO users (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = 'a';",
    "MERGE INTO users USING notes ON body = 'x' WHEN MATCHED THEN UPDATE SET name = body;",
    "ALTER TABLE users ALTER name TYPE varchar(50) USING replace(name, 'x', '');",
  ])("%s overwrites values that no invented row holds", async (up) => {
    expect((await judge(after(FIRST, up, "SELECT 1;"))).text).toMatch(/WARN .*overwrites users\.name/);
  });

  test("with no history, a table from elsewhere leaves it unproved", async () => {
    const { verdict, text } = await judge({ "m/1/up.sql": `${ADD};`, "m/1/down.sql": DROP });
    expect([verdict, text]).toEqual(["WARN", expect.stringMatching(/No earlier migration creates/)]);
  });
});

test.each([
  [`${ADD};`, "WARN", /Not proved: not installed/],
  [`${ADD} NOT NULL;`, "BLOCK", /NOT NULL with no default/],
  [`${ADD} NOT NULL GENERATED ALWAYS AS IDENTITY;`, "WARN", /Not proved/],
  ["ALTER TABLE public.users DROP feels;", "BLOCK", /drops the column users\.feels/],
  ["DROP SCHEMA public CASCADE;", "BLOCK", /all that depends on public/],
])("with no engine, the parser alone judges %s", async (up, verdict, finding) => {
  const open = () => {
    throw new SqlFault("unsupported", "not installed");
  };
  expect(await judged(after(FIRST, up, DROP), { open })).toMatchObject({
    verdict,
    provedOn: null,
    text: expect.stringMatching(finding),
  });
});

test("a clause that only MySQL knows hides no other clause of its statement", async () => {
  const up = "ALTER TABLE `users` ADD a decimal(4, 2) AFTER id, DROP COLUMN feels, ADD b int NOT NULL;";
  const { text } = await judged(after(FIRST, up, "SELECT 1;"), { dialect: "mysql" });
  expect(text).toMatch(/drops the column users\.feels.*\n.*users\.b is added as NOT NULL/);
});
