import { atEnd, type Splice } from "../harness/regions.js";
import type { Embedded, InlineTests } from "../harness/types.js";
import { childrenOf, codeOf, descendants, field, type Node, nameOf } from "../symbols/syntax.js";
import { attributesOf, isTestOnly, preamble } from "./symbols/outline.js";

const isTest = (item: Node): boolean =>
  item.type === "function_item" && /#\[(\w+::)*(test|rstest|test_case)\b/.test(attributesOf(item));
const startOf = (item: Node): number => (preamble(item)[0] ?? item).startIndex;
const essence = (item: Node): string =>
  (attributesOf(item) + codeOf(item)).replace(/\s+/g, "").replace(/,(?=[)\]}])/g, "");

function keyOf(item: Node): string {
  const own = nameOf(item) || [field(item, "trait")?.text, field(item, "type")?.text].join(" ").trim() || essence(item);
  const holder = item.parent?.parent;
  return `${holder ? keyOf(holder) : ""}/${item.type} ${own}`;
}

function testItems(container: Node | null): Embedded[] {
  return childrenOf(container).flatMap((item): Embedded[] => {
    if (item.type === "attribute_item") return [];
    const body = item.type === "mod_item" ? field(item, "body") : null;
    if (!isTest(item) && !isTestOnly(item)) return body ? testItems(body) : [];
    const tests = isTest(item) ? [item] : descendants(item, "function_item").filter(isTest);
    const cases = tests.map((test) => ({ essence: essence(test), start: startOf(test), end: test.endIndex }));
    const support = (body ? childrenOf(body) : isTest(item) ? [] : [item])
      .filter((part) => part.type !== "attribute_item" && !tests.some(({ id }) => id === part.id))
      .map((part) => (part.type === "mod_item" ? attributesOf(part) + nameOf(part) : essence(part)));
    return [
      { key: keyOf(item), start: startOf(item), end: item.endIndex, cases, support: [attributesOf(item), ...support] },
    ];
  });
}

const DOCUMENTED = [
  "function_item",
  "function_signature_item",
  "struct_item",
  "enum_item",
  "trait_item",
  "type_item",
  "const_item",
  "mod_item",
  "macro_definition",
  "impl_item",
];

function docTests(root: Node): Embedded[] {
  const inner = root.children.filter((node) => node?.text.startsWith("//!") ?? false).flatMap((node) => node ?? []);
  const documented = descendants(root, ...DOCUMENTED).map((item) => ({
    key: keyOf(item),
    at: startOf(item),
    lines: preamble(item).filter(({ text }) => /^\/(\/\/|\*\*)/.test(text)),
  }));
  return [{ key: "", at: 0, lines: inner }, ...documented].map(({ key, at, lines }) => {
    const [start, end] = [lines[0]?.startIndex ?? at, lines.at(-1)?.endIndex ?? at];
    const prose = lines.map(({ text }) => text.replace(/^\s*(\/\/[/!]|\/?\*+)/gm, "").trimEnd()).join("\n");
    const blocks = [...prose.matchAll(/```(.*)\n[\s\S]*?```/g)].filter(([, info = ""]) =>
      /^((rust|should_panic|no_run|compile_fail|edition\d+)[, ]*)*$/.test(info.trim()),
    );
    const cases = blocks.map(([block]) => ({
      essence: block.replace(/^```rust/, "```").replace(/\s+/g, ""),
      start,
      end: start,
    }));
    return { key: `doc ${key}`, start, end, cases, support: [] };
  });
}

export const inlineTests: InlineTests = {
  marker: /#\[(cfg\(.*test|(\w+::)*test\b)|```/,
  // A `mod tests;`.
  includes: /\/mod_item \w+$/,
  find(root) {
    const items = testItems(root);
    const isInside = (doc: Embedded) => items.some(({ start, end }) => start <= doc.start && doc.start < end);
    const modules = descendants(root, "mod_item").flatMap((item) => {
      const end = (field(item, "body")?.endIndex ?? 0) - 1;
      return end > 0 ? [{ key: `end ${keyOf(item)}`, start: end, end, cases: [], support: [] }] : [];
    });
    return [...items, ...docTests(root).filter((doc) => !isInside(doc)), ...modules];
  },
  reinsert(original, text, after, places): Splice | null {
    if (original.key.startsWith("doc ")) return null;
    const holder = original.key.replace(/\/\w+ [^/]*$/, "");
    if (!holder) return atEnd(after, text);
    const place = places.find(({ key }) => key === `end ${holder}`);
    return place ? { start: place.start, end: place.end, text: `${text}\n` } : null;
  },
};
