import { parse, parseDocument, patch } from "@decimalturn/toml-patch";
import { messageOf } from "../system/errors.js";
import { isRecord } from "../system/json.js";
import { type Format, lineEndOf, type Path, valueAt, withValue } from "./format.js";

const STYLE = { trailingComma: false, bracketSpacing: false };

/** A header or a key, with its whole path and the lines that it takes. */
interface Row {
  path: string[];
  isHeader: boolean;
  first: number;
  last: number;
}

function rowsOf(text: string): Row[] {
  const row = (path: string[], isHeader: boolean, { start, end }: Record<"start" | "end", { line: number }>): Row => ({
    path,
    isHeader,
    first: start.line,
    last: end.line,
  });
  return parseDocument(text).cst.flatMap((block): Row[] => {
    if ("value" in block) return [row(block.key.value, false, block.loc)];
    if (!("items" in block)) return [];
    const table = block.key.item.value;
    const keys = block.items.flatMap((item) =>
      "value" in item ? row([...table, ...item.key.value], false, item.loc) : [],
    );
    return [row(table, true, block.key.loc), ...keys];
  });
}

const isUnder = (row: Row, path: Path) => path.every((key, index) => row.path[index] === key);

/** The last key under a table's own header, or else that header. */
function lastRowOf(rows: Row[], table: Path): Row | undefined {
  const header = rows.findIndex((row) => row.isHeader && row.path.length === table.length && isUnder(row, table));
  return header < 0 ? undefined : rows.find((_, index) => index >= header && (rows[index + 1]?.isHeader ?? true));
}

function withLinesAfter(text: string, row: Row, added: string[]): string {
  const lines = text.split(/(?<=\n)/);
  const indent = /^[ \t]*/.exec(lines[row.first - 1] ?? "")?.[0];
  const [before, end] = [lines.slice(0, row.last).join(""), lineEndOf(text)];
  const block = added.map((line) => indent + line + end).join("");
  return before + (before.endsWith("\n") ? "" : end) + block + text.slice(before.length);
}

export const TOML_FORMAT: Format = {
  parse(text) {
    try {
      return parse(text);
    } catch (error) {
      const line = isRecord(error) && typeof error.line === "number" ? `line ${error.line}` : "it";
      // The parser's message quotes the line, which may hold a key.
      throw new Error(`${line} is not valid TOML (${messageOf(error).trim().split("\n").at(-1)})`);
    }
  },

  *set(text, path, value) {
    const document: unknown = parse(text);
    const [table, keys] = isRecord(value) ? [path, value] : [path.slice(0, -1), { [String(path.at(-1))]: value }];
    const rows = rowsOf(text);
    const isInline = rows.some((row) => !row.isHeader && row.path.length === 1 && row.path[0] === path[0]);
    // The library is the last resort, since it evens out the indentation and line ends of the whole file.
    if (valueAt(document, path) === undefined && !isInline) {
      const lines = Object.entries(keys).map(
        ([key, each]) => `${key} = ${JSON.stringify(each).replaceAll('","', '", "')}`,
      );
      const last = lastRowOf(rows, table);
      if (last) yield withLinesAfter(text, last, lines);
      const gap = text === "" ? [] : text.endsWith("\n") ? [""] : ["", ""];
      yield text + [...gap, `[${table.join(".")}]`, ...lines, ""].join(lineEndOf(text));
    }
    yield patch(text, withValue(document, path, value), STYLE);
  },

  *remove(text, path) {
    const lines = text.split(/(?<=\n)/);
    for (const { first, last, isHeader } of rowsOf(text).filter((row) => isUnder(row, path))) {
      const hasGapAbove = isHeader && lines[first - 2]?.trim() === "";
      lines.fill("", first - (hasGapAbove ? 2 : 1), last);
    }
    yield lines.join("");
    yield patch(text, withValue(parse(text), path, undefined), STYLE);
  },
};
