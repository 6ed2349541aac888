import { posix } from "node:path";
import type { Snapshot } from "../../system/git/snapshot.js";

export type Layout = "plain SQL" | "Prisma" | "Drizzle" | "Knex" | "Alembic" | "Django";

export interface Migration {
  layout: Layout;
  /** The folder that holds it and those before it. */
  home: string;
  /** Its own folder or file. */
  path: string;
  up: string;
  /** Where its rollback belongs. */
  down: string;
}

export const isCode = (layout: Layout): boolean => layout === "Knex" || layout === "Alembic" || layout === "Django";

export const drizzleJournal = (home: string): string => posix.join(home, "meta/_journal.json");

function migrationOf(up: string, files: ReadonlySet<string>): Migration | null {
  const { dir, base } = posix.parse(up);
  const beside = (name: string) => posix.join(dir, name);
  if (base === "up.sql" || base === "migration.sql") {
    const layout = base === "up.sql" ? "plain SQL" : files.has(beside("snapshot.json")) ? "Drizzle" : "Prisma";
    return { layout, home: posix.dirname(dir), path: dir || ".", up, down: beside("down.sql") };
  }
  const single = (layout: Layout, down = base) => ({ layout, home: dir || ".", path: up, up, down: beside(down) });
  if (/[._-]down\.sql$/.test(base)) return null;
  if (/[._-]up\.sql$/.test(base)) return single("plain SQL", base.replace(/up\.sql$/, "down.sql"));
  if (/^V\d.*__.*\.sql$/.test(base)) return single("plain SQL", `U${base.slice(1)}`);
  if (/^\d.*\.sql$/.test(base))
    return single(files.has(drizzleJournal(dir)) ? "Drizzle" : "plain SQL", base.replace(/sql$/, "down.sql"));
  if (/(^|\/)versions$/.test(dir) && /^(?!__).*\.py$/.test(base)) return single("Alembic");
  if (/(^|\/)migrations$/.test(dir) && /^\d.*\.py$/.test(base)) return single("Django");
  return /migrat/i.test(dir) && /^\d.*(?<!\.d)\.[cm]?[jt]s$/.test(base) ? single("Knex") : null;
}

const collator = new Intl.Collator("en", { numeric: true });

/** Every migration among these files, in the order in which they run. */
export function migrationsIn(files: readonly string[]): Migration[] {
  const all = new Set(files);
  // Some tools write a timestamp with dashes, and later without.
  const order = ({ path }: Migration) => path.replace(/(\d{4})-(\d\d)-(\d\d)[-_](\d{6})/, "$1$2$3$4");
  return files.flatMap((file) => migrationOf(file, all) ?? []).sort((a, b) => collator.compare(order(a), order(b)));
}

const revisionsIn = (text: string, name: string): string[] => {
  const value = new RegExp(`^${name}\\b[^=\\n]*=\\s*([([][^)\\]]*|.*)`, "m").exec(text)?.[1] ?? "";
  return [...value.replace(/#.*/g, "").matchAll(/["']([^"']+)["']/g)].map(([, id = ""]) => id);
};

/** The newest migration of a folder. Alembic's names are in no order: its newest are those that no other follows. */
export async function newestIn(home: string, files: Snapshot): Promise<Migration[]> {
  const all = migrationsIn(await files.files()).filter((each) => each.home === home);
  const revisions = await Promise.all(
    all
      .filter(({ layout }) => layout === "Alembic")
      .map(async (migration) => ({ migration, text: (await files.read(migration.up)) ?? "" })),
  );
  const followed = new Set(revisions.flatMap(({ text }) => revisionsIn(text, "down_revision")));
  const heads = revisions.filter(({ text }) => revisionsIn(text, "revision").some((id) => !followed.has(id)));
  return heads.length > 0 ? heads.map(({ migration }) => migration) : all.slice(-1);
}

/** The lines with which dbmate, goose and sql-migrate part one file into up and down. */
export const DOWN_MARKER = /^--\s*(?:migrate:|\+goose\s+|\+migrate\s+)down\b.*$/im;

export interface Script {
  file: string;
  /** Null where the file is absent, or is no text. */
  sql: string | null;
}

/** A migration's two halves, each with the line numbers of its file. */
export async function scriptsOf(migration: Migration, files: Snapshot): Promise<{ up: Script; down: Script }> {
  const read = async (file: string) => ({ file, sql: (await files.read(file))?.replace(/^\ufeff/, "") ?? null });
  const { file, sql } = await read(migration.up);
  const cut = sql?.search(DOWN_MARKER) ?? -1;
  if (sql === null || cut < 0) return { up: { file, sql }, down: await read(migration.down) };
  const up = sql.slice(0, cut);
  return { up: { file, sql: up }, down: { file, sql: up.replace(/[^\n]/g, "") + sql.slice(cut) } };
}
