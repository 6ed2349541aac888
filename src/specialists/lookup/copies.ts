// The agent reads a copy of the library: some agents cannot read outside their folder, and none may touch the original.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "../../languages/library.js";
import { isCode } from "../../languages/table.js";
import { oneLine, unique } from "../../system/text.js";

export const COPIES = "installed-library";
const MOST_FILES = 4000;
const MOST_BYTES = 40_000_000;
const MOST_LEADS = 12;
const MOST_WORDS = 30;
const KINDS = [
  (path: string) => /\.d\.[cm]?ts$|\.pyi$/.test(path),
  (path: string) => /\.(md|rst|txt)$|METADATA$/i.test(path),
  (path: string) => isCode(path) || /\.(scala|groovy|toml)$|package\.json$/.test(path),
];
const DECLARES = /^\s*(export|declare|function|class|interface|type|const|(async )?def|func|pub|public)\b(?!\.| use )/;

/** Types, then docs, then source, as far as there is room. In a large library, files that hold these words come first. */
export function filesToCopy(files: Files, words: readonly string[]): Map<string, string> {
  const ordered = unique(KINDS.flatMap((kind) => [...files.keys()].filter(kind))).filter(
    (path) => !/\.min\.js$/.test(path),
  );
  const copies = new Map<string, string>();
  let room = MOST_BYTES;
  for (const wanted of [(text: string) => words.some((word) => text.includes(word)), () => true]) {
    for (const path of ordered) {
      const text = copies.size < MOST_FILES && !copies.has(path) ? files.get(path)?.() : null;
      if (!text || text.length > room || !wanted(text)) continue;
      copies.set(path, text);
      room -= text.length;
    }
  }
  return copies;
}

/** Copies the files into the agent's folder. Returns the function that removes them. */
export function furnish(copies: ReadonlyMap<string, string>, folder: string): () => void {
  const clear = () => rmSync(join(folder, COPIES), { recursive: true, force: true });
  clear();
  for (const [path, text] of copies) {
    mkdirSync(dirname(join(folder, COPIES, path)), { recursive: true });
    writeFileSync(join(folder, COPIES, path), text);
  }
  return clear;
}

function declarationsOf(copies: ReadonlyMap<string, string>, word: string): string[] {
  // The name that is declared, and not a type that is returned or extended.
  const named = new RegExp(
    `\\b(?<!(extends|implements) )${word}\\s*([<:;]|$|\\s(extends|implements|struct|interface)\\b)`,
  );
  const found: string[] = [];
  for (const [path, text] of copies) {
    for (const [index, line] of text.includes(word) ? text.split("\n").entries() : []) {
      const head = line
        .slice(0, 300)
        .replace(/^func \(.*?\)/, "func")
        .replace(/\w+<[^(]*> (?=\w+\()/, "")
        .split(/[(={[]/, 1)
        .join();
      if (!DECLARES.test(head) || !named.test(head)) continue;
      if (found.push(`${COPIES}/${path}:${index + 1}: ${oneLine(line, 160)}`) === MOST_LEADS) return found;
    }
  }
  return found;
}

/** Lines that declare one of these names, to save the agent a search. The rarest name is the most telling. */
export function leads(copies: ReadonlyMap<string, string>, words: readonly string[]): string[] {
  const lists = words.slice(0, MOST_WORDS).map((word) => declarationsOf(copies, word));
  return unique(lists.sort((a, b) => a.length - b.length).flat()).slice(0, MOST_LEADS);
}
