import { posix } from "node:path";
import { foldersOf } from "../../system/folders.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { drizzleJournal } from "./migrations.js";
import { tokensOf } from "./reading/tokens.js";

export const DIALECTS = ["postgres", "sqlite", "mysql"] as const;
export type Dialect = (typeof DIALECTS)[number];

/** `other` is one that gaffer has neither a parser nor an engine for. */
export interface DialectChoice {
  dialect: Dialect | "other";
  why: string;
  isGuess?: true;
}

const NAMES: Record<Dialect, RegExp> = {
  postgres: /^(postgres(ql)?|pg|pgx|cockroachdb|psycopg\w*|asyncpg)$/,
  sqlite: /^((aio)?sqlite3?|rusqlite|turso|libsql)$/,
  mysql: /^(mysql2?|mariadb|pymysql|mysqlclient|singlestore)$/,
};

/** Spellings that only one of them has. */
const SPELLINGS: Record<Dialect, RegExp> = {
  mysql: / (auto_increment|\) engine =|(default )?charset =|modify column|int unsigned) /,
  postgres:
    / ([\w"]+ (big)?serial (primary|not|unique|,|\))|timestamptz|plpgsql|concurrently|create extension|as enum|alter column|: :) /,
  sqlite: / (autoincrement|; pragma|without rowid|\) strict|raise \(|(datetime|strftime|unixepoch) \() /,
};

const MANIFESTS = ["package.json", "pyproject.toml", "requirements.txt", "go.mod", "Cargo.toml", "Gemfile"];

const dialectsNamed = (words: readonly string[]) =>
  DIALECTS.filter((name) => words.some((word) => NAMES[name].test(word)));

async function declared(files: Snapshot, home: string): Promise<DialectChoice | null> {
  const declarations: [string, RegExp][] = [
    [posix.join(home, "migration_lock.toml"), /^provider\s*=\s*"(\w+)"/m],
    [posix.join(home, "../schema.prisma"), /datasource\s+\w+\s*\{[^}]*?provider\s*=\s*"(\w+)"/],
    [drizzleJournal(home), /"dialect"\s*:\s*"(\w+)"/],
  ];
  for (const [path, pattern] of declarations) {
    const name = path.startsWith("..") ? undefined : pattern.exec((await files.read(path)) ?? "")?.[1];
    if (name) return { dialect: dialectsNamed([name])[0] ?? "other", why: `${path} says ${name}` };
  }
  return null;
}

/** The dialect of the migrations in `home`, whose texts are `scripts`. */
export async function detectDialect(files: Snapshot, home: string, scripts: readonly string[]): Promise<DialectChoice> {
  const stated = await declared(files, home);
  if (stated) return stated;
  const [named] = dialectsNamed(home.toLowerCase().split(/[^a-z\d]+/));
  if (named) return { dialect: named, why: "its folder is named so" };

  const code = scripts.flatMap((sql) => [
    ";",
    ...tokensOf(sql).map(({ kind, text, raw }) => (kind === "word" || kind === "mark" ? text : raw.charAt(0))),
  ]);
  const text = ` ${code.join(" ")} `;
  const spelt = (["mysql", "sqlite", "postgres"] as const).find((name) => SPELLINGS[name].test(text));
  if (spelt) return { dialect: spelt, why: "the SQL is spelt that way" };

  for (const folder of ["", ...foldersOf(home)].sort((a, b) => b.length - a.length)) {
    const manifests = await Promise.all(MANIFESTS.map((name) => files.read(posix.join(folder, name))));
    const [only, second] = dialectsNamed(manifests.join("\n").toLowerCase().split(/\W+/));
    if (only && !second) return { dialect: only, why: "the project depends on its driver" };
  }
  if (/ ` | [\w"]+ (datetime|blob) (,|\)|not|null|default) /.test(text))
    return { dialect: "sqlite", why: "PostgreSQL lacks these types or quotes" };
  return { dialect: "postgres", why: "nothing names another", isGuess: true };
}
