// Hosts one in-memory database. Each line in is { sql, wantsRows }; each line out is { rows } or { error, code }.
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");

async function postgres(entry, extensionNames) {
  const load = createRequire(entry);
  const extensions = {};
  for (const name of extensionNames) {
    try {
      extensions[name] = load(`@electric-sql/pglite/contrib/${name}`)[name];
    } catch {
      // CREATE EXTENSION will say that it is not available.
    }
  }
  const database = await load(entry).PGlite.create({ extensions });
  return async (sql) => (await database.exec(sql)).at(-1)?.rows ?? [];
}

async function sqlite(entry) {
  const database = new (await require(entry)()).Database();
  return (sql, wantsRows) => {
    if (!wantsRows) return database.run(sql);
    const [{ columns, values } = { values: [] }] = database.exec(sql);
    return values.map((row) => Object.fromEntries(row.map((value, index) => [columns[index], value])));
  };
}

module.exports = { postgres, sqlite };

async function serve([dialect, entry, ...extensionNames]) {
  const execute = await module.exports[dialect](entry, extensionNames);
  for await (const line of createInterface({ input: process.stdin })) {
    const { sql, wantsRows } = JSON.parse(line);
    let reply;
    try {
      const rows = await execute(sql, wantsRows);
      reply = { rows: wantsRows ? rows : [] };
    } catch (error) {
      reply = { error: String(error?.message ?? error).slice(0, 1000), code: String(error?.code ?? "") };
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  }
}

if (require.main === module)
  serve(process.argv.slice(2)).then(
    () => process.exit(0),
    (error) => process.stderr.write(`${error?.message ?? error}\n`, () => process.exit(1)),
  );
