import { type Conversion, conversionOf } from "../../conversions.js";
import { Words } from "./statements.js";

export interface Column {
  /** In one spelling for all that mean the same. */
  type: string;
  notNull: boolean;
  default: string | undefined;
  /** MySQL gives it its values: it is generated, or counts up. */
  isComputed: boolean;
}

const ALIASES = new Map(
  Object.entries({ integer: "int", bool: "tinyint", boolean: "tinyint", numeric: "decimal", dec: "decimal" }).concat(
    Object.entries({ fixed: "decimal", real: "double", character: "char", nchar: "char", nvarchar: "varchar" }),
  ),
);
const INTEGERS = ["tinyint", "smallint", "mediumint", "int", "bigint"];
const LENGTHS = new Map(Object.entries({ tiny: 255, "": 65_535, medium: 2 ** 24 - 1, long: 2 ** 32 - 1 }));

const textOf = ({ rest }: Words): string =>
  rest.map(({ kind, text }) => (kind === "string" ? text.slice(1, -1).replace(/\\(.)|'(')/g, "$1$2") : text)).join("");

function typeOf(words: Words): string {
  if (words.take("serial")) return "bigint unsigned";
  const spelt = words.take("character varying", "char varying") ? "varchar" : words.name();
  const base = ALIASES.get(spelt) ?? spelt;
  words.take("precision");
  const sizes = words.group().map(textOf);
  const sign = words.take("unsigned", "zerofill") ? " unsigned" : "";
  if (base === "decimal") return `decimal(${sizes[0] ?? 10},${sizes[1] ?? 0})${sign}`;
  const isImplied = /^(char|binary|bit)$/.test(base) ? sizes[0] === "1" : /time/.test(base) && sizes[0] === "0";
  const isPlain = sizes.length === 0 || isImplied || INTEGERS.includes(base) || base === "year";
  return `${base}${isPlain ? "" : `(${sizes.join(",")})`}${sign}`;
}

/** Reads what follows DEFAULT. Expressions have too many spellings to be told apart. */
export function defaultOf(words: Words): string | undefined {
  if (words.take("null")) return undefined;
  if (words.sees("true", "false")) return words.name() === "true" ? "1" : "0";
  const [first] = words.rest;
  const isQuoted = first?.kind === "string";
  const text = isQuoted ? textOf(new Words([first])) : /^[-+]?[\d.]+/.exec(textOf(words))?.[0];
  if (text === undefined) return "(expression)";
  return /^[-+]?[\d.]+$/.test(text) ? String(Number(text)) : `'${text}'`;
}

/** Reads a column's definition from its type on, with the keys that it declares in passing. */
export function columnOf(words: Words): { column: Column; isPrimary: boolean; isUnique: boolean } {
  const isSerial = words.sees("serial");
  const type = typeOf(words);
  const after = (...keywords: string[]) => {
    const rest = new Words(words.rest);
    rest.until(...keywords);
    return rest.take(...keywords) ? rest : undefined;
  };
  const value = after("default");
  const [isPrimary, counts] = [after("primary") !== undefined, isSerial || after("auto_increment") !== undefined];
  const column = {
    type,
    notNull: isPrimary || counts || (after("not")?.sees("null") ?? false),
    default: value && defaultOf(value),
    isComputed: counts || after("as") !== undefined,
  };
  return { column, isPrimary, isUnique: isSerial || after("unique") !== undefined };
}

/** The PostgreSQL type that holds the same values. */
const standard = (type: string): string =>
  type
    .replace(/ unsigned$/, "")
    .replace(/^(tiny|medium|long|)(text|blob)$/, (_, size: string) => `varchar(${LENGTHS.get(size)})`)
    .replace(/^(char|(var)?binary)\(/, "varchar(")
    .replace(/^decimal/, "numeric")
    .replace(/^(tiny|medium)int$/, "integer")
    .replace(/^double$/, "double precision")
    .replace(/^float$/, "real")
    .replace(/^datetime/, "timestamp");

export function mysqlConversion(from: string, to: string): Conversion {
  const parts = (type: string) => /^(\w*)(?:\((.*)\))?( unsigned)?$/s.exec(type)?.slice(1) ?? [];
  const [[was = "", oldSize, wasUnsigned], [now = "", size, isUnsigned]] = [parts(from), parts(to)];
  if (isUnsigned && !wasUnsigned && INTEGERS.includes(was)) return "doubtful";
  if (INTEGERS.includes(was) && INTEGERS.includes(now)) {
    const growth = INTEGERS.indexOf(now) - INTEGERS.indexOf(was);
    return growth > 0 || (growth === 0 && wasUnsigned === isUnsigned) ? "safe" : "doubtful";
  }
  if (was === now && /^(enum|set)$/.test(was))
    return oldSize?.split(",").every((value) => size?.split(",").includes(value)) ? "safe" : "lossy";
  if (/time/.test(was) && /time/.test(now) && Number(size ?? 0) < Number(oldSize ?? 0)) return "lossy";
  if (was === now && /time/.test(was)) return "safe";
  const conversion = conversionOf(standard(from), standard(to));
  const isBinary = (type: string) => /blob|binary/.test(type);
  return conversion === "safe" && isBinary(was) !== isBinary(now) ? "doubtful" : conversion;
}
