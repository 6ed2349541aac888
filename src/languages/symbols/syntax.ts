import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { oneLine } from "../../system/text.js";

export type Node = TreeSitter.Node;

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
export const namedNodes = (type: string) => (root: Node) =>
  descendants(root, type).map((node) => ({ name: nameOf(node), node }));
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
