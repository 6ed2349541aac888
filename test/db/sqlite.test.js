import { expect, test } from "vitest";
import { openSqlite } from "../../src/specialists/db/engines/sqlite.js";
import { after, HOST, judged } from "./support.js";

const USERS = "id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT CHECK (name <> ''), email TEXT";
const FIRST = `CREATE TABLE users (${USERS}); CREATE TABLE log (line TEXT);`;
const rebuild = (columns, copied, where = "") =>
  `CREATE TABLE "new_users" (${columns}); INSERT INTO "new_users" (${copied}) SELECT ${copied} FROM users ${where};
   DROP TABLE users; ALTER TABLE new_users RENAME TO users;`;
const ALL = "id, name, email";
const copying = (select) =>
  `CREATE TABLE fresh (${USERS}); INSERT INTO fresh ${select}; DROP TABLE users; ALTER TABLE fresh RENAME TO users;`;
const SWAP = copying("SELECT id, email, name FROM users");
const TRIGGER = "CREATE TRIGGER t AFTER INSERT ON users BEGIN DELETE FROM log; SELECT CASE 1 WHEN 1 THEN ';' END; END;";

const ORDERS = ["ALTER TABLE order_items ADD a INT;", "ALTER TABLE order_items DROP a;"];

test.each([
  [
    "WARN",
    /Not proved: .*db\/base\.sql creates it/,
    { "db/base.sql": 'CREATE TABLE IF NOT EXISTS main."order_items" (id);' },
  ],
  ["WARN", /Not proved: .*models\.py names it/, { "models.py": "class OrderItem(Model): pass" }],
  ["BLOCK", /no such table/, { "README.md": "order_items", "a.js": "reorder_items()" }],
  ["BLOCK", /no such table/, { "a.js": "order_items", "migrations/1_a.sql": "CREATE TABLE order_item (id);" }],
  [
    "BLOCK",
    /no such table/,
    {
      "base.sql": "CREATE TABLE order_items (id);",
      "migrations/1_a.sql": "CREATE TABLE order_items (id); DROP TABLE order_items;",
    },
  ],
])("a table that the migrations lack is %s, %s: case %#", async (verdict, text, files) => {
  expect(await judged({ ...files, ...after(FIRST, ...ORDERS) })).toMatchObject({
    verdict,
    text: expect.stringMatching(text),
    provedOn: null,
  });
});

test.each([
  ["PASS", /^$/, rebuild(`${USERS}, age INT NOT NULL DEFAULT 0`, ALL), rebuild(USERS, ALL)],
  [
    "PASS",
    /^$/,
    rebuild(USERS, ALL).replace("DROP", "CREATE TABLE mails AS SELECT email FROM users WHERE id > 0; DROP"),
    "DROP TABLE mails;",
  ],
  ["PASS", /^$/, "ALTER TABLE users ADD a INT;", rebuild(`${USERS} DEFAULT NULL`, ALL)],
  ["WARN", /overwrites users\.\*/, "REPLACE INTO users (id) VALUES (1);", "DELETE FROM users WHERE id = 1;"],
  ["WARN", /overwrites users\.\*/, "INSERT OR REPLACE INTO users (id) VALUES (1);", "DELETE FROM users WHERE id = 1;"],
  [
    "WARN",
    /overwrites users\.email/,
    "INSERT INTO users (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET email = 'a';",
    "DELETE FROM users WHERE id = 1;",
  ],
  [
    "WARN",
    /overwrites users\.name.*\n.*users\.email/,
    "UPDATE users SET (name, email) = ('a', 'b') WHERE id = 1;",
    "SELECT 1;",
  ],
  [
    "PASS",
    /^$/,
    "INSERT INTO users (id, name) SELECT 1, replace('a', 'b', 'c') WHERE true ON CONFLICT DO NOTHING;",
    "DELETE FROM users WHERE id = 1;",
  ],
  ["PASS", /^$/, TRIGGER, "DROP TRIGGER t;"],
  ["PASS", /Index posts \(author\)/, "CREATE TABLE `posts` (author INT REFERENCES users);", "DROP TABLE [posts];"],
  [
    "WARN",
    /users\.email is renamed/,
    "ALTER TABLE users RENAME email TO mail;",
    "ALTER TABLE users RENAME mail TO email;",
  ],
  ["WARN", /overwrites users\.email/, "UPDATE users SET email = lower(email);", "SELECT 1;"],
  ["BLOCK", /NOT NULL with no default/, "ALTER TABLE users ADD age INT NOT NULL;", "ALTER TABLE users DROP age;"],
  ["BLOCK", /NOT NULL with no default/, rebuild(`${USERS}, age INT NOT NULL`, ALL), rebuild(USERS, ALL)],
  ["BLOCK", /drops the column users\.email/, rebuild(USERS, "id, name"), "SELECT 1;"],
  ["BLOCK", /deletes rows of users/, rebuild(USERS, ALL, "WHERE id > 5"), "SELECT 1;"],
  ["BLOCK", /deletes rows of users/, rebuild(USERS, ALL, "GROUP BY email"), "SELECT 1;"],
  ["WARN", /rollback deletes rows of users/, "INSERT INTO log VALUES ('a');", "DELETE FROM users WHERE id = 1;"],
  ["BLOCK", /down\.sql: .*loses rows of log/, "INSERT INTO log VALUES ('a');", "DELETE FROM log WHERE line <> '';"],
  ["BLOCK", /down\.sql: .*loses values of users\.email/, "SELECT 1;", "UPDATE users SET email = NULL WHERE id > 0;"],
  ["BLOCK", /up\.sql: .*loses rows of users/, copying("SELECT u.* FROM users u JOIN users USING (email)"), "SELECT 1;"],
  ["BLOCK", /loses values of users\.email/, copying("SELECT id, name, NULL AS email FROM users"), "SELECT 1;"],
  [
    "BLOCK",
    /loses rows of users/,
    rebuild(`${USERS} UNIQUE`, ALL).replace("INSERT", "INSERT OR REPLACE"),
    rebuild(USERS, ALL),
  ],
  ["PASS", /^$/, rebuild(`${USERS} UNIQUE`, ALL), rebuild(USERS, ALL)],
  ["WARN", /up\.sql: It changes the values of users\.name/, SWAP, SWAP],
  [
    "WARN",
    /Not proved with rows: .*non-constant default/,
    "ALTER TABLE users ADD at TEXT DEFAULT CURRENT_TIMESTAMP;",
    "ALTER TABLE users DROP at;",
  ],
  ["PASS", /^$/, "INSERT OR IGNORE INTO log VALUES ('a');", "DELETE FROM log WHERE line = 'a';"],
  ["BLOCK", /deletes all rows of log/, "WITH x AS (SELECT 1 WHERE 1) DELETE FROM main.log;", "SELECT 1;"],
  [
    "BLOCK",
    /table users is .*not .*check/,
    "ALTER TABLE users ADD a INT;",
    rebuild(USERS.replace(/CHECK \(.*\)/, ""), ALL),
  ],
  ["BLOCK", /up\.sql:2: .*syntax error/, "SELECT 1;\nCREATE TABEL t (a);", "SELECT 1;"],
])("SQLite gives %s for %s", async (verdict, finding, up, down) => {
  expect(await judged(after(FIRST, up, down))).toMatchObject({ verdict, text: expect.stringMatching(finding) });
});

test.each([
  ["", "WARN", /dropping users .* the rows of posts/],
  ["PRAGMA foreign_keys=OFF;", "PASS", /^$/],
])("the rebuild of a table whose children cascade, after %j, gives %s", async (pragma, verdict, finding) => {
  const first = `${FIRST} CREATE TABLE posts (author INT REFERENCES users ON DELETE CASCADE);`;
  const half = pragma + rebuild(USERS, ALL);
  expect(await judged(after(first, half, half))).toMatchObject({ verdict, text: expect.stringMatching(finding) });
});

test("a migration that never ends is ended, and is not proved", async () => {
  const forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n;";
  const result = await judged(after(FIRST, forever, "SELECT 1;"), { open: () => openSqlite({ ...HOST, seconds: 1 }) });
  expect(result).toMatchObject({
    verdict: "WARN",
    provedOn: null,
    text: expect.stringMatching(/did not finish in 1 second/),
  });
});
