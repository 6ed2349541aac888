import { atEnd, type Region, withOriginalRegions } from "./regions.js";

interface Tables {
  /** The full names of the tables and keys that belong to the harness. */
  wanted: RegExp;
  isToml: boolean;
  /** Whether a key's line holds such a table after all. */
  hides?(name: string, line: string): boolean;
  /** What tells one of several tables of a name from the others. `rest` is the text from its header on. */
  nameOf?(table: string, rest: string): string;
  isHarmless?(name: string): boolean;
}

const dotted = (key: string): string => key.replace(/["'\s]/g, "");

/** The tables and single keys of a TOML or INI file whose full name matches. */
function settings(text: string, { wanted, isToml, hides, nameOf }: Tables): Region[] {
  const regions: Region[] = [];
  let table = "";
  let open: Region | null = null;
  let isWholeTable = false;
  let depth = 0;
  // Strings are blanked, so that brackets and line breaks in them don't count.
  const masked = isToml
    ? text.replace(/"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*/g, (part) =>
        "_".repeat(part.length),
      )
    : text;
  for (const { 0: line, index: start } of masked.matchAll(/.*\r?\n|.+/g)) {
    const source = text.slice(start, start + line.length);
    const header = depth === 0 ? (isToml ? /^\s*\[+([^\]]+)\]/ : /^\[([^\]]+)\]/).exec(source)?.[1] : undefined;
    const key = depth === 0 && isToml && !header ? /^([^=#]+)=/.exec(source)?.[1] : undefined;
    if (header) {
      table = nameOf?.(dotted(header), text.slice(start)) ?? dotted(header);
      isWholeTable = wanted.test(table);
      open = isWholeTable ? { key: table, start, end: start } : null;
      if (open) regions.push(open);
    } else if (key && !isWholeTable) {
      const name = dotted(table ? `${table}.${key}` : key);
      open = wanted.test(name) || hides?.(name, source) ? { key: `${table}\0${name}`, start, end: start } : null;
      if (open) regions.push(open);
    }
    if (open) open.end = start + line.length;
    if (isToml && !header) depth += line.split(/[[{]/).length - line.split(/[\]}]/).length;
  }
  return regions;
}

export function withOriginalTables(before: string, after: string, tables: Tables): string {
  return withOriginalRegions(`${before}\n`, `${after}\n`, {
    regions: (text) => settings(text, tables),
    essence: (text) =>
      text
        .replace(/^\s*#.*$/gm, "")
        .replace(/\s+/g, " ")
        .trim(),
    isHarmless: tables.isHarmless,
    reinsert(text, key, original) {
      const [table, name] = key.split("\0");
      if (name === undefined) return atEnd(text, original);
      const header = [...text.matchAll(/^\s*\[+([^\]\n]+)\].*\r?\n/gm)].find(
        (match) => dotted(match[1] ?? "") === table,
      );
      if (table && !header) return atEnd(text, `[${table}]\n${original}`);
      const start = header ? header.index + header[0].length : 0;
      return { start, end: start, text: original };
    },
  }).replace(/\n$/, "");
}
