// The user's own secrets, which are found by their exact value whatever their format.
import { unique } from "../text.js";
import { urlPasswords } from "./context.js";
import { isPublishedExample } from "./providers.js";
import type { Span } from "./types.js";
import { isPlaceholder, isPublicValue, isSecretName, looksRandom } from "./values.js";

export type Variable = readonly [name: string, value: string];

const SHORTEST = 12;
const ENTRY =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.){0,16384})"|'([^']{0,16384})'|`([^`]{0,16384})`|(.*))/gm;

export const parseEnvFile = (text: string): Variable[] =>
  [...text.replace(/^\ufeff/, "").matchAll(ENTRY)].map(([, name = "", double, single, ticked, bare = ""]) => [
    name,
    double?.replaceAll("\\n", "\n").replace(/\\(["\\$])/g, "$1") ??
      single ??
      ticked ??
      bare.replace(/(^|\s)#.*|\s\w+=.*/, "").trim(),
  ]);

function secretParts([name, value]: Variable): string[] {
  const passwords = [...urlPasswords(value)].map(({ start, end }) => value.slice(start, end));
  const lines = isSecretName(name) ? value.split("\n").map((line) => line.trim()) : [];
  return [...passwords, ...lines].filter(
    (part) =>
      part.length >= SHORTEST &&
      looksRandom(part) &&
      !(isPlaceholder(part) || isPublicValue(part) || isPublishedExample(part)),
  );
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A value as it is, and as JSON and URLs spell it. */
function spellingsOf(value: string): string[] {
  const inUrl = /[\ud800-\udfff]/.test(value) ? value : encodeURIComponent(value);
  return unique([value, escaped(value), escaped(escaped(value)), inUrl]);
}

type Finder = (text: string) => Generator<Span>;

const finderOf = (kinds: ReadonlyMap<string, string>): Finder =>
  function* (text) {
    for (const [form, kind] of kinds) {
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        yield { start, end: start + form.length, kind };
      }
    }
  };

/** A search for the generated secrets among `variables`. */
export function literalFinder(variables: readonly Variable[]): Finder {
  const kinds = new Map<string, string>();
  for (const variable of variables) {
    const kind = `value of ${variable[0].replace(/\W/g, "_")}`;
    for (const form of secretParts(variable).flatMap(spellingsOf)) kinds.set(form, kind);
  }
  return finderOf(kinds);
}

/** A letter or digit that is not the end of an escape: `\n`, `%3D`, a colour. */
const WORD_BEFORE = /(?<!\\|%[\dA-F]|\[[\d;]*)[A-Za-z\d]$/;

/** A search for these values. A short one is not found inside a longer word. */
export function valueFinder(values: readonly string[]): Finder {
  const find = finderOf(new Map(values.flatMap(spellingsOf).map((form) => [form, "secret value"])));
  return function* (text) {
    for (const span of find(text)) {
      const { start, end } = span;
      const isInWord =
        WORD_BEFORE.test(text.slice(Math.max(0, start - 12), start)) || /[A-Za-z\d]/.test(text.charAt(end));
      if (end - start >= SHORTEST || !isInWord) yield span;
    }
  };
}

export const ENV_FILE = /(^|\/)(\.env[^/]*|[^/]+\.env|\.flaskenv|\.dev\.vars)$/;
