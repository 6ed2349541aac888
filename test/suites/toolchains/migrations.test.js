import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { judged } from "../../db/support.js";
import { scratch, writeFiles } from "../../support/repo.js";

/** A project with Knex and Alembic installed, and with settings that no migration may reach. */
function installed() {
  const root = scratch();
  for (const name of ["node_modules", "venv"]) symlinkSync(resolve(".cache/toolchains", name), join(root, name));
  writeFiles(root, { "knexfile.js": 'throw new Error("LOADED");', "settings.py": 'raise Exception("LOADED")' });
  return root;
}

const knex = (up, down) => ({
  "migrations/1_t.js": `export async function up(knex) {
    await knex.schema.createTable("t", (t) => { t.increments(); t.text("a").unique(); });
    await knex("t").insert({ a: "it's ?" });
  }`,
  "migrations/2_b.js": `exports.up = async (knex) => { ${up} };\nexports.down = async (knex) => { ${down} };`,
});
const KNEX_ADD = 'await knex.schema.alterTable("t", (t) => t.text("b"));';
const KNEX_DROP = 'await knex.schema.alterTable("t", (t) => t.dropColumn("b"));';

const revision = (id, parent, up, down) =>
  `import sqlalchemy as sa\nfrom alembic import op\nrevision: str = "${id}"\ndown_revision = ${parent}\ndef upgrade():\n    ${up}\ndef downgrade():\n    ${down}\n`;
const alembic = (up, down) => ({
  "alembic/versions/a_unrelated.py": revision("later", '"next"', 'op.drop_table("t")', "pass"),
  "alembic/versions/b_first.py": revision(
    "first",
    "None",
    `op.bulk_insert(op.create_table("t", sa.Column("id", sa.Integer, primary_key=True), sa.Column("a", sa.Text)), [{"a": "it's ?"}, {"a": "b"}])`,
    "pass",
  ),
  "alembic/versions/c_next.py": revision("next", '"first"', up, down),
});
const ADD = 'op.add_column("t", sa.Column("b", sa.Text))';
const DROP = 'with op.batch_alter_table("t") as batch: batch.drop_column("b")';

describe.each(["sqlite", "postgres"])("on %s", (dialect) => {
  const judge = (files) => judged(files, { dialect, root: installed() });

  test.each([
    ["Knex", knex(`if (!(await knex.schema.hasColumn("t", "b"))) ${KNEX_ADD}`, KNEX_DROP)],
    ["Alembic", alembic(ADD, DROP)],
  ])("a migration of %s is proved", async (layout, files) => {
    expect(await judge(files)).toMatchObject({ layout, text: "", provedOn: expect.stringMatching(/SQL/) });
  });

  test.each([
    [knex(KNEX_ADD, 'await knex.raw("SELECT 1");'), /^BLOCK .*column t\.b is left over/],
    [knex(KNEX_ADD, KNEX_DROP.replace('"t"', '"u"').replace("dropColumn", "index")), /^BLOCK .*the rollback fails/m],
    [alembic(ADD, 'op.execute("SELECT 1")'), /^BLOCK .*column t\.b is left over/],
    [alembic(ADD.replace('"b"', '"a"'), DROP), /^BLOCK .*the migration fails/m],
  ])("a fault that only a run shows is blocked: case %#", async (files, finding) => {
    expect((await judge(files)).text).toMatch(finding);
  });
});

test("a program that works on the rows that it reads is a warning", async () => {
  const up = `${KNEX_ADD} for (const { id } of await knex("t")) await knex("t").where({ id }).update({ b: "x" });`;
  const { verdict, text } = await judged(knex(up, KNEX_DROP), { dialect: "sqlite", root: installed() });
  expect([verdict, text]).toEqual(["WARN", expect.stringContaining("code that acts on the rows it reads")]);
});

test.each([
  [
    knex(`${KNEX_ADD} if (process.env.LIVE) await knex("t").update({ a: null });`, KNEX_DROP),
    /:1: .*depends on where it runs/,
  ],
  [
    alembic(`${ADD}\n    if os.getenv("LIVE"): op.drop_index("i")`.replace("op.", "import os; op."), DROP),
    /:7: .*depends on where/,
  ],
  [knex('knex.schema.alterTable("t", (t) => t.index("a"));', 'knex.raw("x");'), /sent no SQL/],
  [
    knex(`${KNEX_ADD} if (await knex.schema.hasTable("old")) ${KNEX_ADD.replace('"b"', '"c"')}`, KNEX_DROP),
    /sent no SQL/,
  ],
])("a program of which a part did not run is not proved: case %#", async (files, why) => {
  const judgement = await judged(files, { dialect: "sqlite", root: installed() });
  expect(judgement).toMatchObject({ verdict: "WARN", provedOn: null, text: expect.stringMatching(why) });
});

test.each([
  [knex(`if (knex.client.config.client === "sqlite3") ${KNEX_ADD}`, KNEX_DROP)],
  [knex(`const name = "b"; ${KNEX_ADD.replace('"b"', "name")}`, KNEX_DROP)],
  [knex(KNEX_DROP.replace('"b"', '"a"'), 'await knex.schema.alterTable("t", (t) => t.text("a").unique());')],
  [alembic("pass", "pass")],
])("a program that ran whole is not doubted: case %#", async (files) => {
  const { text } = await judged(files, { dialect: "sqlite", root: installed() });
  expect(text).not.toMatch(/Not proved|fails/);
});

test("a migration reaches neither the project's settings nor a server, and is then not proved", async () => {
  let connections = 0;
  const server = createServer((socket) => socket.end(String(++connections)));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  const [root, { port }] = [installed(), server.address()];
  const path = (name) => JSON.stringify(join(root, name));
  for (const [files, why] of [
    [knex('require("../knexfile.js");', KNEX_DROP), /imports \.\.\/knexfile\.js/],
    [knex(`require("fs").readFileSync(${path("knexfile.js")});`, KNEX_DROP), /restricted/],
    [knex(`require("net").connect(${port}, "127.0.0.1");`, KNEX_DROP), /a connection of its own/],
    [alembic("import settings", DROP), /imports settings/],
    [alembic(`open(${path("settings.py")})`, DROP), /it opens/],
    [alembic(`import socket; socket.create_connection(("127.0.0.1", ${port}))`, DROP), /opens a connection/],
  ]) {
    const { provedOn, text } = await judged(files, { dialect: "sqlite", root });
    expect([provedOn, text]).toEqual([null, expect.stringMatching(new RegExp(`Not proved: .*${why.source}`))]);
  }
  expect(connections).toBe(0);
});
