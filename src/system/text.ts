const ESCAPE_SEQUENCE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
  /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]{0,2000}(?:\u0007|\u001b\\))/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot move a terminal's cursor, change its colours or reverse what a reader sees. */
export const printable = (text: string): string => text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export const oneLine = (text: string, length = 200): string =>
  clip(
    printable(text.slice(0, length * 8))
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );

export const withoutAccents = (text: string): string =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[đĐ]/g, "d");

/** A name that is safe in a branch and in a file name. */
export function slug(text: string, length = 40): string {
  const words =
    withoutAccents(text.slice(0, 400))
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  let name = (words[0] ?? "change").slice(0, length);
  for (const word of words.slice(1)) {
    if (name.length + word.length >= length) break;
    name += `-${word}`;
  }
  return name;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function listed(items: readonly string[], most = 8): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

export const bullets = (items: readonly string[]): string =>
  items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** A short, stable fingerprint (two lanes of FNV-1a). Not for secrets. */
export function fingerprint(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x85ebca6b) ^ (high >>> 15);
  }
  return [low, high].map((lane) => (lane >>> 0).toString(16).padStart(8, "0")).join("");
}
