// The agent reads a copy of the library: some agents cannot read outside their folder, and none may touch the original.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { oneLine, unique } from "../../core/text.js";
import type { Files } from "./installed/library.js";

export const SHELF = "installed-library";
const MOST_FILES = 4000;
const MOST_BYTES = 40_000_000;
const MOST_LEADS = 12;
const MOST_WORDS = 30;
const KINDS = [
  /\.d\.[cm]?ts$|\.pyi$/,
  /\.(md|rst|txt)$|METADATA$/i,
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|toml)$|package\.json$/,
];
const DECLARES = /^\s*(export|declare|function|class|interface|type|const|(async )?def|func|pub|public)\b(?!\.| use )/;

/** Types, then docs, then source, as far as there is room. In a large library, files that hold these words come first. */
export function shelved(files: Files, words: readonly string[]): Map<string, string> {
  const ordered = unique(KINDS.flatMap((kind) => [...files.keys()].filter((path) => kind.test(path)))).filter(
    (path) => !/\.min\.js$/.test(path),
  );
  const shelf = new Map<string, string>();
  let room = MOST_BYTES;
  for (const wanted of [(text: string) => words.some((word) => text.includes(word)), () => true]) {
    for (const path of ordered) {
      const text = shelf.size < MOST_FILES && !shelf.has(path) ? files.get(path)?.() : null;
      if (!text || text.length > room || !wanted(text)) continue;
      shelf.set(path, text);
      room -= text.length;
    }
  }
  return shelf;
}

/** Copies the files into the agent's folder. Returns the function that removes them. */
export function furnish(shelf: ReadonlyMap<string, string>, folder: string): () => void {
  const clear = () => rmSync(join(folder, SHELF), { recursive: true, force: true });
  clear();
  for (const [path, text] of shelf) {
    mkdirSync(dirname(join(folder, SHELF, path)), { recursive: true });
    writeFileSync(join(folder, SHELF, path), text);
  }
  return clear;
}

function declarationsOf(shelf: ReadonlyMap<string, string>, word: string): string[] {
  // The name that is declared, and not a type that is returned or extended.
  const named = new RegExp(
    `\\b(?<!(extends|implements) )${word}\\s*([<:;]|$|\\s(extends|implements|struct|interface)\\b)`,
  );
  const found: string[] = [];
  for (const [path, text] of shelf) {
    for (const [index, line] of text.includes(word) ? text.split("\n").entries() : []) {
      const head = line
        .slice(0, 300)
        .replace(/^func \(.*?\)/, "func")
        .replace(/\w+<[^(]*> (?=\w+\()/, "")
        .split(/[(={[]/, 1)
        .join();
      if (!DECLARES.test(head) || !named.test(head)) continue;
      if (found.push(`${SHELF}/${path}:${index + 1}: ${oneLine(line, 160)}`) === MOST_LEADS) return found;
    }
  }
  return found;
}

/** Lines that declare one of these names, to save the agent a search. The rarest name is the most telling. */
export function leads(shelf: ReadonlyMap<string, string>, words: readonly string[]): string[] {
  const lists = words.slice(0, MOST_WORDS).map((word) => declarationsOf(shelf, word));
  return unique(lists.sort((a, b) => a.length - b.length).flat()).slice(0, MOST_LEADS);
}
