// The user's own secrets, which are found by their exact value whatever their format.
import { unique } from "../text.js";
import { urlPasswords } from "./context.js";
import { isPublishedExample } from "./providers.js";
import type { Span } from "./types.js";
import { isPlaceholder, isPublicValue, isSecretName, looksRandom } from "./values.js";

export type Variable = readonly [name: string, value: string];

const SHORTEST = 12;
const ENTRY = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.){0,16384})"|'([^']{0,16384})'|(\S*))/gm;

export const parseEnvFile = (text: string): Variable[] =>
  [...text.replace(/^\ufeff/, "").matchAll(ENTRY)].map(([, name = "", double, single, bare]) => [
    name,
    double?.replaceAll("\\n", "\n").replace(/\\(["\\$])/g, "$1") ?? single ?? bare ?? "",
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

/** A search for the secret values among `variables`, as they are and as JSON and URLs spell them. */
export function literalFinder(variables: readonly Variable[]): (text: string) => Generator<Span> {
  const kinds = new Map<string, string>();
  for (const variable of variables) {
    const kind = `value of ${variable[0].replace(/\W/g, "_")}`;
    for (const part of secretParts(variable)) {
      const inUrl = /[\ud800-\udfff]/.test(part) ? part : encodeURIComponent(part);
      for (const form of unique([part, escaped(part), escaped(escaped(part)), inUrl])) kinds.set(form, kind);
    }
  }
  return function* (text) {
    for (const [form, kind] of kinds) {
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        yield { start, end: start + form.length, kind };
      }
    }
  };
}

export const ENV_FILE = /(^|\/)(\.env[^/]*|[^/]+\.env)$/;
