import { go } from "./go/symbols.js";
import { java } from "./java/symbols.js";
import { javascript } from "./javascript/symbols/index.js";
import type { Language } from "./language.js";
import { python } from "./python/symbols/index.js";
import { rust } from "./rust/symbols/index.js";
import { isTestFile } from "./test-files.js";

export const LANGUAGES: readonly Language[] = [javascript, python, go, rust, java];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({ files }) => files.test(path));

const ASIDE =
  /(^|\/)(_?examples?|samples?|demos?|scripts|docs?|docs_src|bench(es|marks?)?|fuzz|vendor|node_modules|third_party|dist|\.[\w-]+)\//;

/** Tests, examples, scripts and copies of others' code offer nothing to anyone. */
export function hasApi(path: string): boolean {
  // Below a source root such words are the product's own: `src/main/java/com/example/`.
  const outsideSource = path.replace(/(^|\/)src\/.*/, "$1");
  return !isTestFile(path) && !ASIDE.test(outsideSource) && !/\.(min|config|stories)\.\w+$/.test(path);
}
