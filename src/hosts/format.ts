import { isRecord } from "../system/json.js";

/** Keys, and for a list an index. The empty path is the whole document. */
export type Path = readonly (string | number)[];

/** A kind of file that gaffer can edit in place. An edit offers its candidates best first, and each is checked. */
export interface Format {
  /** Throws on text that is not of this format. */
  parse(text: string): unknown;
  set(text: string, path: Path, value: unknown): Iterable<string>;
  remove(text: string, path: Path): Iterable<string>;
}

export const WHOLE_TEXT: Format = {
  parse: (text) => text || undefined,
  set: (_text, _path, value) => [String(value)],
  remove: () => [""],
};

const childOf = (value: unknown, key: string | number): unknown =>
  typeof key === "number" ? (Array.isArray(value) ? value[key] : undefined) : isRecord(value) ? value[key] : undefined;

export const valueAt = (document: unknown, path: Path): unknown => path.reduce(childOf, document);

/** A copy with this value at the path, or with nothing there for `undefined`. */
export function withValue(document: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValue(childOf(document, key), rest, value);
  const container = document ?? (typeof key === "number" ? [] : {});
  if (typeof key === "number" && Array.isArray(container))
    return container.toSpliced(key, 1, ...(child === undefined ? [] : [child]));
  if (typeof key === "number" || !isRecord(container))
    throw new Error(`what should hold ${typeof key === "number" ? "a list" : `"${key}"`} is of another type`);
  const { [key]: _, ...others } = container;
  return child === undefined ? others : { ...container, [key]: child };
}

export const isEmpty = (value: unknown): boolean =>
  typeof value === "object" && value !== null && Object.keys(value).length === 0;

/** Equal as data, whatever the order of keys. */
export const isSame = (one: unknown, other: unknown): boolean => canonical(one) === canonical(other);

const canonical = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "bigint") return `${part}n`;
    return isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  });

export const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** The text with one value set or removed, and provably nothing else changed in what it means. */
export function edited(format: Format, text: string, path: Path, value: unknown): string {
  const wanted = withValue(format.parse(text), path, value);
  // In TOML, a table that has no header goes with its last key.
  const parent = path.slice(0, -1);
  const isEmptied = value === undefined && parent.length > 0 && isEmpty(valueAt(wanted, parent));
  const accepted = [wanted, ...(isEmptied ? [withValue(wanted, parent, undefined)] : [])];
  for (const candidate of value === undefined ? format.remove(text, path) : format.set(text, path, value)) {
    try {
      const document = format.parse(candidate);
      if (accepted.some((each) => isSame(each, document))) return candidate;
    } catch {
      // The next candidate may do.
    }
  }
  throw new Error(`${path.join(".")} cannot be edited without changing something else`);
}
