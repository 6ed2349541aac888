import { join } from "node:path";
import type { Repo } from "../../system/git/types.js";
import { ENV_FILE, parseEnvFile, type Variable } from "../../system/secrets/literals.js";
import { readTextLoosely } from "../../system/user-files/text.js";
import type { Withheld } from "../../workspace/types.js";

/** A name that is reserved never to resolve. Were a variable just unset, drivers would fall back to localhost. */
const NOWHERE = "withheld.invalid";

const DATABASE_URL =
  /^((?:jdbc:)?(?:postgres(?:ql)?|postgis|mysql\w*|mariadb|mssql|sqlserver|oracle|cockroach(?:db)?|mongodb|libsql|clickhouse|prisma|rediss?)(?:\+\w+)?):/i;
const DATABASE_NAME =
  /^PG[A-Z]+$|(^|_)(DATABASES?|DATASOURCE|DB(HOST|URL|PASS\w*)?|PG|POSTGRES(QL)?|MYSQL|MARIADB|MSSQL|SQLITE3?|SQL|MONGO(DB)?|TURSO|SUPABASE|NEON|RDS|FLYWAY|GOOSE_DBSTRING|CONNECTION_?STRINGS?)(_|$)/i;

/** What stands in for a variable that leads to a database, and null for any other. */
function standIn([name, value]: Variable): string | null {
  const scheme = DATABASE_URL.exec(value)?.[1];
  if (scheme) return `${scheme}://${NOWHERE}/withheld`;
  if (/^sqlite\w*(\+\w+)?:/i.test(value)) return "sqlite://";
  if (/\b(host|server)=.*\b(dbname|database)=|@tcp\(/i.test(value)) return `host=${NOWHERE}`;
  if (!DATABASE_NAME.test(name) || value === "") return null;
  if (/^file:|\.(db|sqlite3?)$/i.test(value)) return value.startsWith("file:") ? "file::memory:" : ":memory:";
  if (/(HOST(NAME)?|ADDR(ESS)?|SERVER|SOCKET|ENDPOINT)$/i.test(name)) return NOWHERE;
  if (/(URL|URI|DSN|STRINGS?)(_|$)/i.test(name))
    return `${/^\w+(?=:\/\/)/.exec(value)?.[0] ?? "postgres"}://${NOWHERE}/withheld`;
  return /(PASS(WORD|FILE)?|PWD|TOKEN|KEY|SECRET)$/i.test(name) ? "withheld" : null;
}

function variablesIn(path: string): Variable[] {
  try {
    return parseEnvFile(readTextLoosely(path));
  } catch {
    return []; // A virtual environment may be named .env too.
  }
}

/**
 * Every way to a database that the user's environment and `.env*` files name. The stand-ins also mask a committed
 * `.env`, since its loaders leave a variable alone that is already set.
 */
export async function databaseAccess(repo: Repo): Promise<Withheld & { names: string[] }> {
  const envFiles = async (...selection: string[]) =>
    (await repo.git(["ls-files", "-z", ...selection])).split("\0").filter((path) => ENV_FILE.test(path));
  const [tracked, ...others] = await Promise.all([
    envFiles("--cached"),
    envFiles("--others", "--exclude-standard"),
    envFiles("--others", "--ignored", "--exclude-standard", "--directory"),
  ]);
  const replaced = (variables: readonly Variable[]) =>
    variables.flatMap((variable): Variable[] => {
      const value = standIn(variable);
      return value === null ? [] : [[variable[0], value]];
    });
  const inFiles = [...tracked, ...others.flat()].map((path) => ({
    path,
    found: replaced(variablesIn(join(repo.root, path))),
  }));
  const inherited = replaced(Object.entries(process.env).map(([name, value]) => [name, value ?? ""]));
  const env = Object.fromEntries([...inFiles.flatMap(({ found }) => found), ...inherited]);
  return {
    env: { ...env, PGHOST: NOWHERE, PGHOSTADDR: undefined, PGSERVICE: undefined, MYSQL_HOST: NOWHERE },
    files: inFiles.filter(({ path, found }) => found.length > 0 && !tracked.includes(path)).map(({ path }) => path),
    names: Object.keys(env),
  };
}
