// Runs Knex migrations on an in-memory database, and writes down the SQL that they send.
// In: { dialect, engine, modules, migrations: [{ file, text }] }. Out: a transcript, as programs.ts describes it.
// The project's code is never loaded: the migrations come as text, and this process may read only installed packages.
const { createRequire, isBuiltin } = require("node:module");
const { join } = require("node:path");
const { text: readAll } = require("node:stream/consumers");
const engines = require("./engine.cjs");

const CATALOGUE =
  /^\s*(pragma\b[^=]*$|select\b[\s\S]*\b(sqlite_master|sqlite_schema|information_schema|pg_catalog)\b)/i;
const READS_ROWS = /^\s*select\b[\s\S]*\bfrom\b/i;

function refuseNetwork() {
  const refuse = () => {
    throw new Error("it opens a connection of its own");
  };
  require("node:net").Socket.prototype.connect = refuse;
  require("node:dgram").Socket.prototype.send = refuse;
}

async function load({ file, text }, installed) {
  if (/\.[cm]?ts$/.test(file))
    text = installed("typescript").transpileModule(text, {
      compilerOptions: { module: "commonjs", target: "es2020" },
    }).outputText;
  const only = (name) => {
    if (name === "knex" || isBuiltin(name)) return installed(name);
    throw new Error(`it imports ${name}, which might load the project's own database`);
  };
  let define;
  try {
    define = new Function("exports", "module", "require", text);
  } catch {
    return import(`data:text/javascript,${encodeURIComponent(text)}`).catch((error) => {
      const name = /specifier:? "(.*?)"/.exec(error.message)?.[1];
      throw name ? new Error(`it imports ${name}, which might load the project's own database`) : error;
    });
  }
  const module = { exports: {} };
  define(module.exports, module, only);
  return module.exports;
}

/** A Knex whose every query goes to `send`. */
function knexOn(installed, dialect, send) {
  const isSqlite = dialect === "sqlite";
  class Client extends installed(`knex/lib/dialects/${isSqlite ? "sqlite3" : "postgres"}`) {
    _driver() {}
    async acquireRawConnection() {
      return {};
    }
    async destroyRawConnection() {}
    positionBindings(sql) {
      return sql;
    }
    async _query(_, query) {
      const { sql, bindings = [] } = query;
      const plain = isSqlite ? sql : sql.replaceAll("\\?", "?");
      const rows = await send(bindings.length > 0 ? knex.raw(sql, bindings).toQuery() : plain);
      const command = /\w+/.exec(sql)?.[0].toUpperCase();
      const response = isSqlite ? rows : { command, rows, rowCount: rows.length };
      return Object.assign(query, { response, context: {} });
    }
  }
  const silent = { warn() {}, error() {}, deprecate() {}, debug() {} };
  const knex = installed("knex")({
    client: Client,
    connection: { filename: ":memory:" },
    pool: { min: 1, max: 1 },
    acquireConnectionTimeout: 5000,
    useNullAsDefault: isSqlite,
    version: "16",
    log: silent,
  });
  // Migrations branch on this name.
  knex.client.config.client = isSqlite ? "sqlite3" : "pg";
  return knex;
}

async function transcribe({ dialect, engine, modules, migrations }) {
  const installed = createRequire(join(modules, "index.js"));
  const extensions = migrations.flatMap(({ text }) =>
    [...text.matchAll(/create extension (?:if not exists )?\W*([\w-]+)/gi)].map(([, name]) =>
      name.replaceAll("-", "_"),
    ),
  );
  const execute = await engines[dialect](engine, extensions);
  if (dialect === "sqlite") await execute("PRAGMA foreign_keys = ON", false);
  refuseNetwork();

  const scripts = [];
  let refused;
  const knex = knexOn(installed, dialect, async (sql) => {
    const script = scripts.at(-1);
    try {
      const rows = await execute(sql, true);
      if (CATALOGUE.test(sql)) return rows;
      script.statements.push(sql);
      script.readsRows ||= READS_ROWS.test(sql);
      return rows;
    } catch (error) {
      refused = { error, statements: [...script.statements, sql] };
      throw error;
    }
  });
  const steps = [...migrations.map((migration) => [migration, "up"]), [migrations.at(-1), "down"]];
  for (const [migration, half] of steps) {
    const { file } = migration;
    scripts.push({ file, half, statements: [], readsRows: false });
    try {
      const exported = await load(migration, installed);
      await (exported[half] ?? exported.default?.[half])?.(knex);
    } catch (error) {
      if (error !== refused?.error) return { scripts, failure: { file, message: String(error?.message ?? error) } };
      // The proof will meet the same statement, and judge it.
      scripts.at(-1).statements = refused.statements;
      return { scripts };
    }
  }
  return { scripts };
}

readAll(process.stdin)
  .then((input) => transcribe(JSON.parse(input)))
  .then(
    (transcript) => process.stdout.write(`\n${JSON.stringify(transcript)}\n`, () => process.exit(0)),
    (error) => process.stderr.write(`${error?.message ?? error}\n`, () => process.exit(1)),
  );
