// Tells a migration's mistake from a schema that is made outside the migrations, where gaffer cannot follow.

import type { Snapshot } from "../../system/git/snapshot.js";
import { folded } from "../../system/nearest.js";
import { unique } from "../../system/text.js";
import type { Schema } from "./engines/database.js";
import { migrationsIn } from "./migrations.js";
import type { Sql } from "./proof.js";

const MOST_FILES = 200;
const LACK = /^(?:no such (table): (\S+)|(relation|table|type|function) "?(.+?)(?:"|\(.*\)) does not exist)$/;
const CREATION =
  /\b(?:create\s+(?:[a-z]+\s+){0,2}?(table|view|sequence|type|domain|function|extension)\s+(?:if\s+not\s+exists\s+)?|rename\s+to\s+)(?:\S+?\.)?\W{0,2}([\w-]+)/gi;

const creations = (text: string) =>
  [...text.matchAll(CREATION)].map(([, kind = "", name = ""]) => ({
    isExtension: kind.toLowerCase() === "extension",
    name: name.toLowerCase(),
  }));

const singular = (name: string) => name.replace(/ies$/, "y").replace(/(?<=s|x|ch|sh)es$|(?<!s)s$/, "");
/** The same for the table `order_items` and its model `OrderItem`. */
const stemOf = (name: string) => singular(folded(name));
const pascal = (name: string) => name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());

export interface History {
  files: Snapshot;
  earlier: readonly Sql[];
  up: Sql;
}

/** Why what `error` says is missing may well be on the user's database. Null where nothing suggests so. */
export async function madeOutside(
  error: string,
  before: Schema,
  { files, earlier, up }: History,
): Promise<string | null> {
  const [, kind, path] = LACK.exec(error)?.filter(Boolean) ?? [];
  if (kind === undefined || path === undefined) return null;
  const spelt = path.replace(/.*\./, "");
  const name = spelt.toLowerCase();
  const isTable = kind === "table" || kind === "relation";
  const made = earlier.flatMap(({ sql }) => creations(sql));
  const isAmong = (list: typeof made, wanted = name) => list.some((each) => each.name === wanted);
  if (isAmong(made)) return null;

  const migrations = migrationsIn(await files.files());
  const home = migrations.find((each) => each.up === up.file)?.home;
  const own = new Set(migrations.flatMap((each) => (each.home === home ? [each.up, each.down] : [])));
  const forms = [spelt, singular(spelt)].flatMap((form) => [form, pascal(form), form.toUpperCase()]);
  const found = await files.grep(unique(isTable ? forms : [...forms, "extension", "EXTENSION"]));
  const isSql = (file: string) => Number(file.endsWith(".sql"));
  const others = found.filter((file) => !own.has(file) && !/\.md$/i.test(file)).sort((a, b) => isSql(b) - isSql(a));
  let user: string | undefined;
  for (const file of others.slice(0, MOST_FILES)) {
    const text = (await files.read(file)) ?? "";
    const created = creations(text);
    if (isAmong(created)) return `${file} creates it, outside the migrations.`;
    const extension = created.find((each) => each.isExtension && !isAmong(made, each.name));
    if (extension && !isTable) return `It may be of the extension ${extension.name}, which ${file} creates.`;
    if (text.match(/\w+/g)?.some((word) => forms.includes(word))) user ??= file;
  }
  if (!isTable) return null;
  if (earlier.length === 0) return "No earlier migration creates the schema.";
  const tables = [...before.objects.keys()].flatMap((key) => /^table (?:.*\.)?(.+)/.exec(key)?.[1] ?? []);
  const isSlip = isAmong(creations(up.sql)) || tables.some((table) => stemOf(table) === stemOf(name));
  return user && !isSlip ? `No migration creates it, but ${user} names it, so it may be made elsewhere.` : null;
}
