// Runs the cases of `gaffer db`'s MySQL and Django tests on the real programs, to confirm what each is said to do.
// Usage: node bench/migrations.mjs. It needs mysqld, mysql, and a python with Django on PATH.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as django from "../test/db/django-cases.js";
import * as mysql from "../test/db/mysql-cases.js";

const home = mkdtempSync(join(tmpdir(), "gaffer-migrations-"));

function show(name, results) {
  const wrong = results.filter(({ wanted, got }) => wanted !== got);
  console.log(`${name}: ${results.length - wrong.length} of ${results.length} cases do what they are said to`);
  for (const { wanted, got, text } of wrong) console.log(`  ${got}, not ${wanted}: ${text}`);
  if (wrong.length > 0) process.exitCode = 1;
}

async function onMysql() {
  const socket = `--socket=${join(home, "mysql.sock")}`;
  const flags = ["--no-defaults", `--user=${userInfo().username}`, `--datadir=${join(home, "data")}`];
  execFileSync("mysqld", [...flags, "--initialize-insecure"], { stdio: "ignore" });
  const server = spawn("mysqld", [...flags, socket, "--skip-networking", "--mysqlx=OFF"], { stdio: "ignore" });
  const send = (input) => spawnSync("mysql", ["--no-defaults", socket, "-uroot", "-N"], { input, encoding: "utf8" });
  const sql = (text) => send(`USE shop;\n${text}`);
  const rows = () => sql("SELECT * FROM users; SELECT * FROM orders").stdout;
  function schema() {
    const shown = sql(sql("SHOW TABLES").stdout.replace(/.+/g, "SHOW CREATE TABLE $&;")).stdout;
    const lines = shown.replace(/ AUTO_INCREMENT=\d+/g, "").split(/,?\\n/);
    return lines.sort().join("\n");
  }
  function outcome(up, down) {
    send("DROP DATABASE IF EXISTS shop; CREATE DATABASE shop");
    sql(mysql.FIRST + mysql.ROWS);
    const before = [schema(), rows()];
    if (sql(up).status !== 0) return "fails";
    const invents = !up.includes("DEFAULT") && sql("SELECT b FROM users").stdout === "0\n0\n";
    if (sql(down).status !== 0) return "fails";
    return schema() !== before[0] ? "unrestored" : rows() !== before[1] ? "loses" : invents ? "invents" : "safe";
  }
  try {
    while (send("SELECT 1").status !== 0 && server.exitCode === null) await setTimeout(200);
    const results = mysql.CASES.map(([wanted, up, down]) => ({ wanted, got: outcome(up, down), text: up }));
    show(`MySQL ${send("SELECT VERSION()").stdout.trim()}`, results);
  } finally {
    if (server.kill()) await once(server, "exit");
  }
}

const MIGRATE = `import sys, django
from django.conf import settings
from django.core.management import call_command
settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})
django.setup()
from django.db import connection
def migrate(name, failure):
    try: call_command("migrate", "shop", name, verbosity=0)
    except Exception: sys.exit(failure)
def rows():
    cursor = connection.cursor().execute("SELECT * FROM shop_item")
    return [dict(zip([column[0] for column in cursor.description], row)) for row in cursor.fetchall()]
migrate("0001", "the first migration fails")
connection.cursor().execute(sys.argv[1])
before = rows()
migrate("0002", "fails")
migrate("0001", "fails back")
sys.exit("safe" if rows() == before else "loses")`;

/** SQLite, on which Django runs here, enforces neither lengths nor types, so `cuts` does not show. */
const ON_SQLITE = { renames: "safe", "may fail": "fails" };

function onDjango() {
  const folder = join(home, "shop", "migrations");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "__init__.py"), "");
  writeFileSync(join(folder, "0001_initial.py"), django.FIRST);
  const results = django.CASES.filter(([wanted]) => wanted !== "cuts").map(([wanted, text]) => {
    writeFileSync(join(folder, "0002_next.py"), django.migration(text, "0001_initial"));
    const { stderr } = spawnSync("python", ["-B", "-c", MIGRATE, django.ROWS], { cwd: home, encoding: "utf8" });
    return { wanted: ON_SQLITE[wanted] ?? wanted, got: stderr.trim(), text };
  });
  show(`Django ${execFileSync("python", ["-m", "django", "--version"], { encoding: "utf8" }).trim()}`, results);
}

try {
  await onMysql();
  onDjango();
} finally {
  rmSync(home, { recursive: true, force: true });
}
