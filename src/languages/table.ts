// The languages that gaffer knows. Nothing else imports from their folders, and nothing in those imports this.
import { c } from "./c/index.js";
import { go } from "./go/index.js";
import type { Harness } from "./harness/types.js";
import { java } from "./java/index.js";
import { javascript } from "./javascript/index.js";
import type { Language, Patterns, Runners, Sign } from "./language.js";
import { others } from "./others.js";
import { php } from "./php/index.js";
import { python } from "./python/index.js";
import { ruby } from "./ruby/index.js";
import { rust } from "./rust/index.js";

export const LANGUAGES: readonly Language[] = [
  javascript,
  python,
  go,
  rust,
  java,
  ruby,
  php,
  c,
  // Last, so that it answers only where none of those does.
  others,
];

// For the specialists that are about one ecosystem's tools: a deploy script of npm's, and Alembic.
export { SCRIPT_RUNNER } from "./javascript/package-json.js";
export { readPackageJson } from "./javascript/project/manifest.js";
export { VENV_BIN, venvIn } from "./python/project/interpreter.js";

/** The language of a file that gaffer can parse. */
export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(({ symbols }) => symbols?.files.test(path));

const byExtension = (path: string) => LANGUAGES.find(({ extensions }) => extensions.test(path));
export const isCode = (path: string): boolean => byExtension(path) !== undefined;
export const isCompiledByFolder = (path: string): boolean => byExtension(path)?.isCompiledByFolder ?? false;
export const runnersOf = (path: string): Runners => byExtension(path)?.runners ?? {};
export const harnessOf = (path: string): Harness => byExtension(path)?.harness ?? {};

/** What the languages have of something, as one list. */
export const gathered = <T>(pick: (language: Language) => T | readonly T[] | undefined): T[] =>
  LANGUAGES.flatMap((language) => pick(language) ?? []);

/** Whether a text matches a pattern that a language has, or one of the others. */
export function anyOf(pick: (language: Language) => Patterns | undefined, ...others: RegExp[]) {
  const patterns = [...gathered(pick), ...others];
  return (text: string): boolean => patterns.some((pattern) => pattern.test(text));
}

/** Their patterns and the others, as a group to put in a larger pattern, whose flags they take. */
export const alternatives = (pick: (language: Language) => Patterns | undefined, ...others: RegExp[]): string =>
  `(?:${[...others, ...gathered(pick)].map(({ source }) => source).join("|")})`;

export const signsOf = (sign: Sign): RegExp[] => gathered(({ runners }) => runners?.signs?.[sign]);
export const says = (sign: Sign, ...others: RegExp[]) => anyOf(({ runners }) => runners?.signs?.[sign], ...others);

export const MANIFESTS = new Map(gathered(({ projects }) => Object.entries(projects.manifests)));
/** The files that a tool writes when this manifest changes. */
export const lockfilesOf = (manifest: string): readonly string[] => MANIFESTS.get(manifest) ?? [];
export const FORMATS = gathered(({ runners }) => runners?.format);
export const SCRIPTS = gathered(({ harness }) => harness?.scripts);
