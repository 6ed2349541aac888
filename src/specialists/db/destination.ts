import { posix } from "node:path";
import { UsageError } from "../../system/errors.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { listed, slug, unique } from "../../system/text.js";
import { DOWN_MARKER, drizzleJournal, type Layout, type Migration, migrationsIn } from "./migrations.js";

/** Where a new migration goes. */
export interface Destination {
  layout: Layout;
  /** The task's scope: the migrations' folder, and the ORM's own account of the schema. */
  files: string[];
  /** What the worker is told to write. */
  instruction: string;
}

const NOT_THE_PROJECT = /(^|\/)(node_modules|vendor|tests?|__tests__|fixtures|testdata|examples?|docs?)\//;

/** An ORM's own file, and from that file's folder, where it keeps migrations. */
const ORMS: readonly [Layout, RegExp, string][] = [
  ["Prisma", /(^|\/)schema\.prisma$/, "migrations"],
  ["Drizzle", /(^|\/)drizzle\.config\.\w+$/, "drizzle"],
  ["Knex", /(^|\/)knexfile\.\w+$/, "migrations"],
  ["Alembic", /(^|\/)script\.py\.mako$/, "versions"],
  ["Django", /(^|\/)manage\.py$/, "**/migrations"],
];

const MODELS: Record<Layout, string[]> = {
  "plain SQL": [],
  Prisma: ["**/*.prisma"],
  Drizzle: ["**/schema.{ts,js}", "**/schema/**"],
  Knex: [],
  Alembic: ["**/models.py", "**/models/**"],
  Django: ["**/models.py", "**/models/**"],
};

function findHome(
  paths: readonly string[],
  dir: string | undefined,
): { layout: Layout; home: string; last?: Migration } {
  const own = paths.filter((path) => !NOT_THE_PROJECT.test(path));
  const existing = dir
    ? migrationsIn(paths).filter(({ home }) => home === dir)
    : migrationsIn(own).filter(({ layout, home, up }) =>
        layout === "Alembic"
          ? own.includes(posix.join(home, "../env.py"))
          : layout !== "plain SQL" || /migrat/i.test(home) || /\bup\.sql$/.test(up),
      );
  const last = existing.at(-1);
  if (last?.layout === "Django" && !dir) return { layout: "Django", home: "**/migrations" };
  const homes = unique(existing.map(({ home }) => home));
  if (homes.length > 1)
    throw new UsageError(`There are migrations in ${listed(homes)}.`, "Say which is meant with --dir FOLDER.");
  if (last) return { layout: last.layout, home: last.home, last };
  for (const [layout, marker, folder] of ORMS) {
    const file = own.find((path) => marker.test(path));
    if (file) return { layout, home: dir ?? posix.join(posix.dirname(file), folder) };
  }
  return { layout: "plain SQL", home: dir ?? "migrations" };
}

/** A timestamp, or in a folder of numbered files the next number. It always sorts after the last migration. */
function nextNumber(last: Migration | undefined, layout: Layout, now: Date): string {
  const stamp = now.toISOString().replace(/\D/g, "").slice(0, 14);
  const digits = /^V?(\d+)/.exec(posix.basename(last?.path ?? ""))?.[1];
  if (digits === undefined) return layout === "Drizzle" ? "0000" : stamp;
  const next = BigInt(digits) + 1n;
  const isCounted = digits.length < 8 && last?.path === last?.up;
  return isCounted || next > BigInt(stamp) ? String(next).padStart(digits.length, "0") : stamp;
}

async function sqlFiles(files: Snapshot, layout: Layout, stem: string, last: Migration | undefined): Promise<string> {
  const pair = (up: string, down: string) => `${up}, and its rollback in ${down}`;
  if (last ? last.path !== last.up : layout !== "Drizzle")
    return pair(`${stem}/${layout === "plain SQL" ? "up" : "migration"}.sql`, `${stem}/down.sql`);
  if (last && DOWN_MARKER.test((await files.read(last.up)) ?? ""))
    return `${stem}.sql, with an up and a down section marked as in ${last.up}`;
  if (last && posix.basename(last.up).startsWith("V")) {
    const named = (letter: string) => stem.replace(/(\d+)_(\w*)$/, `${letter}$1__$2.sql`);
    return pair(named("V"), named("U"));
  }
  const mark = /([._-])up\.sql$/.exec(last?.up ?? "")?.[1];
  return mark ? pair(`${stem}${mark}up.sql`, `${stem}${mark}down.sql`) : pair(`${stem}.sql`, `${stem}.down.sql`);
}

export async function destinationFor(files: Snapshot, goal: string, now: Date, dir?: string): Promise<Destination> {
  const { layout, home, last } = findHome(await files.files(), dir);
  const stem = posix.join(home, `${nextNumber(last, layout, now)}_${slug(goal).replaceAll("-", "_")}`);
  const sql = await sqlFiles(files, layout, stem, last);
  const journal = last?.path === last?.up ? ` Enter it in ${drizzleJournal(home)}.` : "";
  const instructions: Record<Layout, string> = {
    "plain SQL": `Write ${sql}.`,
    Prisma: `Write ${sql}. Change the Prisma schema to match.`,
    Drizzle: `Write ${sql}.${journal} Change the Drizzle schema and snapshot to match.`,
    Knex: `Write ${stem}${posix.extname(last?.up ?? "") || ".js"}, with both up and down.`,
    Alembic: `Write a revision in ${home}/ that follows the head, with upgrade() and downgrade(). Change the models to match.`,
    Django:
      "Write the app's next migration, with a reverse for every RunSQL and RunPython. Change the models to match.",
  };
  return { layout, files: [`${home}/**`, ...MODELS[layout]], instruction: instructions[layout] };
}
