import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { oneLine } from "../../system/text.js";

export type Node = TreeSitter.Node;

const GRAMMARS: readonly [RegExp, string][] = [
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.([cm]?js|jsx)$/, "javascript"],
  [/\.pyi?$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
];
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

/** Blanks valid TypeScript that the grammar lacks, keeping every offset. */
const withinGrammar = (text: string): string =>
  text.replace(/(?<=\bexport )type(?= \*)|(?<=[<,]\s{0,20})(?:in out|in|out)(?= [A-Z])/g, (word) =>
    " ".repeat(word.length),
  );

/** The grammar needs a semicolon before a generic call signature. It goes in place of a blank. */
function withSemicolons(text: string): string {
  let isOpen = false;
  return text.replace(/^.+$/gm, (line) => {
    if (/^\s*(\/?\*|\/\/|$)/.test(line)) return line;
    const mended = isOpen ? line.replace(/^(\s*)\s(?=<)/, "$1;") : line;
    isOpen = /([\w\])}]|[^=]>)$/.test(line.replace(/ \/\/.*/, "").trimEnd());
    return mended;
  });
}

/** What `read` makes of a file's syntax tree, which is freed afterwards. Null if the file doesn't parse. */
export async function withSyntax<T>(path: string, text: string | null, read: (root: Node) => T): Promise<T | null> {
  const grammar = GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
  if (!grammar || text === null || text.length > LARGEST_SOURCE) return null;
  const parser = await parserFor(grammar);
  const source = grammar === "typescript" ? withSemicolons(text) : text;
  const tree = parser.parse(`${grammar === "typescript" || grammar === "tsx" ? withinGrammar(source) : source}\n`);
  try {
    return tree && !tree.rootNode.hasError ? read(tree.rootNode) : null;
  } catch (error) {
    if (error instanceof RangeError) return null; // Nested deeper than the stack.
    throw error;
  } finally {
    tree?.delete();
  }
}

type Maybe = Node | null | undefined;

export const COMMENTS = ["comment", "line_comment", "block_comment"];
const present = (nodes: (Node | null)[] | undefined): Node[] => nodes?.filter((node) => node !== null) ?? [];

export const field = (node: Maybe, name: string): Node | null => node?.childForFieldName(name) ?? null;
export const fields = (node: Maybe, name: string): Node[] =>
  present(node?.childrenForFieldName(name)).filter((child) => child.isNamed);
export const nameOf = (node: Maybe): string => field(node, "name")?.text ?? "";
export const childrenOf = (node: Maybe): Node[] =>
  present(node?.namedChildren).filter((child) => !COMMENTS.includes(child.type));
export const childOf = (node: Maybe, ...types: string[]): Node | undefined =>
  present(node?.children).find((child) => types.includes(child.type));
export const descendants = (node: Maybe, ...types: string[]): Node[] => present(node?.descendantsOfType(types));
export const unquoted = (node: Maybe): string => node?.text.replace(/^["'`]|["'`]$/g, "") ?? "";

/** A node's text up to an offset, with other text in place of some of its descendants. */
export function textWithout(node: Node, cut: readonly Node[], filler = " ", end = node.endIndex): string {
  const { text, startIndex } = node;
  let result = "";
  let at = startIndex;
  for (const part of cut.toSorted((a, b) => a.startIndex - b.startIndex)) {
    if (part.startIndex < at || part.startIndex >= end) continue;
    result += text.slice(at - startIndex, part.startIndex - startIndex) + filler;
    at = part.endIndex;
  }
  return result + text.slice(at - startIndex, Math.max(at, end) - startIndex);
}

export const codeOf = (node: Node): string => textWithout(node, descendants(node, ...COMMENTS));

export const tidy = (text: string): string =>
  oneLine(
    text
      .replace(/\s+/g, " ")
      .replace(/([([]) /g, "$1")
      .replace(/,? ([)\]])/g, "$1")
      .replace(/ ,/g, ",")
      .replace(/[\s;:=,]+$/, ""),
    300,
  );

/** A declaration on one line, up to where its body or value starts. */
export const headOf = (node: Node, body: Maybe, cut: readonly Node[] = []): string =>
  tidy(textWithout(node, [...cut, ...descendants(node, ...COMMENTS)], " ", body?.startIndex));

/** A type without what formatting can change. Type parameters become `$0`, `$1`, so their names don't count. */
export function typeText(node: Maybe, generics: readonly string[] = []): string | null {
  if (!node) return null;
  return codeOf(node)
    .replace(/^\s*:/, "")
    .replace(/\s+/g, " ")
    .replace(/ ?([^\w$ ]) ?/g, "$1")
    .replace(/[,;]([)\]}>])/g, "$1")
    .replace(/[\w$]+/g, (word) => (generics.includes(word) ? `$${generics.indexOf(word)}` : word))
    .trim();
}
