import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { languageOf } from "../table.js";
import type { Node } from "./syntax.js";

export const LARGEST_SOURCE = 1_000_000;

const load = createRequire(import.meta.url);
let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let lastLoad: Promise<unknown> = Promise.resolve();

async function startRuntime(): Promise<typeof TreeSitter> {
  const library: typeof TreeSitter = load("@vscode/tree-sitter-wasm");
  await library.Parser.init();
  return library;
}

function parserFor(grammar: string): Promise<TreeSitter.Parser> {
  // Grammars link into one shared WASM instance, so they load in turn.
  const parser =
    parsers.get(grammar) ??
    lastLoad.then(async () => {
      runtime ??= startRuntime();
      const { Language, Parser } = await runtime;
      const file = load.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
      return new Parser().setLanguage(await Language.load(file));
    });
  parsers.set(grammar, parser);
  lastLoad = parser.catch(() => undefined);
  return parser;
}

/** Loads the grammars of these files in the next idle moment. A failure shows when one is needed. */
export function loadGrammarsAhead(paths: readonly string[]): void {
  const grammars = new Set(paths.flatMap((path) => languageOf(path)?.symbols?.grammar(path) ?? []));
  for (const grammar of grammars) if (!parsers.has(grammar)) setImmediate(() => parserFor(grammar).catch(() => {}));
}

/** A file's syntax tree, errors and all. The caller must delete it. */
export async function treeOf(path: string, text: string | null): Promise<TreeSitter.Tree | null> {
  const symbols = languageOf(path)?.symbols;
  if (!symbols || text === null || text.length > LARGEST_SOURCE) return null;
  const grammar = symbols.grammar(path);
  return (await parserFor(grammar)).parse(`${symbols.mended?.(text, grammar) ?? text}\n`);
}

/** What `read` makes of a file's syntax tree, which is freed afterwards. Null if the file doesn't parse. */
export async function withSyntax<T>(path: string, text: string | null, read: (root: Node) => T): Promise<T | null> {
  const tree = await treeOf(path, text);
  try {
    return tree && (!tree.rootNode.hasError || languageOf(path)?.symbols?.readsPastErrors) ? read(tree.rootNode) : null;
  } catch (error) {
    if (error instanceof RangeError) return null; // Nested deeper than the stack.
    throw error;
  } finally {
    tree?.delete();
  }
}
