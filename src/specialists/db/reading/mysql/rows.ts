import type { Effect } from "../../effects.js";
import { is } from "../tokens.js";
import { Words } from "./statements.js";

const NO_ALIAS = ["join", "inner", "left", "right", "cross", "natural", "on", "using", "partition", ","];

/** The tables of a FROM clause, by their names and their aliases. */
function tablesIn(words: Words): Map<string, string> {
  const tables = new Map<string, string>();
  do {
    if (!words.sees("(")) {
      const table = words.name();
      tables.set(table, table);
      if (words.take("as") || (words.rest.length > 0 && !words.sees(...NO_ALIAS))) tables.set(words.name(), table);
    }
    words.until("join", ",");
  } while (words.take("join", ","));
  return tables;
}

function deletes(words: Words): Effect[] {
  const [before] = [words.until("from"), words.take("from")];
  const listed = words.until("using", "where", "order", "limit");
  const hasUsing = before.rest.length === 0 && words.take("using");
  const from = hasUsing ? words.until("where") : listed;
  const isJoined = from.rest.some((token) => is(token, "join"));
  const tables = tablesIn(new Words(from.rest));
  const all = words.rest.length === 0 && !isJoined;
  return (before.rest.length > 0 ? before : listed).items().map((target) => {
    const name = target.rest[0]?.text ?? "";
    return { kind: "delete", table: tables.get(name) ?? target.name(), all };
  });
}

function assignments(words: Words, tables: ReadonlyMap<string, string>, isUpsert: boolean): Effect[] {
  const targets = words.until("where", "order", "limit").items();
  const [first = ""] = tables.values();
  const condition = words.rest.map(({ text }) => text).join(" ");
  return targets.map((target) => {
    const table = (is(target.rest[1], ".") && tables.get(target.rest[0]?.text ?? "")) || first;
    const column = target.name();
    const erases = !isUpsert && condition === "" && target.take("= null") && target.rest.length === 0;
    return {
      kind: "update",
      table,
      column,
      erases,
      fills: condition.replace(/\S+ \. /, "") === `where ${column} is null`,
    };
  });
}

/** What a statement that changes rows does. Null for any other. */
export function rowEffects(words: Words): Effect[] | null {
  if (words.take("with")) {
    words.until("update", "delete", "select");
    if (words.sees("select")) return [];
  }
  if (words.take("truncate table", "truncate")) return [{ kind: "delete", table: words.name(), all: true }];
  if (!words.sees("insert", "replace", "update", "delete")) return null;
  const verb = words.name();
  while (words.take("low_priority", "high_priority", "delayed", "quick", "ignore", "into"));
  if (verb === "delete") return deletes(words);
  if (verb === "update") {
    const tables = tablesIn(words.until("set"));
    words.take("set");
    return assignments(words, tables, false);
  }
  const table = words.name();
  if (verb === "replace") return [{ kind: "update", table, column: "*", erases: false, fills: false }];
  words.until("duplicate");
  const upsert = words.take("duplicate key update") ? assignments(words, new Map([[table, table]]), true) : [];
  return [{ kind: "insert", table }, ...upsert];
}
