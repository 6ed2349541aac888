// Invented rows, which show what a migration does to a table that is in use.
import * as z from "zod";
import { SqlFault } from "./database.js";
import type { Host } from "./host.js";

/** The rows that lose themselves in a join are those with nulls, and in a new key, those that repeat another. */
export const SAMPLES = ["full", "nulls", "repeats"] as const;
export type Sample = (typeof SAMPLES)[number];

const ROW_NUMBERS: Record<Sample, number[]> = { full: [1, 2], nulls: [3], repeats: [4] };

export interface Slot {
  name: string;
  type: string;
  notNull: boolean;
  hasDefault: boolean;
  isUnique: boolean;
  isForeign: boolean;
  /** The only values that it is known to take, where it does not take any of its type. */
  choices: string[];
}

export interface Form {
  name: string;
  /** Its name as SQL. */
  path: string;
  slots: Slot[];
}

/** By table: the number of rows, and each column's values that are not null, as text. */
export type Contents = Map<string, { count: number; columns: Map<string, { type: string; values: string[] }> }>;

export const quotedName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const quotedText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** `number` has two digits. Text is a number too, so that a cast of it works. */
export function sampleValue(type: string, number: number): string {
  if (type.endsWith("[]")) return "{}";
  if (/^(tiny|small|medium|big)?int(eger|\d)?\b/.test(type)) return String(9000 + number);
  if (type.startsWith("bool")) return String(number % 2);
  if (/^(date|timestamp)(?!.*range)/.test(type)) return `19${number}-02-03`;
  if (/^time\b/.test(type)) return `01:02:03.${number}`;
  if (type === "uuid") return `00000000-0000-4000-8000-0000000000${number}`;
  if (type === "inet" || type === "cidr") return `192.0.2.${number}`;
  if (type.startsWith("json")) return `{"n":${number}}`;
  return /char.*\(1\)/.test(type) ? String(number % 10) : String(number);
}

function cell(slot: Slot, place: number, row: number, sample: Sample): string {
  if (sample === "nulls" && !slot.notNull && !slot.isUnique) return "NULL";
  const nth = sample === "repeats" && !slot.isUnique ? 1 : row;
  // Keys agree across tables, so that each row has its parent. Other columns differ, so that a mix-up shows.
  const isKey = slot.isUnique || slot.isForeign || /id$/i.test(slot.name);
  const number = isKey ? 90 + nth : 10 + (place % 20) * 4 + nth;
  return quotedText(slot.choices[(nth - 1) % slot.choices.length] ?? sampleValue(slot.type, number));
}

export const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    (fault: unknown) => {
      if (fault instanceof SqlFault) return false;
      throw fault;
    },
  );

/** Adds the sample to each table, as far as its constraints allow. `clause` stands before VALUES. */
export async function addSample(host: Host, forms: readonly Form[], sample: Sample, clause = ""): Promise<void> {
  for (const { path, slots } of forms) {
    const needed = slots.filter(({ notNull, hasDefault, isUnique }) => isUnique || (notNull && !hasDefault));
    for (const row of ROW_NUMBERS[sample]) {
      for (const given of [slots, needed]) {
        const names = given.map(({ name }) => quotedName(name));
        const values = given.map((slot) => cell(slot, slots.indexOf(slot), row, sample));
        if (await succeeds(host.execute(`INSERT INTO ${path} (${names}) ${clause} VALUES (${values})`))) break;
      }
    }
  }
}

export async function contentsOf(host: Host, forms: readonly Form[]): Promise<Contents> {
  const contents: Contents = new Map();
  for (const { name, path, slots } of forms) {
    const texts = slots.map((slot, at) => `CAST(${quotedName(slot.name)} AS text) AS c${at}`);
    const rows = await host.query(`SELECT ${texts} FROM ${path}`, z.record(z.string(), z.string().nullable()));
    const columns = slots.map(
      ({ name: column, type }, at) => [column, { type, values: rows.flatMap((row) => row[`c${at}`] ?? []) }] as const,
    );
    contents.set(name, { count: rows.length, columns: new Map(columns) });
  }
  return contents;
}
