import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  format,
  modify,
  type ParseError,
  parse,
  parseTree,
  stripComments,
} from "jsonc-parser";
import { isRecord } from "../system/json.js";
import { type Format, lineEndOf } from "./format.js";

export const JSON_FORMAT: Format = {
  parse(text) {
    if (text.trim() === "") return {};
    const errors: ParseError[] = [];
    const document: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
    if (!isRecord(document)) throw new Error("it is not a JSON object");
    return document;
  },

  set(saved, path, value) {
    const text = saved.trim() === "" ? "{}\n" : saved;
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: lineEndOf(text) };
    // A key that is added last would come between the one before it and that one's comment.
    const getInsertionIndex = (keys: string[]) => (stripComments(text) === text ? keys.length : 0);
    return modify(text, [...path], value, { getInsertionIndex }).map((edit) => {
      const changed = applyEdits(text, [edit]);
      const [start, end] = [edit.offset, edit.offset + edit.content.length];
      // The library lays out whole lines, and so also the user's value that shares one with the edit.
      const layout = format(changed, { offset: start - 1, length: end - start + 2 }, formattingOptions);
      return applyEdits(
        changed,
        layout.filter(({ offset, length }) => offset >= start && offset + length <= end),
      );
    });
  },

  // The library's own removal takes the neighbouring comments along.
  remove(text, path) {
    const tree = parseTree(text);
    const found = tree && findNodeAtLocation(tree, [...path]);
    const node = found?.parent?.type === "property" ? found.parent : found;
    if (!node) return [];
    const end = node.offset + node.length;
    const siblings = node.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const comma = commaAt(text, end) ?? (previous && commaAt(text, previous.offset + previous.length));
    const ownsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(end));
    const start = ownsLine ? text.slice(0, node.offset).trimEnd().length : node.offset;
    const commaEdit = comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }];
    return [applyEdits(text, [{ offset: start, length: end - start, content: "" }, ...commaEdit])];
  },
};

/** Where the next token is, if it is a comma. */
function commaAt(text: string, from: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
